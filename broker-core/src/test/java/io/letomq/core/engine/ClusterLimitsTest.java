package io.letomq.core.engine;

import static io.letomq.core.engine.EngineFixture.JOBS;
import static io.letomq.core.engine.EngineFixture.NEWS;
import static io.letomq.core.engine.EngineFixture.numbers;
import static io.letomq.core.engine.EngineFixture.set;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.cluster.ClusterSettings;
import io.letomq.core.message.Destination;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.BrokerException.Reason;
import io.letomq.core.settings.AddressSettings;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.core.settings.Settings;
import io.letomq.testkit.engine.TestBroker;
import io.letomq.testkit.engine.TestClient;
import io.letomq.testkit.engine.TestConsumer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Address limits, when the messages are in a link or on another member. */
class ClusterLimitsTest extends ClusterFixture {
  private static final int LIMIT = 10;

  @Test
  void whatWaitsInALinkFillsItsAddressEvenAfterARestart() {
    restartWith(Settings.NONE, limited("news", "FAIL"));
    TestConsumer subscriber = subscribe(1, "news", "audit");
    cluster.isolate(0);
    assertThat(sendUntilRefused(NEWS)).isEqualTo(LIMIT);
    cluster.crash(0);
    assertThat(sendUntilRefused(NEWS)).isZero();
    cluster.linkAll();
    assertThat(subscriber.drain()).hasSize(LIMIT);
    cluster.settle();
    assertThat(sendUntilRefused(NEWS)).isEqualTo(LIMIT);
  }

  @Test
  void aNewLimitCountsWhatALinkHoldsAndForgettingFreesIt() {
    subscribe(1, "news", "audit");
    cluster.isolate(1);
    send(0, NEWS, numbers(0, 4));
    TestBroker member = cluster.member(0);
    member.reconfigure(
        member.engine().config().withAddressSettings(limited("news", "FAIL").addressSettings()));
    cluster.settle();
    assertThat(sendUntilRefused(NEWS)).isEqualTo(LIMIT - 4);
    member.await(member.engine().management().forgetMember("m1", Long.MAX_VALUE));
    assertThat(sendUntilRefused(NEWS)).isEqualTo(5 * LIMIT);
  }

  @ParameterizedTest
  @ValueSource(strings = {"news", "news.#"})
  void aFullAddressElsewhereHoldsItsProducersAndNoOthers(String subscribed) {
    restartWith(Settings.NONE, limited(subscribed, "BLOCK"));
    Destination to = Destination.of(subscribed.replace("#", "eu"), NEWS.routingType());
    close(subscribe(1, subscribed, "audit"));
    TestConsumer worker = consume(1, JOBS);
    for (String text : numbers(0, LIMIT)) send(0, to, List.of(text));
    CompletableFuture<Void> held = cluster.client(0).session().send(TestClient.text(to, "held"));
    send(0, JOBS, List.of("job"));
    assertThat(worker.drain()).containsExactly("job");
    assertThat(held).isNotDone();
    TestConsumer subscriber = subscribe(1, subscribed, "audit");
    assertThat(subscriber.drain()).isEqualTo(numbers(0, LIMIT));
    for (int turn = 0; turn < 3; turn++) cluster.settle();
    assertThat(held).isCompleted();
    assertThat(subscriber.drain()).containsExactly("held");
  }

  @ParameterizedTest
  @ValueSource(strings = {"news", "news.#"})
  void anAddressThatDropsDoesSoBeforeTheLink(String subscribed) {
    restartWith(Settings.NONE, limited(subscribed, "DROP"));
    close(subscribe(1, subscribed, "audit"));
    for (String text : numbers(0, 3 * LIMIT))
      send(0, Destination.of(subscribed.replace("#", "eu"), NEWS.routingType()), List.of(text));
    assertThat(subscribe(1, subscribed, "audit").drain()).isEqualTo(numbers(0, LIMIT));
  }

  @Test
  void aMemberInTheMiddleHoldsBackWhatItCannotPassOn() {
    cluster = new TestCluster(3, set(ClusterSettings.MAX_HOPS, 2), limited("news", "FAIL"));
    cluster.link(0, 1);
    cluster.link(1, 2);
    subscribe(2, "news", "audit");
    cluster.isolate(2);
    assertThat(sendUntilRefused(NEWS)).isEqualTo(LIMIT);
  }

  @ParameterizedTest(name = "in the link: {0}")
  @ValueSource(booleans = {false, true})
  void aLimitPerSubscriptionDoesNotAddThoseOfAnotherMemberUp(boolean inTheLink) {
    Settings limit =
        set(AddressSettings.MAX_SIZE_MESSAGES, LIMIT)
            .with(AddressSettings.ADDRESS_FULL_POLICY, "FAIL")
            .with(AddressSettings.MAX_SIZE_PER_SUBSCRIPTION, "true");
    restartWith(
        Settings.NONE,
        BrokerConfig.DEFAULT.withAddressSettings(List.of(new BrokerConfig.Rule("news", limit))));
    for (String name : numbers(0, 5)) close(subscribe(1, "news", name));
    if (inTheLink) cluster.isolate(1);
    assertThat(sendUntilRefused(NEWS)).isEqualTo(LIMIT);
  }

  @ParameterizedTest
  @ValueSource(strings = {"BLOCK", "FAIL", "DROP"})
  void aLimitHoldsAgainstAMemberThatHasNone(String policy) {
    TestBroker limitedMember = cluster.member(1);
    limitedMember.reconfigure(
        limitedMember
            .engine()
            .config()
            .withAddressSettings(limited("news", policy).addressSettings()));
    close(subscribe(1, "news", "audit"));
    for (String text : numbers(0, LIMIT)) send(0, NEWS, List.of(text));
    CompletableFuture<Void> extra =
        cluster.client(0).session().send(TestClient.text(NEWS, "extra"));
    cluster.settle();
    assertThat(extra.isDone()).isEqualTo(!policy.equals("BLOCK"));
    assertThat(extra.isCompletedExceptionally()).isEqualTo(policy.equals("FAIL"));
    TestConsumer subscriber = subscribe(1, "news", "audit");
    assertThat(subscriber.drain()).isEqualTo(numbers(0, LIMIT));
    for (int turn = 0; turn < 3; turn++) cluster.settle();
    assertThat(extra).isDone();
    send(0, NEWS, List.of("later"));
    assertThat(subscriber.drain()).endsWith("later");
  }

  private int sendUntilRefused(Destination to) {
    TestClient sender = cluster.client(0);
    for (int sent = 0; sent < 5 * LIMIT; sent++) {
      try {
        sender.send(to, "text");
      } catch (BrokerException refusal) {
        assertThat(refusal.reason()).isEqualTo(Reason.ADDRESS_FULL);
        return sent;
      }
      cluster.settle();
    }
    return 5 * LIMIT;
  }

  private static BrokerConfig limited(String match, String policy) {
    Settings limit =
        set(AddressSettings.MAX_SIZE_MESSAGES, LIMIT)
            .with(AddressSettings.ADDRESS_FULL_POLICY, policy);
    return BrokerConfig.DEFAULT.withAddressSettings(List.of(new BrokerConfig.Rule(match, limit)));
  }
}
