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
 */
public record JobSpec(
    Action action,
    String queue,
    String filter,
    Set<Long> ids,
    String target,
    long limit,
    int perSecond) {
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
