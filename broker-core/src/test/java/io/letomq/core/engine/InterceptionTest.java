package io.letomq.core.engine;

import static io.letomq.testkit.engine.TestClient.queue;
import static io.letomq.testkit.engine.TestClient.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.core.message.Body;
import io.letomq.core.message.Header;
import io.letomq.core.message.Message;
import io.letomq.core.message.MessageEdit;
import io.letomq.core.message.TraceContext;
import io.letomq.core.plugin.ClientInfo;
import io.letomq.core.plugin.Interceptor;
import io.letomq.core.plugin.Transformer;
import io.letomq.core.session.BrokerException;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.core.settings.BrokerConfig.Interception;
import io.letomq.testkit.engine.TestBroker;
import io.letomq.testkit.engine.TestClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InterceptionTest {
  /** Does what a message's text says. */
  private final class Obedient implements Interceptor {
    @Override
    public Verdict send(ClientInfo sender, Message message) {
      return switch (textOf(message)) {
        case "refuse" -> Verdict.refuse("Not today.");
        case "throw" -> throw new AssertionError("a secret");
        case "null" -> null;
        case "no reason" -> Verdict.refuse(null);
        case "note" -> Verdict.accept(Map.of("_AMQ_ORIG_ADDRESS", "elsewhere"));
        case "list" -> Verdict.accept(Map.of("items", List.of()));
        case "long" -> Verdict.accept(Map.of("text", "x".repeat(4097)));
        case "hang" -> released.join();
        default -> Verdict.accept(Map.of("sender", sender.user() + "/" + sender.protocol()));
      };
    }
  }

  private final CompletableFuture<Interceptor.Verdict> released = new CompletableFuture<>();
  private TestBroker broker;
  private TestClient client;

  @Test
  void sendsKeepTheirOrderAroundRefusalsAndOtherAddresses() {
    start(new Interception("orders", new Obedient()));
    List<String> texts = IntStream.range(0, 200).mapToObj(i -> "m" + i).toList();
    List<CompletableFuture<Void>> refused = new ArrayList<>();
    for (String text : texts) {
      send("orders", text);
      refused.add(send("orders", "refuse"));
    }
    finish(send("other", "refuse"));

    assertThat(client.drain(queue("orders"))).isEqualTo(texts);
    assertThat(client.drain(queue("other"))).containsExactly("refuse");
    assertThat(refused)
        .allSatisfy(sent -> assertThatThrownBy(() -> finish(sent)).hasMessage("Not today."));
  }

  @ParameterizedTest
  @ValueSource(strings = {"throw", "null", "no reason", "note", "list", "long"})
  void aFaultFailsThatSendAlone(String fault) {
    start(new Interception("", new Obedient()));
    CompletableFuture<Void> faulty = send("orders", fault);
    finish(send("orders", "next"));
    assertThatThrownBy(() -> finish(faulty))
        .isInstanceOf(BrokerException.class)
        .hasMessageContaining(Obedient.class.getName())
        .hasMessageNotContaining("secret");
    assertThat(client.drain(queue("orders"))).containsExactly("next");
  }

  @Test
  void anEditedDeadLetterIsCheckedAsItsOriginsSendsAre() {
    start(new Interception("orders", new Obedient()));
    finish(send("orders", "first"));
    var consumer = client.consume(queue("orders"));
    consumer.take(1).get(0).delivery().reject("unreadable");
    consumer.close();
    var operator = broker.engine().management();
    Message dead = broker.await(operator.browse("DLQ", "", "", 1)).items().get(0).message();
    Message edited = new MessageEdit(Map.of(), Set.of(), new Body.Text("refuse")).applyTo(dead);

    assertThatThrownBy(() -> finish(operator.resend("DLQ", edited, ""))).hasMessage("Not today.");
    assertThat(client.drain(queue("DLQ"))).containsExactly("first");
  }

  @Test
  void aHangFailsThatSendAloneAndHoldsUpNoOtherAddress() {
    start(new Interception("orders", new Obedient()));
    CompletableFuture<Void> hung = send("orders", "hang");
    CompletableFuture<Void> next = send("orders", "next");
    broker.connect().send(queue("other"), "passes");
    finish(next);
    released.complete(Interceptor.Verdict.accept());
    assertThatThrownBy(() -> finish(hung)).hasMessageContaining(Obedient.class.getName());
    assertThat(client.drain(queue("orders"))).containsExactly("next");
  }

  @Test
  void aSlowVerdictHoldsUpNoOtherSenderToTheSameAddress() {
    start(new Interception("orders", new Obedient()));
    CompletableFuture<Void> slow = send("orders", "hang");
    finish(broker.connect().session().send(text(queue("orders"), "quick")));
    released.complete(Interceptor.Verdict.accept());
    finish(slow);
    assertThat(client.drain(queue("orders"))).containsExactly("quick", "hang");
  }

  @Test
  void aRefusalFailsItsTransaction() {
    start(new Interception("", new Obedient()));
    var transaction = client.session().begin();
    transaction.send(text(queue("orders"), "first"));
    transaction.send(text(queue("orders"), "refuse"));
    assertThatThrownBy(() -> finish(transaction.commit())).hasMessageContaining("Not today.");
    assertThat(client.drain(queue("orders"))).isEmpty();
  }

  @Test
  void eachSeesWhatEarlierOnesAddedAndSoDoesATransformer() {
    Interceptor second =
        new Interceptor() {
          @Override
          public Verdict send(ClientInfo sender, Message message) {
            return Verdict.accept(Map.of("seen", message.header().notes().get("sender")));
          }
        };
    start(
        diverting(message -> text(queue("copies"), "" + message.header().notes().get("seen")))
            .withInterceptors(
                List.of(new Interception("", new Obedient()), new Interception("", second))));
    finish(send("orders", "x"));
    assertThat(client.drain(queue("copies"))).containsExactly("admin/test");
  }

  @Test
  void aTransformersNewMessageStaysInTheTrace() {
    start(diverting(message -> text(queue("copies"), "new")));
    Map<String, Object> context = Map.of("traceparent", "00-1-2-01", "tracestate", "a=b");
    finish(client.session().send(text(Header.of(queue("orders"), true), "old", context)));
    Message copy = client.consume(queue("copies")).take(1).get(0).message();
    assertThat(TraceContext.of(copy)).isEqualTo(context);
  }

  @Test
  void eventsComeInOrderAndAFaultyObserverDisturbsNobody() {
    List<String> events = new CopyOnWriteArrayList<>();
    Interceptor watching =
        new Interceptor() {
          @Override
          public void connected(ClientInfo who) {
            events.add("connected " + who.user());
            throw new IllegalStateException();
          }

          @Override
          public void delivered(ClientInfo who, String queue, Message message) {
            events.add("delivered " + textOf(message) + " from " + queue);
          }

          @Override
          public void acknowledged(ClientInfo who, String queue, long messageId) {
            events.add("acknowledged from " + queue);
          }

          @Override
          public void disconnected(ClientInfo who) {
            events.add("disconnected");
          }
        };
    Interceptor stuck =
        new Interceptor() {
          @Override
          public void connected(ClientInfo who) {
            released.join();
          }
        };
    start(new Interception("orders", watching), new Interception("", stuck));
    finish(send("orders", "x"));
    finish(send("other", "y"));
    client.drain(queue("other"));
    var consumer = client.consume(queue("orders"));
    var undone = client.session().begin();
    undone.acknowledge(consumer.take(1).get(0).delivery());
    finish(undone.rollback());
    assertThat(consumer.drain()).containsExactly("x");
    finish(client.connection().close(true));
    released.complete(Interceptor.Verdict.accept());

    runUntil(() -> events.contains("disconnected"));
    assertThat(events)
        .containsExactly(
            "connected admin",
            "delivered x from orders",
            "delivered x from orders",
            "acknowledged from orders",
            "disconnected");
  }

  private static BrokerConfig diverting(Transformer transformer) {
    return BrokerConfig.DEFAULT.withDiverts(
        List.of(
            new BrokerConfig.Divert(
                "copy",
                "orders",
                "copies",
                null,
                false,
                BrokerConfig.DivertRouting.ANYCAST,
                transformer)));
  }

  private void start(Interception... interceptors) {
    start(BrokerConfig.DEFAULT.withInterceptors(List.of(interceptors)));
  }

  private void start(BrokerConfig config) {
    broker = new TestBroker(config);
    client = broker.connect();
  }

  private CompletableFuture<Void> send(String queue, String text) {
    return client.session().send(text(queue(queue), text));
  }

  private void finish(CompletableFuture<?> request) {
    runUntil(request::isDone);
    broker.await(request);
  }

  private void runUntil(Callable<Boolean> done) {
    Awaitility.await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(1))
        .atMost(Duration.ofSeconds(90))
        .until(
            () -> {
              broker.advance(1);
              return done.call();
            });
  }

  private static String textOf(Message message) {
    return ((Body.Text) message.body()).text();
  }
}
