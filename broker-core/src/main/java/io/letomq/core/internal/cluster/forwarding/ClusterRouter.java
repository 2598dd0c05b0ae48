package io.letomq.core.internal.cluster.forwarding;

import static java.util.Objects.requireNonNull;

import io.letomq.core.cluster.Cluster;
import io.letomq.core.cluster.ClusterSettings;
import io.letomq.core.internal.cluster.format.Binding;
import io.letomq.core.internal.cluster.format.ForwardingHeader;
import io.letomq.core.internal.cluster.format.ForwardingHeader.Recipient;
import io.letomq.core.internal.cluster.linkqueue.LinkQueues;
import io.letomq.core.internal.cluster.state.ClusterState;
import io.letomq.core.internal.cluster.state.Peer;
import io.letomq.core.internal.cluster.state.PeerTable;
import io.letomq.core.internal.cluster.state.QueueDirectory;
import io.letomq.core.internal.cluster.state.SharedQueue;
import io.letomq.core.internal.intake.Intake;
import io.letomq.core.internal.queue.Queue;
import io.letomq.core.internal.rules.Names;
import io.letomq.core.internal.topology.OtherMembers;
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
public final class ClusterRouter {
  /** Updates settle within a hop or two, so a message that keeps missing its queue has none. */
  private static final int MAX_DETOURS = 3;

  /** What is done for each queue of a forwarding header. */
  private interface Step {
    void take(Recipient recipient, long key, Fanout fanout);
  }

  private final UUID self;
  private final Intake intake;
  private final QueueDirectory directory;
  private final PeerTable peerTable;
  private final LinkQueues links;
  private final GroupOwners groups;
  private final Backpressure backpressure;
  private final LoadBalancer balancer;
  private final boolean sharesGroups;
  private final int maxHops;
  private final RandomGenerator random;

  public ClusterRouter(
      ClusterState state,
      LinkQueues links,
      GroupOwners groups,
      Backpressure backpressure,
      RandomGenerator random) {
    this.self = state.self();
    this.directory = state.directory();
    this.peerTable = state.peerTable();
    this.balancer = new LoadBalancer(state.mode());
    this.sharesGroups = state.mode() != ClusterSettings.LoadBalancing.OFF;
    this.maxHops = state.maxHops();
    this.intake = links.intake;
    this.links = links;
    this.groups = groups;
    this.backpressure = backpressure;
    this.random = random;
  }

  /** As {@link OtherMembers#share}. */
  public boolean share(
      String address,
      @Nullable String queueName,
      MessageFields fields,
      String senderId,
      List<Queue> here) {
    Header header = fields.message().header();
    List<SharedQueue> remote = directory.matching(address);
    if (remote.isEmpty() && header.groupId() == null) return false;
    List<SharedQueue> takers = new ArrayList<>();
    List<SharedQueue> rivals = new ArrayList<>(1);
    // The router has picked among the local queues, so only their twins are left to choose from.
    here.removeIf(
        queue -> {
          SharedQueue shared = directory.of(queue);
          return shared != null && (competes(shared, address) ? rivals : takers).add(shared);
        });
    for (SharedQueue shared : remote) {
      if (shared.local == null && takes(shared, address, queueName, fields, senderId))
        (competes(shared, address) ? rivals : takers).add(shared);
    }
    if (!rivals.isEmpty()) takers.add(pick(rivals, fields));
    Fanout fanout = new Fanout(links, fields, 0);
    for (SharedQueue shared : takers) place(shared, fanout, 0);
    here.addAll(fanout.here);
    fanout.here.clear();
    return send(fanout) != ForwardingResult.ENDED;
  }

  /** Whether a queue of other members would take a message that is sent to this address. */
  public boolean takes(
      SharedQueue shared,
      String address,
      @Nullable String queueName,
      MessageFields fields,
      String senderId) {
    RoutingType type = fields.message().header().destination().routingType();
    boolean meant =
        queueName == null
            ? type == null || type == shared.binding.type()
            : queueName.equals(shared.binding.name()) && address.equals(shared.binding.address());
    return meant
        && shared.admits(fields, senderId)
        && !backpressure.isDropping(shared.binding.address());
  }

  /** Takes a message that has crossed a link on its way. */
  public void arrived(Message forwarded) {
    follow(
        forwarded,
        (recipient, key, fanout) -> {
          SharedQueue queue = directory.withKey(key);
          if (queue != null) backpressure.arrived(queue.binding.address());
          follow(recipient.afterHop(), key, fanout);
        });
  }

  /**
   * Finds another way for a message that was taken out of the link to a forgotten member.
   *
   * @param inDoubt whether that member may have it too, and may have delivered it or passed it on
   */
  public ForwardingResult reclaim(Message forwarded, UUID member, boolean inDoubt) {
    if (!inDoubt) return follow(forwarded, this::follow);
    ForwardingResult result =
        follow(
            forwarded,
            (recipient, key, fanout) -> {
              if (!hasEnded(recipient, key, fanout))
                fanout.miss(
                    recipient,
                    key,
                    "it was under way to member %s, which is forgotten, and may have arrived there"
                        .formatted(member));
            });
    return result == ForwardingResult.UNDELIVERABLE ? ForwardingResult.IN_DOUBT : result;
  }

  /** Whether a message in a link waits only for members that are down, and others would take it. */
  public boolean canBypass(Message forwarded) {
    ForwardingHeader forwarding;
    try {
      forwarding = ForwardingHeader.of(forwarded);
    } catch (MalformedMessageException unreadable) {
      return false;
    }
    MessageFields fields = new MessageFields(forwarded);
    for (var recipient : forwarding.recipients().entrySet())
      for (long key : recipient.getValue())
        if (!canBypass(recipient.getKey(), key, fields)) return false;
    return true;
  }

  /** Chooses anew for a message that {@link #canBypass} its link, and was taken out of it. */
  public void bypass(Message forwarded) {
    follow(
        forwarded,
        (recipient, key, fanout) ->
            place(requireNonNull(directory.withKey(key)), fanout, recipient.detours()));
  }

  /**
   * Puts a message where its fanout says, and makes a dead letter for each queue that it missed.
   */
  public ForwardingResult send(Fanout fanout) {
    boolean sent = fanout.send();
    if (fanout.misses.isEmpty()) return sent ? ForwardingResult.ROUTED : ForwardingResult.ENDED;
    fanout.misses.forEach(miss -> deadLetter(fanout.fields.message(), miss));
    return ForwardingResult.UNDELIVERABLE;
  }

  /**
   * Readies a message that has left its local queue for a consumer elsewhere. The caller has made
   * sure that there is one.
   */
  Fanout redistribute(SharedQueue queue, Message message, int failures) {
    MessageFields fields = new MessageFields(message);
    Fanout fanout = new Fanout(links, fields, failures);
    Peer wanting = requireNonNull(balancer.chooseElsewhere(queue, fields));
    UUID group = groupOf(queue, fields);
    if (group == null) send(queue, wanting, fanout, 0);
    else placeInGroup(queue, group, wanting.id, fanout, 0);
    return fanout;
  }

  /** That of a copy names its queue, so that a retry reaches none that has had it. */
  private void deadLetter(Message message, Fanout.Miss miss) {
    Long key = miss.copyFor();
    Binding queue = key == null ? null : peerTable.bindingOf(key);
    if (key == null) intake.deadLetter(message, miss.reason());
    else if (queue == null)
      intake.deadLetter(message.header().address(), Cluster.ADDRESS, message, miss.reason());
    else intake.deadLetter(queue.address(), queue.name(), message, miss.reason());
  }

  private ForwardingResult follow(Message forwarded, Step step) {
    ForwardingHeader forwarding;
    try {
      forwarding = ForwardingHeader.of(forwarded);
      Names.check(forwarding.destination().name());
    } catch (MalformedMessageException | BrokerException unreadable) {
      intake.deadLetter(
          forwarded, "it was sent to the cluster's own address, but " + unreadable.getMessage());
      return ForwardingResult.UNDELIVERABLE;
    }
    Message message = forwarding.detachFrom(forwarded);
    Fanout fanout = new Fanout(links, new MessageFields(message), forwarding.failures());
    forwarding
        .recipients()
        .forEach((recipient, keys) -> keys.forEach(key -> step.take(recipient, key, fanout)));
    return send(fanout);
  }

  private void follow(Recipient recipient, long key, Fanout fanout) {
    if (recipient.member().equals(self)) {
      arrive(recipient, key, fanout);
      return;
    }
    Peer next = peerTable.get(recipient.member());
    if (next == null || next.firstHop == null) detour(recipient, key, fanout);
    else if (recipient.hops() < maxHops) fanout.add(next, recipient, key);
    else
      fanout.miss(
          recipient,
          key,
          "it crossed %d links without reaching member %s. Give every member the same max-hops"
              .formatted(recipient.hops(), next));
  }

  /** An ordinary queue's backlog stays, since it would arrive behind newer messages. */
  private boolean canBypass(Recipient recipient, long key, MessageFields fields) {
    Peer to = peerTable.get(recipient.member());
    SharedQueue queue = directory.withKey(key);
    if (to == null || !to.down || queue == null) return false;
    return recipient.asker() != null
        || (sharesGroups
            && (queue.binding.exclusive() || groupOf(queue, fields) != null)
            && queue.isWantedAnywhere(fields));
  }

  private void arrive(Recipient recipient, long key, Fanout fanout) {
    SharedQueue queue = directory.withKey(key);
    if (queue == null) {
      arriveForUnknownQueue(recipient, key, fanout);
      return;
    }
    UUID group = recipient.asker() == null ? null : groupOf(queue, fanout.fields);
    if (group != null && !queue.isQueuedBehindBacklog(fanout.fields))
      sendToOwner(queue, group, recipient.proposal(), fanout, recipient.detours());
    else if (queue.local != null) fanout.here.add(queue.local);
    else detour(recipient, key, fanout);
  }

  /** The queue has changed or gone or, for an arbiter, may be on a member that it has not heard. */
  private void arriveForUnknownQueue(Recipient recipient, long key, Fanout fanout) {
    UUID askerId = recipient.asker();
    Peer asker = askerId == null ? null : peerTable.get(askerId);
    if (asker != null && asker.firstHop != null) {
      fanout.add(asker, Recipient.direct(asker.id, recipient.original(), recipient.detours()), key);
      return;
    }
    Queue successor = directory.successorOf(key, fanout.fields.message().header().address());
    if (successor != null && successor.admits(fanout.fields, "")) fanout.here.add(successor);
    // A copy ends with a subscription that its own member has deleted.
    else if (recipient.original() || askerId != null) detour(recipient, key, fanout);
  }

  /** The queue is not where the forwarding header says. */
  private void detour(Recipient recipient, long key, Fanout fanout) {
    SharedQueue queue = directory.withKey(key);
    if (queue != null && recipient.detours() < MAX_DETOURS)
      place(queue, fanout, recipient.detours() + 1);
    else if (queue != null && queue.local != null) fanout.here.add(queue.local);
    // Its arbiter keeps sending it back, so it goes without one.
    else if (queue != null && recipient.detours() == MAX_DETOURS)
      send(queue, LoadBalancer.anyTwin(queue, fanout.fields), fanout, MAX_DETOURS + 1);
    else if (!hasEnded(recipient, key, fanout)) {
      if (recipient.original()) rescue(fanout);
      else
        fanout.miss(
            recipient, key, "no way is left to its subscription on member " + recipient.member());
    }
  }

  /** Whether the queue is gone, and would have taken the message with it. */
  private boolean hasEnded(Recipient recipient, long key, Fanout fanout) {
    return directory.withKey(key) == null
        && (fanout.fields.message().header().destination().temporary()
            || (!recipient.original() && peerTable.endedWithItsMember(key)));
  }

  private void rescue(Fanout fanout) {
    Message message = fanout.fields.message();
    String failure =
        message.header().destination().temporary() ? "its queue is gone" : intake.rescue(message);
    if (failure == null) fanout.markRescued();
    else fanout.misses.add(new Fanout.Miss(null, failure));
  }

  private void place(SharedQueue queue, Fanout fanout, int detours) {
    if (queue.isQueuedBehindBacklog(fanout.fields)) {
      send(queue, null, fanout, detours);
      return;
    }
    UUID group = groupOf(queue, fanout.fields);
    if (group == null) send(queue, balancer.choose(queue, fanout.fields), fanout, detours);
    else placeInGroup(queue, group, null, fanout, detours);
  }

  private void placeInGroup(
      SharedQueue queue, UUID group, @Nullable UUID proposal, Fanout fanout, int detours) {
    Peer arbiter = peerTable.get(groups.arbiter(group));
    if (arbiter == null) sendToOwner(queue, group, proposal, fanout, detours);
    else
      fanout.add(
          arbiter,
          new Recipient(arbiter.id, directory.takesOriginals(queue), self, proposal, 0, detours),
          queue.binding.key());
  }

  private void sendToOwner(
      SharedQueue queue, UUID group, @Nullable UUID proposal, Fanout fanout, int detours) {
    UUID owner = groups.owner(queue, group, fanout.fields, proposal);
    Peer peer = peerTable.get(owner);
    if (peer != null && peer.firstHop != null) send(queue, peer, fanout, detours);
    else if (queue.local != null) send(queue, null, fanout, detours);
    // It was proposed by a member that knows more. Sending it back would only bring it here again.
    else if (directory.takesOriginals(queue)) rescue(fanout);
    else send(queue, LoadBalancer.anyTwin(queue, fanout.fields), fanout, detours);
  }

  private void send(SharedQueue queue, @Nullable Peer to, Fanout fanout, int detours) {
    if (to == null) fanout.here.add(requireNonNull(queue.local));
    else
      fanout.add(
          to,
          Recipient.direct(to.id, directory.takesOriginals(queue), detours),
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
