package io.letomq.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.management.JobSpec;
import io.letomq.core.management.JobView;
import io.letomq.core.message.Destination;
import io.letomq.core.session.Broker;
import io.letomq.core.settings.AddressSettings;
import io.letomq.core.settings.AddressSettings.FullPolicy;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.testkit.engine.TestClient;
import io.letomq.testkit.engine.TestConsumer;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What the broker itself puts into a queue obeys the routing and the limits of a client's send. */
class IntakeTest extends EngineFixture {
  private static final Destination NOTIFICATIONS = TestClient.topic(Broker.NOTIFICATION_ADDRESS);

  @ParameterizedTest
  @EnumSource(names = {"BLOCK", "FAIL", "DROP"})
  void notificationsStopAtTheirAddressLimit(FullPolicy policy) {
    limit(Broker.NOTIFICATION_ADDRESS, 3, policy);
    TestConsumer watcher = client.consume(NOTIFICATIONS);
    for (int i = 0; i < 10; i++) broker.await(broker.connect().connection().close(true));
    assertThat(watcher.take(100)).hasSize(3);
  }

  @Test
  void notificationsReachDivertsAndWildcardsThatAskForThem() {
    var divert =
        new BrokerConfig.Divert(
            "d",
            Broker.NOTIFICATION_ADDRESS,
            "jobs",
            "_AMQ_NotifType = 'CONNECTION_CREATED'",
            false,
            BrokerConfig.DivertRouting.ANYCAST);
    configure(config.withDiverts(List.of(divert)));
    TestConsumer asking = client.consume(TestClient.topic("activemq.#"));
    TestConsumer everything = client.consume(TestClient.topic("#"));
    broker.connect();

    assertThat(client.depth("jobs")).isOne();
    assertThat(asking.take(100)).isNotEmpty();
    assertThat(everything.take(100)).isEmpty();
  }

  @Test
  void anExpiredNotificationCausesNoOther() {
    addressSettings(Broker.NOTIFICATION_ADDRESS, set(AddressSettings.EXPIRY_DELAY, "1s"));
    client.consume(TestClient.topic("activemq.#"));
    broker.advance(100_000);
    long expired = client.depth("ExpiryQueue");
    broker.advance(100_000);
    assertThat(client.depth("ExpiryQueue")).isPositive().isEqualTo(expired);
  }

  @Test
  void aWildcardSubscriberSeesADeadLetterOnceAndTheQueueKeepsIt() {
    client.send(JOBS, "poison");
    TestConsumer watcher = client.consume(TestClient.topic("DLQ.#"));
    client.consume(JOBS).take(1).get(0).delivery().reject("bad");
    broker.advance(10);
    assertThat(client.depth("DLQ")).isOne();

    watcher.take(1).get(0).delivery().reject("bad again");
    broker.advance(10);
    assertThat(watcher.take(10)).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(names = {"BLOCK", "FAIL", "DROP"})
  void anOperatorsMoveLeavesWhatFindsNoRoom(FullPolicy policy) {
    limit("small", 3, policy);
    client.send(TestClient.queue("small"), "there");
    client.send(JOBS, "a", "b", "c", "d");

    var management = broker.engine().management();
    JobView job =
        broker.await(
            management.start(
                new JobSpec(JobSpec.Action.MOVE, "jobs", "", Set.of(), "small", 0, 0)));
    job = broker.await(management.awaitJob(job.id(), -1));

    assertThat(job.problem()).contains("'small' is full");
    assertThat(client.drain(TestClient.queue("small"))).containsExactly("there", "a", "b");
    assertThat(client.drain(JOBS)).containsExactly("c", "d");
  }

  private void limit(String address, int messages, FullPolicy policy) {
    addressSettings(
        address,
        set(AddressSettings.MAX_SIZE_MESSAGES, messages)
            .with(AddressSettings.ADDRESS_FULL_POLICY, policy));
  }
}
