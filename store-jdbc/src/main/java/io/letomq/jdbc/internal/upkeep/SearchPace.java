package io.letomq.jdbc.internal.upkeep;

import io.letomq.jdbc.internal.database.Database;
import java.time.Duration;
import java.util.function.LongSupplier;

/**
 * Holds a repeated search to a share of the database's time, however slow it becomes. One thread at
 * a time uses it.
 */
final class SearchPace {
  private final int share;
  private final long longestRestNanos;
  private final LongSupplier nanoClock;
  private long dueAtNanos;

  /** The search gets one part in {@code share} of the time. */
  SearchPace(int share, Duration longestRest, LongSupplier nanoClock) {
    this.share = share;
    this.nanoClock = nanoClock;
    longestRestNanos = longestRest.toNanos();
    dueAtNanos = nanoClock.getAsLong();
  }

  boolean isDue() {
    return nanoClock.getAsLong() - dueAtNanos >= 0;
  }

  /** Each run of the result puts the next search off, also one that fails. */
  <T> Database.Work<T> timed(Database.Work<T> query) {
    return (sql, connection) -> {
      long beganNanos = nanoClock.getAsLong();
      try {
        return query.run(sql, connection);
      } finally {
        long owedNanos = Math.max(0, dueAtNanos - beganNanos);
        long spentNanos = nanoClock.getAsLong() - beganNanos;
        dueAtNanos = beganNanos + Math.min(owedNanos + spentNanos * share, longestRestNanos);
      }
    };
  }
}
