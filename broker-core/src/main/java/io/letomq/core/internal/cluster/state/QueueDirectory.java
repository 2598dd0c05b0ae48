package io.letomq.core.internal.cluster.state;

import static java.util.Objects.requireNonNull;

import io.letomq.core.internal.cluster.format.Binding;
import io.letomq.core.internal.cluster.format.MemberUpdate;
import io.letomq.core.internal.queue.Queue;
import io.letomq.core.internal.rules.PatternIndex;
import io.letomq.core.internal.topology.Topology;
import io.letomq.core.settings.Wildcards;
import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The queues of the whole cluster, and the addresses that only other members' queues need. */
public final class QueueDirectory {
  private static final int ADDRESSES_CACHED = 10_000;

  private final Topology topology;
  private final Long2ObjectMap<SharedQueue> byKey = new Long2ObjectOpenHashMap<>();
  private final Map<Queue, SharedQueue> byLocalQueue = new LinkedHashMap<>();
  private final Long2ObjectMap<Queue> localByStem = new Long2ObjectOpenHashMap<>();

  // These hold only queues with a twin on another member.
  private final Map<String, Set<SharedQueue>> byAddress = new HashMap<>();
  private final PatternIndex<String> patterns;
  private final Wildcards wildcards;
  private Map<String, List<SharedQueue>> matches = new HashMap<>();

  public QueueDirectory(Topology topology) {
    this.topology = topology;
    wildcards = topology.rules().wildcards();
    patterns = new PatternIndex<>(wildcards);
  }

  public @Nullable SharedQueue withKey(long key) {
    return byKey.get(key);
  }

  /** The queue here with the name, address and type of one whose key is no longer known. */
  public @Nullable Queue successorOf(long key, String sentTo) {
    Queue queue = localByStem.get(Binding.stemOf(key));
    // A stem is short enough for someone to find another name that has it.
    return queue != null && wildcards.overlap(queue.definition().address(), sentTo) ? queue : null;
  }

  /** Whether it gets the message itself. A subscription, or a queue on a wildcard, gets a copy. */
  public boolean takesOriginals(SharedQueue queue) {
    return queue.binding.isAnycast() && !wildcards.isPattern(queue.binding.address());
  }

  public @Nullable SharedQueue of(Queue local) {
    return byLocalQueue.get(local);
  }

  public Collection<SharedQueue> localQueues() {
    return byLocalQueue.values();
  }

  /** The queues that other members have on exactly this address. */
  public Set<SharedQueue> on(String address) {
    return byAddress.getOrDefault(address, Set.of());
  }

  /** The same, and those on the wildcards that match it. */
  public List<SharedQueue> matching(String address) {
    List<SharedQueue> found = matches.get(address);
    if (found != null) return found;
    found = new ArrayList<>(on(address));
    for (String pattern : patterns.matching(address)) {
      if (!pattern.equals(address) && wildcards.mayHear(pattern, address))
        found.addAll(on(pattern));
    }
    if (matches.size() >= ADDRESSES_CACHED) matches = new HashMap<>();
    matches.put(address, found);
    return found;
  }

  public SharedQueue addLocal(Queue queue, Binding binding) {
    SharedQueue shared = find(binding);
    shared.binding = binding;
    shared.local = queue;
    byLocalQueue.put(queue, shared);
    localByStem.put(Binding.stemOf(binding.key()), queue);
    return shared;
  }

  public void removeLocal(SharedQueue shared) {
    byLocalQueue.remove(shared.local);
    localByStem.remove(Binding.stemOf(shared.binding.key()), shared.local);
    shared.local = null;
    if (shared.twins.isEmpty()) byKey.remove(shared.binding.key());
  }

  SharedQueue putTwin(Peer peer, MemberUpdate.QueueState item) {
    Binding binding = item.binding();
    SharedQueue shared = find(binding);
    if (shared.local == null) shared.binding = binding;
    SharedQueue.Twin twin = new SharedQueue.Twin(peer, item.demand());
    SharedQueue.Twin old = shared.twinOn(peer.id);
    if (old == null) shared.twins.add(twin);
    else shared.twins.set(shared.twins.indexOf(old), twin);
    if (!byAddress.containsKey(binding.address()) && wildcards.isPattern(binding.address()))
      patterns.add(binding.address(), binding.address());
    if (byAddress.computeIfAbsent(binding.address(), name -> new LinkedHashSet<>()).add(shared))
      forgetMatches(binding.address());
    mirror(binding);
    return shared;
  }

  SharedQueue removeTwin(Peer peer, long key) {
    SharedQueue shared = requireNonNull(byKey.get(key));
    shared.twins.remove(shared.twinOn(peer.id));
    if (!shared.twins.isEmpty()) return shared;
    if (shared.local == null) byKey.remove(key);
    String address = shared.binding.address();
    Set<SharedQueue> rest = on(address);
    rest.remove(shared);
    forgetMatches(address);
    if (rest.isEmpty()) {
      byAddress.remove(address);
      if (wildcards.isPattern(address)) patterns.remove(address, address);
      topology.unmirror(address);
    }
    return shared;
  }

  /** Brings back an address that was deleted here while other members have queues on it. */
  public void restore(String address) {
    on(address).forEach(shared -> mirror(shared.binding));
  }

  private void mirror(Binding binding) {
    // Nobody sends to a wildcard.
    if (!wildcards.isPattern(binding.address()))
      topology.mirror(binding.address(), binding.type(), binding.temporary(), binding.owned());
  }

  private SharedQueue find(Binding binding) {
    SharedQueue shared = byKey.get(binding.key());
    if (shared == null) {
      shared = new SharedQueue(binding);
      byKey.put(binding.key(), shared);
    }
    return shared;
  }

  private void forgetMatches(String address) {
    if (wildcards.isPattern(address)) matches = new HashMap<>();
    else matches.remove(address);
  }
}
