package io.letomq.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.budget.MemoryUse;
import io.letomq.core.internal.commit.Digests;
import io.letomq.core.message.BinaryWriter;
import io.letomq.core.message.Header;
import io.letomq.core.message.Message;
import io.letomq.core.session.BrokerException.Reason;
import io.letomq.core.session.Transaction;
import io.letomq.core.settings.BrokerSettings;
import io.letomq.core.store.Change;
import io.letomq.core.store.RecordSpaces;
import io.letomq.core.store.StoredRecord;
import io.letomq.testkit.engine.TestClient;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Duplicate ids of more addresses than fit in memory. */
class DuplicateIdsTest extends EngineFixture {
  @ParameterizedTest
  @CsvSource({"1, 3", "2, 40", "3, 1100"})
  void justTheLatestIdsOfEachAddressAreDuplicates(long seed, int size) {
    limit("32KiB", size);
    Random random = new Random(seed);
    List<List<Integer>> taken = List.of(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    for (int round = 0; round < 150; round++) {
      int address = random.nextInt(taken.size());
      List<Integer> ids = taken.get(address);
      List<Message> batch = new ArrayList<>();
      for (int left = 1 + random.nextInt(size / 5 + 2); left > 0; left--) {
        int id = random.nextInt(3 * size);
        if (!ids.subList(Math.max(0, ids.size() - size), ids.size()).contains(id)) ids.add(id);
        batch.add(message(address, id, true));
      }
      send(batch);
      assertThat(client.depth("q" + address)).as("round %d", round).isEqualTo(ids.size());
      if (random.nextInt(15) == 0) crash();
    }
    assertThat(records()).hasSizeLessThan(taken.size() * (size / 16 + 20));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void coldIdsLeaveMemoryAndOnlyDurableOnesOutlastARestart(boolean durable) {
    limit("1MiB", 1000);
    for (int address = 0; address < 20; address++) send(messages(address, 1000, durable));
    broker.advance(10);
    assertThat(broker.engine().memory().usedBytes(MemoryUse.INDEXES)).isBetween(25_000L, 131_072L);

    for (int address = 0; address < 20; address++) {
      send(List.of(message(address, 0, durable), message(address, 999, durable)));
      assertThat(client.depth("q" + address)).isEqualTo(1000);
    }
    crash();
    send(List.of(message(0, 0, durable)));
    assertThat(client.depth("q0")).isEqualTo(durable ? 1000 : 1);
  }

  @Test
  void aTransactionMaySpanMoreAddressesThanFit() {
    limit("256KiB", 1000);
    for (int address = 0; address < 10; address++) send(messages(address, 1000, true));

    finish(acrossTenAddresses(1000).commit());
    assertThat(client.depth("q0")).isEqualTo(1001);
    Transaction repeated = acrossTenAddresses(1001);
    finish(repeated.send(message(0, 500, true)));
    send(List.of(message(1, 500, true), message(2, 500, true)));
    assertRefused(Reason.DUPLICATE_ID, () -> finish(repeated.commit()));
  }

  @Test
  void idsThatWereStoredSinglyKeepTheirOrder() {
    limit("1MiB", 50);
    List<Change> singles = new ArrayList<>();
    for (int id = 0; id < 50; id++)
      singles.add(
          new Change.PutRecord(
              new StoredRecord(
                  RecordSpaces.DUPLICATE_IDS,
                  Digests.of("" + id) + "q0",
                  new BinaryWriter(10).number(id).toByteArray())));
    broker.await(broker.store().commit(singles));
    crash();
    send(List.of(message(0, 0, true), message(0, 50, true)));
    assertThat(records()).hasSizeLessThan(5);
    crash();
    send(List.of(message(0, 1, true), message(0, 49, true), message(0, 0, true)));
    assertThat(client.drain(TestClient.queue("q0"))).containsExactly("50", "0");
  }

  private Transaction acrossTenAddresses(int id) {
    Transaction transaction = client.session().begin();
    for (int address = 0; address < 10; address++)
      finish(transaction.send(message(address, id, true)));
    return transaction;
  }

  private void limit(String memory, int ids) {
    configure(
        config.withSettings(
            set(BrokerSettings.GLOBAL_MAX_SIZE, memory).with(BrokerSettings.ID_CACHE_SIZE, ids)));
  }

  private List<StoredRecord> records() {
    return broker.await(broker.store().readRecords(RecordSpaces.DUPLICATE_IDS, "", 10_000));
  }

  private void send(List<Message> messages) {
    messages.stream().map(client.session()::send).toList().forEach(this::finish);
  }

  private void finish(CompletableFuture<?> request) {
    for (int ms = 0; ms < 1000 && !request.isDone(); ms++) broker.advance(1);
    broker.await(request);
  }

  private static List<Message> messages(int address, int count, boolean durable) {
    List<Message> messages = new ArrayList<>();
    for (int id = 0; id < count; id++) messages.add(message(address, id, durable));
    return messages;
  }

  private static Message message(int address, int id, boolean durable) {
    return TestClient.text(
        Header.of(TestClient.queue("q" + address), durable).withDuplicateId("" + id),
        "" + id,
        Map.of());
  }
}
