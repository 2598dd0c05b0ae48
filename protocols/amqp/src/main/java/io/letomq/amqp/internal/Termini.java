package io.letomq.amqp.internal;

import io.letomq.amqpcodec.frame.TargetTerminus;
import io.letomq.amqpcodec.frame.TerminusNode;
import io.letomq.amqpcodec.types.Descriptor;
import io.letomq.core.message.Destination;
import io.letomq.core.message.RoutingType;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a source or target asks for, by the JMS mapping, and how the broker describes its own. */
final class Termini {
  static final String SHARED_SUBSCRIPTIONS = "SHARED-SUBS";
  static final List<String> LINK_CAPABILITIES = List.of(SHARED_SUBSCRIPTIONS, "DELAYED_DELIVERY");
  static final String TOPIC = "topic";
  static final String SHARED = "shared";
  static final String GLOBAL = "global";

  private static final String LINK_DETACH = "link-detach";
  private static final String NEVER = "never";
  private static final int DURABLE_CONFIGURATION = 1;
  private static final String QUEUE = "queue";
  private static final String TEMPORARY_QUEUE = "temporary-queue";
  private static final String TEMPORARY_TOPIC = "temporary-topic";

  private Termini() {}

  static @Nullable RoutingType routingType(List<String> capabilities) {
    if (capabilities.contains(TOPIC) || capabilities.contains(TEMPORARY_TOPIC))
      return RoutingType.MULTICAST;
    return capabilities.contains(QUEUE) || capabilities.contains(TEMPORARY_QUEUE)
        ? RoutingType.ANYCAST
        : null;
  }

  static Destination destination(String address, List<String> capabilities) {
    boolean temporary =
        capabilities.contains(TEMPORARY_QUEUE) || capabilities.contains(TEMPORARY_TOPIC);
    return new Destination(address, routingType(capabilities), temporary);
  }

  static boolean isDurable(TerminusNode asked) {
    return asked.durability() >= DURABLE_CONFIGURATION && !asked.dynamic();
  }

  static boolean isPermanent(TerminusNode asked) {
    return isDurable(asked) && NEVER.equals(asked.expiryPolicy());
  }

  /** Only a durable subscription outlives its link, and it keeps no unsettled state. */
  static TerminusNode node(@Nullable String address, boolean durable) {
    return new TerminusNode(
        address,
        durable ? DURABLE_CONFIGURATION : 0,
        durable ? NEVER : LINK_DETACH,
        0,
        false,
        Map.of());
  }

  /** Those of the capabilities that say truly what kind of destination it is. */
  static List<String> kindsAmong(List<String> capabilities, @Nullable RoutingType actual) {
    return capabilities.stream()
        .filter(name -> actual != null && routingType(List.of(name)) == actual)
        .toList();
  }

  /** The target that answers a sender's. The destination is null for the anonymous relay. */
  static TargetTerminus target(TargetTerminus.Messages asked, @Nullable Destination destination) {
    if (destination == null)
      return new TargetTerminus.Messages(node(asked.node().address(), false), List.of());
    return new TargetTerminus.Messages(
        asked.node().dynamic() ? dynamicNode(destination) : node(asked.node().address(), false),
        kindsAmong(asked.capabilities(), destination.routingType()));
  }

  /** The node that was made for a dynamic terminus. */
  static TerminusNode dynamicNode(Destination made) {
    return new TerminusNode(
        made.name(),
        0,
        LINK_DETACH,
        0,
        true,
        Map.of("lifetime-policy", Descriptor.DELETE_ON_CLOSE.describe(List.of())));
  }
}
