package io.letomq.core.internal.cluster.state;

import io.letomq.core.internal.cluster.format.MemberInfo;
import java.util.ArrayDeque;
import java.util.SortedMap;
import java.util.UUID;

/**
 * Finds the shortest way to each member. It counts links that are down too: a message waits for its
 * link rather than go round, which would let it overtake earlier ones.
 */
final class ShortestPaths {
  private ShortestPaths() {}

  /** Takes the members in a fixed order, so that ties always fall the same way. */
  static void find(SortedMap<UUID, Peer> peers) {
    ArrayDeque<Peer> found = new ArrayDeque<>();
    for (Peer peer : peers.values()) {
      peer.firstHop = peer.neighbour ? peer : null;
      peer.hops = peer.neighbour ? 1 : -1;
      peer.reachable = peer.neighbour && peer.linked;
      if (peer.neighbour) found.add(peer);
    }
    while (!found.isEmpty()) {
      Peer via = found.remove();
      for (MemberInfo.Neighbour link : via.info.links()) {
        Peer next = peers.get(link.to());
        if (next == null || next.firstHop != null) continue;
        next.firstHop = via.firstHop;
        next.hops = via.hops + 1;
        next.reachable = via.reachable && via.isHeard() && link.up();
        found.add(next);
      }
    }
  }
}
