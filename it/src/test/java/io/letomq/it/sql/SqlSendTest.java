package io.letomq.it.sql;

import static io.letomq.it.mqtt.RawMqtt.bytes;
import static io.letomq.it.mqtt.RawMqtt.string;
import static io.letomq.it.sql.Sql.rows;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Client;
import io.letomq.it.harness.ClientProject;
import io.letomq.it.harness.Wait;
import io.letomq.it.mqtt.RawMqtt;
import io.letomq.it.stomp.RawStomp;
import io.letomq.testkit.Commands;
import io.letomq.testkit.TestDatabase;
import io.letomq.testkit.TestPostgres;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What clients, commands and metrics make of the messages that leto.send commits. */
class SqlSendTest {
  private static final TestDatabase DATABASE = TestPostgres.newDatabase();
  private static final String BODY = "{\"order\": 17}";
  private static BrokerProcess broker;

  @BeforeAll
  static void start() throws Exception {
    broker = BrokerProcess.on(DATABASE).start();
  }

  @AfterAll
  static void stop() {
    broker.close();
  }

  @ParameterizedTest
  @EnumSource(Client.class)
  void aJmsClientSeesTheHeadersAndTheId(Client client) throws Exception {
    String id = sendWithHeaders("jms." + client, "anycast");
    try (var connection = broker.connect(client)) {
      Session session = connection.createSession();
      Message message =
          session
              .createConsumer(session.createQueue("jms." + client))
              .receive(Wait.PATIENCE.toMillis());
      assertThat(
              List.of(
                  message.getJMSMessageID(),
                  message.getStringProperty("JMSXGroupID"),
                  message.getJMSType(),
                  ((Queue) message.getJMSReplyTo()).getQueueName(),
                  message.getJMSCorrelationID(),
                  message.getBody(String.class)))
          .containsExactly(id, "order-17", "Placed", "replies", "c1", BODY);
    }
  }

  @Test
  void aStompClientSeesTheHeadersAndTheId() throws Exception {
    String id = sendWithHeaders("stomp", "anycast");
    try (RawStomp stomp = RawStomp.connect(broker.port())) {
      assertThat(stomp.subscribe("/queue/stomp").message().headers())
          .containsAllEntriesOf(
              Map.of(
                  "JMSMessageID", escaped(id),
                  "JMSXGroupID", "order-17",
                  "type", "Placed",
                  "reply-to", "/queue/replies",
                  "correlation-id", "c1",
                  "content-type", "application/json"));
    }
  }

  @Test
  void anMqttClientSeesTheHeadersAndTheId() throws Exception {
    try (RawMqtt mqtt = RawMqtt.login(broker.port(), "reader").connect().subscribe("mqtt", 1)) {
      String id = sendWithHeaders("mqtt", "multicast");
      assertThat(mqtt.take().properties())
          .containsSequence(bytes(0x26, string("JMSMessageID"), string(id)))
          .containsSequence(bytes(0x26, string("JMSXGroupID"), string("order-17")))
          .containsSequence(bytes(0x26, string("JMSType"), string("Placed")))
          .containsSequence(bytes(0x08, string("$queue/replies")))
          .containsSequence(bytes(0x09, string("c1")))
          .containsSequence(bytes(0x03, string("application/json")));
    }
  }

  @Test
  void purgeTakesTheIdAndAPositionDeletesNothing() throws Exception {
    rows(DATABASE, "select leto.send('billing', n::text) from generate_series(1, 50) n");
    String billing = " from leto.messages where queue = 'billing'";
    Wait.until("routing", () -> rows(DATABASE, "select 1" + billing).size() == 50);

    String positions = String.join(",", rows(DATABASE, "select position" + billing));
    String id = rows(DATABASE, "select id" + billing + " and body_text = '30'").get(0);
    broker.leto("queue", "purge", "billing", "--id", positions + "," + id);
    assertThat(rows(DATABASE, "select body_text" + billing)).hasSize(49).doesNotContain("30");
  }

  @Test
  void theOutboxHasMetrics() throws Exception {
    assertThat(broker.get("/metrics").body())
        .contains("\nleto_store_outbox_messages ", "\nleto_store_outbox_oldest_age_seconds ");
  }

  @Test
  void theJavaExamplesOfTheManualWork() throws Exception {
    String sources = "";
    for (String file : List.of("JdbcOrders.java", "SpringOrders.java"))
      sources +=
          Files.readString(
              BrokerProcess.CHECKOUT.resolve("it/src/test/clients/spring-jdbc/" + file));
    sources += Files.readString(SpringExampleTest.SOURCE);
    List<String> examples =
        Pattern.compile("(?s)```java\n(.*?)```")
            .matcher(Files.readString(BrokerProcess.CHECKOUT.resolve("docs/sql.md")))
            .results()
            .map(block -> block.group(1).replaceAll("\\s", ""))
            .toList();
    assertThat(examples).hasSize(3).allMatch(sources.replaceAll("\\s", "")::contains);

    rows(DATABASE, "create table orders (id bigint primary key)");
    ProcessBuilder shop =
        new ClientProject("spring-jdbc")
            .java("Shop", "--spring.main.banner-mode=off", "--logging.level.root=off");
    shop.environment().put("SPRING_DATASOURCE_URL", DATABASE.url());
    shop.environment().put("SPRING_DATASOURCE_USERNAME", DATABASE.user());
    shop.environment().put("SPRING_DATASOURCE_PASSWORD", DATABASE.password());
    Commands.Result result = Commands.attempt(shop, "");
    assertThat(result.exit()).as(result.output()).isZero();

    try (RawStomp stomp = RawStomp.connect(broker.port()).subscribe("/queue/orders.placed")) {
      List<RawStomp.Frame> placed = List.of(stomp.message(), stomp.message());
      assertThat(placed)
          .map(RawStomp.Frame::text)
          .containsExactly("{\"order\": 1}", "{\"order\": 2}");
      assertThat(placed)
          .map(frame -> frame.header("JMSMessageID"))
          .isEqualTo(escaped(result.stdout()).lines().toList());
    }
  }

  /** As it stands in a STOMP header. */
  private static String escaped(String id) {
    return id.replace(":", "\\c");
  }

  private static String sendWithHeaders(String address, String routingType) throws Exception {
    return rows(
            DATABASE,
            """
            select leto.send('%s', '%s'::jsonb, routing_type => '%s', group_id => 'order-17', type => 'Placed',
              reply_to => 'replies', correlation_id => 'c1')"""
                .formatted(address, BODY, routingType))
        .get(0);
  }
}
