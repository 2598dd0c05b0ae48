package io.letomq.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.budget.MemoryUse;
import io.letomq.core.message.Destination;
import io.letomq.core.message.Header;
import io.letomq.core.message.Message;
import io.letomq.core.message.RoutingType;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.BrokerException.Reason;
import io.letomq.core.session.Consumer;
import io.letomq.core.session.ConsumerSpec;
import io.letomq.core.session.Delivery;
import io.letomq.core.session.Lifetime;
import io.letomq.core.session.QueueSpec;
import io.letomq.core.session.Receiver;
import io.letomq.core.session.Transaction;
import io.letomq.core.settings.BrokerSettings;
import io.letomq.core.settings.Settings;
import io.letomq.testkit.engine.TestClient;
import io.letomq.testkit.engine.TestConsumer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Loads that grow with the product of clients and queues, watched after every task of the loop. */
class MemoryBudgetTest extends EngineFixture {
  private static final int LIMIT = 16 << 20;
  private static final String LARGE = "x".repeat(500_000);

  private long peakBytes;

  @BeforeEach
  void sixteenMebibytes() {
    configure(config.withSettings(set(BrokerSettings.GLOBAL_MAX_SIZE, "16MiB")));
  }

  @Test
  void aBurstToAWideTopicIsSlowedEvenAfterItsSenderLeaves() {
    subscribe(500);
    TestClient sender = broker.connect();
    for (int i = 0; i < 300; i++) sender.session().send(TestClient.text(NEWS, "" + i));
    CompletableFuture<Void> left = sender.connection().close(true);
    runWatching();

    assertThat(left).isCompleted();
    assertThat(peakBytes).isLessThan(LIMIT / 2);
    assertThat(client.drain(TestClient.queue("news::499"))).isEqualTo(numbers(0, 300));
  }

  @Test
  void subscribersShareOneCopyAlsoOfWhatIsReadAgain() {
    subscribe(200);
    client.send(NEWS, LARGE);
    crash();
    List<Message> handed = new ArrayList<>();
    for (int i = 0; i < 200; i++) deafConsumer(client, TestClient.queue("news::" + i), handed);
    runWatching();

    assertThat(handed)
        .hasSize(200)
        .allSatisfy(each -> assertThat(each.bytes()).isSameAs(handed.get(0).bytes()));
    assertThat(peakBytes).isLessThan(LIMIT / 4);
  }

  @Test
  void manyQueuesExpireAFewAtATime() {
    subscribe(300);
    long expiresAtMs = broker.loop().nowMs() + 1000;
    fill(
        20,
        i ->
            TestClient.text(
                Header.of(NEWS, true).withExpiresAtMs(expiresAtMs), "x".repeat(10_000), Map.of()));
    for (int second = 0; second < 40; second++) {
      broker.loop().pass(1000);
      runWatching();
    }
    assertThat(client.depth("ExpiryQueue")).isEqualTo(6000);
    assertThat(peakBytes).isLessThan(LIMIT / 2);
  }

  @Test
  void consumersThatDoNotReadGiveWayToOneThatDoes() {
    List<TestClient> deaf = IntStream.range(0, 12).mapToObj(i -> broker.connect()).toList();
    for (int i = 0; i < deaf.size(); i++) {
      client.send(TestClient.queue("deaf." + i), LARGE, LARGE);
      deafConsumer(deaf.get(i), TestClient.queue("deaf." + i), new ArrayList<>());
    }
    client.send(TestClient.queue("small"), "at once");
    assertThat(client.drain(TestClient.queue("small"))).containsExactly("at once");
    client.send(JOBS, LARGE);
    TestConsumer reader = client.consume(JOBS).allow(1);
    broker.advance(10_000);

    assertThat(reader.arrived()).hasSize(1);
    assertThat(deaf)
        .anySatisfy(one -> assertThat(one.goodbye()).hasMessageContaining("read nothing"));
    deaf.forEach(one -> broker.await(one.connection().close(true)));
    assertThat(client.consume(TestClient.queue("deaf.0")).take(5))
        .hasSize(2)
        .allMatch(received -> received.delivery().priorAttempts() == 0);
    assertThat(broker.engine().memory().usedBytes(MemoryUse.DELIVERIES)).isZero();
  }

  @Test
  void aConsumerThatSettlesNothingLeavesRoomForATransactionOfThousands() {
    fill(60_000, EngineFixture::job);
    int hoarded = client.consume(JOBS).allow(60_000).arrived().size();
    assertThat(hoarded).isBetween(20_000, 50_000);

    Transaction transaction = client.session().begin();
    List<TestConsumer.Received> batch = client.consume(JOBS).take(5000);
    batch.forEach(received -> transaction.acknowledge(received.delivery()));
    broker.await(transaction.commit());
    assertThat(client.depth("jobs")).isEqualTo(55_000);
  }

  @Test
  void aTransactionWhoseCommitCouldNotFitIsRefused() {
    subscribe(500);
    Transaction transaction = client.session().begin();
    for (int i = 0; i < 100; i++) transaction.send(TestClient.text(NEWS, "x"));
    assertRefused(Reason.LIMIT_EXCEEDED, () -> broker.await(transaction.commit()));
    assertThat(client.depth("0")).isZero();
  }

  @Test
  void closingGroupsDoesNotReadABacklogAgain() {
    TestConsumer busy = client.consume(JOBS).allow(1);
    fill(10_000, i -> job("x".repeat(1000), header -> header.withGroup("long", 0)));
    fill(50, i -> job(i, header -> header.withGroup("short-" + i, -1)));
    assertThat(client.drain(JOBS)).isEqualTo(numbers(0, 50));
    assertThat(busy.arrived()).hasSize(1);
    assertThat(broker.await(broker.engine().management().overview()).store().pagedInMessages())
        .isLessThan(20_000);
  }

  private void subscribe(int count) {
    for (int i = 0; i < count; i++)
      broker.await(
          client
              .session()
              .createQueue(
                  new QueueSpec(
                      "" + i,
                      "news",
                      RoutingType.MULTICAST,
                      null,
                      Lifetime.DURABLE,
                      false,
                      Settings.NONE)));
  }

  private void deafConsumer(TestClient owner, Destination from, List<Message> handed) {
    Receiver deaf =
        new Receiver() {
          @Override
          public void deliver(Delivery delivery, Message message) {
            handed.add(message);
          }

          @Override
          public void ended(BrokerException reason) {}
        };
    broker
        .await(
            owner.session().consume(ConsumerSpec.of(new ConsumerSpec.FromDestination(from)), deaf))
        .allow(Consumer.UNLIMITED, Consumer.UNLIMITED);
  }

  private void runWatching() {
    while (broker.loop().runOne())
      peakBytes = Math.max(peakBytes, broker.engine().memory().usedBytes());
    broker.advance(0);
  }
}
