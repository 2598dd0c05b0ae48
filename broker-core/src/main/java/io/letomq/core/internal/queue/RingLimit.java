package io.letomq.core.internal.queue;

import io.letomq.core.message.Header;
import org.jspecify.annotations.Nullable;

/**
 * Drops a ring queue's oldest waiting messages, whatever their priority. Delivered and scheduled
 * ones do not count.
 */
final class RingLimit {
  private RingLimit() {}

  static void trim(Queue queue) {
    int size = queue.policy().ringSize;
    if (size < 0 || !queue.counters().isComplete()) return;
    for (long excess = queue.counters().published() - queue.heldCount() - size;
        excess > 0;
        excess--) {
      QueueEntry oldest = oldest(queue);
      if (oldest == null) return;
      queue.remove(oldest, Outcome.OVERWRITTEN);
    }
  }

  /**
   * Null while a lane's first entry has yet to be read; the dispatch after that read trims again.
   */
  private static @Nullable QueueEntry oldest(Queue queue) {
    QueueEntry oldest = null;
    for (int index = 0; index <= Header.MAX_PRIORITY; index++) {
      Lane lane = queue.existingLane(index);
      if (lane == null) continue;
      long horizon = lane.horizon(0);
      QueueEntry first = lane.readyAfter(0);
      if (first != null && first.position() <= horizon) {
        if (oldest == null || first.position() < oldest.position()) oldest = first;
      } else if (horizon != Long.MAX_VALUE) {
        lane.load(horizon, entry -> true, through -> {});
        return null;
      }
    }
    return oldest;
  }
}
