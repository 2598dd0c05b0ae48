package io.letomq.jdbc.internal.lease;

/**
 * What a range of a lane holds. The keys are positions, or due times in the scheduled lane.
 *
 * @param oldestMs when the oldest of its entries was enqueued
 */
public record Tally(Range range, long entries, long oldestMs) {
  /** Both keys are inside it. */
  public record Range(long queueId, int lane, long firstKey, long lastKey) {
    public Range between(long first, long last) {
      return new Range(queueId, lane, first, last);
    }
  }
}
