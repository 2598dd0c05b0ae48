package io.letomq.journal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.core.store.Slot;
import io.letomq.core.store.StoreContext;
import io.letomq.journal.internal.disk.JournalSizes;
import io.letomq.testkit.simulation.Seeds;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FullDiskTest {
  private static final int SEGMENT_BYTES = 128 * 1024;
  private static final int UNDER_WAY_BYTES = 4 * SEGMENT_BYTES;
  private static final JournalSizes NO_LIMIT =
      new JournalSizes(SEGMENT_BYTES, UNDER_WAY_BYTES, -1, -1);

  /** Each acknowledgement takes a whole block, which is more than its message frees. */
  @Test
  void whenAnotherProgramFillsTheDiskTheCommitsUnderWayAndEveryAcknowledgementAreStillWritten() {
    Seeds.forEach(
        12,
        seed -> {
          Random random = Seeds.random(seed);
          var store = new SimulatedStore(seed, NO_LIMIT);
          for (int i = 0; i < 40; i++)
            store.commit(store.messages(random.nextInt(1, 40), random.nextInt(3000)));
          store.disk.fillUp();
          while (!store.full) store.commit(store.messages(1, 1000));
          int commitCount = 1 << random.nextInt(6);
          for (int i = 0; i < commitCount; i++)
            store.commit(store.messages(32 / commitCount, UNDER_WAY_BYTES / 32 * 7 / 8));

          List<Slot> waiting = new ArrayList<>(store.waiting());
          if (seed % 3 == 1) Collections.reverse(waiting);
          if (seed % 3 == 2) Collections.shuffle(waiting, random);
          while (!waiting.isEmpty()) {
            store.acknowledge(List.of(waiting.remove(0)));
            if (random.nextInt(100) > 0) continue;
            store.cutPowerAndOpen();
            assertThat(Set.copyOf(store.waiting())).isEqualTo(Set.copyOf(waiting));
          }
          store.passSeconds(1);
          assertThat(store.full).isFalse();
        });
  }

  @Test
  void aCommitForWhichThereIsNoRoomWaitsAndIsWrittenOnceThereIs() {
    var store = new SimulatedStore(1, NO_LIMIT);
    store.disk.fillUp();
    CompletableFuture<Void> tooLarge = store.journal.commit(store.messages(30, SEGMENT_BYTES));
    CompletableFuture<Void> next = store.journal.commit(store.messages(1, 10));
    store.passSeconds(2);
    long writtenBytes = store.disk.bytesWritten();
    store.passSeconds(3);
    assertThat(store.disk.bytesWritten())
        .as("bytes written while it waits")
        .isEqualTo(writtenBytes);
    assertThat(store.full).isTrue();
    assertThat(tooLarge).isNotDone();
    assertThat(next).isNotDone();

    store.disk.makeRoom();
    store.passSeconds(1);
    assertThat(next).isCompleted();
    assertThat(store.full).isFalse();
    store.cutPowerAndOpen();
    assertThat(store.waiting()).hasSize(31);
  }

  @Test
  void aToolIsToldOfAFullDiskAndDoesNotWait() {
    var store = new SimulatedStore(1, NO_LIMIT);
    store.journal = store.world.open(StoreContext.Purpose.WRITE, store.disk.mount(), store);
    store.disk.fillUp();
    CompletableFuture<Void> tooLarge = store.journal.commit(store.messages(30, SEGMENT_BYTES));
    store.passSeconds(3);
    assertThatThrownBy(() -> tooLarge.getNow(null)).hasMessageContaining("is full");
  }

  @ParameterizedTest
  @CsvSource({"50, -1", "99, 4194304"})
  void theLimitsHoldSendersUntilMessagesAreConsumed(int maxUsagePercent, long minFreeBytes) {
    var store =
        new SimulatedStore(
            1, new JournalSizes(SEGMENT_BYTES, UNDER_WAY_BYTES, maxUsagePercent, minFreeBytes));
    int halfBytes = 4 << 20;
    store.disk.capacity(2 * halfBytes);
    while (!store.full) store.commit(store.messages(10, 1000));
    assertThat(store.disk.journalBytes())
        .isBetween((long) halfBytes, halfBytes + 2L * SEGMENT_BYTES);

    // The power cut may take the newest spare file, which was the one to pass the limit.
    for (int i = 0; i < 2 * SEGMENT_BYTES / 10_000; i++) store.commit(store.messages(10, 1000));
    store.cutPowerAndOpen();
    assertThat(store.full).isTrue();
    store.acknowledge(store.waiting().subList(0, 1000));
    assertThat(store.full).isFalse();
  }

  @Test
  void anIndexAtItsShareOfTheHeapHoldsSendersUntilMessagesAreConsumed() {
    var store =
        new SimulatedStore(1, new JournalSizes(SEGMENT_BYTES, UNDER_WAY_BYTES, -1, -1, 32_000));
    for (int i = 0; i < 100 && !store.full; i++) store.commit(store.messages(100, 10));
    assertThat(store.waiting()).hasSizeBetween(1000, 4100);
    store.commit(store.messages(1000, 10));
    store.cutPowerAndOpen();
    assertThat(store.full).isTrue();
    store.acknowledge(store.waiting().subList(500, store.waiting().size()));
    assertThat(store.full).isFalse();
  }

  @Test
  void restartsOnAFullDiskDoNotUseUpTheReserve() {
    var store = new SimulatedStore(1, NO_LIMIT);
    store.commit(store.messages(20, 1000));
    int spares = store.disk.namesEndingIn(".spare").size();
    for (Slot slot : store.waiting()) {
      store.disk.fillUp();
      store.cutPowerAndOpen();
      store.acknowledge(List.of(slot));
    }
    assertThat(store.disk.namesEndingIn(".spare")).hasSize(spares);
  }
}
