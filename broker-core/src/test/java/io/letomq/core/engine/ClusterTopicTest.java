package io.letomq.core.engine;

import static io.letomq.core.engine.EngineFixture.JOBS;
import static io.letomq.core.engine.EngineFixture.NEWS;
import static io.letomq.core.engine.EngineFixture.numbers;
import static io.letomq.core.engine.EngineFixture.set;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.cluster.ClusterSettings;
import io.letomq.core.management.MemberView;
import io.letomq.core.message.Destination;
import io.letomq.core.message.Header;
import io.letomq.core.message.RoutingType;
import io.letomq.core.session.Lifetime;
import io.letomq.core.session.QueueSpec;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.core.settings.Settings;
import io.letomq.testkit.engine.TestClient;
import io.letomq.testkit.engine.TestConsumer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Which subscriptions a publication reaches, and over which links. */
class ClusterTopicTest extends ClusterFixture {
  @Test
  void everyMatchingSubscriptionGetsItOnceAndEachLinkCarriesItOnce() {
    Destination prices = TestClient.topic("prices.eu");
    List<TestConsumer> matching =
        List.of(
            consume(0, prices),
            consume(1, prices),
            consume(1, TestClient.topic("prices.#")),
            consume(1, prices, "n = 1"));
    TestConsumer other = consume(2, prices, "n = 2");
    send(0, TestClient.text(Header.of(prices, true), "a", Map.of("n", 1)));
    for (TestConsumer subscriber : matching) {
      assertThat(subscriber.take(2))
          .singleElement()
          .satisfies(got -> assertThat(got.message().header()).isEqualTo(Header.of(prices, true)));
    }
    assertThat(other.drain()).isEmpty();
    assertThat(cluster.crossings()).isOne();
  }

  @Test
  void aSenderThatNamesNoRoutingTypeFindsTheTopicOfAnotherMember() {
    TestConsumer subscriber = consume(1, NEWS);
    send(0, Destination.of("news", null), List.of("a"));
    assertThat(subscriber.drain()).containsExactly("a");
    close(subscriber);
    assertThat(cluster.member(0).await(cluster.client(0).session().queryAddress("news")).exists())
        .isFalse();
  }

  @Test
  void subscriptionsOfOneNameShareTheMessages() {
    TestConsumer one = subscribe(1, "news", "shared");
    TestConsumer other = subscribe(2, "news", "shared");
    send(0, NEWS, numbers(0, 10));
    List<String> all = new ArrayList<>(one.drain());
    assertThat(all).hasSize(5);
    all.addAll(other.drain());
    assertThat(all).containsExactlyInAnyOrderElementsOf(numbers(0, 10));
  }

  @Test
  void aDurableSubscriberThatMovesFindsWhatItMissed() {
    close(subscribe(1, "news", "mine"));
    send(0, NEWS, numbers(0, 5));
    TestConsumer moved = subscribe(2, "news", "mine");
    send(1, NEWS, numbers(5, 10));
    assertThat(moved.drain()).isEqualTo(numbers(0, 10));
  }

  @Test
  void aDivertRunsOnlyWhereTheMessageCameIn() {
    restartWith(
        Settings.NONE,
        BrokerConfig.DEFAULT.withDiverts(
            List.of(
                new BrokerConfig.Divert(
                    "copy", "news", "jobs", null, false, BrokerConfig.DivertRouting.ANYCAST))));
    consume(1, NEWS);
    send(0, NEWS, List.of("a"));
    assertThat(consume(2, JOBS).drain()).containsExactly("a");
  }

  @Test
  void aChainPassesMessagesOnAsFarAsMaxHops() {
    cluster = new TestCluster(4, set(ClusterSettings.MAX_HOPS, 2), BrokerConfig.DEFAULT);
    for (int i = 0; i < 3; i++) cluster.link(i, i + 1);
    List<TestConsumer> subscribers = List.of(consume(1, NEWS), consume(2, NEWS), consume(3, NEWS));
    send(0, NEWS, List.of("a"));
    assertThat(subscribers.stream().map(subscriber -> subscriber.drain().size()))
        .containsExactly(1, 1, 0);
    assertThat(cluster.crossings()).isEqualTo(2);
    assertThat(cluster.member(0).await(cluster.member(0).engine().management().members()))
        .filteredOn(member -> member.state() == MemberView.State.TOO_FAR)
        .extracting(MemberView::name)
        .containsExactly("m3");
  }

  @Test
  void aRingDoublesNothing() {
    cluster = new TestCluster(4, set(ClusterSettings.MAX_HOPS, 8), BrokerConfig.DEFAULT);
    for (int i = 0; i < 4; i++) cluster.link(i, (i + 1) % 4);
    List<TestConsumer> subscribers = IntStream.range(0, 4).mapToObj(i -> consume(i, NEWS)).toList();
    send(0, NEWS, List.of("a"));
    subscribers.forEach(subscriber -> assertThat(subscriber.drain()).containsExactly("a"));
    assertThat(cluster.crossings()).isEqualTo(3);
  }

  @Test
  void thousandsOfSubscriptionsAreToldInPiecesAndAllServed() {
    cluster.isolate(1);
    TestClient owner = cluster.client(1);
    for (int i = 0; i < 5000; i++)
      owner
          .session()
          .createQueue(
              new QueueSpec(
                  "s".repeat(100) + i,
                  "news",
                  RoutingType.MULTICAST,
                  null,
                  Lifetime.DURABLE,
                  false,
                  Settings.NONE));
    cluster.linkAll();
    send(0, NEWS, List.of("a"));
    assertThat(cluster.member(1).await(cluster.member(1).engine().management().queues()))
        .filteredOn(queue -> queue.address().equals("news"))
        .hasSize(5000)
        .allMatch(queue -> queue.depth() == 1);
    assertThat(cluster.crossings()).isEqualTo(2);
  }
}
