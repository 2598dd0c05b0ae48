package io.letomq.core.store;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GatheringTest {
  private static final long SYNC_NANOS = 200_000;

  private long nowNanos;
  private int pauses;
  private final Gathering gathering =
      new Gathering(
          nanos -> {
            nowNanos += nanos;
            pauses++;
          },
          () -> nowNanos);

  /** The bytes of a group that took so long, after a wait or after none. */
  private interface Load {
    long bytes(long nanos, boolean waited);
  }

  @Test
  void aLoneSenderNeverWaits() {
    assertThat(shareOfTimeWaiting(10, () -> 0, (nanos, waited) -> 1000)).isZero();
  }

  @Test
  void sendersThatWaitForConfirmationsAreRarelyHeldUp() {
    assertThat(shareOfTimeWaiting(10, () -> 16, (nanos, waited) -> 16_000)).isLessThan(0.05);
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5})
  void theWaitFollowsTheLoad(long seed) {
    Random random = new Random(seed);
    Load paced = (nanos, waited) -> (long) (nanos * (0.5 + random.nextDouble()));
    Load shortOfCpu = (nanos, waited) -> paced.bytes(nanos, waited) * (waited ? 3 : 2);
    for (int round = 0; round < 3; round++) {
      shareOfTimeWaiting(3, () -> 1 + pauses, shortOfCpu);
      assertThat(shareOfTimeWaiting(10, () -> 1 + pauses, shortOfCpu)).isGreaterThan(0.9);
      shareOfTimeWaiting(4, () -> 1 + pauses, paced);
      assertThat(shareOfTimeWaiting(10, () -> 1 + pauses, paced)).isLessThan(0.2);
    }
  }

  @Test
  void aGroupThatFillsUpGoesAtOnce() {
    Load load =
        (nanos, waited) -> {
          assertThat(pauses).isLessThan(2);
          return waited ? 2 * nanos : nanos;
        };
    assertThat(shareOfTimeWaiting(10, () -> pauses == 0 ? 1 : 0, load)).isGreaterThan(0.9);
  }

  private double shareOfTimeWaiting(int seconds, LongSupplier gathered, Load load) {
    long waitingNanos = 0;
    long bytes = 0;
    for (long endNanos = nowNanos + SECONDS.toNanos(seconds); nowNanos < endNanos; ) {
      long startNanos = nowNanos;
      pauses = 0;
      gathering.await(bytes, gathered);
      assertThat(pauses).isLessThanOrEqualTo(Gathering.MAX_STEPS);
      nowNanos += SYNC_NANOS;
      if (pauses > 0) waitingNanos += nowNanos - startNanos;
      bytes = load.bytes(nowNanos - startNanos, pauses > 0);
    }
    return (double) waitingNanos / SECONDS.toNanos(seconds);
  }
}
