package io.letomq.core.management;

import java.util.Set;

/**
 * Something to do with each waiting message of a queue that is chosen. Messages that are with a
 * consumer, and those that arrive later, are left alone.
 *
 * @param filter a selector, or empty for all
 * @param ids only the messages with these ids, unless empty
 * @param target the queue that {@link Action#MOVE} moves to
 * @param limit the most messages, or 0 for any number
 * @param perSecond the most messages each second, or 0 for as fast as possible
 * @param mark the {@link JobView#mark} of a count, to leave alone what arrived since; or empty
 */
public record JobSpec(
    Action action,
    String queue,
    String filter,
    Set<Long> ids,
    String target,
    long limit,
    int perSecond,
    String mark) {
  /** For the messages that wait when the job starts. */
  public JobSpec(
      Action action,
      String queue,
      String filter,
      Set<Long> ids,
      String target,
      long limit,
      int perSecond) {
    this(action, queue, filter, ids, target, limit, perSecond, "");
  }

  /** What becomes of a message. */
  public enum Action {
    COUNT,
    DELETE,
    MOVE,
    /** Back to the queue that it came from. */
    RETRY,
    EXPIRE,
    DEAD_LETTER,
    /** Only a {@link ReplaySpec} starts this. */
    REPLAY
  }
}
