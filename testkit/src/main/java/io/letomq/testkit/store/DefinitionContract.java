package io.letomq.testkit.store;

import static io.letomq.testkit.store.Samples.record;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.core.message.RoutingType;
import io.letomq.core.settings.Settings;
import io.letomq.core.store.AddressDefinition;
import io.letomq.core.store.BranchId;
import io.letomq.core.store.Change;
import io.letomq.core.store.Origin;
import io.letomq.core.store.Page;
import io.letomq.core.store.QueueDefinition;
import io.letomq.core.store.Recovered;
import io.letomq.core.store.Slot;
import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoreException;
import io.letomq.core.store.StoredRecord;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What a store promises about ownership, definitions and records. */
abstract class DefinitionContract {
  @RegisterExtension final TestedStore store = new TestedStore(this::open);

  /**
   * Opens the same data each time it is called within one test, and fresh data in the next test.
   * The contract recovers and closes what it returns.
   *
   * @throws StoreException of kind IN_USE while another is open
   */
  protected abstract StorageManager open() throws Exception;

  @Test
  void aNewStoreIsEmptyAndChangingWhatIsNotThereDoesNothing() {
    Recovered empty = new Recovered(0, List.of(), List.of(), Map.of(), List.of(), Set.of());
    assertThat(store.reopen()).isEqualTo(empty);
    store.commit();
    store.commit(
        new Change.DeleteAddress("absent"),
        new Change.DeleteQueue(5),
        new Change.Remove(Samples.slot(6, 1)),
        new Change.SetDeliveryCount(Samples.slot(6, 2), 1),
        new Change.DropChunks(7),
        new Change.DeleteRecord("absent", "key"),
        new Change.Resolve(new BranchId(1, "aa", "")));
    assertThat(store.entries(6)).isEmpty();
    assertThat(store.reopen()).isEqualTo(empty);
  }

  @Test
  void aSecondOpeningIsRefusedAndAClosedStoreFailsEveryCall() {
    StorageManager first = store.withQueues().manager();
    assertThatThrownBy(() -> open().close())
        .isInstanceOfSatisfying(
            StoreException.class,
            refusal -> assertThat(refusal.problem()).isEqualTo(StoreException.Problem.IN_USE));
    assertThat(first.isSurelyOwned()).isTrue();
    CompletableFuture<Void> underWay = first.commit(List.of(new Change.RaiseMark(50)));

    assertThat(store.reopen().mark()).isEqualTo(50);
    StoreContents.await(underWay);
    List<CompletableFuture<?>> late =
        List.of(
            first.commit(List.of(new Change.RaiseMark(99))),
            first.read(Page.after(Samples.slot(1, 0), 1, 1)),
            first.readChunk(1, 0),
            first.readRecords("space", "", 1));
    for (CompletableFuture<?> call : late) {
      assertThatThrownBy(() -> StoreContents.await(call)).hasCauseInstanceOf(StoreException.class);
    }
  }

  @Test
  void definitionsComeBackExactlyAndTheLatestWins() {
    String longest = Samples.AWKWARD + "x".repeat(1000 - Samples.AWKWARD.getBytes(UTF_8).length);
    AddressDefinition both =
        new AddressDefinition(longest, Set.of(RoutingType.values()), Origin.CONFIGURED);
    AddressDefinition upper =
        new AddressDefinition("ORDERS ", Set.of(RoutingType.MULTICAST), Origin.EXPLICIT);
    QueueDefinition hostile =
        new QueueDefinition(
            7,
            longest,
            longest,
            RoutingType.MULTICAST,
            Samples.HOSTILE.repeat(500),
            Origin.EXPLICIT,
            Samples.AWKWARD,
            Settings.of(Map.of("no-local", Samples.HOSTILE, "last-value-key", "")));
    Change.PutQueue sameNameAgain = Samples.queue(8, "first");
    store
        .withQueues()
        .commit(
            Samples.address(longest),
            Samples.address("gone"),
            new Change.PutQueue(
                new QueueDefinition(
                    7,
                    longest,
                    longest,
                    RoutingType.MULTICAST,
                    "",
                    Origin.ON_DEMAND,
                    null,
                    Settings.NONE)),
            new Change.RaiseMark(100));
    store.commit(
        new Change.PutAddress(both),
        new Change.PutQueue(hostile),
        new Change.DeleteAddress("gone"),
        new Change.DeleteAddress(upper.name()),
        new Change.PutAddress(upper),
        new Change.DeleteQueue(TestedStore.FIRST),
        sameNameAgain,
        new Change.DeleteQueue(TestedStore.SECOND),
        new Change.RaiseMark(Long.MAX_VALUE));

    Recovered recovered = store.reopen();
    assertThat(recovered.mark()).isEqualTo(Long.MAX_VALUE);
    assertThat(recovered.addresses()).hasSize(3).contains(both, upper);
    assertThat(recovered.queues()).containsExactlyInAnyOrder(hostile, sameNameAgain.queue());
  }

  @Test
  void aQueueThatBecomesHistoryKeepsItsEntriesAndFreesItsName() {
    Slot slot = Samples.slot(TestedStore.FIRST, 11);
    store.withQueues().commit(Samples.enqueue(Samples.message(11), slot));
    QueueDefinition segment =
        new QueueDefinition(
            TestedStore.FIRST,
            "$.history.0000000000000000001." + "x".repeat(1000),
            Samples.ADDRESS,
            RoutingType.ANYCAST,
            "1 deleted 1 0 0 0 " + Samples.AWKWARD,
            Origin.HISTORY,
            null,
            Settings.of(Map.of("since", "1")));
    Change.PutQueue successor = Samples.queue(8, "first");
    store.commit(new Change.PutQueue(segment), successor);

    assertThat(store.reopen().queues()).contains(segment, successor.queue());
    assertThat(store.entries(TestedStore.FIRST))
        .containsExactly(Samples.entry(Samples.message(11), slot));
  }

  @Test
  void recordsAreReadBySpaceInTheOrderOfTheirUtf8Keys() {
    String longest =
        "z"
            + HexFormat.of()
                .formatHex(Samples.bytes(1, StoredRecord.MAX_KEY_BYTES / 2))
                .substring(1);
    // Neither a language's collation nor Java's UTF-16 order puts these in this order.
    List<StoredRecord> ordered =
        Stream.of(" ", Samples.AWKWARD, "B", "_", "a", "a ", longest, "é", "\uFFFD", "😀")
            .map(key -> record(longest, key, key + "\0"))
            .toList();
    StoredRecord largest = new StoredRecord("big", "a", new byte[StoredRecord.MAX_VALUE_BYTES]);
    store.reopen();
    for (int i = ordered.size() - 1; i >= 0; i--)
      store.commit(new Change.PutRecord(ordered.get(i)));
    store.commit(
        new Change.PutRecord(record("big", "a", "replaced")),
        new Change.PutRecord(largest),
        new Change.DeleteRecord("big", "b"),
        new Change.PutRecord(record("big", "b", "")),
        new Change.PutRecord(record("gone", "a", "")),
        new Change.DeleteRecord("gone", "a"));

    assertThat(store.records(longest)).isEqualTo(ordered);
    assertThat(store.reopen().recordSpaces()).containsExactlyInAnyOrder(longest, "big");
    assertThat(store.records(longest)).isEqualTo(ordered);
    assertThat(StoreContents.await(store.manager().readRecords(longest, "b", 1)))
        .containsExactly(ordered.get(6));
    assertThat(store.records("big")).containsExactly(largest, record("big", "b", ""));
    assertThat(store.records("gone")).isEmpty();
  }

  @Test
  void theOutboxKeepsItsKeysAndTheMeaningOfItsMessages() {
    List<StoredRecord> rows = LongStream.of(2, 10, 11).mapToObj(Samples::outboxRecord).toList();
    store
        .withQueues()
        .commit(
            new Change.PutRecord(rows.get(2)),
            new Change.PutRecord(rows.get(0)),
            new Change.PutRecord(rows.get(1)));
    assertThat(store.reopen().recordSpaces()).containsExactly(StoredRecord.OUTBOX_SPACE);
    assertOutboxHolds(rows);

    store.commit(
        new Change.DeleteRecord(StoredRecord.OUTBOX_SPACE, rows.get(1).key()),
        Samples.enqueue(Samples.message(20), Samples.slot(TestedStore.FIRST, 20)));
    assertOutboxHolds(List.of(rows.get(0), rows.get(2)));
  }

  private void assertOutboxHolds(List<StoredRecord> expected) {
    List<StoredRecord> found = store.records(StoredRecord.OUTBOX_SPACE);
    assertThat(found)
        .map(StoredRecord::key)
        .isEqualTo(expected.stream().map(StoredRecord::key).toList());
    assertThat(found)
        .map(StoreContents::outboxMeaning)
        .isEqualTo(expected.stream().map(StoreContents::outboxMeaning).toList());
  }
}
