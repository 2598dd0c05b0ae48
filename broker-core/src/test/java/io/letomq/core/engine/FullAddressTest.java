package io.letomq.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.budget.MemoryBudget;
import io.letomq.core.budget.MemoryUse;
import io.letomq.core.message.Destination;
import io.letomq.core.message.Header;
import io.letomq.core.message.Message;
import io.letomq.core.session.BrokerException.Reason;
import io.letomq.core.session.Transaction;
import io.letomq.core.settings.AddressSettings;
import io.letomq.core.settings.AddressSettings.FullPolicy;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.core.settings.BrokerSettings;
import io.letomq.testkit.engine.TestClient;
import io.letomq.testkit.engine.TestConsumer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class FullAddressTest extends EngineFixture {
  private static final String PADDING = " ".repeat(20_000);

  private void holdsOne(String address, FullPolicy policy) {
    addressSettings(
        address,
        set(AddressSettings.MAX_SIZE_MESSAGES, 1)
            .with(AddressSettings.ADDRESS_FULL_POLICY, policy));
  }

  @Test
  void aSenderThatStarvesItsOwnConsumerIsRefusedAndOverfillsNothing() {
    holdsOne("jobs", FullPolicy.BLOCK);
    TestConsumer consumer = client.consume(JOBS).allow(10);
    List<CompletableFuture<Void>> sends = new ArrayList<>();
    while (!client.isPaused()) {
      sends.add(client.session().send(job(sends.size() + PADDING)));
      broker.advance(1);
    }
    broker.advance(3000);

    assertThat(client.isPaused()).isFalse();
    assertThat(client.depth("jobs")).isOne();
    for (var send : sends.subList(1, sends.size()))
      assertRefused(Reason.ADDRESS_FULL, () -> broker.await(send));
    assertThat(consumer.arrivedTexts()).containsExactly(0 + PADDING);
  }

  @Test
  void sendersThatTakeAllInputAreRefusedOnlyOnceNobodyMakesRoom() {
    holdsOne("jobs", FullPolicy.BLOCK);
    Message large = job(" ".repeat(500_000));
    client.send(large);
    MemoryBudget budget = broker.engine().memory();
    List<CompletableFuture<Void>> sends = new ArrayList<>();
    // Each stands for a socket that is read when its turn comes.
    for (int i = 0; i < 40; i++) {
      TestClient sender = broker.connect();
      budget.await(MemoryUse.ARRIVING, () -> sends.add(sender.session().send(large)));
      broker.advance(1);
    }
    TestConsumer consumer = client.consume(JOBS);
    for (int i = 0; i < 5; i++) {
      broker.advance(5000);
      consumer.acknowledge(consumer.allow(1).take(1).get(0));
    }
    broker.advance(5000);
    assertThat(budget.waiting(MemoryUse.ARRIVING)).isPositive();
    assertThat(sends).filteredOn(CompletableFuture::isDone).hasSize(5);
    assertThat(sends).noneMatch(CompletableFuture::isCompletedExceptionally);

    broker.advance(15_000);
    assertThat(budget.waiting(MemoryUse.ARRIVING)).isZero();
    assertThat(sends).anyMatch(CompletableFuture::isCompletedExceptionally);
  }

  @Test
  void aSenderWhoseConsumerNeedsNothingJustWaits() {
    holdsOne("jobs", FullPolicy.BLOCK);
    client.consume(NEWS).allow(10);
    List<CompletableFuture<Void>> sends = new ArrayList<>();
    for (int i = 0; i < 20; i++) sends.add(client.session().send(job(i + PADDING)));
    broker.advance(10_000);

    assertThat(client.isPaused()).isTrue();
    assertThat(client.depth("jobs")).isOne();
    assertThat(sends.subList(1, 20)).noneMatch(CompletableFuture::isDone);
  }

  @Test
  void aTransactionDoesNotFillATopicThatNobodyHears() {
    holdsOne("news", FullPolicy.FAIL);
    Transaction transaction = client.session().begin();
    for (String text : List.of("a", "b")) transaction.send(TestClient.text(NEWS, text));
    CompletableFuture<Void> commit = transaction.commit();
    broker.advance(10);
    assertThat(commit).isCompleted();
  }

  @Test
  void sendersThatLeaveOverfillAnAddressOnlySoFar() {
    holdsOne("jobs", FullPolicy.BLOCK);
    for (int visit = 0; visit < 5; visit++) {
      TestClient visitor = broker.connect();
      for (int i = 0; i < 400; i++) visitor.session().send(job(visit * 400 + i));
      broker.await(visitor.connection().close(true));
    }
    assertThat(client.drain(JOBS)).isEqualTo(numbers(0, 1001));
  }

  @ParameterizedTest
  @EnumSource(names = {"BLOCK", "FAIL"})
  void aFilteredDivertsTargetHoldsOnlyWhatItWouldGet(FullPolicy policy) {
    divertUrgentNewsToJobs(policy);
    client.send(urgentNews());
    client.send(NEWS, "ordinary");

    CompletableFuture<Void> second = client.session().send(urgentNews());
    broker.advance(10);

    assertThat(second.isDone()).isEqualTo(policy == FullPolicy.FAIL);
    assertThat(client.depth("jobs")).isOne();
  }

  @Test
  void creditStopsOnceItsSendsMeetAFullTargetBehindAFilter() {
    divertUrgentNewsToJobs(FullPolicy.BLOCK);
    broker.await(client.session().reserveRoom("news", 10_000));
    client.send(urgentNews());
    client.send(urgentNews());

    CompletableFuture<Void> more = client.session().reserveRoom("news", 10_000);
    broker.advance(10);
    assertThat(more).isNotDone();
    client.drain(JOBS);
    broker.advance(10);
    assertThat(more).isCompleted();
  }

  @Test
  void aTransactionWaitsUnlessItConsumesFromTheFullAddressItself() {
    holdsOne("jobs", FullPolicy.BLOCK);
    Destination input = TestClient.queue("input");
    client.send(JOBS, "first");
    client.send(input, "work");

    CompletableFuture<Void> fromElsewhere = moveToJobs(input, "second");
    assertThat(fromElsewhere).isNotDone();
    assertThat(moveToJobs(JOBS, "replacement")).isCompleted();
    assertThat(client.drain(JOBS)).startsWith("replacement");
    broker.advance(10);
    assertThat(fromElsewhere).isCompleted();
  }

  @Test
  void aTransactionIsNoWayPastALimitThatFails() {
    holdsOne("jobs", FullPolicy.FAIL);
    Transaction two = client.session().begin();
    two.send(job("a"));
    two.send(job("b"));
    assertRefused(Reason.ADDRESS_FULL, () -> broker.await(two.commit()));

    Transaction overtaken = client.session().begin();
    overtaken.send(job("c"));
    client.send(JOBS, "d");
    assertRefused(Reason.ADDRESS_FULL, () -> broker.await(overtaken.commit()));
    assertThat(client.drain(JOBS)).containsExactly("d");
  }

  private CompletableFuture<Void> moveToJobs(Destination from, String text) {
    TestClient worker = broker.connect();
    Transaction transaction = worker.session().begin();
    transaction.acknowledge(worker.consume(from).take(1).get(0).delivery());
    transaction.send(job(text));
    CompletableFuture<Void> commit = transaction.commit();
    broker.advance(10);
    return commit;
  }

  private void divertUrgentNewsToJobs(FullPolicy policy) {
    var divert =
        new BrokerConfig.Divert(
            "d", "news", "jobs", "urgent", false, BrokerConfig.DivertRouting.ANYCAST);
    configure(config.withDiverts(List.of(divert)));
    holdsOne("jobs", policy);
  }

  private static Message urgentNews() {
    return TestClient.text(Header.of(NEWS, true), "urgent", Map.of("urgent", true));
  }

  @Test
  void aBlockedConnectionThatOnlySendsIsNotReadAndSlowsNobodyElse() {
    configure(config.withSettings(set(BrokerSettings.GLOBAL_MAX_SIZE, "1MiB")));
    crash(); // The windows are sized at the start.
    holdsOne("jobs", FullPolicy.BLOCK);
    for (int i = 0; i < 20; i++) client.session().send(job(i + PADDING));
    broker.advance(10);
    assertThat(client.isPaused()).isTrue();
    assertThat(client.depth("jobs")).isOne();

    TestClient other = broker.connect();
    other.session().send(TestClient.text(NEWS, PADDING.repeat(2)));
    assertThat(other.isPaused()).isFalse();
  }

  @ParameterizedTest
  @EnumSource
  void aDivertsTargetHasItsPolicy(FullPolicy policy) {
    var divert =
        new BrokerConfig.Divert(
            "d", "news", "jobs", null, false, BrokerConfig.DivertRouting.ANYCAST);
    configure(config.withDiverts(List.of(divert)));
    holdsOne("jobs", policy);
    assertSecondSendMeets(policy, NEWS, client.consume(JOBS));
  }

  @ParameterizedTest
  @EnumSource
  void aWildcardSubscriptionHasItsPolicy(FullPolicy policy) {
    holdsOne("news.#", policy);
    assertSecondSendMeets(
        policy, TestClient.topic("news.today"), client.consume(TestClient.topic("news.*")));
  }

  private void assertSecondSendMeets(FullPolicy policy, Destination to, TestConsumer consumer) {
    TestClient sender = broker.connect();
    sender.send(to, "a");
    CompletableFuture<Void> second = sender.session().send(TestClient.text(to, "b"));
    broker.advance(10);
    assertThat(second.isDone()).isEqualTo(policy != FullPolicy.BLOCK);
    assertThat(second.isCompletedExceptionally()).isEqualTo(policy == FullPolicy.FAIL);

    List<String> received = new ArrayList<>(consumer.drain());
    broker.advance(10);
    received.addAll(consumer.drain());
    boolean kept = policy == FullPolicy.BLOCK || policy == FullPolicy.PAGE;
    assertThat(received).isEqualTo(kept ? List.of("a", "b") : List.of("a"));
  }
}
