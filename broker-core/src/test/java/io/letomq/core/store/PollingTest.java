package io.letomq.core.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class PollingTest {
  private long nanos;
  private long nanosPerLook = 50_000;
  private final Polling polling = new Polling(() -> nanos += nanosPerLook);

  @Test
  void aWriterWhoseCommitsAreFarApartRarelyPolls() {
    assertThat(polls(10_000, false)).isLessThan(50);
  }

  @Test
  void closeCommitsAreNoticedAfterAnyTimeWithoutThem() {
    polls(10_000, false);
    polls(WaitBackoff.MAX_SKIPS + 1, true);
    assertThat(polls(100, true)).isEqualTo(100);
  }

  @Test
  void aWriterThatLosesItsCoreByPollingRarelyPolls() {
    nanosPerLook = Polling.PREEMPTED_NANOS;
    assertThat(polls(10_000, true)).isLessThan(50);
  }

  @Test
  void aWriterThatOftenFindsCommitsWaitingNeverPolls() {
    for (int round = 0; round < 100; round++) {
      polling.until(() -> true);
      assertThat(polls(3, true)).isZero();
    }
  }

  private int polls(int groups, boolean commitComes) {
    int polls = 0;
    for (int group = 0; group < groups; group++) {
      AtomicInteger asked = new AtomicInteger();
      polling.until(() -> asked.incrementAndGet() > 1 && commitComes);
      if (asked.get() > 1) polls++;
    }
    return polls;
  }
}
