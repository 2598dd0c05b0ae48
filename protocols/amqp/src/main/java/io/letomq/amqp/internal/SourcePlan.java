package io.letomq.amqp.internal;

import io.letomq.amqpcodec.frame.AmqpError;
import io.letomq.amqpcodec.frame.AmqpException;
import io.letomq.amqpcodec.frame.DeliveryState;
import io.letomq.amqpcodec.frame.Performative;
import io.letomq.amqpcodec.frame.SourceTerminus;
import io.letomq.amqpcodec.frame.TerminusNode;
import io.letomq.amqpcodec.message.LinkEnvelope;
import io.letomq.amqpcodec.types.Described;
import io.letomq.amqpcodec.types.Descriptor;
import io.letomq.amqpcodec.types.Unsigned;
import io.letomq.core.message.Destination;
import io.letomq.core.message.QualifiedName;
import io.letomq.core.message.RoutingType;
import io.letomq.core.session.ConsumerSpec;
import io.letomq.core.session.QueueInfo;
import io.letomq.core.settings.QueueSettings;
import io.letomq.core.store.QueueDefinition;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * What a receiver's attach asks for, in the broker's terms.
 *
 * @param source what to answer: it says what will happen, whatever was asked for
 * @param durableQueue the queue of a durable subscription, which ends when its link is closed
 */
record SourcePlan(ConsumerSpec spec, SourceTerminus source, @Nullable String durableQueue) {
  private static final String COPY = "copy";
  private static final String MOVE = "move";
  private static final String PRIORITY_OPTION = "?consumer-priority=";
  private static final List<String> OUTCOMES =
      List.of(
          "amqp:accepted:list", "amqp:rejected:list", "amqp:released:list", "amqp:modified:list");

  /** The default outcome, unless the receiver names another: a message is not dropped unasked. */
  private static final DeliveryState FAILED = new DeliveryState.Modified(true, false, Map.of());

  /** For an attach whose source names an address. */
  static CompletableFuture<SourcePlan> named(
      AmqpSession session, Performative.Attach attach, SourceTerminus source) {
    String address = source.node().address();
    if (address == null) {
      throw new AmqpException(
          AmqpError.INVALID_FIELD, "A receiver's source needs an address, or must be dynamic.");
    }
    int option = address.indexOf(PRIORITY_OPTION);
    String name = option < 0 ? address : address.substring(0, option);
    Destination destination = session.socket.resolve(name, source.capabilities());
    if (destination.routingType() != null)
      return CompletableFuture.completedFuture(of(session, attach, source, destination));
    return session
        .broker
        .queryAddress(destination.name())
        .thenApply(
            found -> {
              boolean topic =
                  found.consumedAs() == RoutingType.MULTICAST
                      || (asksForSubscription(source)
                          && !found.routingTypes().equals(Set.of(RoutingType.ANYCAST)));
              return topic
                  ? Destination.of(destination.name(), RoutingType.MULTICAST)
                  : destination;
            })
        .thenApply(resolved -> of(session, attach, source, resolved));
  }

  /**
   * For an attach without a source, which takes up a durable subscription again, if only to end it.
   */
  static CompletableFuture<SourcePlan> resumed(AmqpSession session, Performative.Attach attach) {
    String name = subscriptionQueue(session, attach.name(), attach.desiredCapabilities(), true);
    return session.broker.queryQueue(name).thenApply(found -> ofSubscription(name, found));
  }

  private static SourcePlan ofSubscription(String name, Optional<QueueInfo> found) {
    QueueDefinition queue = found.map(QueueInfo::definition).orElse(null);
    if (queue == null || queue.routingType() != RoutingType.MULTICAST)
      throw new AmqpException(
          AmqpError.NOT_FOUND, "There is no durable subscription '" + name + "'.");
    var filters = new LinkedHashMap<String, Object>();
    if (queue.filter() != null)
      filters.put("jms-selector", Descriptor.SELECTOR_FILTER.describe(queue.filter()));
    if (!queue.settings().get(QueueSettings.NO_LOCAL).isEmpty())
      filters.put("no-local", Descriptor.NO_LOCAL_FILTER.describe("NoLocalFilter{}"));
    TerminusNode node = Termini.node(queue.address(), true);
    var source = new SourceTerminus(node, COPY, filters, FAILED, OUTCOMES, List.of(Termini.TOPIC));
    return new SourcePlan(ConsumerSpec.of(new ConsumerSpec.FromQueue(name)), source, name);
  }

  static SourcePlan of(
      AmqpSession session,
      Performative.Attach attach,
      SourceTerminus source,
      Destination destination) {
    boolean subscribes =
        destination.routingType() == RoutingType.MULTICAST
            && QualifiedName.parse(destination.name()).queue() == null;
    String selector = null;
    boolean noLocal = false;
    var filters = new LinkedHashMap<String, Object>();
    for (Map.Entry<String, ? extends @Nullable Object> entry : source.filters().entrySet()) {
      if (entry.getValue() instanceof Described filter) {
        Descriptor kind = Descriptor.of(filter.descriptor());
        if (kind == Descriptor.SELECTOR_FILTER
            && selector == null
            && filter.value() instanceof String text) {
          selector = text;
          filters.put(entry.getKey(), filter);
        } else if (kind == Descriptor.NO_LOCAL_FILTER && subscribes) {
          noLocal = true;
          filters.put(entry.getKey(), filter);
        }
      }
    }
    boolean durable = subscribes && Termini.isDurable(source.node());
    boolean shared = subscribes && source.capabilities().contains(Termini.SHARED);
    String queue =
        durable || shared
            ? subscriptionQueue(session, attach.name(), source.capabilities(), durable)
            : null;
    ConsumerSpec.Source from =
        queue == null
            ? new ConsumerSpec.FromDestination(destination)
            : new ConsumerSpec.FromSubscription(destination.name(), queue, durable, shared);
    if (LinkEnvelope.isWantedBy(attach))
      from = new ConsumerSpec.ForLink(destination.name(), attach.name());
    boolean browse =
        COPY.equals(source.distributionMode()) && !subscribes && !asksForSubscription(source);
    var capabilities =
        new ArrayList<>(Termini.kindsAmong(source.capabilities(), destination.routingType()));
    if (shared) capabilities.add(Termini.SHARED);
    if (queue != null && source.capabilities().contains(Termini.GLOBAL))
      capabilities.add(Termini.GLOBAL);
    return new SourcePlan(
        new ConsumerSpec(from, selector, noLocal, browse, priority(attach, source)),
        new SourceTerminus(
            source.node().dynamic()
                ? Termini.dynamicNode(destination)
                : Termini.node(source.node().address(), durable),
            browse || subscribes ? COPY : MOVE,
            filters,
            defaultOutcome(source.defaultOutcome()),
            OUTCOMES,
            capabilities),
        durable ? queue : null);
  }

  /** The source to answer with, now that the queue is known. */
  SourceTerminus sourceFor(QueueInfo queue) {
    return queue.definition().settings().get(QueueSettings.NON_DESTRUCTIVE)
        ? new SourceTerminus(
            source.node(),
            COPY,
            source.filters(),
            source.defaultOutcome(),
            source.outcomes(),
            source.capabilities())
        : source;
  }

  /** A durable subscriber asks for copies too, but means to consume its own. */
  private static boolean asksForSubscription(SourceTerminus source) {
    return Termini.routingType(source.capabilities()) != RoutingType.ANYCAST
        && COPY.equals(source.distributionMode())
        && Termini.isPermanent(source.node());
  }

  private static DeliveryState defaultOutcome(@Nullable DeliveryState asked) {
    if (asked instanceof DeliveryState.Modified modified)
      return new DeliveryState.Modified(
          modified.deliveryFailed(), modified.undeliverableHere(), Map.of());
    return asked instanceof DeliveryState.Plain || asked instanceof DeliveryState.Rejected
        ? asked
        : FAILED;
  }

  private static int priority(Performative.Attach attach, SourceTerminus source) {
    String address = Objects.requireNonNullElse(source.node().address(), "");
    int option = address.indexOf(PRIORITY_OPTION);
    Object given =
        option < 0
            ? attach.properties().get("priority")
            : address.substring(option + PRIORITY_OPTION.length());
    if (given instanceof Number number) return number.intValue();
    try {
      return given == null
          ? 0
          : Integer.parseInt(
              given instanceof String || given instanceof Unsigned ? given.toString() : "");
    } catch (NumberFormatException notWhole) {
      throw new AmqpException(
          AmqpError.INVALID_FIELD, "A consumer's priority must be a whole number.");
    }
  }

  /** The names are Artemis's, so that subscriptions moved from it are found again. */
  private static String subscriptionQueue(
      AmqpSession session, String linkName, List<String> capabilities, boolean durable) {
    boolean shared = capabilities.contains(Termini.SHARED);
    boolean global = capabilities.contains(Termini.GLOBAL);
    // Links need different names, so those of one shared subscription differ after a bar.
    int bar = shared ? linkName.indexOf('|') : -1;
    String name = bar < 0 ? linkName : linkName.substring(0, bar);
    String owner = global ? "" : session.connection.containerId();
    if (session.socket.options.coreSubscriptionNames()) {
      return (durable ? "" : "nonDurable.")
          + (owner.isEmpty() ? "" : escaped(owner) + ".")
          + escaped(name);
    }
    String suffix = (durable ? "" : ":shared-volatile") + (global ? ":global" : "");
    return (owner.isEmpty() ? "" : owner + ".") + name + (shared ? suffix : "");
  }

  private static String escaped(String part) {
    return part.replace("\\", "\\\\").replace(".", "\\.");
  }
}
