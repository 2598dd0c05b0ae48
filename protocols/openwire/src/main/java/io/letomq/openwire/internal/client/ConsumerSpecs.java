package io.letomq.openwire.internal.client;

import io.letomq.core.message.Destination;
import io.letomq.core.message.QualifiedName;
import io.letomq.core.message.RoutingType;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.BrokerException.Reason;
import io.letomq.core.session.ConsumerSpec;
import io.letomq.core.session.Lifetime;
import io.letomq.core.session.QueueSpec;
import io.letomq.core.session.Session;
import io.letomq.core.settings.QueueSettings;
import io.letomq.core.settings.Settings;
import io.letomq.openwire.internal.message.OpenWireDestinations;
import io.letomq.openwire.internal.message.VirtualTopics;
import java.util.ArrayList;
import java.util.List;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.ConsumerInfo;

/** What a client's request for a consumer asks of the broker. */
final class ConsumerSpecs {
  private ConsumerSpecs() {}

  /**
   * One for each part of its destination. It also makes the queues that must be more than ordinary.
   * Nobody waits for that: whatever refuses one also refuses the consumer.
   */
  static List<ConsumerSpec> declare(ClientContext context, Session session, ConsumerInfo info) {
    List<ActiveMQDestination> parts =
        OpenWireDestinations.parts(ClientContext.required(info.getDestination()));
    if (info.isDurable() && parts.size() > 1)
      throw new BrokerException(
          Reason.INVALID_ARGUMENT,
          "A durable subscription has one topic. Use a wildcard, or a subscription for each.");
    List<ConsumerSpec> specs = new ArrayList<>();
    for (ActiveMQDestination part : parts) {
      Destination destination = context.destinations.resolveOne(part);
      Settings settings =
          info.isExclusive() ? Settings.NONE.with(QueueSettings.EXCLUSIVE, true) : Settings.NONE;
      VirtualTopics.Match virtual = context.destinations.virtualTopicOf(part);
      if (virtual != null) {
        session.createQueue(
            new QueueSpec(
                destination.name(),
                destination.name(),
                RoutingType.MULTICAST,
                virtual.selectorAware() && !info.isBrowser() ? info.getSelector() : null,
                Lifetime.DURABLE,
                true,
                // It must go on collecting while its consumers are away.
                settings.with(QueueSettings.AUTO_DELETE, false)));
      } else if (info.isExclusive()) session.declareQueue(destination, Lifetime.DURABLE, settings);
      specs.add(
          new ConsumerSpec(
              source(context, info, destination),
              info.getSelector(),
              info.isNoLocal() && part.isTopic(),
              info.isBrowser(),
              info.getPriority()));
    }
    return specs;
  }

  private static ConsumerSpec.Source source(
      ClientContext context, ConsumerInfo info, Destination destination) {
    if (!info.isDurable() || QualifiedName.parse(destination.name()).queue() != null)
      return new ConsumerSpec.FromDestination(destination);
    String queue = subscriptionQueue(context.clientId, info.getSubscriptionName());
    return new ConsumerSpec.FromSubscription(destination.name(), queue, true, false);
  }

  /** The name is the one that Artemis gives, so a Core client finds the same subscription. */
  static String subscriptionQueue(String clientId, String name) {
    return escaped(clientId) + "." + escaped(name);
  }

  private static String escaped(String part) {
    return part.replace("\\", "\\\\").replace(".", "\\.");
  }
}
