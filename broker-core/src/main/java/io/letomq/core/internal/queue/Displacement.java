package io.letomq.core.internal.queue;

import io.letomq.core.message.Header;
import io.letomq.core.message.Message;
import io.letomq.core.message.Notes;
import java.util.Map;

/**
 * How many positions a redelivery delay has moved an entry back, so that a last-value queue still
 * knows which of two values was sent later. It is stored as a note that no consumer sees, and is a
 * distance because a migration shifts all positions.
 */
public final class Displacement {
  private Displacement() {}

  public static long of(Message message) {
    return message.header().notes().get(Notes.DISPLACED_BY) instanceof Long positions
        ? positions
        : 0;
  }

  static Message with(Message message, String note, long positions) {
    return message.withHeader(message.header().plusNotes(Map.of(note, positions)));
  }

  public static Message without(Message message) {
    Header header = message.header();
    Map<String, Object> shown = Notes.shown(header.notes());
    return shown.size() == header.notes().size()
        ? message
        : message.withHeader(header.withNotes(shown));
  }
}
