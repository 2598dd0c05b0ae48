package io.letomq.migrations.copy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.core.message.Body;
import io.letomq.core.message.LargeBody;
import io.letomq.core.message.Message;
import io.letomq.core.store.BranchId;
import io.letomq.core.store.Change;
import io.letomq.core.store.PreparedBranch;
import io.letomq.core.store.Recovered;
import io.letomq.core.store.Slot;
import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoreException;
import io.letomq.core.store.StoredRecord;
import io.letomq.testkit.store.Samples;
import io.letomq.testkit.store.StoreContents;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class CopierTest {
  private final TestStore target = new TestStore();

  @ParameterizedTest(name = "seed {0}")
  @ValueSource(longs = {1, 2, 3, 4, 5, 6, 7, 8})
  void aCopyEqualsItsSourceAndStoresEachMessageOnce(long seed) {
    TestStore source = TestStore.generated(seed, 200);
    StoreContents before = source.contents();
    List<Long> messageIds = new ArrayList<>();
    watch(
        change -> {
          if (change instanceof Change.Enqueue enqueue) messageIds.add(enqueue.message().id());
        });

    assertThat(source.migrateTo(target).entryCount()).isEqualTo(before.entries().size());
    target.contents().assertEqualTo(before);
    source.contents().assertEqualTo(before);
    assertThat(messageIds).doesNotHaveDuplicates();
  }

  @Test
  void everyKindOfStateIsCopied() {
    Set<Class<?>> copied = new HashSet<>();
    watch(change -> copied.add(change.getClass()));
    TestStore.generated(1, 300).migrateTo(target);
    // These leave nothing behind that the other kinds could not build.
    copied.addAll(
        List.of(
            Change.DeleteAddress.class,
            Change.DeleteQueue.class,
            Change.Remove.class,
            Change.SetDeliveryCount.class,
            Change.DropChunks.class,
            Change.DeleteRecord.class,
            Change.Resolve.class));

    assertThat(copied)
        .as("teach StoreScan a new kind of change, and RandomHistory to make it")
        .containsExactlyInAnyOrderElementsOf(kindsOf(Change.class).toList());
    assertThat(Recovered.class.getRecordComponents())
        .as("teach StoreScan a new part of a store")
        .extracting(RecordComponent::getName)
        .containsExactly(
            "mark", "addresses", "queues", "occupiedLanes", "prepared", "recordSpaces");
  }

  @Test
  void manyQueuesShareMessagesThatAreTooBigToKeepWaiting() {
    List<Change> changes =
        new ArrayList<>(List.of(Samples.address(Samples.ADDRESS), new Change.RaiseMark(9999)));
    LongStream.rangeClosed(1, 300).forEach(id -> changes.add(Samples.queue(id, "q" + id)));
    for (long id = 1001; id <= 1006; id++) {
      long position = id;
      Message message =
          Samples.message(
              id, Samples.header(), new Body.Bytes(Samples.bytes(id, id % 2 == 0 ? 100_000 : 10)));
      changes.add(
          Samples.enqueue(
              message,
              LongStream.rangeClosed(1, 300)
                  .filter(queue -> (queue + position) % 3 != 0)
                  .mapToObj(queue -> Samples.slot(queue, position))
                  .toArray(Slot[]::new)));
    }
    TestStore source = new TestStore().with(changes.toArray(Change[]::new));
    source.migrateTo(target);
    target.contents().assertEqualTo(source.contents());
  }

  @Test
  void aCopyCutShortAtAnyCommitIsMarkedAndARepeatFinishesItWithFreshIds() {
    for (int survived = 1; ; survived++) {
      TestStore source = TestStore.generated(3, 400);
      for (String key : List.of("a", "b"))
        source.with(new Change.PutRecord(new StoredRecord("big", key, new byte[3 << 20])));
      TestStore cutShort = new TestStore();
      AtomicInteger left = new AtomicInteger(survived);
      cutShort.onCommit =
          changes -> {
            if (left.getAndDecrement() <= 0) throw new IllegalStateException("killed");
            return changes;
          };
      try {
        source.migrateTo(cutShort);
        assertThat(survived).isGreaterThan(3);
        return;
      } catch (IllegalStateException killed) {
        assertThat(cutShort.isIncomplete()).isTrue();
        assertThatThrownBy(() -> cutShort.migrateTo(target))
            .hasMessageContaining("unfinished copy");
      }
      cutShort.onCommit = UnaryOperator.identity();
      long usedIds = source.isRetired() ? 0 : cutShort.contents().mark();
      source.migrateTo(cutShort);
      cutShort.contents().assertRenumbered(source.contents(), usedIds);
    }
  }

  @Test
  void aBrokerThatComesBetweenTheCopyAndItsVerificationServesNothingAndIsWaitedOut() {
    TestStore source = TestStore.generated(5, 100);
    AtomicInteger openings = new AtomicInteger();
    Copier.TargetOpener contested =
        () -> {
          if (openings.incrementAndGet() != 2) return target.open();
          assertThat(target.refusalOfBroker().orElseThrow()).contains("not finished");
          throw new StoreException(StoreException.Problem.IN_USE, "in use");
        };
    try (StorageManager opened = source.open()) {
      new Copier(Progress.UNWATCHED).migrate(opened, contested, "the target");
    }
    target.contents().assertEqualTo(source.contents());
  }

  @Test
  void aTargetThatABrokerOnlyStartedOnCountsAsEmptyAndTakesTheNodeId() {
    TestStore source = TestStore.generated(4, 100).with(nodeId("source"));
    target.with(
        Samples.address(Samples.ADDRESS),
        Samples.queue(2, "DLQ"),
        nodeId("target"),
        new Change.RaiseMark(1000));
    source.migrateTo(target);
    target.contents().assertRenumbered(source.contents(), 1000);
  }

  static Stream<Change> belongings() {
    return Stream.of(
        Samples.enqueue(Samples.message(2), Samples.slot(1, 2)),
        new Change.Prepare(new PreparedBranch(new BranchId(1, "aa", ""), 1, List.of(), List.of())),
        new Change.PutRecord(Samples.record("retained", "topic", "")),
        new Change.PutRecord(Samples.outboxRecord(1)));
  }

  @ParameterizedTest
  @MethodSource("belongings")
  void aTargetThatHoldsAnythingMoreIsRefusedUntouched(Change belonging) {
    StoreContents before =
        target.with(Samples.address(Samples.ADDRESS), Samples.queue(1, "q"), belonging).contents();
    assertThatThrownBy(() -> TestStore.generated(1, 10).migrateTo(target))
        .hasMessageContaining("not empty");
    target.contents().assertEqualTo(before);
  }

  @Test
  void aRowThatAnApplicationSendsToAnUnfinishedTargetIsNeverCleared() {
    TestStore source = new TestStore().with(new Change.PutRecord(Samples.outboxRecord(1)));
    Change foreign = new Change.PutRecord(Samples.outboxRecord(2));
    target.with(
        MigrationMarks.unfinished(1), new Change.PutRecord(Samples.outboxRecord(1)), foreign);
    assertThatThrownBy(() -> source.migrateTo(target)).hasMessageContaining("not empty");
    assertThat(target.contents().outbox()).hasSize(2);
  }

  @Test
  void aTargetIntoWhichARowSlipsAsItIsMarkedIsRefusedAndStaysInService() {
    Change foreign = new Change.PutRecord(Samples.outboxRecord(2));
    target.onCommit = changes -> Stream.concat(changes.stream(), Stream.of(foreign)).toList();
    assertThatThrownBy(() -> new TestStore().migrateTo(target)).hasMessageContaining("not empty");
    assertThat(target.isIncomplete()).isFalse();
    assertThat(target.contents().outbox()).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(
      classes = {
        Change.PutAddress.class,
        Change.PutQueue.class,
        Change.Enqueue.class,
        Change.PutChunk.class,
        Change.Prepare.class,
        Change.RaiseMark.class
      })
  void verificationNoticesATargetThatDropsChanges(Class<?> dropped) {
    target.onCommit =
        changes -> changes.stream().filter(change -> !dropped.isInstance(change)).toList();
    assertThatThrownBy(() -> TestStore.generated(1, 300).migrateTo(target))
        .isInstanceOf(CopyException.class);
    assertThat(target.isIncomplete()).isTrue();
  }

  @Test
  void verificationNamesTheQueueInWhichOneByteDiffers() {
    TestStore source =
        new TestStore()
            .with(
                Samples.queue(1, "first"), Samples.enqueue(Samples.message(2), Samples.slot(1, 2)));
    Change altered =
        Samples.enqueue(
            Samples.message(2, Samples.header(), new Body.Text("massage 2")), Samples.slot(1, 2));
    target.onCommit =
        changes ->
            changes.stream()
                .map(change -> change instanceof Change.Enqueue ? altered : change)
                .toList();
    assertThatThrownBy(() -> source.migrateTo(target)).hasMessageContaining("queue 'first'");
  }

  @Test
  void aScanNamesEachPieceOfDamage() {
    target.with(
        Samples.queue(1, "first"),
        Samples.enqueue(Samples.large(5, new LargeBody(3, 10)), Samples.slot(1, 5)),
        Samples.enqueue(Samples.message(4), Samples.slot(1, 6)),
        Samples.enqueue(Samples.message(7), Samples.slot(2, 7)));
    List<String> damage = new ArrayList<>();
    new StoreScan(target.open()).streamTo(new ContentsDigest(), damage::add);
    assertThat(damage)
        .containsExactlyInAnyOrder(
            "the message at position 5 of queue 'first' has 0 of the 10 bytes of its large body",
            "the message at position 6 of queue 'first' has a lower id than the one before it",
            "the undefined queue 2 counts 1 messages, but 0 can be read");
  }

  private void watch(Consumer<Change> watcher) {
    target.onCommit =
        changes -> {
          changes.forEach(watcher);
          return changes;
        };
  }

  private static Change nodeId(String id) {
    return new Change.PutRecord(
        Samples.record(StoredRecord.STORE_SPACE, StoredRecord.NODE_ID_KEY, id));
  }

  private static Stream<Class<?>> kindsOf(Class<?> type) {
    return type.isSealed()
        ? Stream.of(type.getPermittedSubclasses()).flatMap(CopierTest::kindsOf)
        : Stream.of(type);
  }
}
