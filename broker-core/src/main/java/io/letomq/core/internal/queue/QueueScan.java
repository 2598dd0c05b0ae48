package io.letomq.core.internal.queue;

import io.letomq.core.message.Header;
import io.letomq.core.store.Slot;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/**
 * Shows each message that waits in a queue now, in delivery order, scheduled ones last. It goes a
 * page at a time, each after the changes made on the last are durable, so it never holds up other
 * queues.
 */
public final class QueueScan {
  /** Sees each entry with its message, and may remove it then and there. */
  public interface Visitor {
    /** Returns whether to go on. */
    boolean visit(QueueEntry entry);
  }

  private static final int PAGE_ENTRIES = 500;

  private final Queue queue;
  private final long expiredByMs;
  private final long lastPosition;
  private final Visitor visitor;
  private final Runnable done;

  private QueueScan(Queue queue, long expiredByMs, Visitor visitor, Runnable done) {
    this.queue = queue;
    this.expiredByMs = expiredByMs;
    this.lastPosition = queue.lastPosition();
    this.visitor = visitor;
    this.done = done;
  }

  public static void over(Queue queue, Visitor visitor, Runnable done) {
    from(queue, Slot.start(queue.id(), Header.MAX_PRIORITY), visitor, done);
  }

  /** Goes on after a slot that an earlier walk has shown. */
  public static void from(Queue queue, Slot after, Visitor visitor, Runnable done) {
    if (!queue.holdsSchedules()) {
      new QueueScan(queue, 0, visitor, done).continueAfter(after);
      return;
    }
    Runnable end =
        () -> {
          queue.scheduler.endTurn();
          done.run();
        };
    queue.scheduler.inTurn(() -> new QueueScan(queue, 0, visitor, end).continueAfter(after));
  }

  /** Some of what no scan shows: the entries that are with a consumer or in a transaction. */
  public static List<QueueEntry> held(Queue queue, int maxCount) {
    return IntStream.range(0, Slot.LANE_COUNT)
        .mapToObj(queue::existingLane)
        .filter(Objects::nonNull)
        .flatMap(lane -> lane.held().stream())
        .limit(maxCount)
        .toList();
  }

  /** Of the paged entries, it shows only those that have expired. */
  static void overExpired(Queue queue, long nowMs, Visitor visitor, Runnable done) {
    new QueueScan(queue, nowMs, visitor, done)
        .continueAfter(Slot.start(queue.id(), Header.MAX_PRIORITY));
  }

  private void continueAfter(Slot after) {
    queue.context.log().afterDurable(() -> step(after));
  }

  private void step(Slot after) {
    Lane lane = queue.existingLane(after.lane());
    if (lane == null || queue.isDeleted()) {
      leaveLane(after.lane());
      return;
    }
    lane.peek(
        after,
        PAGE_ENTRIES,
        expiredByMs,
        stretch -> {
          int rerouting = queue.rerouting;
          Runnable next = visit(after, stretch);
          if (queue.rerouting > rerouting) queue.context.reroutes().afterAll(next);
          else next.run();
        });
  }

  /** Returns what follows this page. */
  private Runnable visit(Slot after, PageReader.Stretch<QueueEntry> stretch) {
    for (QueueEntry entry : stretch.entries()) {
      if (!entry.gone && entry.position() <= lastPosition && !visitor.visit(entry)) return done;
    }
    boolean passedLast =
        after.lane() != Slot.SCHEDULED_LANE && stretch.through().position() >= lastPosition;
    if (stretch.end() || passedLast) return () -> leaveLane(after.lane());
    return () -> continueAfter(stretch.through());
  }

  private void leaveLane(int lane) {
    if (lane == Slot.SCHEDULED_LANE) done.run();
    else step(Slot.start(queue.id(), lane == 0 ? Slot.SCHEDULED_LANE : lane - 1));
  }
}
