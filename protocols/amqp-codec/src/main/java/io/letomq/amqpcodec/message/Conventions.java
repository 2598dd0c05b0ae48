package io.letomq.amqpcodec.message;

import io.letomq.core.message.Destination;
import io.letomq.core.message.Notes;
import io.letomq.core.message.RoutingType;
import org.jspecify.annotations.Nullable;

/** The names and numbers with which JMS clients and Artemis's users mark AMQP messages. */
final class Conventions {
  static final String JMS_MESSAGE_TYPE = "x-opt-jms-msg-type";
  static final String JMS_DESTINATION = "x-opt-jms-dest";
  static final String JMS_REPLY_TO = "x-opt-jms-reply-to";
  static final String ROUTING_TYPE = "x-opt-routing-type";
  static final String DELIVERY_TIME = "x-opt-delivery-time";
  static final String DELIVERY_DELAY = "x-opt-delivery-delay";
  static final String DUPLICATE_ID = "_AMQ_DUPL_ID";
  static final String SERIALIZED_CONTENT = "application/x-java-serialized-object";

  static final byte PLAIN_MESSAGE = 0;
  static final byte OBJECT_MESSAGE = 1;
  static final byte MAP_MESSAGE = 2;
  static final byte BYTES_MESSAGE = 3;
  static final byte STREAM_MESSAGE = 4;
  static final byte TEXT_MESSAGE = 5;

  private static final int TOPIC_BIT = 1;
  private static final int TEMPORARY_BIT = 2;
  private static final String BROKER_NOTE = "_AMQ_";

  private Conventions() {}

  /** Takes the value of {@link #JMS_DESTINATION} or {@link #JMS_REPLY_TO}, if there is one. */
  static Destination destination(String name, @Nullable Object jmsKind) {
    if (!(NeutralValues.simple(jmsKind) instanceof Number kind)) return Destination.of(name, null);
    RoutingType type =
        (kind.intValue() & TOPIC_BIT) == 0 ? RoutingType.ANYCAST : RoutingType.MULTICAST;
    return new Destination(name, type, (kind.intValue() & TEMPORARY_BIT) != 0);
  }

  static byte jmsKind(Destination destination) {
    int topic = destination.routingType() == RoutingType.MULTICAST ? TOPIC_BIT : 0;
    return (byte) (topic | (destination.temporary() ? TEMPORARY_BIT : 0));
  }

  /** The annotation for one of the broker's own notes, or null for a note that a user named. */
  static @Nullable String annotationFor(String note) {
    if (note.equals(DUPLICATE_ID) || note.equals(ROUTING_TYPE))
      return note.equals(ROUTING_TYPE) ? note : null;
    if (note.equals(Notes.INGRESS_TIMESTAMP)) return "x-opt-ingress-time";
    return note.startsWith(BROKER_NOTE)
        ? "x-opt-" + note.substring(BROKER_NOTE.length()).replace('_', '-')
        : null;
  }
}
