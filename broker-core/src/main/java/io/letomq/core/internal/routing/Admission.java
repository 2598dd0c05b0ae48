package io.letomq.core.internal.routing;

import static java.util.Objects.requireNonNullElse;

import io.letomq.core.cluster.Cluster;
import io.letomq.core.internal.queue.Queue;
import io.letomq.core.internal.rules.Names;
import io.letomq.core.loop.Loop;
import io.letomq.core.message.Destination;
import io.letomq.core.message.Header;
import io.letomq.core.message.Message;
import io.letomq.core.message.RoutingType;
import io.letomq.core.security.Permission;
import io.letomq.core.session.Broker;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.BrokerException.Reason;
import io.letomq.core.settings.AddressSettings.FullPolicy;
import io.letomq.core.store.AddressDefinition;
import io.letomq.core.store.Origin;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Decides whether a client's message is let in, now, later or not at all. */
public final class Admission {
  /** Why a send has to wait. */
  public enum Obstacle {
    NONE,
    ADDRESS_FULL,
    /** It has a limit, and the store has not yet said how much it held at the start. */
    ADDRESS_UNCOUNTED,
    /** So far past its limit that not even a sender who is leaving gets in. */
    ADDRESS_OVERFULL,
    BROKER_NOT_READY;

    public boolean isFullAddress() {
      return this == ADDRESS_FULL || this == ADDRESS_OVERFULL;
    }

    /** Whether a sender that leaves without waiting for its answers gets past it. */
    public boolean yieldsToLeavingSender() {
      return this != ADDRESS_OVERFULL && this != BROKER_NOT_READY;
    }
  }

  /** How far senders that leave without waiting for their answers may overfill an address. */
  private static final int OVERFILL_MESSAGES = 1000;

  private static final int OVERFILL_BYTES = 4 << 20;

  /** What a transaction adds to one address. */
  private static final class Growth {
    long messages;
    long bytes;
  }

  private final Loop loop;
  private final Topology topology;
  private final Access access;
  private final Destinations destinations;
  private final Router router;
  private final DuplicateIds duplicateIds;
  private final Fullness fullness;
  private boolean storeFull;
  private boolean counting = true;

  public Admission(
      Loop loop,
      Topology topology,
      Access access,
      Destinations destinations,
      Router router,
      DuplicateIds duplicateIds) {
    this.loop = loop;
    this.topology = topology;
    this.access = access;
    this.destinations = destinations;
    this.router = router;
    this.fullness = new Fullness(topology, router);
    this.duplicateIds = duplicateIds;
  }

  public boolean isStoreFull() {
    return storeFull;
  }

  public void setStoreFull(boolean full) {
    storeFull = full;
  }

  /** Whether senders have to wait until this queue is counted. */
  public boolean awaitsCountOf(Queue queue) {
    return !queue.tally().isComplete()
        && topology.address(queue.definition().address()).awaitsCount();
  }

  /** Every queue now knows what the store held at the start. */
  public void counted() {
    counting = false;
  }

  public Obstacle obstacleTo(Message message) {
    return obstacleTo(message, Set.of());
  }

  /** For a sender that makes room in these addresses itself, and so must not wait for them. */
  public Obstacle obstacleTo(Message message, Set<String> consumedFrom) {
    return obstacleTo(message.header(), message, consumedFrom);
  }

  /** For a message of which no more is known. */
  public Obstacle obstacleTo(Header header) {
    return obstacleTo(header, null, Set.of());
  }

  /** The full address on its way that holds senders, if there is one. */
  public @Nullable Address blockingAddress(Message message) {
    return fullness.find(message.header().destination(), message, Address::isBlocking);
  }

  /** Whether any address holds its senders when it is full. */
  public boolean mayBlock() {
    return topology.rules().uses(FullPolicy.BLOCK);
  }

  /**
   * Refuses a transaction's sends if one of them would have been refused had they come singly.
   *
   * @throws BrokerException ADDRESS_FULL
   */
  public void checkRoomFor(List<Message> sends, Supplier<Set<String>> consumedFrom) {
    if (sends.isEmpty() || !topology.rules().uses(FullPolicy.FAIL)) return;
    Set<String> exempt = consumedFrom.get();
    Map<Address, Growth> growths = new HashMap<>();
    for (Message message : sends) {
      boolean published = message.header().destination().routingType() == RoutingType.MULTICAST;
      refuseIfAny(
          message,
          address -> {
            if (exempt.contains(address.name) || (published && address.queues.isEmpty()))
              return false;
            Growth before = growths.computeIfAbsent(address, key -> new Growth());
            boolean full = address.isFull(FullPolicy.FAIL, before.messages, before.bytes);
            before.messages++;
            before.bytes += message.size();
            return full;
          });
    }
  }

  private Obstacle obstacleTo(Header header, @Nullable Message message, Set<String> consumedFrom) {
    // An operator must be able to purge a queue when the store is full, and reads depths.
    if (header.address().equals(Broker.MANAGEMENT_ADDRESS))
      return counting ? Obstacle.BROKER_NOT_READY : Obstacle.NONE;
    if (storeFull || (header.duplicateId() != null && !duplicateIds.isLoaded()))
      return Obstacle.BROKER_NOT_READY;
    Destination destination = header.destination();
    try {
      if (topology.address(Names.split(header.address()).address()).replays > 0)
        return Obstacle.BROKER_NOT_READY;
      Address full =
          mayBlock()
              ? fullness.find(
                  destination,
                  message,
                  address -> address.isBlocking() && !consumedFrom.contains(address.name))
              : null;
      if (full != null && full.isFull(FullPolicy.BLOCK, -OVERFILL_MESSAGES, -OVERFILL_BYTES))
        return Obstacle.ADDRESS_OVERFULL;
      if (awaitsCount(destination, message)) return Obstacle.ADDRESS_UNCOUNTED;
      return full == null ? Obstacle.NONE : Obstacle.ADDRESS_FULL;
    } catch (BrokerException invalidName) {
      return Obstacle.NONE; // Its refusal need not wait.
    }
  }

  private boolean awaitsCount(Destination destination, @Nullable Message message) {
    OtherMembers others = topology.otherMembers();
    if (others != null
        && others.isCounting()
        && fullness.find(destination, message, address -> address.policy.enforcesLimit()) != null)
      return true;
    return counting && fullness.find(destination, message, Address::awaitsCount) != null;
  }

  private void refuseIfAny(Message message, Predicate<Address> isFull) {
    Address full = fullness.find(message.header().destination(), message, isFull);
    if (full != null)
      throw new BrokerException(
          Reason.ADDRESS_FULL,
          "Address '%s' is full. Send again once its consumers have caught up, or raise its max-size-bytes or max-size-messages."
              .formatted(full.name));
  }

  /** Readies a producer. Unlike a lone send, it also makes a topic. */
  public Destination open(Actor actor, Destination destination) {
    Address address = check(actor, destination);
    RoutingType type = requireNonNullElse(destination.routingType(), address.presumedType());
    if (Names.split(destination.name()).queue() == null && !address.temporary) {
      destinations.checkMayHave(actor, address, type, true);
      topology.define(address.name, Set.of(type), Origin.ON_DEMAND);
    }
    return new Destination(destination.name(), type, address.temporary);
  }

  /**
   * Makes a queue of an address that is new and of no stated type, whatever the default. As a topic
   * it would drop what a link has taken out of a queue elsewhere.
   */
  public Destination keptIfUnknown(Destination destination) {
    return destination.routingType() != null
            || topology.address(Names.split(destination.name()).address()).exists()
        ? destination
        : new Destination(destination.name(), RoutingType.ANYCAST, destination.temporary());
  }

  /** Returns the message as it is to be routed. */
  public Message admit(Actor actor, Message message) {
    topology.rules().checkMessageSize(message.size());
    Header header = message.header();
    Address address = check(actor, header.destination());
    if (topology.rules().uses(FullPolicy.FAIL))
      refuseIfAny(message, each -> each.isFull(FullPolicy.FAIL));
    // The member that took it from its sender has stamped it.
    if (address.name.equals(Cluster.ADDRESS)) return message;
    Header stamped = address.policy.stamp(header, actor.userName(), loop.nowMs());
    if (address.temporary != header.destination().temporary())
      stamped =
          stamped.withDestination(
              new Destination(
                  header.address(), header.destination().routingType(), address.temporary));
    return stamped.equals(header) ? message : message.withHeader(stamped);
  }

  /** Checks that the actor may send there, and that there is a queue if the message needs one. */
  public Address check(Actor actor, Destination destination) {
    Names.Qualified name = Names.split(destination.name());
    Address address = topology.address(name.address());
    if (address.name.equals(Broker.MANAGEMENT_ADDRESS)) {
      access.check(actor, Permission.MANAGE, address);
      return address;
    }
    if (address.name.equals(Cluster.ADDRESS)) {
      access.checkMember(actor);
      return address;
    }
    access.check(actor, Permission.SEND, address, name.queue());
    if (!address.exists() && (destination.temporary() || !address.isMadeOnDemand()))
      throw Destinations.noSuchAddress(address);
    String queueName = name.queue();
    RoutingType type = destination.routingType();
    if (queueName != null) {
      Queue queue = topology.queue(queueName);
      if ((queue == null || !address.queues.contains(queue)) && !isElsewhere(address, queueName))
        destinations.createOnDemand(actor, address, queueName, type);
    } else if (type == RoutingType.MULTICAST) {
      // A publication to a configured queue's address would be confirmed and reach nobody.
      AddressDefinition definition = address.definition;
      boolean wantsHistory = definition == null && address.policy.retroactiveCount() > 0;
      if (wantsHistory || (definition != null && definition.origin() == Origin.CONFIGURED))
        destinations.checkMayHave(actor, address, type, true);
      if (wantsHistory) topology.define(address.name, Set.of(type), Origin.ON_DEMAND);
    } else if (type == null
        ? address.queues.isEmpty() && address.presumedType() == RoutingType.ANYCAST
        : address.anycastQueues.isEmpty()) {
      if (!isElsewhere(address, null)) createQueue(actor, address);
    }
    return address;
  }

  private boolean isElsewhere(Address address, @Nullable String queueName) {
    return topology.presenceElsewhere(address, queueName) != OtherMembers.Presence.NONE;
  }

  private void createQueue(Actor actor, Address address) {
    try {
      destinations.createOnDemand(actor, address, address.name, RoutingType.ANYCAST);
    } catch (BrokerException refused) {
      if (refused.reason() != Reason.NO_SUCH_QUEUE || !router.hasOtherTakers(address))
        throw refused;
    }
  }
}
