package io.letomq.core.internal.access;

import io.letomq.core.internal.queue.Queue;
import io.letomq.core.internal.rules.Names;
import io.letomq.core.internal.rules.Selectors;
import io.letomq.core.internal.topology.Address;
import io.letomq.core.internal.topology.Topology;
import io.letomq.core.message.Destination;
import io.letomq.core.message.QualifiedName;
import io.letomq.core.message.RoutingType;
import io.letomq.core.security.Permission;
import io.letomq.core.selector.Selector;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.BrokerException.Reason;
import io.letomq.core.session.ConsumerSpec;
import io.letomq.core.session.Lifetime;
import io.letomq.core.session.QueueSpec;
import io.letomq.core.settings.QueueSettings;
import io.letomq.core.settings.Settings;
import io.letomq.core.store.Origin;
import io.letomq.core.store.QueueDefinition;
import java.util.Collection;
import java.util.Comparator;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Finds, or makes, the queue that a consumer reads. */
public record ConsumerSources(Topology topology, Access access, Destinations destinations) {
  /** The selector is null if the queue's own filter does its job. */
  public record Found(Queue queue, @Nullable Selector selector) {}

  public Found find(Actor actor, ConsumerSpec spec) {
    Selector selector = Selectors.parse(spec.selector(), topology.rules().limits());
    if (spec.source() instanceof ConsumerSpec.FromSubscription named)
      return new Found(subscription(actor, spec, named), null);
    if (spec.source() instanceof ConsumerSpec.FromQueue from) {
      Queue queue = destinations.existingQueue(from.name());
      readable(actor, spec, queue.definition().address(), queue.name());
      return new Found(queue, selector);
    }
    if (spec.source() instanceof ConsumerSpec.ForLink link)
      return new Found(linkQueue(actor, spec, link.queue()), selector);
    Destination destination = ((ConsumerSpec.FromDestination) spec.source()).destination();
    QualifiedName name = QualifiedName.parse(destination.name());
    Address address = topology.address(name.address());
    RoutingType type = routingType(destination, address);
    String queueName = queueName(name, address, type);
    readable(actor, spec, address.name(), queueName);
    if (destination.temporary() && !address.exists()) throw Destinations.noSuchAddress(address);
    if (queueName == null)
      return new Found(
          destinations.createQueue(
              actor,
              subscriptionSpec(actor, spec, destinations.freshName(), address, Lifetime.CONSUMERS)),
          null);
    Queue queue = topology.queue(queueName);
    Collection<Queue> candidates =
        name.queue() == null ? address.anycastQueues() : address.queues();
    return new Found(
        queue != null && candidates.contains(queue)
            ? queue
            : destinations.createOnDemand(actor, address, queueName, type),
        selector);
  }

  public void declareQueue(
      Actor actor, Destination destination, Lifetime lifetime, Settings settings) {
    QualifiedName name = QualifiedName.parse(destination.name());
    Address address = topology.address(name.address());
    RoutingType type = routingType(destination, address);
    String queueName = queueName(name, address, type);
    if (queueName == null || destination.temporary() || topology.queue(queueName) != null) return;
    destinations.createQueue(
        actor, new QueueSpec(queueName, address.name(), type, null, lifetime, true, settings));
  }

  private static @Nullable RoutingType routingType(Destination destination, Address address) {
    boolean presumed =
        destination.routingType() == null
            && QualifiedName.parse(destination.name()).queue() == null;
    return presumed ? address.consumedAs() : destination.routingType();
  }

  /** Null for a subscription of the consumer's own. */
  private @Nullable String queueName(
      QualifiedName name, Address address, @Nullable RoutingType type) {
    return name.queue() == null && type == RoutingType.ANYCAST
        ? anycastQueueName(address)
        : name.queue();
  }

  /** Deletes a queue that lasts only as long as its consumers. */
  public void left(Queue queue) {
    if (queue.lifetime() == Lifetime.CONSUMERS && !queue.dispatcher().hasSubscribers())
      destinations.delete(queue);
  }

  private Queue linkQueue(Actor actor, ConsumerSpec spec, String qualifiedName) {
    QualifiedName name = QualifiedName.parse(qualifiedName);
    Queue queue =
        topology.queue(name.queueOrAddress()) != null
            ? destinations.existingQueue(qualifiedName)
            : destinations.createOnDemand(
                actor,
                readable(actor, spec, name.address(), name.queueOrAddress()),
                name.queueOrAddress(),
                name.queue() == null ? RoutingType.ANYCAST : null);
    readable(actor, spec, queue.definition().address(), queue.name());
    if (queue.policy().settings().get(QueueSettings.NON_DESTRUCTIVE))
      throw new BrokerException(
          Reason.INVALID_ARGUMENT,
          "Queue '%s' is non-destructive, so a link would send its messages again and again. Divert them to an ordinary queue, and take that."
              .formatted(queue.name()));
    return queue;
  }

  public void setNoLocal(Actor actor, Queue queue, boolean noLocal) {
    amend(
        queue,
        queue.definition().filter(),
        Settings.NONE.with(QueueSettings.NO_LOCAL, noLocal ? actor.clientId() : ""));
  }

  private Address readable(Actor actor, ConsumerSpec spec, String name, @Nullable String queue) {
    Address address = topology.address(name);
    access.checkReading(
        actor, spec.browse() ? Permission.BROWSE : Permission.CONSUME, address, queue);
    destinations.checkMayConsume(actor, address);
    return address;
  }

  /** The one with the address's name, or else the oldest. */
  private static String anycastQueueName(Address address) {
    return address.anycastQueues().stream()
        .min(
            Comparator.<Queue, Boolean>comparing(queue -> !queue.name().equals(address.name()))
                .thenComparingLong(Queue::id))
        .map(Queue::name)
        .orElse(address.name());
  }

  private Queue subscription(Actor actor, ConsumerSpec spec, ConsumerSpec.FromSubscription named) {
    Address address =
        readable(
            actor,
            spec,
            QualifiedName.parse(named.address()).address(),
            QualifiedName.parse(named.queueName()).queueOrAddress());
    QueueSpec wanted =
        subscriptionSpec(
            actor,
            spec,
            Names.check(named.queueName()),
            address,
            named.durable() ? Lifetime.DURABLE : Lifetime.CONSUMERS);
    Queue queue = topology.queue(wanted.name());
    if (queue != null && spec.noLocal()) adoptArtemisNoLocal(queue, wanted, actor.clientId());
    if (queue != null && isAsWanted(queue, wanted)) {
      if (!named.shared() && queue.dispatcher().consumerCount() > 0) {
        throw new BrokerException(
            Reason.QUEUE_IN_USE,
            "Subscription '%s' has a consumer already. Close that one, or use a shared subscription."
                .formatted(queue.name()));
      }
      return queue;
    }
    if (queue != null) {
      if (queue.definition().origin() == Origin.CONFIGURED
          || queue.definition().routingType() == RoutingType.ANYCAST) {
        throw new BrokerException(
            Reason.QUEUE_EXISTS,
            "Queue '%s' exists and is not this subscription. Choose another subscription name."
                .formatted(queue.name()));
      }
      // The old messages go only if the new subscription is sure to follow.
      destinations.checkMayDelete(actor, queue);
      destinations.checked(actor, address, wanted.name(), wanted);
      destinations.delete(queue, actor.userName());
    }
    return destinations.createQueue(actor, wanted);
  }

  private static QueueSpec subscriptionSpec(
      Actor actor, ConsumerSpec spec, String name, Address address, Lifetime lifetime) {
    String selector = spec.selector();
    Settings settings =
        spec.noLocal()
            ? Settings.NONE.with(QueueSettings.NO_LOCAL, actor.clientId())
            : Settings.NONE;
    return new QueueSpec(
        name,
        address.name(),
        RoutingType.MULTICAST,
        selector == null || selector.isBlank() ? null : selector,
        lifetime,
        false,
        settings);
  }

  /**
   * Artemis keeps no-local as a clause of the filter. An imported subscription would count as
   * changed, and lose its messages.
   */
  private void adoptArtemisNoLocal(Queue queue, QueueSpec wanted, String clientId) {
    QueueDefinition old = queue.definition();
    String selector = wanted.filter() == null ? "" : wanted.filter() + " AND ";
    String inArtemis = selector + "__AMQ_CID<>'" + clientId + "'";
    if (!inArtemis.equals(old.filter())
        || !old.address().equals(wanted.address())
        || old.origin() == Origin.CONFIGURED) return;
    amend(queue, wanted.filter(), wanted.settings());
  }

  private void amend(Queue queue, @Nullable String filter, Settings changed) {
    QueueDefinition old = queue.definition();
    topology.update(
        queue, old.withFilter(filter).withSettings(old.settings().overriddenBy(changed)));
  }

  private static boolean isAsWanted(Queue queue, QueueSpec wanted) {
    QueueDefinition definition = queue.definition();
    return definition.address().equals(wanted.address())
        && Objects.equals(definition.filter(), wanted.filter())
        && definition
            .settings()
            .get(QueueSettings.NO_LOCAL)
            .equals(wanted.settings().get(QueueSettings.NO_LOCAL));
  }
}
