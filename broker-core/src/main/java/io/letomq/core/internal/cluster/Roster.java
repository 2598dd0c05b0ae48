package io.letomq.core.internal.cluster;

import io.letomq.core.internal.routing.Load;
import io.letomq.core.loop.Loop;
import io.letomq.core.store.Recovered;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.LinkedHashSet;
import java.util.List;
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
final class Roster {
  private static final Logger LOG = LoggerFactory.getLogger(Roster.class);

  /** Long enough for a standby to take over, or for a first call to be answered. */
  private static final long PATIENCE_MS = 30_000;

  /** Hears of changes, once the ways to all members have been worked out. */
  interface Listener {
    void demandChanged(SharedQueue queue);

    void membersChanged();

    void memberReached();

    void memberDown(Peer peer);
  }

  private final SortedMap<UUID, Peer> peers = new TreeMap<>();
  private final Map<Long, Binding> forgottenQueues = new HashMap<>();
  private final Loop loop;
  private final Directory directory;
  private final Memory memory;
  private final int maxHops;
  private final Listener listener;

  Roster(Loop loop, Directory directory, Memory memory, int maxHops, Listener listener) {
    this.loop = loop;
    this.directory = directory;
    this.memory = memory;
    this.maxHops = maxHops;
    this.listener = listener;
  }

  CompletableFuture<Void> load(Recovered recovered) {
    return memory.load(recovered, this::find);
  }

  Collection<Peer> all() {
    return peers.values();
  }

  @Nullable Peer get(UUID id) {
    return peers.get(id);
  }

  /** A member that this one has a link to, or should have because it has one to this. */
  Peer neighbour(UUID id) {
    Peer peer = find(id);
    if (!peer.neighbour) {
      peer.neighbour = true;
      memory.put(peer);
      survey();
    }
    return peer;
  }

  void setLinked(Peer neighbour, boolean linked) {
    neighbour.linked = linked;
    if (linked) LOG.info("The link to member {} is up", neighbour);
    else LOG.info("The link to member {} is down. Its messages wait here", neighbour);
    survey();
  }

  boolean hasMissedNewsBefore(News news) {
    Peer known = peers.get(news.member());
    return !news.whole()
        && (known == null
            || news.life() > known.life
            || (news.life() == known.life && news.number() > known.number + 1));
  }

  /** False if the news is not new. */
  boolean apply(News news) {
    Peer known = peers.get(news.member());
    if (known == null ? !news.whole() : !news.follows(known.life, known.number)) return false;
    Peer peer = find(news.member());
    boolean firstHeard = !peer.isHeard();
    peer.life = news.life();
    peer.number = news.number();
    if (news.whole()) peer.fullAddresses.clear();
    news.fullAddresses()
        .forEach(
            (address, load) -> {
              if (load.equals(Load.NONE)) peer.fullAddresses.remove(address);
              else peer.fullAddresses.put(address, load);
            });
    Set<Long> gone = new LinkedHashSet<>(news.whole() ? peer.queues.keySet() : news.removed());
    for (News.Item item : news.queues()) {
      gone.remove(item.binding().key());
      put(peer, item);
    }
    gone.forEach(key -> remove(peer, key));
    if (firstHeard || !news.profile().equals(peer.profile)) {
      peer.profile = news.profile();
      memory.put(peer);
      survey();
    }
    return true;
  }

  /** Whether this was a non-durable queue of a member that has been forgotten since the start. */
  boolean endedWithItsMember(long key) {
    Binding binding = forgottenQueues.get(key);
    return binding != null && !binding.durable();
  }

  /** Describes a queue even if its member is out of range, or was forgotten since the start. */
  @Nullable Binding bindingOf(long key) {
    for (Peer peer : peers.values()) {
      News.Item item = peer.queues.get(key);
      if (item != null) return item.binding();
    }
    return forgottenQueues.get(key);
  }

  void forget(Peer peer) {
    stopWaitingFor(peer);
    peer.queues.forEach((key, item) -> forgottenQueues.put(key, item.binding()));
    List.copyOf(peer.queues.keySet()).forEach(key -> remove(peer, key));
    peers.remove(peer.id);
    memory.remove(peer);
    survey();
  }

  /** Works out the way to each member again, and what follows from it. */
  void survey() {
    Set<Peer> wereReachable =
        peers.values().stream().filter(peer -> peer.reachable).collect(Collectors.toSet());
    Paths.find(peers);
    for (Peer peer : peers.values()) judge(peer, wereReachable.contains(peer));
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

  private void judge(Peer peer, boolean wasReachable) {
    if (peer.reachable) {
      stopWaitingFor(peer);
      peer.down = false;
      if (!wasReachable) listener.memberReached();
    } else if (wasReachable && peer.profile.standbys().isEmpty()) declareDown(peer);
    else if (!peer.down && peer.patience == null)
      peer.patience = loop.schedule(() -> declareDown(peer), PATIENCE_MS);
  }

  private void declareDown(Peer peer) {
    peer.patience = null;
    peer.down = true;
    listener.memberDown(peer);
  }

  private static void stopWaitingFor(Peer peer) {
    if (peer.patience != null) peer.patience.cancel();
    peer.patience = null;
  }

  private Peer find(UUID id) {
    return peers.computeIfAbsent(id, Peer::new);
  }

  private void put(Peer peer, News.Item item) {
    News.Item old = peer.queues.put(item.binding().key(), item);
    if (item.equals(old)) return;
    if (old == null || !old.binding().equals(item.binding())) memory.put(peer, item.binding());
    if (peer.inRange) listener.demandChanged(directory.putTwin(peer, item));
  }

  private void remove(Peer peer, long key) {
    if (peer.queues.remove(key) == null) return;
    memory.remove(peer, key);
    if (peer.inRange) listener.demandChanged(directory.removeTwin(peer, key));
  }
}
