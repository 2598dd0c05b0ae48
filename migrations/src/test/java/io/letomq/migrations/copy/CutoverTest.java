package io.letomq.migrations.copy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.core.store.Change;
import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoredRecord;
import io.letomq.testkit.store.Samples;
import io.letomq.testkit.store.StoreContents;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CutoverTest {
  private final TestStore first = TestStore.generated(1, 60);
  private final TestStore second = new TestStore();
  private final TestStore third = new TestStore();

  @Test
  void theSourceRefusesBrokersByNamingItsSuccessorUntilItIsReinstated() {
    TestStore source = new TestStore();
    source.migrateTo(second);
    assertThat(source.refusalOfBroker().orElseThrow())
        .contains("retired", "the target", "leto data reinstate");
    assertThat(second.refusalOfBroker()).isEmpty();
    assertThat(reinstated(source).refusalOfBroker()).isEmpty();
  }

  @ParameterizedTest(name = "into a retired store: {0}")
  @ValueSource(booleans = {false, true})
  void aKillAtAnyCommitLeavesAtMostOneStoreInServiceAndARepeatLosesNothing(boolean back) {
    for (int survived = 0; ; survived++) {
      TestStore original = TestStore.generated(2, 60).with(outboxRow(5_000_002));
      TestStore source = back ? new TestStore() : original;
      TestStore target = back ? original : new TestStore();
      if (back) original.migrateTo(source);
      AtomicInteger left = new AtomicInteger(survived);
      UnaryOperator<List<Change>> kill =
          changes -> {
            if (left.getAndDecrement() <= 0) throw new IllegalStateException("killed");
            return changes;
          };
      target.onCommit = kill;
      source.onCommit = changes -> withLateRows(kill.apply(changes));
      try {
        source.migrateTo(target);
      } catch (IllegalStateException killed) {
        assertThat(killed).hasMessage("killed");
      }
      if (survived > 0) assertThat(!isInService(source) || !isInService(target)).isTrue();

      target.onCommit = UnaryOperator.identity();
      source.onCommit = CutoverTest::withLateRows;
      source.migrateTo(target);
      assertThat(source.isRetired()).isTrue();
      assertThat(isInService(target)).isTrue();
      assertThat(target.contents().outbox())
          .containsKeys(
              Samples.outboxRecord(5_000_001).key(), Samples.outboxRecord(5_000_003).key());
      target.contents().assertRenumbered(source.contents(), 0);
      if (left.get() >= 0) {
        assertThat(survived).isGreaterThan(5);
        return;
      }
    }
  }

  @Test
  void aRetiredStoreIsReplacedByItsOwnContentsHoweverFarTheyHaveGone() {
    first.migrateTo(second);
    second.migrateTo(third);
    third.with(outboxRow(5_000_000));
    long usedIds = first.contents().mark();
    third.migrateTo(first);
    first.contents().assertRenumbered(third.contents(), usedIds);
    assertThat(Stream.of(first, second, third).filter(CutoverTest::isInService))
        .containsExactly(first);
  }

  @Test
  void aRetiredStoreIsNotReplacedByOtherContentsNorByThoseOfAnEarlierMove() {
    first.migrateTo(second);
    reinstated(first).with(outboxRow(5_000_000)).migrateTo(third);
    StoreContents before = first.contents();
    for (TestStore stranger : List.of(second, TestStore.generated(2, 10))) {
      assertThatThrownBy(() -> stranger.migrateTo(first)).hasMessageContaining("retired store");
      assertThat(isInService(stranger)).isTrue();
    }
    assertThatThrownBy(() -> new Copier(Progress.UNWATCHED).load(sink -> {}, first))
        .hasMessageContaining("retired store");
    first.contents().assertEqualTo(before);
    assertThat(first.isRetired()).isTrue();
  }

  @Test
  void aRetiredStoreMovesNoSecondTimeAndRevivesNoRetiredSuccessor() {
    first.migrateTo(second);
    assertThatThrownBy(() -> first.migrateTo(third)).hasMessageContaining("is retired");
    assertThat(third.contents().entries()).isEmpty();
    second.migrateTo(third);
    assertThatThrownBy(() -> first.migrateTo(second)).hasMessageContaining("is retired");
    assertThat(second.isRetired()).isTrue();
  }

  @Test
  void aTargetThatLosesALateRowLeavesTheSourceInService() {
    first.onCommit = CutoverTest::withLateRows;
    second.onCommit =
        changes -> changes.stream().filter(change -> !change.equals(outboxRow(5_000_003))).toList();
    assertThatThrownBy(() -> first.migrateTo(second)).hasMessageContaining("outbox rows");
    assertThat(isInService(first)).isTrue();
    assertThat(second.isIncomplete()).isTrue();
  }

  /** As if applications had committed them just before the source's next commit. */
  private static List<Change> withLateRows(List<Change> changes) {
    return Stream.concat(Stream.of(outboxRow(5_000_001), outboxRow(5_000_003)), changes.stream())
        .toList();
  }

  private static Change outboxRow(long number) {
    return new Change.PutRecord(Samples.outboxRecord(number));
  }

  private static TestStore reinstated(TestStore store) {
    return store.with(MigrationMarks.inService().toArray(Change[]::new));
  }

  /** By the one record that the brokers of every release look for. */
  private static boolean isInService(TestStore store) {
    try (StorageManager opened = store.open()) {
      opened.recover();
      return StoreScan.records(opened, StoredRecord.STORE_SPACE)
          .noneMatch(record -> record.key().equals(StoredRecord.INCOMPLETE_KEY));
    }
  }
}
