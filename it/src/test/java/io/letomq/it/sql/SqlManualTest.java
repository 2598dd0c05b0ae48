package io.letomq.it.sql;

import static io.letomq.it.sql.Sql.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Client;
import io.letomq.it.harness.Wait;
import io.letomq.testkit.Commands;
import io.letomq.testkit.TestDatabase;
import io.letomq.testkit.TestPostgres;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * Follows docs/sql.md: a DBA applies the printed DDL and the grants, and a broker with no DDL
 * rights serves.
 */
class SqlManualTest {
  private static final TestDatabase OWNER = TestPostgres.newDatabase();
  private static final TestDatabase BROKER = anotherRole();
  private static final TestDatabase READER = anotherRole();
  private static final TestDatabase SENDER = anotherRole();

  private static List<String> examples;
  private static BrokerProcess broker;

  @BeforeAll
  static void setUpAsADbaWould() throws Exception {
    examples = examples();
    broker =
        BrokerProcess.on(BROKER)
            .yaml(
                """
        address-settings:
          - {match: "failing", max-delivery-attempts: 2}
          - {match: "closed", auto-create-queues: false, auto-create-addresses: false}
        """)
            .create();
    Commands.Result refused = broker.leto("db", "migrate");
    assertThat(refused.exit()).isEqualTo(2);
    assertThat(refused.stderr()).contains("permission denied", "docs/jdbc-store.md");

    rows(OWNER, "alter default privileges revoke execute on functions from public");
    rows(OWNER, broker.leto("db", "sql").stdout());
    rows(
        OWNER,
        example("grant usage")
            .replace("leto_broker", BROKER.user())
            .replace("leto_reader", READER.user())
            .replace("shop", SENDER.user()));
    broker.start();
  }

  @AfterAll
  static void stop() {
    broker.close();
  }

  @Test
  void theQueriesFindWhatIsOldStuckAndDead() throws Exception {
    try (var connection = broker.connect(Client.AMQP)) {
      Session session = connection.createSession(Session.SESSION_TRANSACTED);
      for (String queue : List.of("orders", "failing")) {
        Message order = session.createTextMessage("{\"item\": \"boots\"}");
        order.setStringProperty("region", "EU");
        order.setIntProperty("amount", 250);
        session.createProducer(session.createQueue(queue)).send(order);
      }
      session.commit();
      for (String queue : List.of("orders", "failing", "failing")) {
        try (MessageConsumer consumer = session.createConsumer(session.createQueue(queue))) {
          assertThat(consumer.receive(Wait.PATIENCE.toMillis())).isNotNull();
          session.rollback();
        }
      }
    }
    Wait.until(
        "the dead letter",
        () -> rows(READER, example("-- Why")).stream().anyMatch(row -> row.contains("failing")));
    assertThat(rows(READER, example("-- What is stuck")))
        .anyMatch(row -> row.startsWith("orders|"));
    assertThat(rows(READER, example("-- What is oldest")))
        .anyMatch(row -> row.startsWith("orders|1|"));
    assertThat(rows(READER, example("-- By property")))
        .singleElement()
        .asString()
        .contains("boots");
    for (String query : examples) {
      if (query.startsWith("--")) rows(READER, query);
    }
  }

  @Test
  void aCoreMessageIsReadableInTheViews() throws Exception {
    try (var connection = broker.connect(Client.CORE)) {
      Session session = connection.createSession();
      Message order = session.createTextMessage("Grüße, zwei Pizzen 🍕");
      order.setJMSCorrelationID("order-17");
      order.setStringProperty("region", "EU");
      order.setIntProperty("amount", 250);
      var producer = session.createProducer(session.createQueue("from.core"));
      producer.setPriority(7);
      producer.send(order);
    }
    assertThat(
            rows(
                READER,
                """
                select protocol, correlation_id, priority, properties -> 'region', properties -> 'amount', body_text
                from leto.messages where queue = 'from.core'
                """))
        .containsExactly("core|order-17|7|\"EU\"|250|Grüße, zwei Pizzen 🍕");
  }

  @Test
  void theOutboxExamplesAreDelivered() throws Exception {
    try (var connection = broker.connect(Client.AMQP)) {
      Session session = connection.createSession();
      rows(SENDER, example("begin;").replace("commit;", "rollback;").replace("1042", "1"));
      rows(SENDER, example("begin;"));
      Message placed =
          session
              .createConsumer(session.createQueue("orders.placed"))
              .receive(Wait.PATIENCE.toMillis());
      assertThat(List.of(placed.getBody(String.class), placed.getObjectProperty("amount")))
          .containsExactly("{\"order\": 1042}", 250L);

      rows(
          SENDER,
          example("duplicate_id =>")
              + example("duplicate_id =>")
              + "select leto.send('reminders', 'last');");
      Wait.until(
          "the outbox to drain",
          () -> rows(READER, "select 1 from leto.messages where body_text = 'last'").size() == 1);
      assertThat(
              rows(
                  READER,
                  "select correlation_id, priority from leto.messages where queue = 'reminders' and deliver_at > now()"))
          .containsExactly("order-1042|7");
    }
  }

  @Test
  void aRowThatCannotBeRoutedIsDeadLetteredAndTheLargestBodyFollowsIt() throws Exception {
    rows(
        SENDER,
        "select leto.send('closed', 'unroutable'), leto.send('big', repeat('x', 8 * 1024 * 1024))");
    try (var connection = broker.connect(Client.AMQP)) {
      Session session = connection.createSession();
      Message big =
          session.createConsumer(session.createQueue("big")).receive(Wait.PATIENCE.toMillis());
      assertThat(big.getBody(String.class).length()).isEqualTo(8 * 1024 * 1024);
    }
    assertThat(rows(READER, "select queue from leto.messages where body_text = 'unroutable'"))
        .containsExactly("DLQ");
  }

  @Test
  void theExampleRemovesOnlyThePoisonMessage() throws Exception {
    rows(
        SENDER,
        "select leto.send('invoices', 'x', correlation_id => 'invoice-' || n) from generate_series(12, 13) n");
    String waiting = "select correlation_id from leto.messages where queue = 'invoices'";
    Wait.until("routing", () -> rows(READER, waiting).size() == 2);
    assertThat(rows(OWNER, example("invoice-13"))).containsExactly("t");
    assertThat(rows(READER, waiting)).containsExactly("invoice-12");
    Wait.until("the drain", () -> rows(OWNER, "table leto.store_claims").isEmpty());
  }

  @Test
  void eachRoleMayDoOnlyItsOwnJob() {
    assertThatThrownBy(() -> rows(READER, "select leto.send('orders', 'x')"))
        .hasMessageContaining("permission denied");
    assertThatThrownBy(() -> rows(SENDER, "select * from leto.messages"))
        .hasMessageContaining("permission denied");
    assertThatThrownBy(() -> rows(SENDER, "select leto.store_fence(1, 1, 1, null)"))
        .hasMessageContaining("permission denied");
    assertThatThrownBy(() -> rows(BROKER, "create table leto.other ()"))
        .hasMessageContaining("permission denied");
  }

  /** The blocks of SQL in the manual. */
  static List<String> examples() throws IOException {
    return Pattern.compile("(?s)```sql\n(.*?)```")
        .matcher(Files.readString(BrokerProcess.CHECKOUT.resolve("docs/sql.md")))
        .results()
        .map(block -> block.group(1))
        .toList();
  }

  private static String example(String text) {
    return examples.stream().filter(example -> example.contains(text)).findFirst().orElseThrow();
  }

  private static TestDatabase anotherRole() {
    return TestPostgres.newDatabase().at(OWNER.url());
  }
}
