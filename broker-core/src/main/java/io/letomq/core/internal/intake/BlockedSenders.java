package io.letomq.core.internal.intake;

import io.letomq.core.loop.Loop;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Senders that wait for room. They all try again shortly after anything has changed. */
public final class BlockedSenders {
  /** Gathers the acknowledgements of a moment, so that many waiters are not asked once for each. */
  private static final long RETRY_DELAY_MS = 2;

  private final Loop loop;
  private final Set<Runnable> waiters = new LinkedHashSet<>();
  private final Set<Runnable> awaitingVerdicts = new LinkedHashSet<>();
  private boolean retryScheduled;

  public BlockedSenders(Loop loop) {
    this.loop = loop;
  }

  /** Runs the task once, after the next change. */
  public void await(Runnable retry) {
    waiters.add(retry);
  }

  /** The same, but with no delay after an interceptor's verdict, which each send may need. */
  public void await(BlockReason reason, Runnable retry) {
    (reason == BlockReason.INTERCEPTING ? awaitingVerdicts : waiters).add(retry);
  }

  void verdictGiven() {
    if (awaitingVerdicts.isEmpty()) return;
    List<Runnable> woken = new ArrayList<>(awaitingVerdicts);
    awaitingVerdicts.clear();
    // Behind the verdicts that have come meanwhile, so that a crowd is not asked once for each.
    loop.execute(() -> woken.forEach(Runnable::run));
  }

  public void wake() {
    if (retryScheduled || waiters.isEmpty()) return;
    retryScheduled = true;
    loop.schedule(
        () -> {
          retryScheduled = false;
          List<Runnable> woken = new ArrayList<>(waiters);
          waiters.clear();
          // The one that was first last time goes last, or it could take all the room for ever.
          Collections.rotate(woken, -1);
          woken.forEach(Runnable::run);
        },
        RETRY_DELAY_MS);
  }
}
