package io.letomq.it.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Client;
import io.letomq.it.harness.PluginJar;
import io.letomq.it.harness.Store;
import io.letomq.it.harness.Wait;
import io.letomq.it.mqtt.RawMqtt;
import io.letomq.it.sql.Sql;
import io.letomq.it.stomp.RawStomp;
import jakarta.jms.JMSException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The example interceptor, loaded from an instance's lib, against every way in. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class InterceptorsTest {
  private static final Path EXAMPLE =
      BrokerProcess.CHECKOUT.resolve("examples/json-schema").toAbsolutePath();
  private static final String GOOD = "{\"order\": 1, \"amount\": 5}";
  private static final String BAD = "{\"order\": 2}";
  private static final String REASON = "required property 'amount' not found";

  private static final String FAULTY =
      """
      import io.letomq.core.message.Message;
      import io.letomq.core.plugin.*;

      public class Faulty implements Interceptor {
        public Verdict send(ClientInfo sender, Message message) {
          Object fault = message.envelope().properties().get("fault");
          if ("throw".equals(fault)) throw new IllegalStateException("out of order");
          if ("hang".equals(fault)) new java.util.concurrent.CompletableFuture<>().join();
          return Verdict.accept(java.util.Map.of("sender", sender.user() + " " + sender.protocol()));
        }
      }
      """;

  private BrokerProcess broker;

  @BeforeAll
  void start(@TempDir Path sources) throws Exception {
    broker =
        BrokerProcess.on(Store.POSTGRES)
            .yaml(
                """
                interceptors:
                  - name: orders
                    class-name: example.schema.JsonSchemaInterceptor
                    match: orders.#
                    properties: [{key: schema, value: '%s'}]
                  - {name: faulty, class-name: Faulty, match: faulty}
                """
                    .formatted(EXAMPLE.resolve("order.json")))
            .create();
    Files.writeString(
        broker.configFile(),
        "bridges:\n" + bridge("push") + bridge("pull"),
        StandardOpenOption.APPEND);
    PluginJar.install(
        broker,
        EXAMPLE.resolve("src/main"),
        com.networknt.schema.Schema.class,
        com.ethlo.time.ITU.class);
    Files.writeString(
        Files.createDirectory(sources.resolve("java")).resolve("Faulty.java"), FAULTY);
    PluginJar.install(broker, sources);
    broker.start();
  }

  private String bridge(String direction) {
    return """
      - {name: %1$s, direction: %1$s, queue-name: %1$s, forwarding-address: orders.%1$s,
         url: 'amqp://127.0.0.1:%2$d', user: %3$s, password: %4$s}
    """
        .formatted(direction, broker.port(), BrokerProcess.USER, BrokerProcess.PASSWORD);
  }

  @AfterAll
  void stop() {
    broker.close();
  }

  @ParameterizedTest
  @EnumSource(Client.class)
  void aJmsSenderHearsTheReasonAndGoesOn(Client client) throws Exception {
    try (var connection = broker.connect(client)) {
      var session = connection.createSession();
      var queue = session.createQueue("orders." + client);
      var producer = session.createProducer(queue);
      assertThatThrownBy(() -> producer.send(session.createTextMessage(BAD)))
          .isInstanceOf(JMSException.class)
          .hasMessageContaining(REASON);
      assertThatThrownBy(() -> producer.send(session.createTextMessage("{")))
          .hasMessageContaining("not JSON");
      assertThatThrownBy(() -> producer.send(session.createTextMessage(" ".repeat(2 << 20))))
          .hasMessageContaining("too large to be checked");
      // Past the size from which the Core client streams a message.
      String padded = GOOD + " ".repeat(300_000);
      producer.send(session.createTextMessage(padded));

      var received =
          session.createConsumer(queue, "schema = 'order.json'").receive(Wait.PATIENCE.toMillis());
      assertThat(received.getBody(String.class)).isEqualTo(padded);
      assertThat(received.getStringProperty("schema")).isEqualTo("order.json");
    }
  }

  @Test
  void oneThatThrowsOrHangsIsNamedInTheLog() throws Exception {
    for (String fault : List.of("throw", "hang")) {
      try (var stomp = RawStomp.connect(broker.port())) {
        stomp.write("SEND", fault, "destination:/queue/faulty", "fault:" + fault);
        assertThat(stomp.expectError().header("message")).contains("The interceptor Faulty failed");
      }
    }
    assertThat(broker.output())
        .contains(
            "The interceptor Faulty failed: java.lang.IllegalStateException: out of order",
            "The interceptor Faulty did not answer within 5000 ms");
    try (var stomp = RawStomp.connect(broker.port())) {
      var next = stomp.send("/queue/faulty", "next").subscribe("/queue/faulty").message();
      assertThat(next.text()).isEqualTo("next");
      assertThat(next.header("sender")).isEqualTo("admin stomp");
    }
  }

  @Test
  void aStompSenderHearsTheReason() throws Exception {
    try (var stomp = RawStomp.connect(broker.port())) {
      stomp.subscribe("/queue/orders.stomp").send("/queue/orders.stomp", GOOD);
      assertThat(stomp.message().header("schema")).isEqualTo("order.json");
      stomp.write("SEND", BAD, "destination:/queue/orders.stomp");
      assertThat(stomp.expectError().header("message")).contains(REASON);
    }
  }

  @Test
  void aRefusedPublicationIsNeitherDeliveredNorRetained() throws Exception {
    try (var mqtt = RawMqtt.login(broker.port(), "shop").connect()) {
      mqtt.publish("orders/mqtt", GOOD, 1, RawMqtt.RETAIN);
      mqtt.send(0x32 | RawMqtt.RETAIN, RawMqtt.string("orders/mqtt"), RawMqtt.int16(9), 0, BAD);
      assertThat(mqtt.expect(RawMqtt.PUBACK)).startsWith(0, 9, 0x83).asString().contains(REASON);
      assertThat(mqtt.subscribe("orders/mqtt", 1).take().text()).isEqualTo(GOOD);
    }
  }

  @Test
  void aPublisherCannotForgeAnAddedPropertyNorShedItByRetaining() throws Exception {
    try (var mqtt = RawMqtt.login(broker.port(), "forger").connect();
        var early = RawMqtt.login(broker.port(), "early").connect();
        var late = RawMqtt.login(broker.port(), "late").connect()) {
      early.subscribe("orders/forged", 1);
      mqtt.publish(
          "orders/forged",
          GOOD,
          1,
          RawMqtt.RETAIN,
          0x26,
          RawMqtt.string("schema"),
          RawMqtt.string("forged"));
      late.subscribe("orders/forged", 1);
      for (RawMqtt subscriber : List.of(early, late))
        assertThat(subscriber.take().properties())
            .isEqualTo(RawMqtt.bytes(0x26, RawMqtt.string("schema"), RawMqtt.string("order.json")));
    }
  }

  @Test
  void anOperatorHearsTheReason() throws Exception {
    var answer =
        new ApiClient(broker).attempt("POST", "/addresses/orders.api/messages", "{`text`: `{}`}");
    assertThat(answer.statusCode()).isEqualTo(400);
    assertThat(answer.body()).contains(REASON);
  }

  @Test
  void aRefusedOutboxRowBecomesADeadLetter() throws Exception {
    Sql.rows(
        broker.database(),
        "select leto.send('orders.sql', '%s', routing_type => 'anycast'), leto.send('orders.sql', '%s', routing_type => 'anycast')"
            .formatted(BAD, GOOD));
    assertOnlyTheGoodOneArrives("orders.sql", "orders.sql");
  }

  @ParameterizedTest
  @ValueSource(strings = {"push", "pull"})
  void aBridgeMakesADeadLetterAndGoesOn(String direction) throws Exception {
    try (var stomp = RawStomp.connect(broker.port())) {
      stomp.send("/queue/" + direction, BAD).send("/queue/" + direction, GOOD);
    }
    assertOnlyTheGoodOneArrives("orders." + direction, direction);
  }

  private void assertOnlyTheGoodOneArrives(String queue, String origin) throws Exception {
    try (var good = RawStomp.connect(broker.port());
        var dead = RawStomp.connect(broker.port())) {
      assertThat(good.subscribe("/queue/" + queue).message().text()).isEqualTo(GOOD);
      var letter =
          dead.subscribe("/queue/DLQ", "selector:_AMQ_ORIG_ADDRESS = '" + origin + "'").message();
      assertThat(letter.text()).isEqualTo(BAD);
      assertThat(letter.header("_AMQ_DEAD_LETTER_REASON")).contains(REASON);
    }
  }
}
