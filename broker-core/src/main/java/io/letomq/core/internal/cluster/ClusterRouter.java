package io.letomq.core.internal.cluster;

import static java.util.Objects.requireNonNull;

import io.letomq.core.cluster.Cluster;
import io.letomq.core.cluster.ClusterSettings;
import io.letomq.core.internal.queue.Queue;
import io.letomq.core.internal.routing.Intake;
import io.letomq.core.internal.routing.OtherMembers;
import io.letomq.core.internal.rules.Names;
import io.letomq.core.message.Header;
import io.letomq.core.message.MalformedMessageException;
import io.letomq.core.message.Message;
import io.letomq.core.message.RoutingType;
import io.letomq.core.selector.MessageFields;
import io.letomq.core.session.BrokerException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Decides which members a message goes to, whether it is new, has crossed a link or is moved. */
final class ClusterRouter {
  /** News settles within a hop or two, so a message that keeps missing its queue has none. */
  private static final int MAX_DETOURS = 3;

  /** What is done for each queue of an itinerary. */
  private interface Step {
    void take(Itinerary.Leg leg, long key, Shipment shipment);
  }

  private final UUID self;
  private final Intake intake;
  private final Directory directory;
  private final Roster roster;
  private final Links links;
  private final GroupOwners groups;
  private final Backpressure backpressure;
  private final Balancer balancer;
  private final boolean sharesGroups;
  private final int maxHops;
  private final RandomGenerator random;

  ClusterRouter(
      UUID self,
      Intake intake,
      RandomGenerator random,
      Directory directory,
      Roster roster,
      Links links,
      GroupOwners groups,
      Backpressure backpressure,
      ClusterSettings.LoadBalancing mode,
      int maxHops) {
    this.self = self;
    this.intake = intake;
    this.random = random;
    this.directory = directory;
    this.roster = roster;
    this.links = links;
    this.groups = groups;
    this.backpressure = backpressure;
    this.balancer = new Balancer(mode);
    this.sharesGroups = mode != ClusterSettings.LoadBalancing.OFF;
    this.maxHops = maxHops;
  }

  /** As {@link OtherMembers#share}. */
  boolean share(
      String address,
      @Nullable String queueName,
      MessageFields fields,
      String senderId,
      List<Queue> here) {
    Header header = fields.message().header();
    List<SharedQueue> remote = directory.matching(address);
    if (remote.isEmpty() && header.groupId() == null) return false;
    RoutingType type = header.destination().routingType();
    List<SharedQueue> takers = new ArrayList<>();
    List<SharedQueue> rivals = new ArrayList<>(1);
    // The router has picked among the local queues, so only their twins are left to choose from.
    here.removeIf(
        queue -> {
          SharedQueue shared = directory.of(queue);
          return shared != null && (competes(shared, address) ? rivals : takers).add(shared);
        });
    for (SharedQueue shared : remote) {
      boolean meant =
          queueName == null
              ? type == null || type == shared.binding.type()
              : queueName.equals(shared.binding.name()) && address.equals(shared.binding.address());
      if (shared.local == null
          && meant
          && shared.admits(fields, senderId)
          && !backpressure.isDropping(shared.binding.address()))
        (competes(shared, address) ? rivals : takers).add(shared);
    }
    if (!rivals.isEmpty()) takers.add(pick(rivals, fields));
    Shipment shipment = new Shipment(links, fields, 0);
    for (SharedQueue shared : takers) place(shared, shipment, 0);
    here.addAll(shipment.here);
    shipment.here.clear();
    return send(shipment) != Fate.ENDED;
  }

  /** Takes a message that has crossed a link on its way. */
  void arrived(Message travelling) {
    follow(
        travelling,
        (leg, key, shipment) -> {
          SharedQueue queue = directory.withKey(key);
          if (queue != null) backpressure.arrived(queue.binding.address());
          follow(leg.afterHop(), key, shipment);
        });
  }

  /**
   * Finds another way for a message that was taken out of the link to a forgotten member.
   *
   * @param inDoubt whether that member may have it too, and may have delivered it or passed it on
   */
  Fate reclaim(Message travelling, UUID member, boolean inDoubt) {
    if (!inDoubt) return follow(travelling, this::follow);
    Fate fate =
        follow(
            travelling,
            (leg, key, shipment) -> {
              if (!hasEnded(leg, key, shipment))
                shipment.miss(leg, key, "it was under way to member %s, which is forgotten, and may have arrived there"
                        .formatted(member));
            });
    return fate == Fate.UNDELIVERABLE ? Fate.IN_DOUBT : fate;
  }

  /** Whether a message in a link waits only for members that are down, and others would take it. */
  boolean canBypass(Message travelling) {
    Itinerary itinerary;
    try {
      itinerary = Itinerary.of(travelling);
    } catch (MalformedMessageException unreadable) {
      return false;
    }
    MessageFields fields = new MessageFields(travelling);
    return itinerary.legs().entrySet().stream()
        .allMatch(
            leg -> leg.getValue().stream().allMatch(key -> canBypass(leg.getKey(), key, fields)));
  }

  /** Chooses anew for a message that {@link #canBypass} its link, and was taken out of it. */
  void bypass(Message travelling) {
    follow(
        travelling,
        (leg, key, shipment) ->
            place(requireNonNull(directory.withKey(key)), shipment, leg.detours()));
  }

  /** Puts a message where its shipment says, and makes a dead letter for each queue that it missed. */
  Fate send(Shipment shipment) {
    boolean sent = shipment.send();
    if (shipment.misses.isEmpty()) return sent ? Fate.ROUTED : Fate.ENDED;
    shipment.misses.forEach(miss -> deadLetter(shipment.fields.message(), miss));
    return Fate.UNDELIVERABLE;
  }

  /**
   * Readies a message that has left its local queue for a consumer elsewhere. The caller has made
   * sure that there is one.
   */
  Shipment redistribute(SharedQueue queue, Message message, int failures) {
    MessageFields fields = new MessageFields(message);
    Shipment shipment = new Shipment(links, fields, failures);
    Peer wanting = requireNonNull(balancer.chooseElsewhere(queue, fields));
    UUID group = groupOf(queue, fields);
    if (group == null) send(queue, wanting, shipment, 0);
    else placeInGroup(queue, group, wanting.id, shipment, 0);
    return shipment;
  }

  /** That of a copy names its queue, so that a retry reaches none that has had it. */
  private void deadLetter(Message message, Shipment.Miss miss) {
    Long key = miss.copyFor();
    Binding queue = key == null ? null : roster.bindingOf(key);
    if (key == null) intake.deadLetter(message, miss.reason());
    else if (queue == null) intake.deadLetter(message.header().address(), Cluster.ADDRESS, message, miss.reason());
    else intake.deadLetter(queue.address(), queue.name(), message, miss.reason());
  }

  private Fate follow(Message travelling, Step step) {
    Itinerary itinerary;
    try {
      itinerary = Itinerary.of(travelling);
      Names.check(itinerary.destination().name());
    } catch (MalformedMessageException | BrokerException unreadable) {
      intake.deadLetter(
          travelling, "it was sent to the cluster's own address, but " + unreadable.getMessage());
      return Fate.UNDELIVERABLE;
    }
    Message stripped = Itinerary.strip(travelling);
    Message message =
        stripped.withHeader(stripped.header().withDestination(itinerary.destination()));
    Shipment shipment = new Shipment(links, new MessageFields(message), itinerary.failures());
    itinerary.legs().forEach((leg, keys) -> keys.forEach(key -> step.take(leg, key, shipment)));
    return send(shipment);
  }

  private void follow(Itinerary.Leg leg, long key, Shipment shipment) {
    if (leg.member().equals(self)) {
      arrive(leg, key, shipment);
      return;
    }
    Peer next = roster.get(leg.member());
    if (next == null || next.firstHop == null) detour(leg, key, shipment);
    else if (leg.hops() < maxHops) shipment.add(next, leg, key);
    else
      shipment.miss(leg, key, "it crossed %d links without reaching member %s. Give every member the same max-hops"
              .formatted(leg.hops(), next));
  }

  /** An ordinary queue's backlog stays, since it would arrive behind newer messages. */
  private boolean canBypass(Itinerary.Leg leg, long key, MessageFields fields) {
    Peer to = roster.get(leg.member());
    SharedQueue queue = directory.withKey(key);
    if (to == null || !to.down || queue == null) return false;
    return leg.asker() != null
        || (sharesGroups
            && (queue.binding.exclusive() || groupOf(queue, fields) != null)
            && (queue.localDemand().wants(fields) || Balancer.isWantedElsewhere(queue, fields)));
  }

  private void arrive(Itinerary.Leg leg, long key, Shipment shipment) {
    SharedQueue queue = directory.withKey(key);
    if (queue == null) {
      arriveForUnknownQueue(leg, key, shipment);
      return;
    }
    UUID group = leg.asker() == null ? null : groupOf(queue, shipment.fields);
    if (group != null && !queue.isQueuedBehindBacklog(shipment.fields))
      sendToOwner(queue, group, leg.proposal(), shipment, leg.detours());
    else if (queue.local != null) shipment.here.add(queue.local);
    else detour(leg, key, shipment);
  }

  /** The queue has changed or gone or, for an arbiter, may be on a member that it has not heard. */
  private void arriveForUnknownQueue(Itinerary.Leg leg, long key, Shipment shipment) {
    UUID askerId = leg.asker();
    Peer asker = askerId == null ? null : roster.get(askerId);
    if (asker != null && asker.firstHop != null) {
      shipment.add(
          asker, new Itinerary.Leg(asker.id, leg.original(), null, null, 0, leg.detours()), key);
      return;
    }
    Queue successor = directory.successorOf(key, shipment.fields.message().header().address());
    if (successor != null && successor.admits(shipment.fields, "")) shipment.here.add(successor);
    // A copy ends with a subscription that its own member has deleted.
    else if (leg.original() || askerId != null) detour(leg, key, shipment);
  }

  /** The queue is not where the itinerary says. */
  private void detour(Itinerary.Leg leg, long key, Shipment shipment) {
    SharedQueue queue = directory.withKey(key);
    if (queue != null && leg.detours() < MAX_DETOURS) place(queue, shipment, leg.detours() + 1);
    else if (queue != null && queue.local != null) shipment.here.add(queue.local);
    // Its arbiter keeps sending it back, so it goes without one.
    else if (queue != null && leg.detours() == MAX_DETOURS)
      send(queue, Balancer.anyTwin(queue, shipment.fields), shipment, MAX_DETOURS + 1);
    else if (!hasEnded(leg, key, shipment)) {
      if (leg.original()) rescue(shipment);
      else shipment.miss(leg, key, "no way is left to its subscription on member " + leg.member());
    }
  }

  /** Whether the queue is gone, and would have taken the message with it. */
  private boolean hasEnded(Itinerary.Leg leg, long key, Shipment shipment) {
    return directory.withKey(key) == null
        && (shipment.fields.message().header().destination().temporary()
            || (!leg.original() && roster.endedWithItsMember(key)));
  }

  private void rescue(Shipment shipment) {
    Message message = shipment.fields.message();
    String failure =
        message.header().destination().temporary() ? "its queue is gone" : intake.rescue(message);
    if (failure == null) shipment.markRescued();
    else shipment.misses.add(new Shipment.Miss(null, failure));
  }

  private void place(SharedQueue queue, Shipment shipment, int detours) {
    if (queue.isQueuedBehindBacklog(shipment.fields)) {
      send(queue, null, shipment, detours);
      return;
    }
    UUID group = groupOf(queue, shipment.fields);
    if (group == null) send(queue, balancer.choose(queue, shipment.fields), shipment, detours);
    else placeInGroup(queue, group, null, shipment, detours);
  }

  private void placeInGroup(
      SharedQueue queue, UUID group, @Nullable UUID proposal, Shipment shipment, int detours) {
    Peer arbiter = roster.get(groups.arbiter(group));
    if (arbiter == null) sendToOwner(queue, group, proposal, shipment, detours);
    else
      shipment.add(
          arbiter,
          new Itinerary.Leg(arbiter.id, queue.binding.takesOriginals(), self, proposal, 0, detours),
          queue.binding.key());
  }

  private void sendToOwner(
      SharedQueue queue, UUID group, @Nullable UUID proposal, Shipment shipment, int detours) {
    UUID owner = groups.owner(queue, group, shipment.fields, proposal);
    Peer peer = roster.get(owner);
    if (peer != null && peer.firstHop != null) send(queue, peer, shipment, detours);
    else if (queue.local != null) send(queue, null, shipment, detours);
    // It was proposed by a member that knows more. Sending it back would only bring it here again.
    else if (queue.binding.takesOriginals()) rescue(shipment);
    else send(queue, Balancer.anyTwin(queue, shipment.fields), shipment, detours);
  }

  private static void send(SharedQueue queue, @Nullable Peer to, Shipment shipment, int detours) {
    if (to == null) shipment.here.add(requireNonNull(queue.local));
    else
      shipment.add(
          to,
          new Itinerary.Leg(to.id, queue.binding.takesOriginals(), null, null, 0, detours),
          queue.binding.key());
  }

  /**
   * Null if the message needs no arbiter. An ordinary queue does even while one member has it,
   * since a consumer may make a twin at any moment.
   */
  private @Nullable UUID groupOf(SharedQueue queue, MessageFields fields) {
    Binding binding = queue.binding;
    boolean alone = queue.twins.size() + (queue.local == null ? 0 : 1) == 1;
    if (!sharesGroups
        || binding.exclusive()
        || (alone && (binding.temporary() || !binding.isAnycast()))) return null;
    return GroupOwners.groupOf(queue, fields.message().header());
  }

  /** Of an address's anycast queues, one gets each message. */
  private static boolean competes(SharedQueue queue, String address) {
    return queue.binding.isAnycast() && queue.binding.address().equals(address);
  }

  private SharedQueue pick(List<SharedQueue> rivals, MessageFields fields) {
    if (rivals.size() == 1) return rivals.get(0);
    List<SharedQueue> preferred =
        rivals.stream().filter(queue -> balancer.prefers(queue, fields)).toList();
    return preferred.isEmpty() ? rivals.get(0) : preferred.get(random.nextInt(preferred.size()));
  }
}
