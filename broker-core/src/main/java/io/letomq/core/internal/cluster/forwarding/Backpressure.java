package io.letomq.core.internal.cluster.forwarding;

import io.letomq.core.cluster.ClusterSettings.LoadBalancing;
import io.letomq.core.internal.cluster.linkqueue.LinkBacklog;
import io.letomq.core.internal.cluster.state.Peer;
import io.letomq.core.internal.cluster.state.PeerTable;
import io.letomq.core.internal.cluster.state.QueueDirectory;
import io.letomq.core.internal.cluster.state.SharedQueue;
import io.letomq.core.internal.queue.Tally;
import io.letomq.core.internal.routing.Address;
import io.letomq.core.internal.routing.Load;
import io.letomq.core.internal.routing.Topology;
import io.letomq.core.internal.routing.WaitingRoom;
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
  private final WaitingRoom waitingRoom;
  private final QueueDirectory directory;
  private final LinkBacklog backlog;
  private final PeerTable peerTable;
  private final LoadBalancing mode;
  private final Runnable changed;
  private final Runnable review = this::review;
  private final Map<String, Load> full = new HashMap<>();
  private final Set<String> arrivals = new LinkedHashSet<>();
  private Map<String, Load> untold = new HashMap<>();

  /**
   * @param changed runs when {@link #takeUntold} has something
   */
  public Backpressure(
      Loop loop,
      Topology topology,
      WaitingRoom waitingRoom,
      QueueDirectory directory,
      LinkBacklog backlog,
      PeerTable peerTable,
      LoadBalancing mode,
      Runnable changed) {
    this.loop = loop;
    this.topology = topology;
    this.waitingRoom = waitingRoom;
    this.directory = directory;
    this.backlog = backlog;
    this.peerTable = peerTable;
    this.mode = mode;
    this.changed = changed;
  }

  /** What waits in the links here, and on the fullest member that would get more of the same. */
  public Load loadElsewhere(String address) {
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
  public Map<String, Load> all() {
    return Map.copyOf(full);
  }

  /** The changes to them. One that has room again has no load. */
  public Map<String, Load> takeUntold() {
    Map<String, Load> taken = untold;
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
    Load load =
        backlog
            .of(name)
            .plus(
                new Load(
                    address.policy().held(address.queues(), Tally::count),
                    address.policy().held(address.queues(), Tally::bytes)));
    Load told = full.get(name);
    if (address.policy().enforcesLimit()
        && address.policy().isFull(List.of(), load.messages(), load.bytes())) {
      waitingRoom.await(review);
      if (told != null && load.messages() <= told.messages()) return;
      full.put(name, load);
    } else if (full.remove(name) == null) return;
    untold.put(name, full.getOrDefault(name, Load.NONE));
    changed.run();
  }

  private Load fullestElsewhere(String address) {
    Load fullest = Load.NONE;
    for (Peer peer : peerTable.all()) {
      Load load = peer.fullAddresses.get(address);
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
