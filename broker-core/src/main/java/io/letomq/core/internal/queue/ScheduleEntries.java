package io.letomq.core.internal.queue;

import io.letomq.core.message.Message;
import io.letomq.core.message.Notes;
import java.util.List;

/** The entries of the queue of repeating messages. Each occurrence replaces its entry. */
public final class ScheduleEntries {
  private static final long SHORTEST_RETRY_MS = 1000;
  private static final long LONGEST_RETRY_MS = 10_000;

  private ScheduleEntries() {}

  public static void add(Queue queue, Message schedule) {
    place(queue, Displacement.without(schedule));
  }

  /** Follows an entry that has just occurred. To an operator's job it is as old as that one. */
  public static void renew(QueueEntry occurred, Message next) {
    long displacement = occurred.queue.lastPosition() + 1 - occurred.firstPosition;
    place(
        occurred.queue,
        Displacement.with(Displacement.without(next), Notes.DISPLACED_BY, displacement));
  }

  /** Sends the occurrence of a schedule that is due, or has it wait for room. */
  static void occur(QueueEntry entry) {
    Queue queue = entry.queue;
    Message schedule = entry.message();
    PendingReroute way = queue.context.host().occurrence(entry);
    if (way != null) {
      queue.depart(entry, Outcome.RESCHEDULED, null, message -> way);
      return;
    }
    long nowMs = queue.context.loop().nowMs();
    long lateMs = nowMs - schedule.header().deliverAtMs();
    queue.move(
        entry, schedule, nowMs + Math.max(SHORTEST_RETRY_MS, Math.min(LONGEST_RETRY_MS, lateMs)));
  }

  /** One that is overdue takes its turn behind the others that are due now. */
  private static void place(Queue queue, Message schedule) {
    long nowMs = queue.context.loop().nowMs();
    long dueMs = Math.max(nowMs, schedule.header().deliverAtMs());
    Queue.place(schedule, nowMs, List.of(queue), dueMs, 0, false);
  }
}
