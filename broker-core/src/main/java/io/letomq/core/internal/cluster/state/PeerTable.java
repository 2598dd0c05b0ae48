package io.letomq.core.internal.cluster.state;

import io.letomq.core.internal.cluster.format.Binding;
import io.letomq.core.internal.cluster.format.MemberUpdate;
import io.letomq.core.internal.cluster.format.Overflow;
import io.letomq.core.loop.Loop;
import io.letomq.core.store.Recovered;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The other members: what they have said, how they are reached, and what is remembered of them. */
public final class PeerTable {
  private static final Logger LOG = LoggerFactory.getLogger(PeerTable.class);

  /** Long enough for a standby to take over, or for a first call to be answered. */
  private static final long DOWN_AFTER_MS = 30_000;

  /** Hears of changes, once the ways to all members have been worked out. */
  public interface Listener {
    void demandChanged(SharedQueue queue);

    void membersChanged();

    void memberReached();

    void memberDown(Peer peer);
  }

  private final SortedMap<UUID, Peer> peers = new TreeMap<>();
  private final Map<Long, Binding> forgottenQueues = new HashMap<>();
  private final Set<Peer> withFullAddresses = new LinkedHashSet<>();
  private final Loop loop;
  private final QueueDirectory directory;
  private final ClusterRecords records;
  private final int maxHops;
  private final Listener listener;

  public PeerTable(
      Loop loop, QueueDirectory directory, ClusterRecords records, int maxHops, Listener listener) {
    this.loop = loop;
    this.directory = directory;
    this.records = records;
    this.maxHops = maxHops;
    this.listener = listener;
  }

  public CompletableFuture<Void> load(Recovered recovered) {
    return records.load(recovered, this::find);
  }

  public Collection<Peer> all() {
    return peers.values();
  }

  public Set<Peer> withFullAddresses() {
    return withFullAddresses;
  }

  public @Nullable Peer get(UUID id) {
    return peers.get(id);
  }

  /** A member that this one has a link to, or should have because it has one to this. */
  public Peer neighbour(UUID id) {
    Peer peer = find(id);
    if (!peer.neighbour) {
      peer.neighbour = true;
      records.put(peer);
      recomputePaths();
    }
    return peer;
  }

  public void setLinked(Peer neighbour, boolean linked) {
    neighbour.linked = linked;
    if (linked) LOG.info("The link to member {} is up", neighbour);
    else LOG.info("The link to member {} is down. Its messages wait here", neighbour);
    recomputePaths();
  }

  public boolean hasMissedUpdateBefore(MemberUpdate update) {
    Peer known = peers.get(update.member());
    return !update.whole()
        && (known == null
            || update.epoch() > known.epoch
            || (update.epoch() == known.epoch && update.number() > known.number + 1));
  }

  /** False if the update is not new. */
  public boolean apply(MemberUpdate update) {
    Peer known = peers.get(update.member());
    if (known == null ? !update.whole() : !update.follows(known.epoch, known.number)) return false;
    Peer peer = find(update.member());
    boolean firstHeard = !peer.isHeard();
    peer.epoch = update.epoch();
    peer.number = update.number();
    if (update.whole()) peer.fullAddresses.clear();
    update
        .fullAddresses()
        .forEach(
            (address, overflow) -> {
              if (overflow.equals(Overflow.NONE)) peer.fullAddresses.remove(address);
              else peer.fullAddresses.put(address, overflow);
            });
    if (peer.fullAddresses.isEmpty()) withFullAddresses.remove(peer);
    else withFullAddresses.add(peer);
    Set<Long> gone = new LinkedHashSet<>(update.whole() ? peer.queues.keySet() : update.removed());
    for (MemberUpdate.QueueState item : update.queues()) {
      gone.remove(item.binding().key());
      put(peer, item);
    }
    gone.forEach(key -> remove(peer, key));
    if (firstHeard || !update.info().equals(peer.info)) {
      peer.info = update.info();
      records.put(peer);
      recomputePaths();
    }
    return true;
  }

  /** Whether this was a non-durable queue of a member that has been forgotten since the start. */
  public boolean endedWithItsMember(long key) {
    Binding binding = forgottenQueues.get(key);
    return binding != null && !binding.durable();
  }

  /** Describes a queue even if its member is out of range, or was forgotten since the start. */
  public @Nullable Binding bindingOf(long key) {
    for (Peer peer : peers.values()) {
      MemberUpdate.QueueState item = peer.queues.get(key);
      if (item != null) return item.binding();
    }
    return forgottenQueues.get(key);
  }

  public void forget(Peer peer) {
    stopWaitingFor(peer);
    peer.queues.forEach((key, item) -> forgottenQueues.put(key, item.binding()));
    List.copyOf(peer.queues.keySet()).forEach(key -> remove(peer, key));
    peers.remove(peer.id);
    withFullAddresses.remove(peer);
    records.remove(peer);
    recomputePaths();
  }

  /** Works out the way to each member again, and what follows from it. */
  public void recomputePaths() {
    Set<Peer> wereReachable =
        peers.values().stream().filter(peer -> peer.reachable).collect(Collectors.toSet());
    ShortestPaths.find(peers);
    for (Peer peer : peers.values()) updateLiveness(peer, wereReachable.contains(peer));
    for (Peer peer : peers.values()) {
      boolean inRange = peer.firstHop != null && peer.hops <= maxHops;
      if (inRange == peer.inRange && peer.reachable == wereReachable.contains(peer)) continue;
      if (inRange)
        peer.queues.values().forEach(item -> listener.demandChanged(directory.putTwin(peer, item)));
      else if (peer.inRange)
        peer.queues
            .keySet()
            .forEach(key -> listener.demandChanged(directory.removeTwin(peer, key)));
      peer.inRange = inRange;
    }
    listener.membersChanged();
  }

  private void updateLiveness(Peer peer, boolean wasReachable) {
    if (peer.reachable) {
      stopWaitingFor(peer);
      peer.down = false;
      if (!wasReachable) listener.memberReached();
    } else if (wasReachable && peer.info.standbys().isEmpty()) declareDown(peer);
    else if (!peer.down && peer.downTimer == null)
      peer.downTimer = loop.schedule(() -> declareDown(peer), DOWN_AFTER_MS);
  }

  private void declareDown(Peer peer) {
    peer.downTimer = null;
    peer.down = true;
    listener.memberDown(peer);
  }

  private static void stopWaitingFor(Peer peer) {
    if (peer.downTimer != null) peer.downTimer.cancel();
    peer.downTimer = null;
  }

  private Peer find(UUID id) {
    return peers.computeIfAbsent(id, Peer::new);
  }

  private void put(Peer peer, MemberUpdate.QueueState item) {
    MemberUpdate.QueueState old = peer.queues.put(item.binding().key(), item);
    if (item.equals(old)) return;
    if (old == null || !old.binding().equals(item.binding())) records.put(peer, item.binding());
    if (peer.inRange) listener.demandChanged(directory.putTwin(peer, item));
  }

  private void remove(Peer peer, long key) {
    if (peer.queues.remove(key) == null) return;
    records.remove(peer, key);
    if (peer.inRange) listener.demandChanged(directory.removeTwin(peer, key));
  }
}
