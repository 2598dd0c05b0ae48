package io.letomq.core.store;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GatheringTest {
  private static final int GROUPS = 10_000;

  private int pauses;
  private long nowNanos;
  private final Gathering gathering = new Gathering(nanos -> pauses++, () -> nowNanos);

  @BeforeEach
  void beginUnderAHeavyLoad() {
    passAPeriod(Gathering.HEAVY_CHANGES_PER_MS);
  }

  @Test
  void aLightStreamNeverWaits() {
    gathering.await(() -> 0);
    passAPeriod(Gathering.HEAVY_CHANGES_PER_MS - 1);
    for (int group = 0; group < GROUPS; group++) gathering.await(() -> 1 + pauses);
    assertThat(pauses).isZero();
  }

  @Test
  void aLoneSenderNeverWaits() {
    for (int group = 0; group < GROUPS; group++) gathering.await(() -> 0);
    assertThat(pauses).isZero();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 31})
  void sendersThatWaitForConfirmationsAreRarelyHeldUp(int latecomers) {
    int heldUp = 0;
    for (int group = 0; group < GROUPS; group++) {
      pauses = 0;
      gathering.await(() -> pauses == 0 ? 1 : 1 + latecomers);
      if (pauses > 0) heldUp++;
    }
    assertThat(heldUp).isLessThan(GROUPS / 100);
  }

  @Test
  void anEndlessStreamIsWrittenAfterTheLastStep() {
    for (int group = 0; group < GROUPS; group++) gathering.await(() -> 1 + pauses);
    assertThat(pauses).isEqualTo(GROUPS * Gathering.MAX_STEPS);
  }

  @Test
  void aStreamIsNoticedAfterAnyTimeWithoutOne() {
    for (int group = 0; group < GROUPS; group++) gathering.await(() -> 1);
    for (int group = 0; group < WaitBackoff.MAX_SKIPS; group++) gathering.await(() -> 1 + pauses);
    pauses = 0;
    gathering.await(() -> 1 + pauses);
    assertThat(pauses).isEqualTo(Gathering.MAX_STEPS);
  }

  @Test
  void aGroupThatFillsUpGoesAtOnce() {
    gathering.await(() -> pauses < 3 ? 1 + pauses : 0);
    assertThat(pauses).isEqualTo(3);
  }

  private void passAPeriod(int changesPerMs) {
    gathering.count((int) (changesPerMs * Gathering.PERIOD_MS));
    nowNanos += Gathering.PERIOD_MS * 1_000_000;
  }
}
