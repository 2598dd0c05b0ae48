package io.letomq.core.engine;

import static io.letomq.core.engine.EngineFixture.DLQ;
import static io.letomq.core.engine.EngineFixture.JOBS;
import static io.letomq.core.engine.EngineFixture.NEWS;
import static io.letomq.core.engine.EngineFixture.numbers;
import static io.letomq.core.engine.EngineFixture.set;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.cluster.ClusterSettings;
import io.letomq.core.management.ForgottenMemberView;
import io.letomq.core.management.JobSpec;
import io.letomq.core.message.Destination;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.testkit.engine.TestBroker;
import io.letomq.testkit.engine.TestClient;
import io.letomq.testkit.engine.TestConsumer;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What becomes of the messages that waited for a member that is forgotten. */
class ClusterForgetTest extends ClusterFixture {
  @ParameterizedTest(name = "with a restart: {0}")
  @ValueSource(booleans = {false, true})
  void onlyWhatWasTransmittedIsInDoubt(boolean restart) {
    consume(1, JOBS);
    TestClient sender = cluster.client(0);
    numbers(0, 10).forEach(text -> sender.send(JOBS, text));
    cluster.cutInDoubt(0, 1, 3);
    if (restart) cluster.crash(0);
    ForgottenMemberView answer = forget("m1");
    assertThat(List.of(answer.routed(), answer.inDoubt(), answer.undeliverable()))
        .containsExactly(7L, 3L, 0L);
    assertThat(answer.finished()).isTrue();
    assertThat(cluster.client(0).drain(JOBS)).isEqualTo(numbers(3, 10));
    assertThat(cluster.client(0).drain(DLQ)).isEqualTo(numbers(0, 3));
  }

  @Test
  void aCrashWithTheLinkUpLeavesItsBacklogInDoubtButNotWhatComesLater() {
    subscribe(1, "news", "shared");
    TestClient sender = cluster.client(0);
    numbers(0, 4).forEach(text -> sender.send(NEWS, text));
    cluster.member(0).crash();
    cluster.client(0).send(NEWS, "later");
    ForgottenMemberView answer = forget("m1");
    assertThat(List.of(answer.inDoubt(), answer.undeliverable())).containsExactly(4L, 1L);
    assertThat(cluster.client(0).drain(DLQ)).containsExactly("0", "1", "2", "3", "later");
  }

  @Test
  void aPublicationGoesToATwinOrIsADeadLetterUnlessItsSubscriberHasEnded() {
    subscribe(1, "news", "lonely");
    subscribe(1, "sport", "shared");
    close(subscribe(2, "sport", "shared"));
    Destination gossip = Destination.of("gossip", NEWS.routingType());
    consume(1, gossip);
    cluster.client(0).send(Destination.of("sport", NEWS.routingType()), "goal");
    cluster.isolate(1);
    send(0, NEWS, numbers(0, 2));
    send(0, gossip, numbers(0, 3));
    ForgottenMemberView answer = forget("m1");
    assertThat(List.of(answer.routed(), answer.undeliverable(), answer.ended()))
        .containsExactly(1L, 2L, 3L);
    assertThat(subscribe(2, "sport", "shared").drain()).containsExactly("goal");
    assertThat(cluster.client(0).drain(DLQ)).isEqualTo(numbers(0, 2));
  }

  @ParameterizedTest(name = "with another way: {0}")
  @ValueSource(booleans = {false, true})
  void whatWasForALiveMemberBeyondItIsKept(boolean anotherWay) {
    cluster = new TestCluster(3, set(ClusterSettings.MAX_HOPS, 2), BrokerConfig.DEFAULT);
    cluster.link(0, 1);
    cluster.link(1, 2);
    TestConsumer subscriber = subscribe(2, "news", "audit");
    cluster.isolate(1);
    send(0, NEWS, numbers(0, 20));
    if (anotherWay) cluster.link(0, 2);
    forget("m1");
    cluster.settle();
    assertThat(subscriber.drain()).isEqualTo(numbers(0, anotherWay ? 20 : 0));
    assertThat(cluster.client(0).drain(DLQ)).isEqualTo(numbers(0, anotherWay ? 0 : 20));
  }

  @Test
  void aDeadPublicationIsRetriedOnlyToTheSubscriptionThatMissedIt() {
    TestConsumer served = subscribe(0, "news", "served");
    subscribe(1, "news", "audit");
    subscribe(1, "news", "gone");
    cluster.isolate(1);
    send(0, NEWS, List.of("once"));
    assertThat(forget("m1").undeliverable()).isOne();
    TestConsumer moved = subscribe(0, "news", "audit");
    retryDeadLetters();
    assertThat(served.drain()).containsExactly("once");
    assertThat(moved.drain()).containsExactly("once");
    assertThat(cluster.client(0).drain(DLQ)).containsExactly("once");
  }

  private void retryDeadLetters() {
    TestBroker member = cluster.member(0);
    var management = member.engine().management();
    JobSpec retry = new JobSpec(JobSpec.Action.RETRY, DLQ.name(), "", Set.of(), "", 0, 0);
    member.await(management.awaitJob(member.await(management.start(retry)).id(), -1));
  }

  private ForgottenMemberView forget(String name) {
    return cluster
        .member(0)
        .await(cluster.member(0).engine().management().forgetMember(name, Long.MAX_VALUE));
  }
}
