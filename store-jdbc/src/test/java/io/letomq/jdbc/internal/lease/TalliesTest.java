package io.letomq.jdbc.internal.lease;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.store.Slot;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TalliesTest {
  private final Tallies tallies = new Tallies();

  @BeforeEach
  void load() {
    tallies.load(List.of(tally(1000, 1999)));
  }

  @Test
  void messagesThatPassThroughMakeNoLaneDue() {
    for (long position = 2000; position < 20_000; position++) {
      assertThat(tallies.change(slot(position), 1)).isNull();
      assertThat(tallies.change(slot(position), -1)).isNull();
    }
    assertThat(tallies.due()).isEmpty();
  }

  @Test
  void onlyTheFirstChangeInItsRangeDeletesATally() {
    assertThat(tallies.change(slot(999), -1)).isNull();
    assertThat(tallies.change(slot(1000), -1)).isEqualTo(tally(1000, 1999));
    assertThat(tallies.change(slot(1001), -1)).isNull();
  }

  @Test
  void aRangeThatChangesWhileItIsCountedGetsNoTally() {
    Tallies.Lane lane = dueLane();
    assertThat(tallies.beginCount(lane))
        .containsExactly(tally(0, 999).range(), new Tally.Range(1, 4, 2000, Long.MAX_VALUE));
    tallies.change(slot(2500), -1);

    assertThat(tallies.accept(lane, tally(2000, 2999))).isFalse();
    assertThat(tallies.accept(lane, tally(3000, 3999))).isTrue();
  }

  @Test
  void aQueueThatIsDeletedWhileItIsCountedGetsNoTally() {
    Tallies.Lane lane = dueLane();
    tallies.beginCount(lane);

    assertThat(tallies.deleteQueue(1)).containsExactly(tally(1000, 1999));
    assertThat(tallies.accept(lane, tally(2000, 2999))).isFalse();
  }

  private Tallies.Lane dueLane() {
    for (long position = 2000; position < 4000; position++) tallies.change(slot(position), 1);
    return tallies.due().get(0);
  }

  private static Slot slot(long position) {
    return new Slot(1, 4, 0, position);
  }

  private static Tally tally(long first, long last) {
    return new Tally(new Tally.Range(1, 4, first, last), last - first + 1, 0);
  }
}
