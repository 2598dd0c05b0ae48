package io.letomq.core.internal.admin;

import io.letomq.core.internal.intake.Intake;
import io.letomq.core.internal.queue.Queue;
import io.letomq.core.internal.routing.DivertTable;
import io.letomq.core.internal.routing.Router;
import io.letomq.core.internal.topology.Address;
import io.letomq.core.internal.topology.SendTarget;
import io.letomq.core.internal.topology.Topology;
import io.letomq.core.message.Destination;
import io.letomq.core.message.Header;
import io.letomq.core.message.Message;
import io.letomq.core.message.Notes;
import io.letomq.core.message.RoutingType;
import io.letomq.core.selector.MessageFields;
import io.letomq.core.session.BrokerException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds a message's way back, which must lead to no queue that has had it without failing. */
record Retry(Topology topology, DivertTable diverts, Intake intake) {
  /**
   * @param restored the message as it was before it left
   * @param homes the queues that take it back; none if it has to stay
   */
  record Way(Message restored, List<Queue> homes) {}

  private static final Set<String> NOTES_OF_A_MOVE =
      Set.of(
          Notes.ORIG_ADDRESS,
          Notes.ORIG_QUEUE,
          Notes.ORIG_TOPIC,
          Notes.ORIG_MESSAGE_ID,
          Notes.ORIG_ROUTING_TYPE,
          Notes.DEAD_LETTER_REASON,
          Notes.ACTUAL_EXPIRY);

  /** Null unless a transformer failed on the message, and its divert is still in force. */
  Router.@Nullable Transformation beginDivert(Message message, MessageOrigin origin) {
    String divert = origin.failedDivert();
    if (divert == null || origin.address() == null) return null;
    try {
      Address address = topology.target(origin.address()).address();
      return intake.beginDivert(divert, restored(message, address, routingTypeBefore(message)));
    } catch (BrokerException invalidName) {
      return null;
    }
  }

  Way wayBack(Message message, MessageOrigin origin) {
    // Any way but its divert would spare it the transformer, which may be there to redact it.
    if (origin.address() == null || origin.failedDivert() != null) return nowhere(message);

    try {
      return at(topology.target(origin.address()), message, origin);
    } catch (BrokerException invalidName) {
      return nowhere(message);
    }
  }

  private Way at(SendTarget target, Message message, MessageOrigin origin) {
    Address address = target.address();
    RoutingType sentAs = routingTypeBefore(message);
    if (origin.queue() == null) {
      // No queue has had it, so it is routed as if it were new.
      Message restored = restored(message, address, sentAs);
      return new Way(restored, intake.takers(restored, target));
    }
    // The original of a divert's copy went its own way.
    if (!origin.isRetired() && diverts.has(origin.queue())) return nowhere(message);
    Queue left = topology.queue(origin.queue());
    if (left != null && address.queues().contains(left))
      return toOneOf(List.of(left), message, address);
    boolean wasAnycast =
        sentAs == RoutingType.ANYCAST
            || (sentAs == null && !address.routingTypes().contains(RoutingType.MULTICAST));
    if (!origin.isRetired() || !wasAnycast) return nowhere(message);
    return toOneOf(
        address.queues().stream()
            .filter(other -> other.definition().routingType() == RoutingType.ANYCAST)
            .toList(),
        message,
        address);
  }

  private static Way toOneOf(List<Queue> queues, Message message, Address address) {
    for (Queue queue : queues) {
      Message restored = restored(message, address, queue.definition().routingType());
      if (queue.admits(new MessageFields(restored), "")) return new Way(restored, List.of(queue));
    }
    return nowhere(message);
  }

  private static Way nowhere(Message message) {
    return new Way(message, List.of());
  }

  private static Message restored(Message message, Address address, @Nullable RoutingType type) {
    Header header = message.header();
    Map<String, Object> notes = new HashMap<>(header.notes());
    String sentTo = notes.get(Notes.ORIG_TOPIC) instanceof String topic ? topic : address.name();
    notes.keySet().removeAll(NOTES_OF_A_MOVE);
    return message.withHeader(
        header.withDestination(Destination.of(sentTo, type)).withNotes(Map.copyOf(notes)));
  }

  private static @Nullable RoutingType routingTypeBefore(Message message) {
    if (!(message.header().notes().get(Notes.ORIG_ROUTING_TYPE) instanceof Number code))
      return null;
    return code.intValue() == 1 ? RoutingType.ANYCAST : RoutingType.MULTICAST;
  }
}
