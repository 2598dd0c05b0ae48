package io.letomq.core.internal.cluster.forwarding;

import io.letomq.core.cluster.ClusterSettings.LoadBalancing;
import io.letomq.core.internal.cluster.format.Overflow;
import io.letomq.core.internal.cluster.linkqueue.LinkBacklog;
import io.letomq.core.internal.cluster.state.ClusterState;
import io.letomq.core.internal.cluster.state.Peer;
import io.letomq.core.internal.cluster.state.SharedQueue;
import io.letomq.core.internal.intake.BlockedSenders;
import io.letomq.core.internal.rules.AddressPolicy;
import io.letomq.core.internal.topology.Address;
import io.letomq.core.internal.topology.AddressLoad;
import io.letomq.core.internal.topology.OtherMembers;
import io.letomq.core.internal.topology.Topology;
import io.letomq.core.loop.Loop;
import io.letomq.core.settings.AddressSettings.FullPolicy;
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
  private final ClusterState state;
  private final LinkBacklog backlog;

  private final Runnable changed;
  private final Runnable review = this::review;
  private final Map<String, Overflow> full = new HashMap<>();
  private final Set<String> arrivals = new LinkedHashSet<>();
  private Map<String, Overflow> untold = new HashMap<>();

  /**
   * @param changed runs when {@link #takeUntold} has something
   */
  public Backpressure(
      Loop loop,
      Topology topology,
      BlockedSenders blockedSenders,
      ClusterState state,
      LinkBacklog backlog,
      Runnable changed) {
    this.loop = loop;
    this.topology = topology;
    this.blockedSenders = blockedSenders;
    this.state = state;
    this.backlog = backlog;

    this.changed = changed;
  }

  /** As {@link OtherMembers#isFullElsewhere}. */
  public boolean isFullElsewhere(
      String address, FullPolicy policy, long moreMessages, long moreBytes) {
    if (state.peerTable().withFullAddresses().isEmpty()) return false;
    AddressLoad inLinks = backlog.of(address);
    for (Peer peer : state.peerTable().withFullAddresses()) {
      Overflow overflow = peer.fullAddresses.get(address);
      if (overflow != null
          && overflow.policy() == policy
          && peer.reachable
          && overflow.isFull(inLinks.messages() + moreMessages, inLinks.bytes() + moreBytes)
          && sendsThrough(peer, address)) return true;
    }
    return false;
  }

  /** Whether the address drops what is sent to it now. */
  boolean isDropping(String address) {
    return topology.mayBeFull(FullPolicy.DROP) && topology.address(address).isDropping();
  }

  /** A message for a queue of this address has come over a link. */
  public void arrived(String address) {
    if (!topology.rules().enforcesLimits()) return;
    if (arrivals.isEmpty()) loop.execute(this::checkArrivals);
    arrivals.add(address);
  }

  /** This member's full addresses. */
  public Map<String, Overflow> all() {
    return Map.copyOf(full);
  }

  /** The changes to them. */
  public Map<String, Overflow> takeUntold() {
    Map<String, Overflow> taken = untold;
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
    AddressPolicy policy = address.policy();
    AddressLoad inLinks = backlog.of(name);
    Overflow now =
        new Overflow(
            policy.fullPolicy(),
            policy.excessMessages(address.totals()) + inLinks.messages(),
            policy.excessBytes(address.totals()) + inLinks.bytes());
    Overflow told = full.get(name);
    if (policy.enforcesLimit() && now.isFull(0, 0)) {
      blockedSenders.await(review);
      // Each message that a consumer takes would otherwise cost an update.
      if (told != null
          && now.policy() == told.policy()
          && now.messages() <= told.messages()
          && now.bytes() <= told.bytes()) return;
      full.put(name, now);
    } else if (full.remove(name) == null) return;
    untold.put(name, full.getOrDefault(name, Overflow.NONE));
    changed.run();
  }

  private boolean sendsThrough(Peer peer, String address) {
    for (SharedQueue queue : state.directory().on(address)) {
      for (SharedQueue.Twin twin : queue.twins) {
        boolean fed =
            queue.local == null
                || state.mode() == LoadBalancing.STRICT
                || (state.mode().redistributes() && twin.demand().consumers() > 0);
        if (fed && (twin.peer() == peer || twin.peer().firstHop == peer)) return true;
      }
    }
    return false;
  }
}
