package io.letomq.journal.internal.threads;

import java.util.function.IntSupplier;
import java.util.function.LongConsumer;

/**
 * Keeps the journal's next group open a little longer while a stream of commits flows into it.
 * Every group costs a sync and wakes the broker and its clients, whatever its size, and on a fast
 * disk few commits arrive during one sync.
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

  /** So that fewer than one group in a hundred waits in vain. */
  static final int MAX_SKIPS = 255;

  private final LongConsumer pause;
  private int skips;
  private int skipsLeft;

  /** The consumer is given the nanoseconds to pause for. */
  public Gathering(LongConsumer pause) {
    this.pause = pause;
  }

  /**
   * Call it after each group. Returns once commits have stopped arriving, or after the last step.
   *
   * @param gathered how many commits the next group holds by now, or 0 if it must not wait
   */
  public void await(IntSupplier gathered) {
    int before = gathered.getAsInt();
    if (before == 0) return;
    if (skipsLeft > 0) {
      skipsLeft--;
      return;
    }
    int fruitfulSteps = 0;
    while (fruitfulSteps < MAX_STEPS) {
      pause.accept(STEP_NANOS);
      int now = gathered.getAsInt();
      if (now <= before) break;
      before = now;
      fruitfulSteps++;
    }
    skips = fruitfulSteps >= STREAM_STEPS ? 0 : Math.min(2 * skips + 1, MAX_SKIPS);
    skipsLeft = skips;
  }
}
