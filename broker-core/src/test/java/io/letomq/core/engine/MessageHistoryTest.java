package io.letomq.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.management.HistoryOutcome;
import io.letomq.core.management.HistoryPage;
import io.letomq.core.management.HistoryQuery;
import io.letomq.core.management.JobSpec.Action;
import io.letomq.core.session.BrokerException.Reason;
import io.letomq.core.session.Transaction;
import io.letomq.core.session.XaSession;
import io.letomq.core.settings.AddressSettings;
import io.letomq.core.settings.QueueSettings;
import io.letomq.core.store.BranchId;
import io.letomq.core.store.Origin;
import io.letomq.core.store.QueueDefinition;
import io.letomq.testkit.engine.TestClient;
import io.letomq.testkit.engine.TestConsumer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** Each message that leaves a queue is in its history once, with when, why and by whom. */
class MessageHistoryTest extends HistoryFixture {

  private static final long HOUR_MS = TimeUnit.HOURS.toMillis(1);

  @Test
  void eachWayOutIsToldWithItsUser() {
    client.send(TestClient.queue("parked"), "makes the queue");
    client.send(JOBS, "done", "poison");
    TestConsumer consumer = client.consume(JOBS);
    List<TestConsumer.Received> received = consumer.take(2);
    consumer.acknowledge(received.get(0));
    received.get(1).delivery().reject("unreadable");
    consumer.close();
    client.send(job("stale", header -> header.withExpiresAtMs(broker.loop().nowMs() + 10)));
    broker.advance(60_000);
    client.send(job("misplaced", Map.of("n", 1)));
    client.send(JOBS, "wrong", "rest");
    run(Action.MOVE, "n = 1", Set.of(), "parked");
    long wrong = broker.await(operator().browse("jobs", "", "", 1)).items().get(0).message().id();
    run(Action.DELETE, "", Set.of(wrong), "");
    purge();
    crash();

    assertThat(story("jobs"))
        .containsExactly(
            "done acknowledged by admin",
            "poison dead-lettered by admin",
            "stale expired by null",
            "misplaced moved by olga",
            "wrong deleted by olga",
            "rest purged by olga");
    HistoryPage.Item done = history(allOf("jobs")).get(0);
    assertThat(done.message()).isEqualTo(received.get(0).message());
    assertThat(broker.await(operator().queues()))
        .noneMatch(queue -> queue.name().contains("history"));
  }

  @Test
  void aRedeliveryDelayIsNoDeparture() {
    addressSettings("jobs", set(AddressSettings.REDELIVERY_DELAY, 100));
    client.send(JOBS, "job");
    client.consume(JOBS).take(1).get(0).delivery().fail();
    broker.advance(1000);
    assertThat(story("jobs")).isEmpty();
    client.drain(JOBS);
    assertThat(history(allOf("jobs")))
        .singleElement()
        .satisfies(
            item -> {
              assertThat(item.failures()).isEqualTo(1);
              assertThat(item.message().header().notes()).isEmpty();
            });
  }

  @Test
  void aQueryChoosesByFilterTimeAndOutcome() {
    fill(DEEP, i -> job(i, Map.of("order", i)));
    client.drain(JOBS);
    broker.advance(2 * HOUR_MS);
    long laterMs = broker.loop().nowMs();
    client.send(job("again", Map.of("order", 1042)));
    purge();

    assertThat(bodies(allOf("jobs"))).hasSize(DEEP + 1);
    String filter = "order = 1042";
    assertThat(bodies(new HistoryQuery("jobs", filter, 0, Long.MAX_VALUE, null)))
        .containsExactly("1042", "again");
    assertThat(bodies(new HistoryQuery("jobs", filter, 0, laterMs, null))).containsExactly("1042");
    assertThat(bodies(new HistoryQuery("jobs", "", laterMs, laterMs + 1, null)))
        .containsExactly("again");
    assertThat(bodies(new HistoryQuery("jobs", "", 0, Long.MAX_VALUE, HistoryOutcome.PURGED)))
        .containsExactly("again");
    assertRefused(
        Reason.INVALID_ARGUMENT,
        () -> broker.await(operator().messageHistory(allOf("jobs"), "1-2", 10)));
    assertRefused(Reason.NO_SUCH_QUEUE, () -> story("jobz"));
  }

  @Test
  void aTransactionLargerThanMemoryIsInTheHistoryExactlyIfItCommitted() {
    int count = 150;
    for (int steps = 0; ; steps += 3) {
      fill(count - (int) Math.max(0, client.depth("jobs")), i -> job(i + " ".repeat(3000)));
      Transaction transaction = client.session().begin();
      TestConsumer consumer = client.consume(JOBS);
      for (int i = 0; i < count; i++) transaction.acknowledge(consumer.take(1).get(0).delivery());
      broker.advance(0);
      transaction.commit();
      for (int i = 0; i < steps; i++) broker.loop().runOne();
      crash();
      long left = client.depth("jobs");
      assertThat(story("jobs")).as("after %d steps", steps).hasSize(left == 0 ? count : 0);
      if (left == 0) {
        assertThat(steps).as("steps, which staging makes many").isGreaterThan(30);
        assertThat(bodies(allOf("jobs")).stream().map(String::strip))
            .containsExactlyElementsOf(numbers(0, count));
        assertThat(storedSegments()).noneMatch(segment -> segment.name().contains("staging"));
        return;
      }
      assertThat(left).isEqualTo(count);
    }
  }

  @Test
  void aPreparedAcknowledgementIsToldOnceItsBranchCommits() {
    BranchId xid = new BranchId(1, "0a", "0b");
    client.send(JOBS, "job");
    XaSession xa = client.session().xa();
    xa.start(xid);
    xa.acknowledge(client.consume(JOBS).take(1).get(0).delivery());
    xa.end(xid, false);
    broker.await(xa.prepare(xid));
    crash();
    assertThat(story("jobs")).isEmpty();
    broker.await(client.session().xa().commit(xid, false));
    crash();
    assertThat(story("jobs")).containsExactly("job acknowledged by admin");
  }

  @Test
  void replacedValuesAreKeptThoughTheyWereOnlyInTheStore() {
    jobsWith(set(QueueSettings.LAST_VALUE_KEY, "key"));
    fill(1000, i -> job(i, Map.of("key", i % 500)));
    assertThat(story("jobs"))
        .containsExactlyElementsOf(
            numbers(0, 500).stream().map(n -> n + " deleted by null").toList());
  }

  @Test
  void aDeletedQueueKeepsItsHistoryAndAddsWhatItHeld() {
    client.send(JOBS, "done");
    client.drain(JOBS);
    broker.advance(1);
    client.send(JOBS, "waiting");
    client.send(
        job("scheduled", header -> header.withDeliverAtMs(broker.loop().nowMs() + HOUR_MS)));
    broker.await(operator().deleteQueue("jobs", true));
    crash();
    assertThat(client.depth("jobs")).isEqualTo(-1);
    broker.advance(1);
    client.send(JOBS, "new");
    assertThat(client.drain(JOBS)).containsExactly("new");
    List<String> singly = new ArrayList<>();
    for (String after = ""; after != null; ) {
      HistoryPage page = broker.await(operator().messageHistory(allOf("jobs"), after, 1));
      page.items().forEach(item -> singly.add(body(item)));
      after = page.next();
    }
    assertThat(singly).containsExactly("done", "waiting", "scheduled", "new");
    assertThat(story("jobs"))
        .containsExactly(
            "done acknowledged by admin",
            "waiting deleted by olga",
            "scheduled deleted by olga",
            "new acknowledged by admin");
  }

  @Test
  void historyLastsItsTimeAndThenLeavesNothingInTheStore() {
    addressSettings("jobs", set(AddressSettings.HISTORY, "16m"));
    client.send(JOBS, "early");
    client.drain(JOBS);
    broker.advance(600_000);
    client.send(JOBS, "late");
    client.drain(JOBS);
    crash();
    broker.advance(359_000);
    assertThat(bodies(allOf("jobs"))).containsExactly("early", "late");
    broker.advance(63_000);
    assertThat(bodies(allOf("jobs"))).containsExactly("late");
    broker.advance(600_000);
    assertThat(storedSegments()).isEmpty();
  }

  @Test
  void aShorterSettingAppliesAtOnceAndTurningItOffWipesNothing() {
    client.send(JOBS, "kept");
    client.drain(JOBS);
    addressSettings("jobs", set(AddressSettings.HISTORY, "off"));
    client.send(JOBS, "not kept");
    client.drain(JOBS);
    broker.advance(60_000);
    assertThat(bodies(allOf("jobs"))).containsExactly("kept");
    addressSettings("jobs", set(AddressSettings.HISTORY, "10s"));
    broker.advance(13_000);
    assertThat(story("jobs")).isEmpty();
    addressSettings("jobs", set(AddressSettings.HISTORY, "off"));
    assertRefused(Reason.INVALID_ARGUMENT, () -> story("jobs"));
  }

  @Test
  void theOldestGoesWhenTheLimitIsPassedEvenAcrossARestart() {
    addressSettings("jobs", set(AddressSettings.HISTORY_MAX_SIZE, "1MiB"));
    for (int half = 0; half < 2; half++) {
      int first = half * 700;
      fill(700, i -> job(first + i + " ".repeat(750)));
      client.drain(JOBS);
      crash();
      broker.advance(1000);
    }
    List<String> kept = bodies(allOf("jobs")).stream().map(String::strip).toList();
    assertThat(kept).hasSizeBetween(900, 1030).isEqualTo(numbers(1400 - kept.size(), 1400));
  }

  @Test
  void aDeletedQueueThatIsOverTheLimitPushesNothingOut() {
    addressSettings("jobs", set(AddressSettings.HISTORY_MAX_SIZE, "100KiB"));
    client.send(JOBS, "done");
    client.drain(JOBS);
    broker.advance(1);
    fill(200, i -> job(i + " ".repeat(750)));

    broker.await(operator().deleteQueue("jobs", true));
    broker.advance(2000);

    assertThat(bodies(allOf("jobs"))).containsExactly("done");
  }

  @Test
  void aDatabaseThatIsTooFullToCommitCostsNoHistory() {
    for (int n = 0; n < 8; n++) {
      client.send(JOBS, String.valueOf(n));
      client.drain(JOBS);
      crash();
    }
    client.send(JOBS, "8");
    TestConsumer consumer = client.consume(JOBS);
    TestConsumer.Received held = consumer.take(1).get(0);
    broker.engine().storeListener().reachable(false);
    broker.engine().storeListener().full(true);
    consumer.acknowledge(held);
    broker.advance(60_000);

    assertThat(bodies(allOf("jobs"))).isEqualTo(numbers(0, 9));
  }

  @Test
  void aFullStoreIsNotFilledFurther() {
    client.send(JOBS, "a");
    broker.engine().storeListener().full(true);
    client.drain(JOBS);
    broker.engine().storeListener().full(false);
    client.send(JOBS, "b");
    client.drain(JOBS);
    assertThat(bodies(allOf("jobs"))).containsExactly("b");
  }

  @Test
  void aFullStoreGetsTheOldestHistoryLittleByLittleButNeverAll() {
    for (int n = 10; n < 26; n++) {
      client.send(JOBS, String.valueOf(n));
      client.drain(JOBS);
      crash();
    }
    broker.engine().storeListener().full(true);
    broker.advance(1000);
    assertThat(bodies(allOf("jobs"))).isEqualTo(numbers(11, 26));
    broker.advance(60_000);
    assertThat(bodies(allOf("jobs"))).isEqualTo(numbers(14, 26));
  }

  private List<QueueDefinition> storedSegments() {
    crash();
    return broker.store().recover().queues().stream()
        .filter(queue -> queue.origin() == Origin.HISTORY)
        .toList();
  }
}
