package io.letomq.core.internal.cluster.forwarding;

import io.letomq.core.cluster.ClusterSettings.LoadBalancing;
import io.letomq.core.internal.cluster.format.Demand;
import io.letomq.core.internal.cluster.state.Peer;
import io.letomq.core.internal.cluster.state.SharedQueue;
import io.letomq.core.internal.cluster.state.SharedQueue.Twin;
import io.letomq.core.selector.MessageFields;
import java.util.Collections;
import java.util.Comparator;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Chooses which twin of a queue gets a message that is in no group. Null stands for the local one.
 */
final class LoadBalancer {
  private final LoadBalancing mode;

  LoadBalancer(LoadBalancing mode) {
    this.mode = mode;
  }

  @Nullable Peer choose(SharedQueue queue, MessageFields message) {
    if (queue.twins.isEmpty()) return null;
    if (queue.local == null && queue.twins.size() == 1) return queue.twins.get(0).peer();
    if (queue.binding.exclusive() && mode != LoadBalancing.OFF)
      return longestConsuming(queue, message);
    return switch (mode) {
      case ON_DEMAND -> inTurn(queue, message, demand -> demand.weight(message));
      case STRICT -> inTurn(queue, message, demand -> 1);
      case OFF, OFF_WITH_REDISTRIBUTION -> nearest(queue, message);
    };
  }

  /** For a message that no local consumer wants: a member that does, if one can be reached. */
  @Nullable Peer chooseElsewhere(SharedQueue queue, MessageFields message) {
    return queue.binding.exclusive()
        ? longestConsuming(queue, message)
        : inTurn(queue, message, demand -> demand.weight(message));
  }

  /** Whether, of several queues on one address, this one should be among those that take turns. */
  boolean prefers(SharedQueue queue, MessageFields message) {
    return switch (mode) {
      case ON_DEMAND -> queue.isWantedAnywhere(message);
      case STRICT -> true;
      case OFF, OFF_WITH_REDISTRIBUTION -> queue.local != null;
    };
  }

  /** The best of the other members' twins, of which there must be one. */
  static Peer anyTwin(SharedQueue queue, MessageFields message) {
    return Collections.max(
            queue.twins,
            Comparator.<Twin, Boolean>comparing(twin -> twin.peer().reachable)
                .thenComparing(twin -> twin.demand().wants(message)))
        .peer();
  }

  private static @Nullable Peer nearest(SharedQueue queue, MessageFields message) {
    return queue.local != null ? null : anyTwin(queue, message);
  }

  private static @Nullable Peer inTurn(
      SharedQueue queue, MessageFields message, ToIntFunction<Demand> weigh) {
    int[] shares = new int[queue.twins.size()];
    int total = queue.local == null ? 0 : weigh.applyAsInt(queue.localDemand());
    for (int i = 0; i < shares.length; i++) {
      Twin twin = queue.twins.get(i);
      shares[i] = twin.peer().reachable ? weigh.applyAsInt(twin.demand()) : 0;
      total += shares[i];
    }
    if (total <= 0) return nearest(queue, message);
    int turn = queue.nextTurn(total);
    for (int i = 0; i < shares.length; i++) {
      turn -= shares[i];
      if (turn < 0) return queue.twins.get(i).peer();
    }
    return null;
  }

  /** All members that agree on who is down come to the same answer. */
  private @Nullable Peer longestConsuming(SharedQueue queue, MessageFields message) {
    // Without redistribution, a message that nobody else wants must wait on its consumer's side.
    boolean skipsDown = mode.redistributes() || queue.isWantedAnywhere(message);
    Twin oldest =
        queue.twins.stream()
            .filter(twin -> twin.demand().wants(message) && !(skipsDown && twin.peer().down))
            .min(
                Comparator.<Twin>comparingLong(twin -> twin.demand().sinceMs())
                    .thenComparing(twin -> twin.peer().id))
            .orElse(null);
    if (oldest == null) return nearest(queue, message);
    Demand local = queue.localDemand();
    return local.wants(message) && local.sinceMs() < oldest.demand().sinceMs()
        ? null
        : oldest.peer();
  }
}
