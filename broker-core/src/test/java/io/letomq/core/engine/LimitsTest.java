package io.letomq.core.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.core.message.Header;
import io.letomq.core.message.Message;
import io.letomq.core.message.RoutingType;
import io.letomq.core.security.Permission;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.Consumer;
import io.letomq.core.session.ConsumerSpec;
import io.letomq.core.session.Delivery;
import io.letomq.core.session.Lifetime;
import io.letomq.core.session.QueueSpec;
import io.letomq.core.session.Receiver;
import io.letomq.core.session.Transaction;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.core.settings.LimitSettings;
import io.letomq.core.settings.Setting;
import io.letomq.core.settings.Settings;
import io.letomq.core.store.BranchId;
import io.letomq.testkit.engine.TestClient;
import io.letomq.testkit.engine.TestConsumer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntConsumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What a client may ask for, and what it may know. */
class LimitsTest extends EngineFixture {
  private void limit(Setting<?> setting, int most) {
    configure(config.withLimits(set(setting, most)));
    client = broker.connect();
  }

  /** The limit itself is allowed, and one more is refused by the setting's name. */
  private void assertBounded(Setting<?> setting, int most, IntConsumer use) {
    limit(setting, most);
    use.accept(most);
    assertThatThrownBy(() -> use.accept(most + 1))
        .isInstanceOf(BrokerException.class)
        .hasMessageContainingAll("at most " + most, "limits." + setting.name());
  }

  private static IntConsumer times(Runnable action) {
    return count -> Stream.generate(() -> action).limit(count).forEach(Runnable::run);
  }

  @Test
  void whatAConnectionHoldsOpenIsBounded() {
    assertBounded(
        LimitSettings.SESSIONS,
        3,
        count -> times(broker.connect().connection()::openSession).accept(count - 1));
    assertBounded(LimitSettings.CONSUMERS, 3, times(() -> client.consume(JOBS)));
    assertBounded(LimitSettings.TRANSACTIONS, 3, times(() -> client.session().begin()));
    limit(LimitSettings.UPLOADS, 1);
    client.session().upload(JOBS);
    assertThatThrownBy(
            () -> broker.await(client.session().send(job(1), client.session().upload(JOBS))))
        .hasMessageContaining("limits.max-uploads");
  }

  @Test
  void namesSelectorsAndTheirNumberAreBounded() {
    // The broker starts with two queues, on two of its four addresses.
    assertBounded(LimitSettings.QUEUES, 3, count -> client.consume(TestClient.queue("q" + count)));
    assertBounded(
        LimitSettings.ADDRESSES,
        6,
        count -> broker.await(client.session().createTemporary(RoutingType.MULTICAST)));
    assertBounded(
        LimitSettings.NAME_SIZE, 200, size -> client.send(TestClient.queue("x".repeat(size)), "a"));
    assertBounded(LimitSettings.SELECTOR_LENGTH, 9, size -> client.consume(JOBS, "x".repeat(size)));
    assertBounded(
        LimitSettings.SELECTOR_DEPTH, 9, depth -> client.consume(JOBS, "NOT ".repeat(depth) + "x"));
    assertBounded(
        LimitSettings.XA_BRANCHES,
        1,
        count ->
            broker.await(broker.connect().session().xa().start(new BranchId(count, "aa", ""))));
  }

  @Test
  void aStoredFilterOutlivesALoweredLimit() {
    String filter = "NOT NOT NOT x IS NOT NULL";
    broker.await(
        client
            .session()
            .createQueue(
                new QueueSpec(
                    "jobs",
                    "jobs",
                    RoutingType.ANYCAST,
                    filter,
                    Lifetime.DURABLE,
                    false,
                    Settings.NONE)));
    limit(LimitSettings.SELECTOR_DEPTH, 1);
    crash();
    client.send(JOBS, "a");
    assertThat(client.drain(JOBS)).containsExactly("a");
  }

  @Test
  void aTransactionWithTooManyAcknowledgementsRollsBack() {
    fill(7, EngineFixture::job);
    assertBounded(
        LimitSettings.ACKNOWLEDGEMENTS,
        3,
        count -> {
          Transaction transaction = client.session().begin();
          client
              .consume(JOBS)
              .take(count)
              .forEach(taken -> transaction.acknowledge(taken.delivery()));
          broker.await(transaction.commit());
        });
    assertThat(client.drain(JOBS)).isEqualTo(numbers(3, 7));
  }

  @Test
  void onlyRefusalsOfMessagesThatStillWaitCount() {
    limit(LimitSettings.REFUSALS, 2);
    TestConsumer fussy = client.consume(JOBS);
    for (int round = 0; round < 5; round++) {
      fill(2, EngineFixture::job);
      fussy.take(9).forEach(taken -> taken.delivery().refuse(false));
      assertThat(fussy.take(9)).isEmpty();
      assertThat(client.drain(JOBS)).hasSize(2);
    }
    assertThat(fussy.ending()).isNull();
    fill(3, EngineFixture::job);
    fussy.take(9).forEach(taken -> taken.delivery().refuse(false));
    assertThat(client.drain(JOBS)).isEqualTo(numbers(0, 3));
    assertThat(fussy.ending()).hasMessageContaining("limits.max-refusals");
  }

  @Test
  void drainsThatCannotFinishDoNotPileUp() {
    client.send(JOBS, "x".repeat(600_000), "behind it");
    var source = new ConsumerSpec.FromDestination(JOBS);
    Consumer deaf =
        broker.await(
            client
                .session()
                .consume(
                    ConsumerSpec.of(source),
                    new Receiver() {
                      @Override
                      public void deliver(Delivery delivery, Message message) {}

                      @Override
                      public void ended(BrokerException reason) {}
                    }));
    deaf.allow(9, Consumer.UNLIMITED);
    List<CompletableFuture<Void>> drains =
        Stream.generate(() -> deaf.drain(false)).limit(500).toList();
    broker.advance(10);
    assertThat(drains.stream().filter(drain -> !drain.isDone()))
        .hasSize(100)
        .contains(drains.get(499));
  }

  @Test
  void duplicateIdsOfTopicsThatNeverExistAreForgottenInTheEnd() {
    configure(config.withSettings(Settings.NONE));
    client.send(job("first", header -> header.withDuplicateId("id")));
    TestConsumer listener = client.consume(TestClient.topic("heard.#"));
    IntConsumer publish =
        topic ->
            client.send(
                TestClient.text(
                    Header.of(TestClient.topic("heard." + topic), false).withDuplicateId("id"),
                    "" + topic,
                    Map.of()));
    publish.accept(0);
    fill(
        110_000,
        i ->
            TestClient.text(
                Header.of(TestClient.topic("unheard." + i / 100), false).withDuplicateId("" + i),
                "",
                Map.of()));
    List.of(0, 1, 1).forEach(publish::accept);
    assertThat(listener.drain()).containsExactly("0", "0", "1");
    client.send(job("again", header -> header.withDuplicateId("id")));
    assertThat(client.drain(JOBS)).containsExactly("first");
  }

  @Test
  void aUserWithNoPermissionThereLearnsOnlyThatAQueueExists() {
    configure(
        config.withSecuritySettings(
            List.of(
                new BrokerConfig.SecurityRule("#", Map.of(Permission.SEND, Set.of("sender"))))));
    client.send(JOBS, "a");
    client.consume(NEWS);
    TestClient stranger = broker.connect("stranger");
    TestClient sender = broker.connect("sender");
    assertThat(sender.depth("jobs")).isOne();
    assertThat(stranger.depth("jobs")).isZero();
    assertThat(
            broker.await(stranger.session().queryQueue("jobs")).orElseThrow().definition().user())
        .isNull();
    assertThat(broker.await(sender.session().queryAddress("news")).queues()).hasSize(1);
    assertThat(broker.await(stranger.session().queryAddress("news")).queues()).isEmpty();
  }
}
