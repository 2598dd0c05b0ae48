package io.letomq.core.internal.history;

/**
 * Where a message stood when it first came to its queue. A queue that is deleted and made again has
 * a higher id, so this orders a whole history.
 */
public record FirstPlace(long queueId, long position) implements Comparable<FirstPlace> {

  public static final FirstPlace BEFORE_ALL = new FirstPlace(0, 0);

  @Override
  public int compareTo(FirstPlace other) {
    return queueId != other.queueId
        ? Long.compare(queueId, other.queueId)
        : Long.compare(position, other.position);
  }
}
