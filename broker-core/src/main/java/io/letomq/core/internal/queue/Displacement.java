package io.letomq.core.internal.queue;

import io.letomq.core.message.Header;
import io.letomq.core.message.Message;
import java.util.HashMap;
import java.util.Map;

/**
 * How many positions a redelivery delay has moved an entry back, so that a last-value queue still
 * knows which of two values was sent later. It is stored as a note that no consumer sees, and is a
 * distance because a migration shifts all positions.
 */
final class Displacement {
  private static final String NOTE = "_LETO_DISPLACED_BY";

  private Displacement() {}

  static long of(Message message) {
    return message.header().notes().get(NOTE) instanceof Long positions ? positions : 0;
  }

  static Message with(Message message, long positions) {
    return message.withHeader(message.header().plusNotes(Map.of(NOTE, positions)));
  }

  static Message without(Message message) {
    Header header = message.header();
    if (!header.notes().containsKey(NOTE)) return message;
    Map<String, Object> notes = new HashMap<>(header.notes());
    notes.remove(NOTE);
    return message.withHeader(header.withNotes(Map.copyOf(notes)));
  }
}
