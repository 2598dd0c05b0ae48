package io.letomq.core.store;

import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;

/**
 * Keeps a store's next group open a little longer, but only while that gets more through. Every
 * group costs a sync and wakes the broker and its clients, whatever its size, so larger ones help
 * senders that are short of CPU. Any others would only be answered later. Owned by the thread that
 * writes the groups.
 */
public final class Gathering {
  /** On a busy core, the thread that brings the commits may not get a turn in less. */
  static final long STEP_NANOS = 600_000;

  static final int MAX_STEPS = 3;

  private final LongConsumer pause;
  private final GatheringTrials trials;

  /** The consumer is given the nanoseconds to pause for. */
  public Gathering(LongConsumer pause, LongSupplier nanoClock) {
    this.pause = pause;
    trials = new GatheringTrials(nanoClock);
  }

  /** One on the real clock. */
  public static Gathering real() {
    return new Gathering(LockSupport::parkNanos, System::nanoTime);
  }

  /**
   * Call it after each group. Returns once commits have stopped arriving, or after the last step.
   *
   * @param gathered how much the next group holds by now, or 0 if it must not wait
   */
  public void await(long writtenBytes, LongSupplier gathered) {
    if (!trials.shouldWait(writtenBytes)) return;
    long before = 0;
    for (int step = 0; step < MAX_STEPS; step++) {
      long now = gathered.getAsLong();
      if (now <= before) return;
      before = now;
      pause.accept(STEP_NANOS);
    }
  }
}
