package io.letomq.it.sql;

import static io.letomq.it.sql.Sql.rows;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Client;
import io.letomq.it.harness.Store;
import io.letomq.it.harness.Wait;
import io.letomq.testkit.TestDatabase;
import io.letomq.testkit.TestPostgres;
import jakarta.jms.Connection;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** The view leto.history. */
class HistoryViewTest {
  /** Enough for a pack. */
  private static final int COUNT = 30;

  private static final String SETTINGS =
      """
      address-settings: [{match: "#", history: 1h}, {match: receipts, sql-receipts: true}]
      """;

  @ParameterizedTest
  @EnumSource(names = {"H2", "POSTGRES"})
  void aRowIsWhatMessagesShowedAndHowItLeft(Store store) throws Exception {
    try (BrokerProcess broker = BrokerProcess.on(store).yaml(SETTINGS).start()) {
      send(broker, "consumed");
      send(broker, "dropped");
      JsonNode waiting = query(broker, "select * from leto.messages order by queue, position");
      try (Connection connection = broker.connect(Client.AMQP)) {
        Session session = connection.createSession(Session.SESSION_TRANSACTED);
        MessageConsumer consumer = session.createConsumer(session.createQueue("consumed"));
        for (int i = 0; i < COUNT; i++)
          assertThat(consumer.receive(Wait.PATIENCE.toMillis())).isNotNull();
        session.commit();
      }
      assertThat(broker.send(broker.adminRequest("/api/queues/dropped").DELETE()).statusCode())
          .isEqualTo(200);

      JsonNode history = query(broker, "select * from leto.history order by queue, position");
      assertThat(history).hasSize(2 * COUNT);
      for (int i = 0; i < 2 * COUNT; i++) {
        ObjectNode row = (ObjectNode) history.get(i);
        assertThat(row.remove("outcome").asString())
            .isEqualTo(i < COUNT ? "acknowledged" : "deleted");
        assertThat(row.remove("left_by").asString()).isEqualTo(BrokerProcess.USER);
        assertThat(row.remove("left_at").asString())
            .isGreaterThanOrEqualTo(row.path("enqueued_at").asString());
        assertThat(row.propertyNames()).containsExactlyElementsOf(waiting.get(i).propertyNames());
        Set<String> differing = Set.of("receipt", "properties");
        assertThat(row.path("properties").toString())
            .contains("region")
            .doesNotContain("_LETO_HISTORY");
        assertThat(row.without(differing))
            .isEqualTo(((ObjectNode) waiting.get(i)).without(differing));
      }
      String others =
          """
          select queue from leto.messages union all select name from leto.queues
          union all select queue from leto.addresses where queue is not null""";
      assertThat(query(broker, others).findValuesAsString("queue"))
          .containsOnly("consumed", "DLQ", "ExpiryQueue");
    }
  }

  @Test
  void aRoleIsNamedForWhatItConsumedAndSeesOnlyItsQueues() throws Exception {
    TestDatabase owner = TestPostgres.newDatabase();
    TestDatabase role = TestPostgres.newDatabase().at(owner.url());
    String queues = "addresses: [{name: pulled, anycast: [{name: pulled, consumers: sql}]}]\n";
    try (BrokerProcess broker = BrokerProcess.on(owner).yaml(SETTINGS + queues).start()) {
      rows(
          owner,
          broker
              .leto(
                  "db",
                  "grants",
                  "--consumer",
                  role.user(),
                  "--reader",
                  role.user(),
                  "--read-from",
                  "receipts")
              .stdout());
      send(broker, "receipts");
      send(broker, "pulled");
      rows(role, "select leto.acknowledge(receipt) from leto.messages where queue = 'receipts'");
      assertThat(rows(role, "select id from leto.receive('pulled', 100)")).hasSize(COUNT);

      String counts =
          "select queue, outcome, left_by, count(*) from leto.history group by 1, 2, 3 order by 1";
      String rest = "|acknowledged|" + role.user() + "|" + COUNT;
      Wait.until(
          "the claims",
          () -> rows(owner, counts).equals(List.of("pulled" + rest, "receipts" + rest)));
      assertThat(rows(role, counts)).containsExactly("receipts" + rest);
      assertThat(
              rows(
                  role,
                  "select 1 from leto.history where 1 / (case address when 'pulled' then 0 else 1 end) = 1"))
          .hasSize(COUNT);
    }
  }

  private static void send(BrokerProcess broker, String queue) throws Exception {
    try (Connection connection = broker.connect(Client.AMQP)) {
      Session session = connection.createSession(Session.SESSION_TRANSACTED);
      MessageProducer producer = session.createProducer(session.createQueue(queue));
      for (int n = 0; n < COUNT; n++) {
        Message message = session.createTextMessage("größe " + n);
        message.setStringProperty("region", "\"EU\", \\");
        if (n == 0) message.setStringProperty("_LETO_HISTORY", "a sender's forgery");
        producer.send(message);
      }
      session.commit();
    }
  }

  private static JsonNode query(BrokerProcess broker, String sql) {
    var result = broker.leto("db", "query", "--json", sql);
    assertThat(result.exit()).as(result.output()).isZero();
    return JsonMapper.shared().readTree(result.stdout());
  }
}
