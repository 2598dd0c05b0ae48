package io.letomq.core.message;

/** A way to write a destination's kind before its name. */
public record JmsPrefixes(
    String queue, String topic, String temporaryQueue, String temporaryTopic) {
  /** As in the reply-to of an Artemis client. */
  public static final JmsPrefixes REPLY_TO =
      new JmsPrefixes("queue://", "topic://", "temp-queue://", "temp-topic://");

  /** As in every address of a HornetQ client. */
  public static final JmsPrefixes LEGACY =
      new JmsPrefixes("jms.queue.", "jms.topic.", "jms.tempqueue.", "jms.temptopic.");

  /** A name without a prefix has no routing type. */
  public Destination strip(String name) {
    if (name.startsWith(queue)) return after(queue, name, RoutingType.ANYCAST, false);
    if (name.startsWith(topic)) return after(topic, name, RoutingType.MULTICAST, false);
    if (name.startsWith(temporaryQueue))
      return after(temporaryQueue, name, RoutingType.ANYCAST, true);
    if (name.startsWith(temporaryTopic))
      return after(temporaryTopic, name, RoutingType.MULTICAST, true);
    return Destination.of(name, null);
  }

  /** JMS clients insist on a prefix, so a destination of no stated kind is written as a queue. */
  public String add(Destination destination) {
    String prefix =
        destination.routingType() == RoutingType.MULTICAST
            ? (destination.temporary() ? temporaryTopic : topic)
            : (destination.temporary() ? temporaryQueue : queue);
    return prefix + destination.name();
  }

  private static Destination after(
      String prefix, String name, RoutingType type, boolean temporary) {
    return new Destination(name.substring(prefix.length()), type, temporary);
  }
}
