package io.letomq.core.engine;

import static io.letomq.core.engine.EngineFixture.DEEP;
import static io.letomq.core.engine.EngineFixture.DLQ;
import static io.letomq.core.engine.EngineFixture.JOBS;
import static io.letomq.core.engine.EngineFixture.NEWS;
import static io.letomq.core.engine.EngineFixture.assertRefused;
import static io.letomq.core.engine.EngineFixture.numbers;
import static io.letomq.core.engine.EngineFixture.set;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.cluster.Cluster;
import io.letomq.core.cluster.ClusterSettings;
import io.letomq.core.management.JobSpec;
import io.letomq.core.management.Management;
import io.letomq.core.management.MemberView;
import io.letomq.core.message.Destination;
import io.letomq.core.message.Header;
import io.letomq.core.message.Notes;
import io.letomq.core.session.BrokerException.Reason;
import io.letomq.core.session.ConsumerSpec;
import io.letomq.core.settings.AddressSettings;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.core.settings.Settings;
import io.letomq.testkit.engine.TestBroker;
import io.letomq.testkit.engine.TestClient;
import io.letomq.testkit.engine.TestConsumer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What members do while they cannot reach each other, and afterwards. */
class ClusterPartitionTest extends ClusterFixture {
  @Test
  void aMemberThatRestartsWhileCutOffStillKeepsMessagesForTheOthers() {
    TestConsumer subscriber = consume(1, NEWS);
    cluster.isolate(0);
    send(0, NEWS, numbers(0, 5));
    cluster.crash(0);
    send(0, NEWS, numbers(5, 10));
    cluster.linkAll();
    assertThat(subscriber.drain()).isEqualTo(numbers(0, 10));
  }

  @Test
  void eachSideServesItsOwnConsumersMeanwhile() {
    TestConsumer near = consume(0, JOBS);
    TestConsumer far = consume(1, JOBS);
    cluster.isolate(0);
    send(0, JOBS, numbers(0, 5));
    send(2, JOBS, numbers(5, 10));
    assertThat(near.drain()).isEqualTo(numbers(0, 5));
    assertThat(far.drain()).isEqualTo(numbers(5, 10));
  }

  @Test
  void noAddressSettingDropsWhatWaitsInALinkAndWhatExpiresThereIsKept() {
    restartWith(
        Settings.NONE,
        BrokerConfig.DEFAULT.withAddressSettings(
            List.of(
                new BrokerConfig.Rule("#", set(AddressSettings.QUEUE_TTL, "1s")),
                new BrokerConfig.Rule("$cluster", set(AddressSettings.DEFAULT_RING_SIZE, 1)))));
    TestConsumer subscriber = consume(1, NEWS);
    cluster.isolate(1);
    send(
        0,
        TestClient.text(
            Header.of(NEWS, true).withExpiresAtMs(cluster.member(0).loop().nowMs() + 1000),
            "stale",
            Map.of()));
    send(0, NEWS, numbers(0, 5));
    cluster.member(0).advance(120_000);
    cluster.linkAll();
    assertThat(subscriber.drain()).isEqualTo(numbers(0, 5));
    assertThat(consume(0, TestClient.queue("ExpiryQueue")).take(2))
        .singleElement()
        .satisfies(
            got ->
                assertThat(got.message().header().notes())
                    .containsEntry(Notes.ORIG_ADDRESS, "news"));
  }

  @Test
  void newsThatWentWithALinksQueueIsAskedForAgain() {
    Management operator = cluster.member(1).engine().management();
    String link = Cluster.linkQueue(cluster.member(0).engine().nodeId());
    cluster.member(1).await(operator.setPaused(link, true));
    TestConsumer subscriber = consume(1, NEWS);
    cluster
        .member(1)
        .await(operator.start(new JobSpec(JobSpec.Action.DELETE, link, "", Set.of(), "", 0, 0)));
    cluster.member(1).await(operator.setPaused(link, false));
    cluster.member(0).advance(10_000);
    consume(1, JOBS);
    send(0, NEWS, List.of("a"));
    assertThat(subscriber.drain()).containsExactly("a");
  }

  @Test
  void forgettingAMemberGivesBackWhatWaitedForItsQueues() {
    consume(1, JOBS);
    consume(1, NEWS);
    Management operator = cluster.member(0).engine().management();
    assertRefused(
        Reason.QUEUE_IN_USE,
        () -> cluster.member(0).await(operator.forgetMember("m1", Long.MAX_VALUE)));
    TestClient sender = cluster.client(0);
    numbers(0, DEEP).forEach(text -> sender.send(JOBS, text));
    sender.send(NEWS, "for nobody else");
    cluster.isolate(1);
    assertThat(cluster.member(0).await(operator.forgetMember("m1", Long.MAX_VALUE)).backlog())
        .isGreaterThan(DEEP);
    cluster.settle();
    cluster.crash(0);
    Management restarted = cluster.member(0).engine().management();
    assertThat(cluster.member(0).await(restarted.members()))
        .extracting(MemberView::name)
        .containsExactly("m2");
    assertThat(cluster.client(0).depth(Cluster.linkQueue(cluster.member(1).engine().nodeId())))
        .isEqualTo(-1);
    assertThat(cluster.client(0).drain(JOBS)).isEqualTo(numbers(0, DEEP));
    assertThat(cluster.client(0).drain(DLQ)).isEmpty();
  }

  @Test
  void aBrokerThatHasLeftItsClusterCanTakeItsBacklogBack() {
    consume(1, JOBS);
    cluster.client(0).send(JOBS, "a");
    TestBroker leaver = cluster.member(0);
    leaver.reconfigure(BrokerConfig.DEFAULT);
    cluster.crash(0);
    leaver.await(leaver.engine().management().forgetMember("m1", Long.MAX_VALUE));
    assertThat(cluster.client(0).drain(JOBS)).containsExactly("a");
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void everythingArrivesOnceWhateverIsCutCrashesOrMoves(long seed) {
    Random random = new Random(seed);
    cluster =
        new TestCluster(
                3, set(ClusterSettings.MAX_HOPS, 1 + random.nextInt(2)), BrokerConfig.DEFAULT)
            .linkAll();
    for (int member = 0; member < 3; member++) close(subscribe(member, "news", "own" + member));
    close(subscribe(0, "news", "roaming"));
    Map<String, List<String>> got = new HashMap<>();
    List<Map<String, TestConsumer>> open =
        List.of(new TreeMap<>(), new TreeMap<>(), new TreeMap<>());
    int sent = 0;
    for (int step = 0; step < 600; step++) {
      int member = random.nextInt(3);
      Map<String, TestConsumer> consumers = open.get(member);
      switch (random.nextInt(12)) {
        case 0 -> cluster.cut(member, random.nextInt(3));
        case 1 -> cluster.link(member, (member + 1) % 3);
        case 2 -> {
          if (random.nextInt(4) > 0) continue;
          cluster.crash(member);
          consumers.clear();
        }
        case 3, 4 -> toggle(consumers, member, random.nextBoolean() ? "jobs" : "roaming");
        case 5 ->
            consumers.forEach((queue, consumer) -> listOf(got, queue).addAll(consumer.drain()));
        case 6, 7, 8 -> cluster.step(1 + random.nextInt(5));
        default -> {
          String group = random.nextBoolean() ? null : "g" + random.nextInt(5);
          TestClient client = cluster.client(member);
          for (Destination to : List.of(JOBS, NEWS))
            client.send(
                TestClient.text(
                    Header.of(to, true).withGroup(group, 0), String.valueOf(sent), Map.of()));
          sent++;
        }
      }
    }
    open.forEach(consumers -> consumers.values().forEach(TestConsumer::close));
    cluster.linkAll();
    listOf(got, "jobs").addAll(consume(2, JOBS).drain());
    listOf(got, "roaming").addAll(subscribe(2, "news", "roaming").drain());
    for (int member = 0; member < 3; member++)
      got.put("own" + member, subscribe(member, "news", "own" + member).drain());
    List<String> all = numbers(0, sent);
    got.forEach(
        (queue, texts) -> assertThat(texts).as(queue).containsExactlyInAnyOrderElementsOf(all));
  }

  static LongStream seeds() {
    return LongStream.range(0, Integer.getInteger("leto.clusterSeeds", 20));
  }

  private void toggle(Map<String, TestConsumer> consumers, int member, String queue) {
    TestConsumer old = consumers.remove(queue);
    ConsumerSpec.Source source =
        queue.equals("jobs")
            ? new ConsumerSpec.FromDestination(JOBS)
            : new ConsumerSpec.FromSubscription("news", queue, true, true);
    if (old == null) consumers.put(queue, cluster.client(member).consume(ConsumerSpec.of(source)));
    else old.close();
  }

  private static List<String> listOf(Map<String, List<String>> got, String queue) {
    return got.computeIfAbsent(queue, first -> new ArrayList<>());
  }
}
