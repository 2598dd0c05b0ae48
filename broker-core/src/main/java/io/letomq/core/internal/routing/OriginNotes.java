package io.letomq.core.internal.routing;

import io.letomq.core.message.Destination;
import io.letomq.core.message.Header;
import io.letomq.core.message.Message;
import io.letomq.core.message.Notes;
import io.letomq.core.message.QualifiedName;
import io.letomq.core.message.RoutingType;
import io.letomq.core.settings.Wildcards;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Readdresses a message and notes where it came from. Its bytes stay as they are. */
public final class OriginNotes {
  private static final Set<String> OF_AN_EARLIER_MOVE =
      Set.of(
          Notes.ORIG_QUEUE,
          Notes.ORIG_TOPIC,
          Notes.ORIG_ROUTING_TYPE,
          Notes.DEAD_LETTER_REASON,
          Notes.ACTUAL_EXPIRY);

  private OriginNotes() {}

  /**
   * The message as it goes to another destination.
   *
   * @param fromQueue the queue or divert that it leaves, if any
   */
  public static Message moved(
      Message message,
      String fromAddress,
      @Nullable String fromQueue,
      Destination to,
      Wildcards wildcards) {
    Header header = message.header();
    Map<String, Object> notes = new HashMap<>(header.notes());
    notes.keySet().removeAll(OF_AN_EARLIER_MOVE);
    notes.put(Notes.ORIG_ADDRESS, fromAddress);
    if (wildcards.isPattern(fromAddress)) notes.put(Notes.ORIG_TOPIC, header.address());
    notes.put(Notes.ORIG_MESSAGE_ID, message.id());
    if (fromQueue != null) notes.put(Notes.ORIG_QUEUE, fromQueue);
    RoutingType type = header.destination().routingType();
    if (type != null)
      notes.put(Notes.ORIG_ROUTING_TYPE, (byte) (type == RoutingType.ANYCAST ? 1 : 0));
    return message.withHeader(
        header.withDestination(to).withDuplicateId(null).withNotes(Map.copyOf(notes)));
  }

  /** The message as it waits in a queue, if it was sent to {@code address::queue}. */
  static Message toBareAddress(Message message) {
    Destination destination = message.header().destination();
    QualifiedName name = QualifiedName.parse(destination.name());
    if (name.queue() == null) return message;
    Destination bare = Destination.of(name.address(), destination.routingType());
    return message.withHeader(message.header().withDestination(bare));
  }

  /** A dead or expired message, which neither expires nor waits any more. */
  static Message retired(Message moved, String note, Object value) {
    return moved.withHeader(
        moved.header().withExpiresAtMs(0).withDeliverAtMs(0).plusNotes(Map.of(note, value)));
  }
}
