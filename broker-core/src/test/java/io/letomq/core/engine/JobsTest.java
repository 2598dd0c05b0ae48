package io.letomq.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.management.JobSpec;
import io.letomq.core.management.JobSpec.Action;
import io.letomq.core.management.JobView;
import io.letomq.core.management.JobView.JobState;
import io.letomq.core.management.Management;
import io.letomq.core.message.Destination;
import io.letomq.core.message.Message;
import io.letomq.core.message.RoutingType;
import io.letomq.core.session.Lifetime;
import io.letomq.core.session.QueueSpec;
import io.letomq.core.settings.AddressSettings;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.core.settings.BrokerConfig.DivertRouting;
import io.letomq.core.settings.Settings;
import io.letomq.testkit.engine.TestClient;
import io.letomq.testkit.engine.TestConsumer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An operator's moves and retries neither lose a message nor repeat one. */
class JobsTest extends EngineFixture {
  @ParameterizedTest(name = "seed {0}")
  @ValueSource(longs = {1, 2, 3, 4})
  void jobsThatRaceConsumersAndCrashesLeaveEachMessageInOnePlace(long seed) {
    Random random = new Random(seed);
    fill(DEEP, EngineFixture::job);
    create("parked", "parked", RoutingType.ANYCAST, Lifetime.DURABLE);
    List<String> found = new ArrayList<>();
    for (int step = 0; step < 60; step++) {
      int rate = 100 + random.nextInt(2000);
      switch (random.nextInt(7)) {
        case 0 -> start(Action.DEAD_LETTER, "jobs", "", rate);
        case 1 -> start(Action.RETRY, "DLQ", "", rate);
        case 2 -> start(Action.MOVE, "jobs", "parked", rate);
        case 3 -> start(Action.MOVE, "parked", "jobs", rate);
        case 4 -> crash();
        default -> {
          TestConsumer consumer = client.consume(JOBS);
          List<TestConsumer.Received> held = consumer.take(20);
          broker.advance(random.nextInt(200));
          for (TestConsumer.Received received : held.subList(0, held.size() / 2)) {
            found.add(received.text());
            client.session().acknowledge(received.delivery());
          }
          consumer.close();
        }
      }
      broker.advance(random.nextInt(200));
    }
    crash();
    for (Destination queue : List.of(JOBS, DLQ, TestClient.queue("parked")))
      found.addAll(client.drain(queue));
    assertThat(found.stream().sorted().toList())
        .isEqualTo(numbers(0, DEEP).stream().sorted().toList());
  }

  @Test
  void aCancelledJobHasStoppedWhenItSaysSo() {
    fill(100, EngineFixture::job);
    long id = start(Action.DELETE, "jobs", "", 10).id();
    broker.advance(1000);
    JobView cancelled = broker.await(management().cancelJob(id));
    broker.advance(60_000);
    assertThat(cancelled.state()).isEqualTo(JobState.STOPPED);
    assertThat(cancelled.done()).isBetween(9L, 12L);
    assertThat(client.depth("jobs")).isEqualTo(100 - cancelled.done());
  }

  @Test
  void aDurableMessageIsNotMovedToAQueueThatARestartEmpties() {
    client.send(JOBS, "order");
    create("scratch", "scratch", RoutingType.ANYCAST, Lifetime.PROCESS);
    assertThat(run(Action.MOVE, "jobs", "scratch").problem()).contains("not durable");
    crash();
    assertThat(client.drain(JOBS)).containsExactly("order");
  }

  @Test
  void aMessageWithNoDeadLetterAddressIsNotSentThere() {
    addressSettings("jobs", set(AddressSettings.DEAD_LETTER_ADDRESS, ""));
    client.send(JOBS, "order");
    assertThat(run(Action.DEAD_LETTER, "jobs", "").skipped()).isOne();
    assertThat(client.drain(JOBS)).containsExactly("order");
  }

  @Test
  void aDivertsCopyIsNotRetriedIntoTheQueueThatHasTheOriginal() {
    for (String divert : List.of("copy", "jobs")) {
      configure(
          config.withDiverts(
              List.of(
                  new BrokerConfig.Divert(
                      divert, "jobs", "audit", null, false, DivertRouting.STRIP))));
      client.send(JOBS, "order");
      assertThat(run(Action.RETRY, "audit", "").done()).isZero();
      assertThat(client.drain(JOBS)).containsExactly("order");
    }
  }

  @Test
  void aDeletedSubscriptionsDeadLetterDoesNotReachAQueueThatHasHadIt() {
    create("mixed", "work", RoutingType.ANYCAST, Lifetime.DURABLE);
    create("mixed", "watch", RoutingType.MULTICAST, Lifetime.DURABLE);
    client.send(Destination.of("mixed", null), "to both");
    client.send(TestClient.topic("mixed"), "published");
    run(Action.DEAD_LETTER, "watch", "");
    broker.await(management().deleteQueue("watch", true));
    assertThat(run(Action.RETRY, "DLQ", "").skipped()).isEqualTo(2);
    assertThat(client.depth("work")).isOne();
  }

  @Test
  void anotherAnycastQueueStandsInForOneThatIsGone() {
    create("jobs", "first", RoutingType.ANYCAST, Lifetime.DURABLE);
    client.send(JOBS, "order");
    run(Action.DEAD_LETTER, "first", "");
    create("jobs", "second", RoutingType.ANYCAST, Lifetime.DURABLE);
    broker.await(management().deleteQueue("first", true));
    assertThat(run(Action.RETRY, "DLQ", "").done()).isOne();
    assertThat(client.depth("second")).isOne();
  }

  @Test
  void aWildcardsSubscriberGetsItsMessageBackUnderItsOwnTopic() {
    create("news.#", "all", RoutingType.MULTICAST, Lifetime.DURABLE);
    client.send(TestClient.topic("news.eu"), "extra");
    run(Action.DEAD_LETTER, "all", "");
    crash();
    run(Action.RETRY, "DLQ", "");
    Message back = broker.await(management().browse("all", "", "", 1)).items().get(0).message();
    assertThat(back.header().address()).isEqualTo("news.eu");
    assertThat(back.header().notes()).isEmpty();
  }

  @Test
  void aMessageThatNoQueueTookIsRetriedToAllThatWouldTakeItNow() {
    addressSettings("news", set(AddressSettings.SEND_TO_DLA_ON_NO_ROUTE, true));
    client.send(NEWS, "extra");
    create("news", "work", RoutingType.ANYCAST, Lifetime.DURABLE);
    create("news", "plain", RoutingType.MULTICAST, Lifetime.DURABLE);
    create("*", "wild", RoutingType.MULTICAST, Lifetime.DURABLE);
    run(Action.RETRY, "DLQ", "");
    assertThat(List.of(client.depth("work"), client.depth("plain"), client.depth("wild")))
        .containsExactly(0L, 1L, 1L);
  }

  private Management management() {
    return broker.engine().management();
  }

  private void create(String address, String name, RoutingType type, Lifetime lifetime) {
    broker.await(
        management()
            .createQueue(new QueueSpec(name, address, type, null, lifetime, false, Settings.NONE)));
  }

  private JobView start(Action action, String queue, String target, int perSecond) {
    return broker.await(
        management().start(new JobSpec(action, queue, "", Set.of(), target, 0, perSecond)));
  }

  private JobView run(Action action, String queue, String target) {
    return broker.await(management().awaitJob(start(action, queue, target, 0).id(), -1));
  }
}
