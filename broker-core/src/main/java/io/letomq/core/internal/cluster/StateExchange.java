package io.letomq.core.internal.cluster;

import io.letomq.core.internal.cluster.format.MemberInfo;
import io.letomq.core.internal.cluster.format.MemberUpdate;
import io.letomq.core.internal.cluster.format.Overflow;
import io.letomq.core.internal.cluster.format.UpdateMessages;
import io.letomq.core.internal.cluster.forwarding.Backpressure;
import io.letomq.core.internal.cluster.forwarding.GroupOwners;
import io.letomq.core.internal.cluster.linkqueue.LinkQueues;
import io.letomq.core.internal.cluster.state.ClusterState;
import io.letomq.core.internal.cluster.state.Peer;
import io.letomq.core.internal.cluster.state.PeerTable;
import io.letomq.core.internal.cluster.state.QueueDirectory;
import io.letomq.core.internal.cluster.state.SharedQueue;
import io.letomq.core.internal.queue.Queue;
import io.letomq.core.loop.Loop;
import io.letomq.core.message.MalformedMessageException;
import io.letomq.core.message.Message;
import io.letomq.core.session.BrokerException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells the neighbours about this member, and passes on what it hears of others. */
final class StateExchange {
  private static final Logger LOG = LoggerFactory.getLogger(StateExchange.class);
  private static final long ASK_PERIOD_MS = 10_000;

  /** Every message may start a group, so their owners are told in batches. */
  private static final long GROUPS_DELAY_MS = 100;

  private final Loop loop;
  private final UUID self;
  private final PeerTable peerTable;
  private final QueueDirectory directory;
  private final LinkQueues links;
  private final GroupOwners groups;
  private final Backpressure backpressure;
  private final UpdateMessages updateMessages;

  /** Whether members that are not neighbours need to hear of each other. */
  private final boolean relays;

  private final Supplier<MemberInfo> info;
  private final Set<Long> changedKeys = new LinkedHashSet<>();
  private final Set<Peer> asked = new HashSet<>();
  private MemberInfo told = MemberInfo.UNKNOWN;
  private boolean pending;
  private long epoch;
  private long number;

  StateExchange(
      Loop loop,
      ClusterState state,
      LinkQueues links,
      GroupOwners groups,
      Backpressure backpressure,
      Supplier<MemberInfo> info) {
    this.loop = loop;
    this.self = state.self();
    this.peerTable = state.peerTable();
    this.directory = state.directory();
    this.links = links;
    this.groups = groups;
    this.backpressure = backpressure;
    this.relays = state.maxHops() > 1;
    this.info = info;
    updateMessages = new UpdateMessages(self, links.intake);
  }

  void begin(long newEpoch) {
    epoch = newEpoch;
  }

  void queueChanged(long key) {
    changedKeys.add(key);
    scheduleUpdate();
  }

  void groupsChanged() {
    loop.schedule(this::scheduleUpdate, GROUPS_DELAY_MS);
  }

  /** All that changes in one turn of the loop is told together. */
  void scheduleUpdate() {
    if (pending) return;
    pending = true;
    loop.execute(this::flush);
  }

  void flush() {
    if (pending) tellAllBut(self);
  }

  private void tellAllBut(UUID spared) {
    pending = false;
    MemberInfo now = info.get();
    // An empty update would be answered with more of the same.
    Map<UUID, UUID> groupOwners = groups.takeUntold();
    Map<String, Overflow> full = backpressure.takeUntold();
    if (changedKeys.isEmpty() && groupOwners.isEmpty() && full.isEmpty() && now.equals(told))
      return;
    told = now;
    List<MemberUpdate.QueueState> queues = new ArrayList<>();
    List<Long> removed = new ArrayList<>();
    for (long key : changedKeys) {
      SharedQueue shared = directory.withKey(key);
      if (shared == null || shared.local == null) removed.add(key);
      else queues.add(itemOf(shared));
    }
    changedKeys.clear();
    number++;
    updateMessages.send(
        new MemberUpdate(self, epoch, number, false, told, queues, removed, groupOwners, full),
        linksExcept(spared, spared));
  }

  /** Tells everything to a neighbour whose link has come up. */
  void sendWholeState(Peer neighbour) {
    tellAllBut(neighbour.id);
    List<Queue> link = List.of(links.to(neighbour));
    List<MemberUpdate.QueueState> queues =
        directory.localQueues().stream().map(StateExchange::itemOf).toList();
    updateMessages.send(
        new MemberUpdate(
            self, epoch, number, true, told, queues, List.of(), Map.of(), backpressure.all()),
        link);
    for (Peer other : peerTable.all()) {
      if (relays && other != neighbour && other.isHeard())
        updateMessages.send(other.wholeState(), link);
    }
  }

  void hear(Message piece) {
    UpdateMessages.Received heard;
    try {
      heard = updateMessages.receive(piece);
      if (heard == null) return;
    } catch (MalformedMessageException | BrokerException | IllegalArgumentException unreadable) {
      LOG.error(
          "A member's update cannot be read, so this one may not know all its queues. Run the same version on both: {}",
          unreadable.getMessage());
      return;
    }
    if (heard.from().equals(self)) return;
    Peer neighbour = peerTable.neighbour(heard.from());
    Queue link = links.to(neighbour);
    MemberUpdate update = heard.update();
    if (update == null) {
      if (neighbour.linked) sendWholeState(neighbour);
    } else if (!update.member().equals(self)) {
      if (peerTable.hasMissedUpdateBefore(update)) askAgain(neighbour, link);
      else if (peerTable.apply(update)) {
        update.groupOwners().forEach(groups::heard);
        if (relays) updateMessages.send(update, linksExcept(heard.from(), update.member()));
      }
    }
  }

  /** Links lose nothing, but an operator may have purged one. */
  private void askAgain(Peer neighbour, Queue link) {
    if (!neighbour.linked || !asked.add(neighbour)) return;
    updateMessages.askForEverything(link);
    loop.schedule(() -> asked.remove(neighbour), ASK_PERIOD_MS);
  }

  private List<Queue> linksExcept(UUID one, UUID other) {
    return peerTable.all().stream()
        .filter(peer -> peer.linked && !peer.id.equals(one) && !peer.id.equals(other))
        .map(links::to)
        .toList();
  }

  private static MemberUpdate.QueueState itemOf(SharedQueue shared) {
    return new MemberUpdate.QueueState(shared.binding, shared.localDemand());
  }
}
