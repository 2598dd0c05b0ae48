package io.letomq.core.engine;

import static io.letomq.core.settings.BrokerConfig.DivertRouting.ANYCAST;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.management.JobSpec;
import io.letomq.core.management.JobView;
import io.letomq.core.management.Management;
import io.letomq.core.message.Body;
import io.letomq.core.message.Destination;
import io.letomq.core.message.Message;
import io.letomq.core.message.Notes;
import io.letomq.core.plugin.Transformer;
import io.letomq.core.session.Transaction;
import io.letomq.core.session.XaSession;
import io.letomq.core.settings.AddressSettings;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.core.store.BranchId;
import io.letomq.testkit.engine.TestClient;
import io.letomq.testkit.engine.TestConsumer;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DivertTransformerTest extends EngineFixture {
  private static final Destination CHECKED = TestClient.queue("checked");

  private final CountDownLatch mayAnswer = new CountDownLatch(1);

  @Test
  void anErrorOrNoAnswerMakesOneDeadLetter() {
    divert(
        "jobs",
        message ->
            switch (textOf(message)) {
              case "overflow" -> throw new StackOverflowError();
              case "null" -> null;
              default -> message;
            });
    List.of("a", "overflow", "null").forEach(text -> client.session().send(job(text)));
    runUntil(client.session().send(job("b"))::isDone);

    assertThat(client.drain(CHECKED)).containsExactly("a", "b");
    List<TestConsumer.Received> dead = client.consume(DLQ).take(10);
    assertThat(texts(dead)).containsExactly("overflow", "null");
    assertThat((String) dead.get(0).message().header().notes().get(Notes.DEAD_LETTER_REASON))
        .contains("divert 'd'", "StackOverflowError");
  }

  @Test
  void aSlowOneHoldsOnlyItsSenderWhoseMessagesKeepTheirOrderAfterItLeaves() {
    divert("jobs", this::slowly);
    TestClient sender = broker.connect();
    CompletableFuture<Void> slow = sender.session().send(job("first"));
    sender.session().send(TestClient.text(CHECKED, "second"));
    CompletableFuture<Void> closed = sender.connection().close(true);
    client.send(CHECKED, "another's");
    assertThat(slow).isNotDone();

    mayAnswer.countDown();
    runUntil(closed::isDone);
    assertThat(client.drain(CHECKED)).containsExactly("another's", "first", "second");
  }

  @Test
  void aDeletionBehindASlowSendIsCarriedOutAfterItsClientLeaves() {
    divert("jobs", this::slowly);
    client.send(TestClient.queue("doomed"), "a");
    TestClient leaving = broker.connect();
    leaving.session().send(job("slow"));
    CompletableFuture<Void> deleted = leaving.session().deleteQueue("doomed");
    CompletableFuture<Void> closed = leaving.connection().close(true);
    broker.advance(10);

    mayAnswer.countDown();
    runUntil(closed::isDone);
    assertThat(deleted).isCompleted();
    assertThat(broker.await(client.session().queryQueue("doomed"))).isEmpty();
  }

  @Test
  void aTransactionCommitsWhatWasTransformed() {
    divert("jobs", this::slowly);
    Transaction transaction = client.session().begin();
    transaction.send(job("a"));
    CompletableFuture<Void> commit = transaction.commit();
    broker.advance(10);
    assertThat(commit).isNotDone();

    mayAnswer.countDown();
    runUntil(commit::isDone);
    assertThat(client.drain(CHECKED)).containsExactly("a");
  }

  @Test
  void aReloadDoesNotMakeACommitTransformAgain() {
    AtomicInteger calls = new AtomicInteger();
    divert("jobs", message -> job(calls.incrementAndGet()));
    Transaction transaction = client.session().begin();
    runUntil(transaction.send(job("a"))::isDone);
    configure(config);
    runUntil(transaction.commit()::isDone);
    assertThat(client.drain(CHECKED)).containsExactly("1");
  }

  @Test
  void deadLettersWaitForTheirTransformerInTheirQueueAndOutliveACrash() {
    divert("DLQ", this::slowly);
    client.send(JOBS, "a", "b");
    client.consume(JOBS).take(2).forEach(received -> received.delivery().reject("bad"));
    broker.advance(10);
    assertThat(client.drain(JOBS)).isEmpty();
    assertThat(client.depth("jobs")).isEqualTo(2);

    crash();
    client.consume(JOBS).take(2).forEach(received -> received.delivery().reject("bad"));
    mayAnswer.countDown();
    runUntil(() -> client.depth("jobs") == 0);
    assertThat(client.drain(CHECKED)).containsExactly("a", "b");
  }

  @Test
  void aMassExpiryWaitsForItsTransformerOffTheLoopAndInOrder() {
    addressSettings("jobs", set(AddressSettings.EXPIRY_ADDRESS, "old"));
    divert("old", this::slowly);
    long soonMs = broker.loop().nowMs() + 1000;
    fill(600, i -> job(i, header -> header.withExpiresAtMs(soonMs)));
    client.send(JOBS, "fresh");
    broker.advance(2000);
    TestConsumer consumer = client.consume(JOBS).allow(1);
    broker.advance(60_000);
    assertThat(client.depth("jobs")).isEqualTo(601);

    mayAnswer.countDown();
    runUntil(() -> client.depth("jobs") == 1);
    assertThat(client.drain(CHECKED)).isEqualTo(numbers(0, 600));
    assertThat(texts(consumer.arrived())).containsExactly("fresh");
  }

  @Test
  void aQueueThatIsDeletedMeanwhileHoldsUpNoOther() {
    divert("DLQ", this::slowly);
    client.send(JOBS, "a", "b");
    client.send(TestClient.queue("other"), "c");
    broker.await(broker.engine().management().start(jobSpec(JobSpec.Action.DEAD_LETTER, "jobs")));
    broker.await(broker.engine().management().deleteQueue("jobs", true));
    mayAnswer.countDown();
    assertThat(run(JobSpec.Action.DEAD_LETTER, "other").done()).isOne();
    assertThat(client.drain(CHECKED)).containsExactly("c");
  }

  @Test
  void aRetryRunsTheFailedDivertAgainAndNothingElse() {
    AtomicBoolean mended = new AtomicBoolean();
    Transformer redact =
        message -> {
          if (!mended.get()) throw new IllegalStateException("broken");
          assertThat(message.header().notes()).containsEntry(Notes.ORIG_ADDRESS, "jobs");
          return TestClient.text(CHECKED, "redacted");
        };
    configure(
        config.withDiverts(
            List.of(
                new BrokerConfig.Divert("d", "jobs", "checked", null, false, ANYCAST, redact),
                new BrokerConfig.Divert("copy", "jobs", "audit", null, false, ANYCAST))));
    client.session().send(job("secret"));
    runUntil(client.session().send(job("secret"))::isDone);

    JobView failed = run(JobSpec.Action.RETRY, "DLQ");
    assertThat(failed.skipped()).isEqualTo(2);
    assertThat(failed.problem()).contains("broken");

    BrokerConfig withDiverts = config;
    configure(config.withDiverts(List.of()));
    assertThat(run(JobSpec.Action.RETRY, "DLQ").skipped()).isEqualTo(2);

    configure(withDiverts);
    mended.set(true);
    assertThat(run(JobSpec.Action.RETRY, "DLQ").done()).isEqualTo(2);
    assertThat(client.drain(CHECKED)).containsExactly("redacted", "redacted");
    assertThat(List.of("jobs", "audit", "DLQ")).map(client::depth).containsExactly(2L, 2L, 0L);
  }

  @Test
  void anOperatorsSendWaitsOffTheLoop() {
    divert("jobs", this::slowly);
    CompletableFuture<?> sent = broker.engine().management().send(job("a"));
    client.send(CHECKED, "another's");
    assertThat(sent).isNotDone();
    mayAnswer.countDown();
    runUntil(sent::isDone);
    assertThat(client.drain(CHECKED)).containsExactly("another's", "a");
  }

  @Test
  void notificationsWaitOffTheLoopAndInOrder() {
    client.send(CHECKED, "another's");
    divert("activemq.notifications", this::slowly);
    broker.connect().connection().close(true);
    broker.advance(10);
    assertThat(client.depth("checked")).isOne();
    mayAnswer.countDown();
    runUntil(() -> client.depth("checked") >= 5);
    assertThat(client.consume(CHECKED).take(5).subList(1, 5))
        .map(received -> received.message().envelope().properties().get("_AMQ_NotifType"))
        .containsExactly(
            "CONNECTION_CREATED", "SESSION_CREATED", "SESSION_CLOSED", "CONNECTION_DESTROYED");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRecoveredBranchWaitsOffTheLoop(boolean byOperator) {
    BranchId id = BranchId.of(1, new byte[] {1}, new byte[] {2});
    XaSession xa = client.session().xa();
    xa.start(id);
    xa.send(job("a"));
    xa.end(id, false);
    broker.await(xa.prepare(id));
    divert("jobs", this::slowly);
    crash();
    CompletableFuture<?> commit =
        byOperator
            ? broker.engine().management().resolve(id.toString(), true)
            : client.session().xa().commit(id, false);
    broker.advance(10);
    assertThat(commit).isNotDone();
    mayAnswer.countDown();
    runUntil(commit::isDone);
    assertThat(client.drain(CHECKED)).containsExactly("a");
  }

  private JobView run(JobSpec.Action action, String queue) {
    Management management = broker.engine().management();
    CompletableFuture<JobView> ended =
        management.awaitJob(broker.await(management.start(jobSpec(action, queue))).id(), -1);
    runUntil(ended::isDone);
    return ended.join();
  }

  private static JobSpec jobSpec(JobSpec.Action action, String queue) {
    return new JobSpec(action, queue, "", Set.of(), "", 0, 0);
  }

  private Message slowly(Message message) {
    try {
      mayAnswer.await();
    } catch (InterruptedException abandoned) {
      throw new IllegalStateException(abandoned);
    }
    return message;
  }

  private void divert(String from, Transformer transformer) {
    configure(
        config.withDiverts(
            List.of(
                new BrokerConfig.Divert("d", from, "checked", null, true, ANYCAST, transformer))));
  }

  private void runUntil(BooleanSupplier condition) {
    Awaitility.await()
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(1))
        .atMost(Duration.ofMinutes(1))
        .until(
            () -> {
              broker.advance(5);
              return condition.getAsBoolean();
            });
  }

  private static String textOf(Message message) {
    return ((Body.Text) message.body()).text();
  }
}
