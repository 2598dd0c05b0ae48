package io.letomq.core.engine;

import static io.letomq.core.engine.EngineFixture.JOBS;
import static io.letomq.core.engine.EngineFixture.NEWS;
import static io.letomq.core.engine.EngineFixture.numbers;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.message.Destination;
import io.letomq.core.message.Header;
import io.letomq.core.message.RoutingType;
import io.letomq.core.session.Lifetime;
import io.letomq.core.session.QueueSpec;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.core.settings.LimitSettings;
import io.letomq.core.settings.Settings;
import io.letomq.testkit.engine.TestClient;
import io.letomq.testkit.engine.TestConsumer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Messages whose queue is not quite what their sender had heard. */
class ClusterDetourTest extends ClusterFixture {
  private static final Set<RoutingType> ANYCAST = Set.of(RoutingType.ANYCAST);

  @Test
  void aSubscriptionThatChangesKeepsWhatWasOnItsWay() {
    TestConsumer subscriber = subscribe(1, "news", "reader");
    cluster.isolate(1);
    send(0, NEWS, numbers(0, 5));
    cluster.member(1).await(subscriber.controls().setNoLocal(true));
    cluster.linkAll();
    assertThat(subscriber.drain()).isEqualTo(numbers(0, 5));
  }

  @Test
  void anArbiterThatHasNotHeardOfTheQueueLosesNothing() {
    cluster = new TestCluster(4, Settings.NONE, BrokerConfig.DEFAULT);
    cluster.link(0, 1);
    cluster.link(0, 2);
    cluster.link(1, 2);
    TestConsumer one = subscribe(1, "news", "shared");
    TestConsumer other = subscribe(2, "news", "shared");
    cluster.link(0, 3);
    cluster.settle();
    for (String group : numbers(0, 40))
      send(0, TestClient.text(Header.of(NEWS, true).withGroup(group, 0), group, Map.of()));
    cluster.linkAll();
    List<String> got = new ArrayList<>(one.drain());
    got.addAll(other.drain());
    assertThat(got).containsExactlyInAnyOrderElementsOf(numbers(0, 40));
  }

  @Test
  void theCopyForAWildcardQueueThatHasGoneDoesNotJoinTheOriginal() {
    Destination orders = TestClient.queue("orders.eu");
    TestConsumer worker = consume(0, orders);
    create(1, "audit", "orders.#", Lifetime.DURABLE);
    cluster.isolate(1);
    send(0, orders, List.of("a"));
    cluster.member(1).await(cluster.member(1).engine().management().deleteQueue("audit", true));
    cluster.linkAll();
    assertThat(worker.drain()).containsExactly("a");
  }

  @Test
  void aDurableBacklogDoesNotMoveIntoANonDurableQueueOfItsName() {
    send(0, JOBS, numbers(0, 5));
    TestClient owner = create(1, "jobs", "jobs", Lifetime.CONNECTION);
    owner.consume(JOBS);
    cluster.settle();
    cluster.member(1).await(owner.connection().close(true));
    cluster.settle();
    assertThat(consume(0, JOBS).drain()).isEqualTo(numbers(0, 5));
  }

  @Test
  void aNonDurableQueueElsewhereGetsItsMessagesWithoutARivalBeingMadeHere() {
    cluster.member(1).await(cluster.client(1).session().createAddress("jobs", ANYCAST, false));
    create(1, "jobs", "jobs", Lifetime.PROCESS);
    send(0, JOBS, numbers(0, 5));
    assertThat(consume(1, JOBS).drain()).isEqualTo(numbers(0, 5));
  }

  @Test
  void newsOfManyQueuesFitsASmallMessageSizeLimit() {
    Settings small = Settings.NONE.with(LimitSettings.MESSAGE_SIZE, "16KiB");
    cluster = new TestCluster(2, Settings.NONE, BrokerConfig.DEFAULT.withLimits(small));
    TestClient client = cluster.client(1);
    for (String name : numbers(0, 100)) client.consume(TestClient.queue("q".repeat(200) + name));
    TestConsumer subscriber = client.consume(NEWS);
    cluster.linkAll();
    send(0, NEWS, List.of("a"));
    assertThat(subscriber.drain()).containsExactly("a");
  }

  private TestClient create(int member, String name, String address, Lifetime lifetime) {
    TestClient client = cluster.client(member);
    var spec =
        new QueueSpec(name, address, RoutingType.ANYCAST, null, lifetime, false, Settings.NONE);
    cluster.member(member).await(client.session().createQueue(spec));
    cluster.settle();
    return client;
  }
}
