package io.letomq.core.engine;

import static io.letomq.core.engine.EngineFixture.JOBS;
import static io.letomq.core.engine.EngineFixture.numbers;
import static io.letomq.core.engine.EngineFixture.set;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.cluster.ClusterSettings;
import io.letomq.core.message.Header;
import io.letomq.core.settings.AddressSettings;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.core.settings.Settings;
import io.letomq.testkit.engine.TestClient;
import io.letomq.testkit.engine.TestConsumer;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Exclusive queues and groups, while a member is down. */
class ClusterTakeoverTest extends ClusterFixture {
  private static final List<String> GROUPS = numbers(0, 30);
  private static final BrokerConfig EXCLUSIVE =
      BrokerConfig.DEFAULT.withAddressSettings(
          List.of(new BrokerConfig.Rule("#", set(AddressSettings.DEFAULT_EXCLUSIVE_QUEUE, true))));

  @ParameterizedTest
  @EnumSource(names = {"ON_DEMAND", "STRICT", "OFF_WITH_REDISTRIBUTION"})
  void anExclusiveQueueFeedsTheNextConsumerUntilTheFirstIsBack(ClusterSettings.LoadBalancing mode) {
    restartWith(set(ClusterSettings.MESSAGE_LOAD_BALANCING, mode), EXCLUSIVE);
    TestConsumer first = consume(1, JOBS);
    TestConsumer second = consume(2, JOBS);
    TestConsumer third = consume(0, JOBS);
    cluster.isolate(1);
    send(0, JOBS, List.of("a"));
    send(2, JOBS, List.of("b"));
    assertThat(second.drain()).containsExactly("a", "b");
    cluster.linkAll();
    send(0, JOBS, List.of("c"));
    assertThat(first.drain()).containsExactly("c");
    assertThat(third.drain()).isEmpty();
  }

  @Test
  void aConsumerThatComesLaterGetsWhatWasSentMeanwhile() {
    restartWith(Settings.NONE, EXCLUSIVE);
    consume(1, JOBS);
    cluster.isolate(1);
    send(0, JOBS, numbers(0, 5));
    assertThat(consume(2, JOBS).drain()).isEqualTo(numbers(0, 5));
  }

  @Test
  void onlyWhatIsInDoubtWaitsForTheMemberThatIsDown() {
    restartWith(Settings.NONE, EXCLUSIVE);
    TestConsumer first = consume(1, JOBS);
    TestConsumer second = consume(0, JOBS);
    TestClient sender = cluster.client(0);
    numbers(0, 10).forEach(text -> sender.send(JOBS, text));
    cluster.cutInDoubt(0, 1, 3);
    cluster.settle();
    assertThat(second.drain()).isEqualTo(numbers(3, 10));
    cluster.linkAll();
    assertThat(first.drain()).isEqualTo(numbers(0, 3));
  }

  @Test
  void groupsLeaveAMemberThatIsDownAndStayWhenItIsBack() {
    consume(0, JOBS);
    sendToGroups(2);
    TestConsumer waiting = consume(1, JOBS);
    cluster.crash(0);
    sendToGroups(2);
    assertThat(waiting.drain()).containsExactlyInAnyOrderElementsOf(GROUPS);
    consume(0, JOBS);
    cluster.linkAll();
    sendToGroups(2);
    assertThat(waiting.drain()).containsExactlyInAnyOrderElementsOf(GROUPS);
  }

  @Test
  void groupsKeepTheirConsumerWhileTheirArbiterIsCutOff() {
    TestConsumer owner = consume(1, JOBS);
    sendToGroups(2);
    assertThat(owner.drain()).hasSameSizeAs(GROUPS);
    TestConsumer newcomer = consume(2, JOBS);
    cluster.member(0).advance(1000);
    cluster.settle();
    cluster.isolate(0);
    sendToGroups(2);
    assertThat(owner.drain()).containsExactlyInAnyOrderElementsOf(GROUPS);
    sendToGroups(0);
    cluster.linkAll();
    sendToGroups(0);
    assertThat(owner.drain()).hasSize(2 * GROUPS.size());
    assertThat(newcomer.drain()).isEmpty();
  }

  @Test
  void aMemberThatRestartsStopsWaitingForAnArbiterThatNeverAnswers() {
    cluster.isolate(1);
    cluster.crash(0);
    cluster.link(0, 2);
    TestConsumer consumer = consume(0, JOBS);
    sendToGroups(0);
    cluster.member(0).advance(30_000);
    cluster.settle();
    assertThat(consumer.drain()).containsExactlyInAnyOrderElementsOf(GROUPS);
  }

  private void sendToGroups(int member) {
    for (String group : GROUPS)
      send(member, TestClient.text(Header.of(JOBS, true).withGroup(group, 0), group, Map.of()));
  }
}
