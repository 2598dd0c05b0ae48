package io.letomq.it.operations;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Client;
import io.letomq.it.harness.Store;
import io.letomq.it.harness.Wait;
import io.letomq.testkit.Commands;
import jakarta.jms.BytesMessage;
import jakarta.jms.Connection;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Follows docs/history.md. */
class HistoryTest {
  private static final int FIRST_ORDER = 1000, ORDERS = 300, CONSUMED = 100;

  @ParameterizedTest
  @EnumSource(names = {"JOURNAL", "H2", "POSTGRES"})
  void historyTellsWhatBecameOfAnOrderAndUndoesAPurge(Store store) throws Exception {
    try (BrokerProcess broker = BrokerProcess.on(store).yaml(example("address-settings")).start()) {
      ApiClient api = new ApiClient(broker);
      sendOrders(broker);
      receive(broker, "orders", CONSUMED);
      api.call("POST", "/queues/orders/purge", "");
      Wait.until("the purge", () -> api.depth("orders") == 0);
      api.call("POST", "/queues/orders/pause", "");
      broker.killAndRestart();

      assertThat(run(broker, example("leto queue history")).stdout().lines())
          .hasSize(2)
          .last()
          .asString()
          .containsPattern("acknowledged +admin +\\d+ +order 1042");
      if (store != Store.JOURNAL) {
        String query = example("leto.history").replace(";", "");
        if (store == Store.H2)
          query = query.replaceFirst("properties ->>.*", "body_text = 'order 1042'");
        assertThat(broker.leto("db", "query", query).stdout())
            .containsPattern("acknowledged +admin +order 1042");
      }

      assertThat(run(broker, example("--outcome purged")).stdout())
          .isEqualTo("Replayed 200 messages.\n");
      assertThat(api.texts("orders", "_LETO_REPLAY IS NOT NULL")).isEqualTo(orders(CONSUMED));
    }
  }

  @Test
  void aReplayCountsFirstAndDoublesNothingWhoeverIsKilled() throws Exception {
    String yaml =
        """
        address-settings:
          - {match: orders, history: 1h}
          - {match: orders.redo, max-size-messages: 100, address-full-policy: block}
        """;
    try (BrokerProcess broker = BrokerProcess.on(Store.chosen()).yaml(yaml).start()) {
      ApiClient api = new ApiClient(broker);
      api.call("POST", "/queues", "{`name`: `orders.redo`}");
      sendOrders(broker);
      receive(broker, "orders", ORDERS);
      String command =
          example("--target")
              .replace("2027-01-31", "X")
              .replace("2027-01-30", LocalDate.now().minusDays(1).toString())
              .replace("X", LocalDate.now().plusDays(2).toString());

      Commands.Result counted = broker.leto(words(command.replace("--yes", "")));
      assertThat(counted.exit()).isEqualTo(1);
      assertThat(counted.stderr()).contains("300 messages to replay into orders.redo", "--yes");
      assertThat(api.depth("orders.redo")).isZero();

      Process interrupted = broker.command(words(command)).start();
      try {
        Wait.until("a full target", () -> api.depth("orders.redo") == 100);
      } finally {
        interrupted.destroyForcibly().waitFor();
      }
      broker.killAndRestart();
      assertThat(receive(broker, "orders.redo", ORDERS)).isEqualTo(orders(0));

      assertThat(run(broker, command).stdout()).isEqualTo("Replayed 300 messages.\n");
      assertThat(api.depth("orders.redo")).isZero();
      assertThat(api.attempt("POST", "/queues/orders/replay", "{`outcome`: `eaten`}").body())
          .contains("There is no outcome 'eaten'");
    }
  }

  @Test
  void historyMovesThroughAnArchiveWithItsLargeBodies() throws Exception {
    byte[] body = new byte[1_500_000];
    new Random(1).nextBytes(body);
    String yaml = example("address-settings");
    try (BrokerProcess source = BrokerProcess.on(Store.JOURNAL).yaml(yaml).start();
        BrokerProcess target = BrokerProcess.on(Store.POSTGRES).yaml(yaml).create()) {
      try (Connection connection = source.connect(Client.AMQP)) {
        Session session = connection.createSession();
        BytesMessage large = session.createBytesMessage();
        large.writeBytes(body);
        session.createProducer(session.createQueue("orders")).send(large);
      }
      ApiClient before = new ApiClient(source);
      before.call("POST", "/queues/orders/purge", "");
      sendOrders(source);
      before.call("DELETE", "/queues/orders", "");
      JsonNode history = before.get("/queues/orders/message-history?limit=200");
      source.stop();
      Path archive = source.instance().resolve("archive");
      run(source, "leto data export " + archive);
      assertThat(run(target, "leto data import " + archive).stdout())
          .contains("messages: 0,", "messages in history: 301")
          .doesNotContain("$.history");
      target.start();

      ApiClient after = new ApiClient(target);
      assertThat(after.get("/queues/orders/message-history?limit=200")).isEqualTo(history);
      String query =
          "select outcome, count(*), max(length(body)) as longest from leto.history group by 1 order by 1";
      assertThat(JsonMapper.shared().readTree(target.leto("db", "query", "--json", query).stdout()))
          .map(row -> row.valueStream().map(JsonNode::asString).toList().toString())
          .containsExactly("[deleted, 300, 10]", "[purged, 1, 1500000]");
      after.call("POST", "/queues", "{`name`: `orders`}");
      after.call("POST", "/queues/orders/replay", "");
      try (Connection connection = target.connect(Client.AMQP)) {
        Session session = connection.createSession();
        Message copy =
            session.createConsumer(session.createQueue("orders")).receive(Wait.PATIENCE.toMillis());
        assertThat(copy.getBody(byte[].class)).isEqualTo(body);
        assertThat(copy.propertyExists("_LETO_REPLAY_OF")).isTrue();
      }
    }
  }

  private static void sendOrders(BrokerProcess broker) throws Exception {
    try (Connection connection = broker.connect(Client.AMQP)) {
      Session session = connection.createSession(Session.SESSION_TRANSACTED);
      MessageProducer producer = session.createProducer(session.createQueue("orders"));
      for (int id = FIRST_ORDER; id < FIRST_ORDER + ORDERS; id++) {
        Message order = session.createTextMessage("order " + id);
        order.setIntProperty("orderId", id);
        producer.send(order);
      }
      session.commit();
    }
  }

  private static List<String> receive(BrokerProcess broker, String queue, int count)
      throws Exception {
    List<String> texts = new ArrayList<>();
    try (Connection connection = broker.connect(Client.CORE)) {
      Session session = connection.createSession(Session.SESSION_TRANSACTED);
      MessageConsumer consumer = session.createConsumer(session.createQueue(queue));
      while (texts.size() < count) {
        texts.add(consumer.receive(Wait.PATIENCE.toMillis()).getBody(String.class));
        if (texts.size() % 50 == 0) session.commit();
      }
    }
    return texts;
  }

  private static List<String> orders(int skipped) {
    return IntStream.range(skipped, ORDERS).mapToObj(n -> "order " + (FIRST_ORDER + n)).toList();
  }

  private static String example(String part) throws IOException {
    return Pattern.compile("(?s)```\\w+\n(.*?)```")
        .matcher(Files.readString(BrokerProcess.CHECKOUT.resolve("docs/history.md")))
        .results()
        .map(block -> block.group(1))
        .filter(block -> block.contains(part))
        .findFirst()
        .orElseThrow();
  }

  private static Commands.Result run(BrokerProcess broker, String command) {
    Commands.Result result = broker.leto(words(command));
    assertThat(result.exit()).as(result.output()).isZero();
    return result;
  }

  /** Less the first, which is "leto". */
  private static Object[] words(String command) {
    return Pattern.compile("\"[^\"]*\"|\\S+")
        .matcher(command)
        .results()
        .skip(1)
        .map(word -> word.group().replace("\"", ""))
        .toArray();
  }
}
