package io.letomq.testkit.simulation;

/**
 * The simulation's time. Clients act at the start of a round, and all that follows from it has
 * settled by the end. Expiry and due times fall between two rounds, so that the model knows in
 * which one each takes effect.
 */
final class Rounds {
  static final long ROUND_MS = 1000;
  private static final long EPOCH_MS = 1_800_000_000_000L;

  private Rounds() {}

  static long startMs(int round) {
    return EPOCH_MS + round * ROUND_MS;
  }

  /** A time just before the round; 0 stays 0. */
  static long justBeforeMs(int round) {
    return round == 0 ? 0 : startMs(round) - 100;
  }

  static int firstAtOrAfter(long timeMs) {
    return (int) ((timeMs - EPOCH_MS + ROUND_MS - 1) / ROUND_MS);
  }
}
