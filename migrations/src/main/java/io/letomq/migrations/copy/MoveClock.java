package io.letomq.migrations.copy;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.concurrent.CompletableFuture;

/**
 * How time passes for a {@link LiveMove}. It is handed in, so that a simulation can step a move.
 */
public interface MoveClock {
  MoveClock SYSTEM =
      new MoveClock() {
        @Override
        public long nowMs() {
          return System.nanoTime() / 1_000_000;
        }

        @Override
        public void await(CompletableFuture<?> answer, long mostMs) {
          answer
              .handle((value, failure) -> true)
              .completeOnTimeout(true, mostMs, MILLISECONDS)
              .join();
        }
      };

  /** Monotonic. */
  long nowMs();

  /** Returns when the answer has come or the time is up, or earlier. */
  void await(CompletableFuture<?> answer, long mostMs);
}
