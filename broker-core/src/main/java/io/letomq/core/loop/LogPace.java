package io.letomq.core.loop;

import java.time.Duration;
import java.util.function.LongSupplier;

/** Lets one line in each period into the log, and the first at once. Any thread may use it. */
public final class LogPace {
  private final long periodNanos;
  private final LongSupplier nanoClock;
  private long dueNanos;

  public LogPace(Duration period, LongSupplier nanoClock) {
    this.periodNanos = period.toNanos();
    this.nanoClock = nanoClock;
    dueNanos = nanoClock.getAsLong();
  }

  public synchronized boolean isDue() {
    long nowNanos = nanoClock.getAsLong();
    if (nowNanos - dueNanos < 0) return false;
    dueNanos = nowNanos + periodNanos;
    return true;
  }
}
