package io.letomq.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.message.Body;
import io.letomq.core.message.Destination;
import io.letomq.core.message.Message;
import io.letomq.core.message.Notes;
import io.letomq.core.plugin.Transformer;
import io.letomq.core.session.Transaction;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.testkit.engine.TestClient;
import io.letomq.testkit.engine.TestConsumer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.function.BooleanSupplier;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;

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
  void deadLettersAreKeptWhileTheirDivertsTransformerHangs() {
    divert("DLQ", this::slowly);
    client.send(JOBS, "a", "b");
    client.consume(JOBS).take(2).forEach(received -> received.delivery().reject("bad"));
    broker.advance(10);
    mayAnswer.countDown();
    assertThat(client.drain(DLQ)).containsExactly("a", "b");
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
                new BrokerConfig.Divert(
                    "d",
                    from,
                    "checked",
                    null,
                    true,
                    BrokerConfig.DivertRouting.ANYCAST,
                    transformer))));
  }

  private void runUntil(BooleanSupplier condition) {
    Awaitility.await()
        .pollInSameThread()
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
