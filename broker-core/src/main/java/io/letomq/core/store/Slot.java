package io.letomq.core.store;

/**
 * Where an entry stands in a queue. Within a lane, entries are ordered by due time and then
 * position.
 *
 * @param lane a priority, 0 to 9, or {@link #SCHEDULED_LANE}
 * @param dueMs when a scheduled entry is due; 0 in every other lane
 * @param position positive, and unique within the queue. In a priority's lane, each new entry has a
 *     higher one than all before
 */
public record Slot(long queueId, int lane, long dueMs, long position) implements Comparable<Slot> {
  public static final int SCHEDULED_LANE = 10;
  public static final int LANE_COUNT = 11;

  /**
   * Checks a lane that was read from a file.
   *
   * @throws IllegalArgumentException if there is no such lane
   */
  public static int lane(long stored) {
    if (stored < 0 || stored >= LANE_COUNT)
      throw new IllegalArgumentException("a record names the unknown lane " + stored);
    return (int) stored;
  }

  /** Before the first entry of a lane. */
  public static Slot start(long queueId, int lane) {
    return new Slot(queueId, lane, 0, 0);
  }

  @Override
  public int compareTo(Slot other) {
    if (queueId != other.queueId) return Long.compare(queueId, other.queueId);
    if (lane != other.lane) return Integer.compare(lane, other.lane);
    if (dueMs != other.dueMs) return Long.compare(dueMs, other.dueMs);
    return Long.compare(position, other.position);
  }

  /** So many positions further along, or back. */
  public Slot shifted(long positions) {
    return new Slot(queueId, lane, dueMs, position + positions);
  }
}
