package io.letomq.core.internal.queue;

import io.letomq.core.loop.Loop;
import io.letomq.core.message.Recurrence;
import io.letomq.core.store.Slot;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * Moves scheduled entries to their priority's lane when they are due. It keeps only the earliest
 * slot in memory.
 *
 * <p>A schedule gets a new place at each occurrence, and would slip past a scan that is to cancel
 * it. So in their queue scans take turns with the occurrences, and a pause holds those back.
 */
final class Scheduler {
  /** The wall clock may jump, so a long wait is checked now and then. */
  private static final long LONGEST_SLEEP_MS = 10_000;

  private static final int SMALLEST_PAGE = 8;

  private final Queue queue;
  private @Nullable Slot earliest;
  private Loop.@Nullable Timer timer;
  private final ArrayDeque<Runnable> scans = new ArrayDeque<>(0);

  /** A read of what is due, or a scan, is under way. */
  private boolean busy;

  private int pageEntries = SMALLEST_PAGE;

  Scheduler(Queue queue) {
    this.queue = queue;
  }

  /** An entry may wait at or after this slot. */
  void note(Slot slot) {
    if (earliest != null && earliest.compareTo(slot) < 0) return;
    earliest = slot;
    arm();
  }

  /** Starts a scan in its turn, which lasts until {@link #endTurn}. */
  void inTurn(Runnable scan) {
    scans.add(scan);
    if (!busy) rest();
  }

  void endTurn() {
    queue.context.loop().execute(this::wake);
  }

  void stop() {
    if (timer != null) timer.cancel();
    timer = null;
  }

  private void rest() {
    Runnable scan = scans.poll();
    busy = scan != null;
    arm();
    if (scan != null) scan.run();
  }

  private boolean isStopped() {
    return queue.isDeleted() || (queue.holdsSchedules() && queue.policy().paused);
  }

  private void arm() {
    stop();
    if (busy || earliest == null || isStopped()) return;
    Loop loop = queue.context.loop();
    timer =
        loop.schedule(
            this::wake, Math.max(0, Math.min(LONGEST_SLEEP_MS, earliest.dueMs() - loop.nowMs())));
  }

  private void wake() {
    Slot from = earliest;
    if (from == null || from.dueMs() > queue.context.loop().nowMs() || isStopped()) {
      rest();
      return;
    }
    earliest = null;
    busy = true;
    queue.lane(Slot.SCHEDULED_LANE).peek(from.shifted(-1), pageEntries, 0, this::take);
  }

  private void take(PageReader.Stretch<QueueEntry> stretch) {
    moveDue(stretch);
    if (queue.holdsSchedules() && queue.rerouting > 0)
      queue.context.reroutes().afterAll(this::rest);
    else rest();
  }

  private void moveDue(PageReader.Stretch<QueueEntry> stretch) {
    long nowMs = queue.context.loop().nowMs();
    for (QueueEntry entry : stretch.entries()) {
      if (entry.slot.dueMs() > nowMs) {
        // A trickle reads little for each move, and a flood soon reads whole pages.
        pageEntries = Math.max(SMALLEST_PAGE, pageEntries / 2);
        note(entry.slot);
        return;
      }
      if (queue.holdsSchedules() && Recurrence.isSchedule(entry.message().header()))
        ScheduleEntries.occur(entry);
      else queue.move(entry, entry.message(), 0);
    }
    if (!stretch.end()) {
      if (stretch.entries().size() == pageEntries)
        pageEntries = Math.min(Lane.PAGE_ENTRIES, pageEntries * 4);
      note(stretch.through().shifted(1));
    }
  }
}
