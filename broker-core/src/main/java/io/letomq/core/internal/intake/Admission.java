package io.letomq.core.internal.intake;

import static java.util.Objects.requireNonNullElse;

import io.letomq.core.cluster.Cluster;
import io.letomq.core.internal.access.Access;
import io.letomq.core.internal.access.Actor;
import io.letomq.core.internal.access.Destinations;
import io.letomq.core.internal.queue.Queue;
import io.letomq.core.internal.routing.DivertTable;
import io.letomq.core.internal.topology.Address;
import io.letomq.core.internal.topology.OtherMembers;
import io.letomq.core.internal.topology.SendTarget;
import io.letomq.core.internal.topology.Topology;
import io.letomq.core.message.Destination;
import io.letomq.core.message.RoutingType;
import io.letomq.core.session.Broker;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.BrokerException.Reason;
import io.letomq.core.store.AddressDefinition;
import io.letomq.core.store.Origin;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Decides whether someone may send to a destination, and makes the queue that a send needs. */
public record Admission(
    Topology topology, Access access, Destinations destinations, DivertTable diverts) {

  /** Readies a producer. Unlike a lone send, it also makes a topic. */
  Destination open(Actor actor, Destination destination) {
    SendTarget target = check(actor, destination, false);
    Address address = target.address();
    RoutingType type = requireNonNullElse(destination.routingType(), address.presumedType());
    if (target.queueName() == null && !address.isTemporary()) {
      destinations.checkMayHave(actor, address, type, true);
      topology.define(address.name(), Set.of(type), Origin.ON_DEMAND);
    }
    return new Destination(destination.name(), type, address.isTemporary());
  }

  /**
   * Checks that the actor may send there, and that there is a queue if the message needs one.
   *
   * @param dryRun refuses the same, but makes nothing
   */
  SendTarget check(Actor actor, Destination destination, boolean dryRun) {
    SendTarget target = topology.target(destination.name());
    Address address = target.address();
    access.checkSending(actor, target);
    if (address.name().equals(Broker.MANAGEMENT_ADDRESS) || address.name().equals(Cluster.ADDRESS))
      return target;
    if (!address.exists() && (destination.temporary() || !address.isMadeOnDemand()))
      throw Destinations.noSuchAddress(address);
    String queueName = target.queueName();
    RoutingType type = destination.routingType();
    if (queueName != null) {
      Queue queue = topology.queue(queueName);
      if ((queue == null || !address.queues().contains(queue)) && !isElsewhere(address, queueName))
        createOnDemand(actor, address, queueName, type, dryRun);
    } else if (type == RoutingType.MULTICAST) {
      // A publication to a configured queue's address would be confirmed and reach nobody.
      AddressDefinition definition = address.definition();
      boolean wantsHistory = definition == null && address.policy().retroactiveCount() > 0;
      if (wantsHistory || (definition != null && definition.origin() == Origin.CONFIGURED))
        destinations.checkMayHave(actor, address, type, true);
      if (wantsHistory && !dryRun) topology.define(address.name(), Set.of(type), Origin.ON_DEMAND);
    } else if (address.lacksQueueFor(type) && !isElsewhere(address, null)) {
      createQueue(actor, address, dryRun);
    }
    return target;
  }

  private boolean isElsewhere(Address address, @Nullable String queueName) {
    return topology.presenceElsewhere(address, queueName) != OtherMembers.Presence.NONE;
  }

  private void createOnDemand(
      Actor actor, Address address, String name, @Nullable RoutingType type, boolean dryRun) {
    if (dryRun) destinations.checkOnDemand(actor, address, name, type);
    else destinations.createOnDemand(actor, address, name, type);
  }

  private void createQueue(Actor actor, Address address, boolean dryRun) {
    try {
      createOnDemand(actor, address, address.name(), RoutingType.ANYCAST, dryRun);
    } catch (BrokerException refused) {
      boolean hasOtherTakers =
          address.policy().deadLettersUnrouted() || diverts.current().watch(address.name());
      if (refused.reason() != Reason.NO_SUCH_QUEUE || !hasOtherTakers) throw refused;
    }
  }
}
