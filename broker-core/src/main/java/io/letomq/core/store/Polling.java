package io.letomq.core.store;

import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/**
 * Keeps a store's writer awake for a moment after a group, since waking it takes a fifth of a lone
 * sender's wait. Each time that no commit comes, twice as many groups go without. Owned by the
 * writer.
 */
public final class Polling {
  /** Long enough for a client on the same network to answer its confirmation with a send. */
  private static final long MAX_NANOS = 250_000;

  /** So many groups in a row with nothing behind them show that a sender is alone. */
  private static final int LONE_GROUPS = 8;

  /** A poll that takes this long has lost its core to another program for a whole time slice. */
  static final long PREEMPTED_NANOS = 1_000_000;

  private final LongSupplier nanoClock;
  private final WaitBackoff backoff = new WaitBackoff();

  public Polling(LongSupplier nanoClock) {
    this.nanoClock = nanoClock;
  }

  /** Returns when there is work, or soon. Any other thread that can run gets the core meanwhile. */
  @SuppressWarnings("ThreadPriorityCheck") // Only speed depends on the scheduler.
  public void until(BooleanSupplier hasWork) {
    if (hasWork.getAsBoolean()) {
      // With several senders the time asleep lets a larger group gather, and they need the core.
      backoff.skipAtLeast(LONE_GROUPS);
      return;
    }
    if (backoff.skipsGroup()) return;
    long startNanos = nanoClock.getAsLong();
    while (!hasWork.getAsBoolean() && nanoClock.getAsLong() - startNanos < MAX_NANOS)
      Thread.yield();
    backoff.waited(hasWork.getAsBoolean());
    // On a busy machine a thread that is woken gets a core sooner than one that has yielded.
    if (nanoClock.getAsLong() - startNanos >= PREEMPTED_NANOS)
      backoff.skipAtLeast(WaitBackoff.MAX_SKIPS);
  }
}
