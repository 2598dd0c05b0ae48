package io.letomq.testkit.store;

import static io.letomq.testkit.store.Samples.enqueue;
import static io.letomq.testkit.store.Samples.large;
import static io.letomq.testkit.store.Samples.slot;
import static io.letomq.testkit.store.TestedStore.FIRST;
import static io.letomq.testkit.store.TestedStore.SECOND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.core.memory.MemoryState;
import io.letomq.core.memory.MemoryStore;
import io.letomq.core.message.Header;
import io.letomq.core.message.LargeBody;
import io.letomq.core.store.BranchId;
import io.letomq.core.store.Change;
import io.letomq.core.store.Entry;
import io.letomq.core.store.Page;
import io.letomq.core.store.PreparedBranch;
import io.letomq.core.store.Slot;
import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoreException;
import io.letomq.core.store.StoreListener;
import io.letomq.core.store.StoreReader;
import io.letomq.core.store.StoreSnapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Every promise of {@link StorageManager}. A store's test extends this class and implements {@link
 * #open}. Large bodies, prepared branches and random histories are here; the rest is inherited.
 */
public abstract class StorageContract extends EntryContract {
  @Test
  void aLargeBodyLivesUntilNothingRefersToItAtTheEndOfACommit() {
    LargeBody body = new LargeBody(10, 2L * LargeBody.CHUNK_BYTES + 1);
    store.withQueues();
    Samples.chunks(body).forEach(store::commit);
    store.assertWhole(body);
    store.commit(
        new Change.DropChunks(body.id()),
        enqueue(large(11, body), slot(FIRST, 11), slot(SECOND, 11)));
    store.commit(new Change.Remove(slot(FIRST, 11)), new Change.DropChunks(body.id()));
    store.assertWhole(body);

    store.commit(new Change.Remove(slot(SECOND, 11)), enqueue(large(12, body), slot(FIRST, 12)));
    store.commit(enqueue(large(13, body), slot(SECOND, 13)));
    store.commit(new Change.Remove(slot(FIRST, 12)));
    store.nowAndAfterRestart(() -> store.assertWhole(body));
    assertThat(store.entries(SECOND))
        .containsExactly(Samples.entry(large(13, body), slot(SECOND, 13)));

    store.commit(new Change.DeleteQueue(SECOND));
    store.nowAndAfterRestart(() -> store.assertGone(body));
  }

  @Test
  void aLargeBodyThatNothingKeepsIsDropped() {
    LargeBody abandoned = new LargeBody(10, 5);
    LargeBody fleeting = new LargeBody(11, 5);
    LargeBody unpublished = new LargeBody(12, 5);
    LargeBody spilled = new LargeBody(13, 5);
    store
        .withQueues()
        .commit(
            Stream.of(abandoned, fleeting, unpublished, spilled)
                .flatMap(body -> Samples.chunks(body).stream())
                .toList());
    store.commit(
        new Change.DropChunks(abandoned.id()),
        enqueue(large(14, fleeting), slot(FIRST, 14)),
        new Change.Remove(slot(FIRST, 14)),
        Samples.spill(large(15, spilled), slot(FIRST, 15)),
        new Change.DropChunks(spilled.id()));
    List.of(abandoned, fleeting).forEach(store::assertGone);
    List.of(unpublished, spilled).forEach(store::assertWhole);

    store.reopen();
    List.of(abandoned, fleeting, unpublished, spilled).forEach(store::assertGone);
  }

  @Test
  void aPreparedBranchKeepsItsDataAndItsLargeBodiesUntilResolved() {
    LargeBody committed = new LargeBody(10, 5);
    LargeBody rolledBack = new LargeBody(11, 5);
    PreparedBranch first =
        new PreparedBranch(
            BranchId.of(Integer.MIN_VALUE, Samples.bytes(1, 64), Samples.bytes(2, 64)),
            1_700_000_000_001L,
            List.of(
                large(13, committed), Samples.message(14), Samples.message(0), Samples.message(0)),
            List.of(slot(FIRST, 12), new Slot(SECOND, Slot.SCHEDULED_LANE, 5, 6)),
            "shop");
    PreparedBranch second =
        new PreparedBranch(new BranchId(0, "", ""), 1, List.of(large(15, rolledBack)), List.of());
    store.withQueues().commit(Samples.chunks(committed));
    store.commit(Samples.chunks(rolledBack));
    store.commit(enqueue(Samples.message(12), slot(FIRST, 12)));
    store.commit(
        new Change.Prepare(first),
        new Change.Prepare(second),
        new Change.DropChunks(committed.id()));

    assertThat(store.reopen().prepared()).containsExactlyInAnyOrder(first, second);
    assertThat(store.entries(FIRST)).extracting(Entry::slot).containsExactly(slot(FIRST, 12));
    List.of(committed, rolledBack).forEach(store::assertWhole);

    store.commit(
        new Change.Resolve(first.id()),
        new Change.Remove(slot(FIRST, 12)),
        enqueue(large(13, committed), slot(FIRST, 16)));
    store.commit(new Change.Resolve(second.id()));
    store.assertGone(rolledBack);
    assertThat(store.reopen().prepared()).isEmpty();
    assertThat(store.entries(FIRST))
        .containsExactly(Samples.entry(large(13, committed), slot(FIRST, 16)));
    store.assertWhole(committed);
  }

  /** {@code -Dleto.seeds=N} tries that many histories. */
  static LongStream seeds() {
    return LongStream.rangeClosed(1, Integer.getInteger("leto.seeds", 3));
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void aRandomHistoryLeavesWhatItLeavesInTheMemoryStore(long seed) {
    RandomHistory history = new RandomHistory(seed);
    MemoryState state = new MemoryState();
    for (int life = 0; ; life++) {
      try (MemoryStore model = new MemoryStore(state, new StoreListener() {})) {
        StoreContents.of(store.reopenWithoutRecovery()).assertEqualTo(StoreContents.of(model));
        history.restarted();
        assertSameReads(store.manager(), model, history);
        if (life == 3) return;
        for (int burst : new int[] {1, 5, 30})
          commitWithoutWaiting(history, model, burst).forEach(StoreContents::await);
        assertSameReads(store.manager(), model, history);
      }
    }
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void aSnapshotHoldsExactlyTheCommitsBeforeIt(long seed) {
    RandomHistory history = new RandomHistory(seed);
    store.reopen();
    history.restarted();
    try (MemoryStore model = new MemoryStore(new MemoryState(), new StoreListener() {})) {
      for (int round = 0; round < 2; round++) {
        commitWithoutWaiting(history, model, 25);
        try (StoreSnapshot expected = StoreContents.await(model.snapshot())) {
          StoreContents atThePoint = StoreContents.of(expected);
          CompletableFuture<StoreSnapshot> asked = store.manager().snapshot();
          commitWithoutWaiting(history, model, 25).forEach(StoreContents::await);

          try (StoreSnapshot snapshot = StoreContents.await(asked)) {
            StoreContents.of(snapshot).assertEqualTo(atThePoint);
            assertThat(snapshot.stagedBodies()).isEqualTo(expected.stagedBodies());
            assertSameReads(snapshot, expected, history);
          }
        }
        assertSameReads(store.manager(), model, history);
      }
    }
  }

  @Test
  void aSnapshotKeepsSpilledEntriesAndUnfinishedUploads() {
    LargeBody upload = new LargeBody(10, 5);
    store.withQueues().commit(Samples.chunks(upload));
    store.commit(Samples.spill(Samples.message(11), slot(77, 11)));

    try (StoreSnapshot snapshot = StoreContents.await(store.manager().snapshot())) {
      store.commit(new Change.DropChunks(upload.id()), new Change.DeleteQueue(77));

      assertThat(snapshot.stagedBodies()).containsExactly(upload.id());
      assertThat(StoreContents.await(snapshot.readChunk(upload.id(), 0)))
          .contains(Samples.chunk(upload, 0));
      assertThat(snapshot.summary().occupiedLanes())
          .containsEntry(77L, 1 << Header.DEFAULT_PRIORITY);
      assertThat(StoreContents.entries(snapshot, 77))
          .extracting(Entry::message)
          .containsExactly(Samples.message(11));
      assertThat(StoreContents.of(snapshot).census()).isEmpty();
    }
  }

  @Test
  void oneSnapshotIsOpenAtATimeAndItsEndLeavesTheStoreInService() {
    StorageManager manager = store.withQueues().manager();
    Page page = Page.after(slot(FIRST, 0), 1, 1);
    StoreSnapshot first = StoreContents.await(manager.snapshot());
    assertThatThrownBy(() -> StoreContents.await(manager.snapshot()))
        .hasMessageContaining("being exported or moved already");

    first.close();
    assertThatThrownBy(() -> StoreContents.await(first.read(page)))
        .hasCauseInstanceOf(StoreException.class);
    store.commit(enqueue(Samples.message(11), slot(FIRST, 11)));
    StoreSnapshot second = StoreContents.await(manager.snapshot());
    first.close();
    assertThat(StoreContents.await(second.read(page))).hasSize(1);

    store.reopen();
    assertThatThrownBy(() -> StoreContents.await(second.read(page)))
        .hasCauseInstanceOf(StoreException.class);
  }

  /** Not waiting for each commit lets the store merge several into one write. */
  private List<CompletableFuture<Void>> commitWithoutWaiting(
      RandomHistory history, MemoryStore model, int count) {
    List<CompletableFuture<Void>> commits = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      List<Change> changes = history.nextCommit();
      StoreContents.await(model.commit(changes));
      commits.add(store.manager().commit(changes));
    }
    return commits;
  }

  private static void assertSameReads(
      StoreReader tested, StoreReader model, RandomHistory history) {
    for (long queueId : history.queueIds()) {
      for (int lane : new int[] {0, Header.DEFAULT_PRIORITY, 9, Slot.SCHEDULED_LANE}) {
        for (long expiredByMs : new long[] {0, RandomHistory.EPOCH_MS + 50}) {
          Page page = new Page(Slot.start(queueId, lane), 20, 5000, expiredByMs);
          assertThat(StoreContents.entries(tested, page))
              .as("%s", page)
              .isEqualTo(StoreContents.entries(model, page));
        }
      }
    }
    for (LargeBody body : history.bodies()) {
      assertThat(StoreContents.chunkChecksums(tested, body))
          .as("%s", body)
          .isEqualTo(StoreContents.chunkChecksums(model, body));
    }
    for (String space : RandomHistory.SPACES) {
      assertThat(StoreContents.records(tested, space))
          .isEqualTo(StoreContents.records(model, space));
    }
  }
}
