package io.letomq.core.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.management.JobSpec;
import io.letomq.core.management.Management;
import io.letomq.core.message.Body;
import io.letomq.core.session.XaSession;
import io.letomq.core.settings.AddressSettings;
import io.letomq.core.settings.QueueSettings;
import io.letomq.core.store.BranchId;
import io.letomq.core.store.Change;
import io.letomq.core.store.Claim;
import io.letomq.core.store.Entry;
import io.letomq.core.store.Page;
import io.letomq.core.store.Receipt;
import io.letomq.core.store.RecordSpaces;
import io.letomq.core.store.Slot;
import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoredRecord;
import io.letomq.testkit.engine.TestBroker;
import io.letomq.testkit.engine.TestClient;
import io.letomq.testkit.engine.TestConsumer;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The engine's side of consuming in SQL. The tests write the claims that applications would. */
class ClaimsTest extends EngineFixture {
  @BeforeEach
  void turnReceiptsOn() {
    addressSettings("jobs", set(AddressSettings.SQL_RECEIPTS, true));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 40, 500})
  void claimedMessagesLeaveWhetherHeldReadyPagedOrScheduled(int oneIn) {
    Random random = new Random(oneIn);
    long soon = broker.loop().nowMs() + 60_000;
    fill(
        2 * DEEP,
        i -> job(i, header -> header.withPriority(i % 3).withDeliverAtMs(i % 50 == 0 ? soon : 0)));
    TestConsumer holder = client.consume(JOBS);
    holder.take(20);
    Set<String> claimed =
        numbers(0, 2 * DEEP).stream()
            .filter(unused -> random.nextInt(oneIn) == 0)
            .collect(Collectors.toSet());

    claim(claimed::contains);
    drain();

    assertThat(client.depth("jobs")).isEqualTo(2 * DEEP - claimed.size());
    assertThat(records(RecordSpaces.CLAIMS)).isEmpty();
    holder.close();
    broker.advance(60_000);
    assertThat(client.drain(JOBS).stream().map(Integer::valueOf).sorted().map(String::valueOf))
        .isEqualTo(numbers(0, 2 * DEEP).stream().filter(n -> !claimed.contains(n)).toList());
  }

  @Test
  void claimsFromAnOutageAreDrainedBeforeAnythingExpires() {
    long soon = broker.loop().nowMs() + 1000;
    fill(3, i -> job(i, header -> header.withExpiresAtMs(soon)));
    claim("1"::equals);
    crash();
    assertThat(client.depth("jobs")).isEqualTo(2);
    broker.advance(31_000);
    assertThat(client.drain(TestClient.queue("ExpiryQueue"))).containsExactly("0", "2");
  }

  @Test
  void aClaimThatNobodyHasAnnouncedYetKeepsItsMessageFromExpiring() {
    long soon = broker.loop().nowMs() + 1000;
    fill(DEEP, i -> job(i, header -> header.withExpiresAtMs(soon)));
    claim(text -> Integer.parseInt(text) >= 100);
    broker.advance(40_000);
    assertThat(client.drain(TestClient.queue("ExpiryQueue"))).isEqualTo(numbers(0, 100));
    client.send(job("next"));
    assertThat(client.drain(JOBS)).containsExactly("next");
  }

  @Test
  void aClaimWhoseEntryMovesWhileItIsReadIsKeptAndReadAgain() {
    List<CompletableFuture<List<StoredRecord>>> reads = new ArrayList<>();
    broker = new TestBroker(config, 1, store -> withClaimReadsBy(store, reads));
    client = broker.connect();
    addressSettings("jobs", set(AddressSettings.REDELIVERY_DELAY, "1m"));
    client.send(job("slippery"));
    // A store may keep the two claims as one, so this one has to stay as well.
    client.send(job("neighbour"));

    claim(text -> true);
    List<StoredRecord> stale = records(RecordSpaces.CLAIMS);
    drain();

    client.consume(JOBS).take(1).get(0).delivery().fail();
    broker.advance(10);
    reads.get(0).complete(stale);
    assertThat(records(RecordSpaces.CLAIMS)).isEqualTo(stale);

    claim(text -> true);
    reads.get(1).complete(records(RecordSpaces.CLAIMS));
    assertThat(records(RecordSpaces.CLAIMS)).isEmpty();
    assertThat(client.depth("jobs")).isZero();
  }

  @Test
  void aJobLeavesAloneWhatWasClaimedBeforeItBegan() {
    client.send(TestClient.queue("parked"), "first");
    fill(3, EngineFixture::job);
    claim("1"::equals);
    Management operator = broker.engine().management();
    broker.await(
        operator.start(new JobSpec(JobSpec.Action.MOVE, "jobs", "", Set.of(), "parked", 0, 0)));
    broker.advance(100);

    assertThat(client.drain(TestClient.queue("parked"))).containsExactly("first", "0", "2");
  }

  @Test
  void scheduledMessagesExpireWhileMemoryIsTight() {
    long soon = broker.loop().nowMs() + 1000;
    fill(300, i -> job(i, header -> header.withDeliverAtMs(soon + 600_000)));
    client.send(
        job("stale", header -> header.withDeliverAtMs(soon + 700_000).withExpiresAtMs(soon)));
    fill(300, EngineFixture::job);
    client.consume(JOBS).take(300);
    broker.advance(40_000);

    assertThat(client.drain(TestClient.queue("ExpiryQueue"))).containsExactly("stale");
  }

  @Test
  void whatABranchSettlesAfterARestartIsRemembered() {
    BranchId xid = new BranchId(1, "0a", "0b");
    client.send(job("prepared"));
    XaSession xa = client.session().xa();
    xa.start(xid);
    xa.acknowledge(client.consume(JOBS).take(1).get(0).delivery());
    xa.end(xid, false);
    broker.await(xa.prepare(xid));
    crash();
    broker.await(client.session().xa().commit(xid, false));

    assertThat(records(RecordSpaces.SETTLED_RECEIPTS)).hasSize(1);
  }

  @Test
  void twoStartsFromTheSameStoredStateGiveDifferentReceipts() {
    List<List<String>> timelines = new ArrayList<>();
    for (int seed = 1; seed <= 2; seed++) {
      broker = new TestBroker(config, seed);
      client = broker.connect();
      client.send(job("in the backup"));
      crash();
      client.send(job("later"));
      client.drain(JOBS);
      timelines.add(
          records(RecordSpaces.SETTLED_RECEIPTS).stream().map(StoredRecord::key).toList());
    }

    assertThat(timelines.get(0).get(0)).isEqualTo(timelines.get(1).get(0));
    assertThat(timelines.get(0).get(1)).isNotEqualTo(timelines.get(1).get(1));
  }

  @Test
  void aClaimedLastValueFreesItsKey() {
    jobsWith(set(QueueSettings.LAST_VALUE_KEY, "key"));
    fill(DEEP, i -> job(i, Map.of("key", i)));
    claim(String.valueOf(DEEP - 1)::equals);
    drain();
    client.send(job("newer", Map.of("key", DEEP - 1)));
    assertThat(client.depth("jobs")).isEqualTo(DEEP);
  }

  @Test
  void whatWasSettledWithoutAClaimIsRememberedForAnHourThroughARestart() {
    fill(3, EngineFixture::job);
    List<Change> late = claims("0"::equals);
    client.drain(JOBS);
    broker.advance(100);
    broker.await(broker.store().commit(late));
    drain();
    List<StoredRecord> settled = records(RecordSpaces.SETTLED_RECEIPTS);
    assertThat(settled).hasSize(2);

    crash();
    broker.advance(Duration.ofMinutes(58).toMillis());
    client.send(job("recent"));
    client.drain(JOBS);
    assertThat(records(RecordSpaces.SETTLED_RECEIPTS)).containsAll(settled);
    broker.advance(Duration.ofMinutes(4).toMillis());

    assertThat(records(RecordSpaces.SETTLED_RECEIPTS))
        .hasSize(1)
        .doesNotContainAnyElementsOf(settled);
    assertThat(records(RecordSpaces.RECEIPT_MARKS))
        .map(mark -> new String(mark.value(), UTF_8))
        .containsExactly(settled.get(1).key());
  }

  @Test
  void aDeletedQueueLeavesNothingBehindAfterAnHour() {
    client.send(job("only"));
    client.drain(JOBS);
    broker.await(client.session().deleteQueue("jobs"));
    assertThat(records(RecordSpaces.RECEIPT_MARKS)).hasSize(1);
    broker.advance(Duration.ofMinutes(62).toMillis());
    assertThat(records(RecordSpaces.RECEIPT_MARKS)).isEmpty();
    assertThat(records(RecordSpaces.SETTLED_RECEIPTS)).isEmpty();
  }

  /** Its reads of claims wait until the test answers them. */
  private static StorageManager withClaimReadsBy(
      StorageManager store, List<CompletableFuture<List<StoredRecord>>> reads) {
    return (StorageManager)
        Proxy.newProxyInstance(
            StorageManager.class.getClassLoader(),
            new Class<?>[] {StorageManager.class},
            (proxy, method, arguments) -> {
              if (!method.getName().equals("readClaims")) return method.invoke(store, arguments);
              reads.add(new CompletableFuture<>());
              return reads.get(reads.size() - 1);
            });
  }

  private void claim(Predicate<String> texts) {
    broker.await(broker.store().commit(claims(texts)));
  }

  private List<Change> claims(Predicate<String> texts) {
    long queueId =
        broker.await(client.session().queryQueue("jobs")).orElseThrow().definition().id();
    List<Change> claims = new ArrayList<>();
    for (int lane = 0; lane < Slot.LANE_COUNT; lane++) {
      Page all = Page.after(Slot.start(queueId, lane), Integer.MAX_VALUE, Long.MAX_VALUE);
      for (Entry entry : broker.await(broker.store().read(all))) {
        if (!texts.test(((Body.Text) entry.message().body()).text())) continue;
        long movedBy = requireNonNullElse(Receipt.movedBy(entry.message()), 0L);
        Receipt receipt = Receipt.of(queueId, entry.slot().position() - movedBy);
        claims.add(
            new Change.PutRecord(
                new Claim(receipt, lane, entry.slot().dueMs(), movedBy, "shop").toRecord()));
      }
    }
    return claims;
  }

  private void drain() {
    broker.engine().storeListener().claimsChanged();
    broker.advance(100);
  }

  private List<StoredRecord> records(String space) {
    broker.advance(10);
    return broker.await(broker.store().readRecords(space, "", 100));
  }
}
