package io.letomq.core.engine;

import static io.letomq.core.engine.EngineFixture.DEEP;
import static io.letomq.core.engine.EngineFixture.DLQ;
import static io.letomq.core.engine.EngineFixture.JOBS;
import static io.letomq.core.engine.EngineFixture.NEWS;
import static io.letomq.core.engine.EngineFixture.assertRefused;
import static io.letomq.core.engine.EngineFixture.job;
import static io.letomq.core.engine.EngineFixture.numbers;
import static io.letomq.core.engine.EngineFixture.set;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.cluster.Cluster;
import io.letomq.core.cluster.ClusterSettings;
import io.letomq.core.message.Destination;
import io.letomq.core.message.Header;
import io.letomq.core.message.RoutingType;
import io.letomq.core.session.BrokerException.Reason;
import io.letomq.core.session.ConsumerSpec;
import io.letomq.core.session.Lifetime;
import io.letomq.core.session.QueueSpec;
import io.letomq.core.session.Session;
import io.letomq.core.session.Transaction;
import io.letomq.core.settings.AddressSettings;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.core.settings.Settings;
import io.letomq.testkit.engine.TestClient;
import io.letomq.testkit.engine.TestConsumer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** Which member an anycast message goes to. */
class ClusterQueueTest extends ClusterFixture {
  @Test
  void messagesGoWhereTheConsumersAreInProportion() {
    TestConsumer one = consume(1, JOBS);
    consume(2, JOBS);
    consume(2, JOBS);
    send(0, JOBS, numbers(0, 30));
    assertThat(List.of(jobsOn(0), jobsOn(1), jobsOn(2))).containsExactly(0L, 10L, 20L);
    assertThat(one.drain()).hasSize(10);
  }

  @Test
  void strictTakesTurnsWhetherOrNotAnyoneConsumes() {
    restartWith(set(ClusterSettings.MESSAGE_LOAD_BALANCING, "STRICT"), BrokerConfig.DEFAULT);
    close(consume(1, JOBS));
    consume(2, JOBS);
    send(0, JOBS, numbers(0, 30));
    assertThat(List.of(jobsOn(0), jobsOn(1), jobsOn(2))).containsExactly(10L, 10L, 10L);
  }

  @Test
  void offKeepsAQueuesMessagesButStillPublishes() {
    restartWith(set(ClusterSettings.MESSAGE_LOAD_BALANCING, "OFF"), BrokerConfig.DEFAULT);
    consume(1, JOBS);
    TestConsumer subscriber = consume(1, NEWS);
    send(0, JOBS, numbers(0, 5));
    send(0, NEWS, numbers(0, 5));
    assertThat(jobsOn(0)).isEqualTo(5);
    assertThat(subscriber.drain()).hasSize(5);
  }

  @Test
  void offWithRedistributionUsesAnotherMemberOnlyForWantOfAConsumer() {
    restartWith(
        set(ClusterSettings.MESSAGE_LOAD_BALANCING, "OFF_WITH_REDISTRIBUTION"),
        BrokerConfig.DEFAULT);
    TestConsumer near = consume(0, JOBS);
    TestConsumer far = consume(1, JOBS);
    send(0, JOBS, numbers(0, 5));
    assertThat(jobsOn(0)).isEqualTo(5);
    close(near);
    assertThat(far.drain()).isEqualTo(numbers(0, 5));
  }

  @Test
  void aPagedBacklogFollowsAConsumerAndNewMessagesDoNotPassIt() {
    send(0, JOBS, numbers(0, DEEP));
    TestConsumer far = cluster.client(1).consume(JOBS);
    cluster.step(1);
    send(0, JOBS, numbers(DEEP, DEEP + 10));
    assertThat(far.drain()).isEqualTo(numbers(0, DEEP + 10));
    assertThat(jobsOn(0)).isZero();
  }

  @Test
  void redistributionWaitsForItsDelayAndKeepsTheCountOfFailures() {
    restartWith(
        Settings.NONE,
        BrokerConfig.DEFAULT.withAddressSettings(
            List.of(new BrokerConfig.Rule("#", set(AddressSettings.REDISTRIBUTION_DELAY, "5s")))));
    TestConsumer near = consume(0, JOBS);
    send(0, job("a"));
    near.take(1).get(0).delivery().fail();
    TestConsumer far = consume(1, JOBS);
    cluster.member(0).advance(60_000);
    close(near);
    cluster.member(0).advance(4_000);
    cluster.settle();
    assertThat(jobsOn(0)).isOne();
    cluster.member(0).advance(1_000);
    cluster.settle();
    assertThat(far.take(1))
        .singleElement()
        .satisfies(got -> assertThat(got.delivery().priorAttempts()).isOne());
  }

  @Test
  void aMessageWithAReceiptStaysOnItsMember() {
    restartWith(
        Settings.NONE,
        BrokerConfig.DEFAULT.withAddressSettings(
            List.of(new BrokerConfig.Rule("jobs", set(AddressSettings.SQL_RECEIPTS, true)))));
    TestConsumer near = consume(0, JOBS);
    send(0, job("a"));
    near.take(1);
    consume(1, JOBS);
    close(near);
    cluster.member(0).advance(60_000);
    cluster.settle();
    assertThat(jobsOn(0)).isOne();
  }

  @Test
  void aMessageMovesOnlyTowardsASelectorThatMatchesIt() {
    for (String colour : List.of("red", "blue", "green"))
      send(0, job(colour, Map.of("colour", colour)));
    TestConsumer red = consume(0, JOBS, "colour = 'red'");
    TestConsumer blue = consume(1, JOBS, "colour = 'blue'");
    consume(2, JOBS, "colour = 'black'");
    assertThat(cluster.crossings()).isOne();
    assertThat(red.drain()).containsExactly("red");
    assertThat(blue.drain()).containsExactly("blue");
    assertThat(consume(2, JOBS, "colour = 'green'").drain()).containsExactly("green");
    assertThat(cluster.crossings()).isEqualTo(2);
  }

  @Test
  void aQueueThatOnlyAnotherMemberHasGetsTheMessagesOfItsAddress() {
    TestClient owner = cluster.client(1);
    cluster
        .member(1)
        .await(
            owner
                .session()
                .createQueue(
                    new QueueSpec(
                        "billing",
                        "orders",
                        RoutingType.ANYCAST,
                        null,
                        Lifetime.DURABLE,
                        false,
                        Settings.NONE)));
    cluster.settle();
    send(0, TestClient.queue("orders"), List.of("a"));
    send(2, TestClient.queue("orders::billing"), List.of("b"));
    assertThat(consume(1, TestClient.queue("orders::billing")).drain()).containsExactly("a", "b");
    assertThat(cluster.client(0).depth("orders")).isEqualTo(-1);
  }

  @Test
  void aMessageWhoseQueueWasDeletedOnItsWayIsKept() {
    TestConsumer far = consume(1, JOBS);
    cluster.client(0).send(JOBS, "a");
    far.close();
    cluster.member(1).await(cluster.client(1).session().deleteQueue("jobs"));
    cluster.settle();
    assertThat(consume(2, JOBS).drain()).containsExactly("a");
  }

  @Test
  void aTransactionSendsNothingUntilItCommits() {
    TestConsumer far = consume(1, JOBS);
    Session session = cluster.client(0).session();
    Transaction undone = session.begin();
    Transaction done = session.begin();
    undone.send(job("undone"));
    done.send(job("done"));
    cluster.settle();
    assertThat(cluster.crossings()).isZero();
    undone.rollback();
    done.commit();
    cluster.settle();
    assertThat(far.drain()).containsExactly("done");
  }

  @Test
  void aReplyReachesATemporaryQueueThatNobodyElseCanRead() {
    TestConsumer service = consume(1, JOBS);
    TestClient asker = cluster.client(0);
    Destination replies =
        cluster.member(0).await(asker.session().createTemporary(RoutingType.ANYCAST));
    asker.send(JOBS, "question");
    cluster.step(100);
    assertThat(service.drain()).containsExactly("question");
    send(1, replies, List.of("answer"));
    assertRefused(Reason.NOT_PERMITTED, () -> cluster.client(1).consume(replies));
    assertThat(asker.drain(replies)).containsExactly("answer");
    cluster.member(0).await(asker.connection().close(true));
    cluster.settle();
    assertRefused(Reason.NO_SUCH_ADDRESS, () -> cluster.client(1).send(replies, "late"));
  }

  @Test
  void aGroupStaysWithItsConsumerWhoeverSendsJoinsOrRestarts() {
    List<TestConsumer> consumers = new ArrayList<>(List.of(consume(1, JOBS)));
    sendToGroups(0, "old");
    consumers.add(consume(2, JOBS));
    cluster.crash(0);
    cluster.linkAll();
    for (int sender = 0; sender < 3; sender++) {
      sendToGroups(sender, "old");
      sendToGroups(sender, "new");
    }
    List<String> first = consumers.get(0).drain();
    List<String> second = consumers.get(1).drain();
    assertThat(second)
        .isNotEmpty()
        .allMatch(group -> group.startsWith("new"))
        .doesNotContainAnyElementsOf(first);
    assertThat(first.size() + second.size()).isEqualTo(7 * 20);
  }

  @Test
  void aGroupFollowsWhenItsConsumerLeaves() {
    TestConsumer leaving = consume(0, JOBS);
    sendToGroups(1, "g");
    TestConsumer staying = consume(2, JOBS);
    close(leaving);
    assertThat(staying.drain()).hasSize(20);
  }

  @Test
  void anExclusiveQueueFeedsTheMemberThatHasConsumedLongest() {
    restartWith(
        Settings.NONE,
        BrokerConfig.DEFAULT.withAddressSettings(
            List.of(
                new BrokerConfig.Rule("#", set(AddressSettings.DEFAULT_EXCLUSIVE_QUEUE, true)))));
    TestConsumer first = consume(2, JOBS);
    consume(0, JOBS);
    for (int sender = 0; sender < 3; sender++) send(sender, JOBS, numbers(0, 4));
    assertThat(first.drain()).hasSize(12);
  }

  @Test
  void onlyAMemberMayUseTheClustersAddressAndWhatItGarblesIsADeadLetter() {
    Destination inlet = TestClient.queue(Cluster.ADDRESS);
    String link = Cluster.linkQueue(cluster.member(1).engine().nodeId());
    TestClient admin = cluster.client(0);
    assertRefused(Reason.NOT_PERMITTED, () -> admin.send(inlet, "a"));
    assertRefused(
        Reason.NOT_PERMITTED,
        () -> admin.consume(ConsumerSpec.of(new ConsumerSpec.FromQueue(link))));
    assertRefused(
        Reason.INVALID_NAME,
        () -> admin.send(TestClient.queue(Cluster.linkQueue(new UUID(1, 1))), "a"));
    TestClient member = cluster.member(0).connect(TestCluster.USER);
    member.send(inlet, "no itinerary");
    member.send(
        TestClient.text(
            Header.of(inlet, true).withNotes(Map.of("_LETO_NEWS", "x")), "no news", Map.of()));
    assertThat(admin.drain(DLQ)).containsExactly("no itinerary");
  }

  @Test
  void aClientsMessageCannotPassForNews() {
    TestConsumer far = consume(1, JOBS);
    send(
        0, job("a", header -> header.withNotes(Map.of("_LETO_NEWS", "x", "_LETO_ITINERARY", "x"))));
    assertThat(far.drain()).containsExactly("a");
  }

  /** One message to each of twenty groups, with the group as its text. */
  private void sendToGroups(int sender, String prefix) {
    TestClient client = cluster.client(sender);
    for (int i = 0; i < 20; i++) {
      String group = prefix + i;
      client.send(job(group, header -> header.withGroup(group, 0)));
    }
    cluster.settle();
  }
}
