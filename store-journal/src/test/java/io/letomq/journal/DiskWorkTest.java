package io.letomq.journal;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.store.Change;
import io.letomq.core.store.Slot;
import io.letomq.core.store.StoreException;
import io.letomq.journal.internal.disk.Disk;
import io.letomq.journal.internal.disk.JournalSizes;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** What the journal asks of its disk, and what it does when the disk fails it. */
class DiskWorkTest {
  private static final int SEGMENT_BYTES = 256 * 1024;

  private final SimulatedStore store =
      new SimulatedStore(1, new JournalSizes(SEGMENT_BYTES, 0, -1, -1));

  @Test
  void commitsThatArriveTogetherShareOneSync() {
    long before = store.disk.syncCount();
    for (int i = 0; i < 99; i++) store.journal.commit(store.messages(1, 1000));
    store.commit(store.messages(1, 1000));
    assertThat(store.disk.syncCount() - before).isEqualTo(1);
  }

  @Test
  void steadyTrafficReusesItsFilesAndWritesEachBlockOnce() {
    store.commit(store.messages(3, 1000));
    List<Slot> stragglers = store.waiting();
    sendAndAcknowledge(1000);
    long before = store.disk.bytesWritten();
    sendAndAcknowledge(1000);

    assertThat(store.disk.bytesWritten() - before).isLessThan(2000L * Disk.BLOCK_BYTES * 21 / 20);
    assertThat(store.disk.journalBytes()).isLessThanOrEqualTo(11L * SEGMENT_BYTES);
    store.cutPowerAndOpen();
    assertThat(store.waiting()).isEqualTo(stragglers);
  }

  @Test
  void recoveryReadsNoBodiesOfSealedSegments() {
    for (int i = 0; i < 100; i++) store.commit(store.messages(10, 20_000));
    store.passSeconds(2);
    store.disk.kill();
    long before = store.disk.bytesRead();
    store.open();
    assertThat(store.disk.bytesRead() - before).isLessThan(store.disk.journalBytes() / 20);
    assertThat(store.waiting()).hasSize(1000);
  }

  @Test
  void aCommitLargerThanASegmentIsKeptWhole() {
    store.commit(store.messages(5, 900_000));
    store.commit(store.messages(1, 10));
    store.cutPowerAndOpen();
    assertThat(store.waiting()).hasSize(6);
  }

  @Test
  void aFailedSyncStopsTheStoreAndARestartDoesNotBuildOnIt() {
    store.commit(store.messages(1, 10));
    store.disk.failNextSync();
    CompletableFuture<Void> unsynced = store.journal.commit(store.messages(1, 10));
    store.world.runToRest();

    assertThat(store.lost).hasMessageContainingAll("/journal", "Input/output error");
    assertThat(store.lost.problem()).isEqualTo(StoreException.Problem.FAILED);
    assertThat(unsynced).isCompletedExceptionally();
    assertThat(store.journal.commit(store.messages(1, 10))).isCompletedExceptionally();
    assertThat(store.journal.readChunk(1, 0)).isCompletedExceptionally();

    store.open();
    store.commit(store.messages(1, 10));
    store.cutPowerAndOpen();
    assertThat(store.waiting()).extracting(Slot::position).containsExactly(2L, 5L);
  }

  private void sendAndAcknowledge(int count) {
    for (int i = 0; i < count; i++) {
      List<Change> send = store.messages(1, 1000);
      store.commit(send);
      store.acknowledge(List.of(((Change.Enqueue) send.get(0)).placements().get(0).slot()));
    }
  }
}
