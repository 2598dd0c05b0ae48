package io.letomq.core.internal.cluster.forwarding;

import io.letomq.core.cluster.ClusterSettings.LoadBalancing;
import io.letomq.core.internal.cluster.linkqueue.LinkBacklog;
import io.letomq.core.internal.cluster.state.Peer;
import io.letomq.core.internal.cluster.state.PeerTable;
import io.letomq.core.internal.cluster.state.QueueDirectory;
import io.letomq.core.internal.cluster.state.SharedQueue;
import io.letomq.core.internal.intake.BlockedSenders;
import io.letomq.core.internal.queue.QueueCounters;
import io.letomq.core.internal.topology.Address;
import io.letomq.core.internal.topology.AddressLoad;
import io.letomq.core.internal.topology.Topology;
import io.letomq.core.loop.Loop;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Carries an address's fullness back to the members whose producers fill it. A link never waits for
 * one address, since that would stop all others, and the updates that could bring relief.
 */
public final class Backpressure {
  private final Loop loop;
  private final Topology topology;
  private final BlockedSenders blockedSenders;
  private final QueueDirectory directory;
  private final LinkBacklog backlog;
  private final PeerTable peerTable;
  private final LoadBalancing mode;
  private final Runnable changed;
  private final Runnable review = this::review;
  private final Map<String, AddressLoad> full = new HashMap<>();
  private final Set<String> arrivals = new LinkedHashSet<>();
  private Map<String, AddressLoad> untold = new HashMap<>();

  /**
   * @param changed runs when {@link #takeUntold} has something
   */
  public Backpressure(
      Loop loop,
      Topology topology,
      BlockedSenders blockedSenders,
      QueueDirectory directory,
      LinkBacklog backlog,
      PeerTable peerTable,
      LoadBalancing mode,
      Runnable changed) {
    this.loop = loop;
    this.topology = topology;
    this.blockedSenders = blockedSenders;
    this.directory = directory;
    this.backlog = backlog;
    this.peerTable = peerTable;
    this.mode = mode;
    this.changed = changed;
  }

  /** What waits in the links here, and on the fullest member that would get more of the same. */
  public AddressLoad loadElsewhere(String address) {
    return backlog.of(address).plus(fullestElsewhere(address));
  }

  /** Whether the address drops what is sent to it now. */
  boolean isDropping(String address) {
    return topology.rules().enforcesLimits() && topology.address(address).isDropping();
  }

  /** A message for a queue of this address has come over a link. */
  public void arrived(String address) {
    if (!topology.rules().enforcesLimits()) return;
    if (arrivals.isEmpty()) loop.execute(this::checkArrivals);
    arrivals.add(address);
  }

  /** This member's full addresses. */
  public Map<String, AddressLoad> all() {
    return Map.copyOf(full);
  }

  /** The changes to them. One that has room again has no load. */
  public Map<String, AddressLoad> takeUntold() {
    Map<String, AddressLoad> taken = untold;
    untold = new HashMap<>();
    return taken;
  }

  private void checkArrivals() {
    arrivals.forEach(this::check);
    arrivals.clear();
  }

  private void review() {
    List.copyOf(full.keySet()).forEach(this::check);
  }

  private void check(String name) {
    Address address = topology.address(name);
    AddressLoad load =
        backlog
            .of(name)
            .plus(
                new AddressLoad(
                    address.policy().held(address.queues(), QueueCounters::count),
                    address.policy().held(address.queues(), QueueCounters::bytes)));
    AddressLoad told = full.get(name);
    if (address.policy().enforcesLimit()
        && address.policy().isFull(List.of(), load.messages(), load.bytes())) {
      blockedSenders.await(review);
      if (told != null && load.messages() <= told.messages()) return;
      full.put(name, load);
    } else if (full.remove(name) == null) return;
    untold.put(name, full.getOrDefault(name, AddressLoad.NONE));
    changed.run();
  }

  private AddressLoad fullestElsewhere(String address) {
    AddressLoad fullest = AddressLoad.NONE;
    for (Peer peer : peerTable.all()) {
      AddressLoad load = peer.fullAddresses.get(address);
      if (load != null && peer.reachable && sendsThrough(peer, address))
        fullest = fullest.max(load);
    }
    return fullest;
  }

  private boolean sendsThrough(Peer peer, String address) {
    for (SharedQueue queue : directory.on(address)) {
      for (SharedQueue.Twin twin : queue.twins) {
        boolean fed =
            queue.local == null
                || mode == LoadBalancing.STRICT
                || (mode.redistributes() && twin.demand().consumers() > 0);
        if (fed && (twin.peer() == peer || twin.peer().firstHop == peer)) return true;
      }
    }
    return false;
  }
}
