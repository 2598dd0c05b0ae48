package io.letomq.core.internal.queue;

import io.letomq.core.budget.MemoryUse;
import io.letomq.core.message.Header;
import io.letomq.core.store.Slot;
import java.util.Arrays;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Feeds a consumer that competes for entries. It remembers what it has passed over, in memory and
 * in the store, so that a selector looks at each entry once however deep the queue is.
 */
final class ConsumingCursor extends QueueCursor {
  private static final int MAX_DEPARTING = 100;

  /** By lane: no ready entry up to here is for this consumer. */
  private final long[] passed = new long[Header.MAX_PRIORITY + 1];

  /** By lane: no paged entry up to here is. */
  private final long[] scanned = new long[Header.MAX_PRIORITY + 1];

  ConsumingCursor(Queue queue, Predicate<QueueEntry> accepts) {
    super(queue, accepts);
  }

  @Override
  @Nullable QueueEntry peek() {
    queue.dispatcher.announceReturns();
    searching = false;
    // A lower priority must wait while a higher one is still being read.
    for (int index = Header.MAX_PRIORITY; index >= 0 && !searching; index--) {
      Lane lane = queue.existingLane(index);
      QueueEntry entry = lane == null ? null : search(lane, index);
      if (entry != null) return entry;
    }
    return null;
  }

  @Override
  void take(QueueEntry entry) {
    int index = entry.slot.lane();
    Lane lane = queue.lane(index);
    lane.hold(entry);
    lane.readAhead();
  }

  @Override
  void returned(Slot slot) {
    passed[slot.lane()] = Math.min(passed[slot.lane()], slot.position() - 1);
  }

  @Override
  void rescan() {
    Arrays.fill(passed, 0);
    Arrays.fill(scanned, 0);
  }

  @Override
  void rescanAfter(Slot slot) {
    passed[slot.lane()] = Math.min(passed[slot.lane()], slot.position());
    scanned[slot.lane()] = Math.min(scanned[slot.lane()], slot.position());
  }

  /** Moving an entry elsewhere takes memory in a commit. */
  private boolean mayMoveNow() {
    // Each asks for a dispatch when it has left.
    if (queue.rerouting >= MAX_DEPARTING) return false;
    if (queue.context.budget().hasRoom(MemoryUse.COMMITS)) return true;
    queue.context.budget().await(MemoryUse.COMMITS, queue.dispatcher.requester);
    return false;
  }

  private @Nullable QueueEntry search(Lane lane, int index) {
    long horizon = lane.horizon(scanned[index]);
    for (QueueEntry entry;
        (entry = lane.readyAfter(passed[index])) != null && entry.position() <= horizon; ) {
      if (entry.message == null) lane.withMessage(entry, message -> {});
      if (entry.message == null || !queue.dispatcher.step()) {
        searching = true;
        return null;
      }
      boolean expired = entry.expiresAtMs != 0 && entry.isExpiredAt(queue.context.loop().nowMs());
      boolean exhausted = queue.policy().redelivery.isExhausted(queue, entry.failures);
      if ((expired || exhausted) && !mayMoveNow()) {
        searching = true;
        return null;
      }
      if (expired) queue.expire(entry, null);
      else if (exhausted) queue.giveUp(entry);
      else if (accepts.test(entry)) return entry;
      else passed[index] = entry.position();
    }
    if (horizon != Long.MAX_VALUE) {
      searching = true;
      lane.load(
          horizon,
          accepts,
          through -> {
            // After a rescan the page no longer joins on to what this consumer knows.
            if (lane.horizon(scanned[index]) >= horizon)
              scanned[index] = Math.max(scanned[index], through);
          });
    }
    return null;
  }
}
