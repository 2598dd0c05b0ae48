package io.letomq.core.store;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;

/**
 * Keeps a store's next group open a little longer while a heavy stream of commits flows into it.
 * Every group costs a sync and wakes the broker and its clients, whatever its size, and on a fast
 * disk few commits arrive during one sync. Under a light load there is CPU to spare, so nothing
 * waits.
 *
 * <p>Senders that wait for their confirmations gain nothing by this. Their commits stop arriving at
 * once, and each time that happens, twice as many groups go without a wait. Owned by the thread
 * that writes the groups.
 */
public final class Gathering {
  /** On a busy core, the thread that brings the commits may not get a turn in less. */
  static final long STEP_NANOS = 600_000;

  static final int MAX_STEPS = 3;

  /** Commits that keep arriving for this many steps are a stream. */
  static final int STREAM_STEPS = 2;

  /**
   * About 7,000 messages a second, sent and acknowledged. With a sync for each, they fill a core.
   */
  static final int HEAVY_CHANGES_PER_MS = 14;

  static final long PERIOD_MS = 100;

  private final LongConsumer pause;
  private final LongSupplier nanoClock;
  private final AtomicLong changes = new AtomicLong();
  private final WaitBackoff backoff = new WaitBackoff();
  private long periodStartNanos;
  private boolean isHeavy;

  /** The consumer is given the nanoseconds to pause for. */
  public Gathering(LongConsumer pause, LongSupplier nanoClock) {
    this.pause = pause;
    this.nanoClock = nanoClock;
    periodStartNanos = nanoClock.getAsLong();
  }

  /** One on the real clock. */
  public static Gathering real() {
    return new Gathering(LockSupport::parkNanos, System::nanoTime);
  }

  /** Call it for each commit, from any thread. */
  public void count(int changeCount) {
    changes.addAndGet(changeCount);
  }

  /**
   * Call it after each group. Returns once commits have stopped arriving, or after the last step.
   *
   * @param gathered how much the next group holds by now, or 0 if it must not wait
   */
  public void await(LongSupplier gathered) {
    if (!isHeavy()) return;
    long before = gathered.getAsLong();
    if (before == 0 || backoff.skipsGroup()) return;
    int fruitfulSteps = 0;
    while (fruitfulSteps < MAX_STEPS) {
      pause.accept(STEP_NANOS);
      long now = gathered.getAsLong();
      if (now <= before) break;
      before = now;
      fruitfulSteps++;
    }
    backoff.waited(fruitfulSteps >= STREAM_STEPS);
  }

  private boolean isHeavy() {
    long elapsedMs = NANOSECONDS.toMillis(nanoClock.getAsLong() - periodStartNanos);
    if (elapsedMs >= PERIOD_MS) {
      isHeavy = changes.getAndSet(0) >= HEAVY_CHANGES_PER_MS * elapsedMs;
      periodStartNanos = nanoClock.getAsLong();
    }
    return isHeavy;
  }
}
