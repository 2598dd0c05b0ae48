package io.letomq.cli.internal.users;

import io.letomq.core.loop.Loop;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Slows one host that tries many names. Only a wrong password causes a pause, so the users behind a
 * proxy still get in quickly between a stranger's guesses. Few checks run at once, so that a burst
 * cannot keep other hosts from the slow hash. Any thread may call it.
 */
final class HostThrottle {
  private static final int CHECKS_AT_ONCE = 8;
  private static final int MAX_WAITING = 1_000;
  private static final int FREE_GUESSES = 10;

  private record Waiter(CompletableFuture<Boolean> turn, long sinceNanos) {}

  private final Loop loop;
  private final Queue<Waiter> waiting = new ArrayDeque<>(0);
  private int running;
  private int guesses;
  private long lastGuessNanos;

  HostThrottle(Loop loop) {
    this.loop = loop;
  }

  /** Completes when a check may start, which must then {@link #leave}; or fails as a refusal. */
  synchronized CompletableFuture<Boolean> enter() {
    if (waiting.isEmpty() && hasRoom()) {
      running++;
      return CompletableFuture.completedFuture(true);
    }
    if (waiting.size() >= MAX_WAITING) return CompletableFuture.failedFuture(Backoff.refusal());
    Waiter waiter = new Waiter(new CompletableFuture<>(), loop.nanoTime());
    waiting.add(waiter);
    return waiter.turn();
  }

  /** A wrong guess keeps its place for a while, once the free ones are used up. */
  synchronized void leave(boolean wrongGuess) {
    long pauseMs = wrongGuess ? Backoff.gapMs(recentGuesses() - FREE_GUESSES) : 0;
    if (wrongGuess) {
      guesses = recentGuesses() + 1;
      lastGuessNanos = loop.nanoTime();
    }
    if (pauseMs == 0) release();
    else loop.execute(() -> loop.schedule(this::release, pauseMs));
  }

  private synchronized void release() {
    running--;
    while (!waiting.isEmpty() && isSuspect() && hasWaitedTooLong(waiting.element())) {
      Waiter late = waiting.remove();
      loop.execute(() -> late.turn().completeExceptionally(Backoff.refusal()));
    }
    while (!waiting.isEmpty() && hasRoom()) {
      running++;
      Waiter next = waiting.remove();
      loop.execute(() -> next.turn().complete(true));
    }
  }

  private boolean hasRoom() {
    return running < (isSuspect() ? 1 : CHECKS_AT_ONCE);
  }

  private boolean isSuspect() {
    return recentGuesses() >= FREE_GUESSES;
  }

  private int recentGuesses() {
    return loop.nanoTime() - lastGuessNanos > Backoff.FORGIVEN_AFTER_NANOS ? 0 : guesses;
  }

  private boolean hasWaitedTooLong(Waiter waiter) {
    return TimeUnit.NANOSECONDS.toMillis(loop.nanoTime() - waiter.sinceNanos())
        > Backoff.LONGEST_WAIT_MS;
  }
}
