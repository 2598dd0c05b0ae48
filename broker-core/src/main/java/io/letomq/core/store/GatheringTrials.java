package io.letomq.core.store;

import java.util.function.LongSupplier;

/**
 * Finds out whether {@link Gathering} pays under the present load. Now and then it does the
 * opposite for one period, and compares the bytes written with those of the period before.
 */
final class GatheringTrials {
  static final long PERIOD_NANOS = 30_000_000;
  static final int MAX_PERIODS_BETWEEN_TRIALS = 32;

  /** A smaller share is not worth the latency. */
  private static final double WORTHWHILE_GAIN = 0.06;

  /** A stall makes one trial look extreme, so it takes several to change sides. */
  private static final double MAX_GAIN = 0.25, MAX_EVIDENCE = 2 * MAX_GAIN;

  private final LongSupplier nanoClock;
  private long periodStartNanos;
  private long periodBytes;
  private double lastRate;
  private int periodsBetweenTrials = 1;
  private int periodsToTrial = 1;

  /** The sum of recent gains, less what is worthwhile. Waiting is the rule while it is above 0. */
  private double evidence;

  GatheringTrials(LongSupplier nanoClock) {
    this.nanoClock = nanoClock;
    periodStartNanos = nanoClock.getAsLong();
  }

  boolean shouldWait(long writtenBytes) {
    periodBytes += writtenBytes;
    long elapsedNanos = nanoClock.getAsLong() - periodStartNanos;
    if (elapsedNanos >= PERIOD_NANOS) {
      double rate = (periodBytes + 1.0) / elapsedNanos;
      if (periodsToTrial-- == 0) judge(Math.log(pays() ? lastRate / rate : rate / lastRate));
      lastRate = rate;
      periodStartNanos += elapsedNanos;
      periodBytes = 0;
    }
    return periodsToTrial == 0 ? !pays() : pays();
  }

  private boolean pays() {
    return evidence > 0;
  }

  private void judge(double gain) {
    double excess = within(gain, MAX_GAIN) - WORTHWHILE_GAIN;
    boolean asExpected = (excess > 0) == pays();
    evidence = within(evidence + excess, MAX_EVIDENCE);
    periodsBetweenTrials =
        asExpected ? Math.min(2 * periodsBetweenTrials, MAX_PERIODS_BETWEEN_TRIALS) : 3;
    periodsToTrial = periodsBetweenTrials;
  }

  private static double within(double value, double bound) {
    return Math.max(-bound, Math.min(bound, value));
  }
}
