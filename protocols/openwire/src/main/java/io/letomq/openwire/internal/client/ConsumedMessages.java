package io.letomq.openwire.internal.client;

import io.letomq.core.message.Header;
import io.letomq.openwire.internal.client.DispatchedMessages.Dispatched;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Works out what a cumulative acknowledgement covers if the client may sort its prefetched messages
 * by priority. It never says that it does, and names only a first, a last and a count. But sorting
 * or not, it takes no message before an earlier one of at least that priority.
 */
final class ConsumedMessages {
  /** What has been acknowledged but could be one message or another. A later one may tell. */
  private int undecided;

  int undecided() {
    return undecided;
  }

  /** They will come again, which is safe. */
  void forgetUndecided() {
    undecided = 0;
  }

  /**
   * Those that the application has had for sure, in the order written. Null if no client that keeps
   * to that rule could have sent the acknowledgement.
   *
   * @param held in the order written
   * @param first null if it is held no more
   */
  @Nullable List<Dispatched> among(
      Collection<Dispatched> held, @Nullable Dispatched first, Dispatched last, int count) {
    List<Dispatched> sure = new ArrayList<>();
    List<Dispatched> lowerBefore = new ArrayList<>();
    List<Dispatched> higherAfter = new ArrayList<>();
    for (Dispatched message : held) {
      if (message.equals(first) || message.equals(last)) sure.add(message);
      else if (first != null && message.goesBefore(first)) {
        // It belongs to an earlier acknowledgement, or waits for the client's own redelivery.
        if (undecided == 0 || !message.inDoubt) continue;
        // Were it left out but counted, one that was never taken would make up the number.
        if (message.redelivered) undecided--;
        else sure.add(message);

      } else if (message.goesBefore(last)) sure.add(message);
      else if (message.sequence < last.sequence) lowerBefore.add(message);
      else if (message.priority > last.priority) higherAfter.add(message);
    }
    int total = count + undecided;
    int missing = total - sure.size();
    undecided = 0;
    if (missing < 0 || missing > lowerBefore.size() + higherAfter.size()) return null;

    // A sorting client had taken each higher one that had arrived.
    sure.addAll(higherAfter.subList(0, Math.max(0, missing - lowerBefore.size())));
    addUnavoidable(lowerBefore, missing - higherAfter.size(), sure);
    undecided = total - sure.size();
    if (undecided > 0) {
      lowerBefore.forEach(message -> message.inDoubt = true);
      higherAfter.forEach(message -> message.inDoubt = true);
    }
    sure.sort(Comparator.comparingLong(message -> message.sequence));
    return sure;
  }

  /** Adds each candidate without which the client could not have taken so many of them. */
  private static void addUnavoidable(List<Dispatched> candidates, int taken, List<Dispatched> to) {
    int[] laterByPriority = new int[Header.MAX_PRIORITY + 1];
    for (int i = candidates.size() - 1; i >= 0; i--) {
      Dispatched message = candidates.get(i);
      laterByPriority[message.priority]++;
      int heldBack = 0;
      for (int priority = 0; priority <= message.priority; priority++)
        heldBack += laterByPriority[priority];
      if (candidates.size() - heldBack < taken) to.add(message);
    }
  }
}
