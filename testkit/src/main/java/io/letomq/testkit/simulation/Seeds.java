package io.letomq.testkit.simulation;

import java.util.Random;
import java.util.SplittableRandom;

/**
 * The seeds of a simulation. {@code -Dleto.seeds=N} runs that many, and {@code -Dleto.seed=S}
 * starts at S, so {@code -Dleto.seed=S -Dleto.seeds=1} replays one.
 */
public final class Seeds {
  private Seeds() {}

  /** Runs the history for each seed, and names the seed if it fails. */
  public static void forEach(int countInCi, java.util.function.LongConsumer history) {
    long first = Long.getLong("leto.seed", 1);
    long count = Long.getLong("leto.seeds", countInCi);
    for (long seed = first; seed < first + count; seed++) {
      try {
        history.accept(seed);
      } catch (AssertionError | RuntimeException failure) {
        throw new AssertionError(
            "Replay with -Dleto.seed=%d -Dleto.seeds=1: %s".formatted(seed, failure.getMessage()),
            failure);
      }
    }
  }

  /** Neighbouring seeds give unrelated histories. */
  public static Random random(long seed) {
    return new Random(new SplittableRandom(seed).nextLong());
  }
}
