package io.letomq.it.operations;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Client;
import io.letomq.it.harness.Store;
import io.letomq.it.harness.Wait;
import io.letomq.it.stomp.RawStomp;
import jakarta.jms.Connection;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.JsonNode;

/** What a close is said to do to messages is what it then does. */
class CloseCountTest {
  private static BrokerProcess broker;
  private static ApiClient api;

  @BeforeAll
  static void start() throws Exception {
    broker =
        BrokerProcess.on(Store.chosen())
            .yaml(
                """
                address-settings:
                  - {match: 'once.#', max-delivery-attempts: 1}
                  - {match: 'twice.#', max-delivery-attempts: 2}
                  - {match: 'once.dropped', dead-letter-address: ''}
                """)
            .start();
    api = new ApiClient(broker);
  }

  @AfterAll
  static void stop() {
    broker.close();
  }

  @ParameterizedTest
  @EnumSource
  void aConnectionsMessagesReturnBecomeDeadLettersOrAreLost(Client client) throws Exception {
    long deadBefore = api.depth("DLQ");
    try (Connection connection = broker.connect(client)) {
      hold(connection.createSession(Session.CLIENT_ACKNOWLEDGE), "back." + client, 2);
      hold(connection.createSession(Session.SESSION_TRANSACTED), "once." + client, 3);
      Session session = connection.createSession();
      send(session, session.createTemporaryQueue(), 4);
      String path = "/connections/" + consumerOf("back." + client).path("connectionId").asString();

      assertThat(count(path)).containsExactly(2, 3, 4);
      for (String tooFew : List.of("maxReturned=1", "maxDeadLettered=2", "maxLost=3"))
        assertThat(api.attempt("DELETE", path + "?" + tooFew, "").statusCode()).isEqualTo(409);
      api.call("DELETE", path + "?maxReturned=2&maxDeadLettered=3&maxLost=4", "");
      assertThat(api.texts("back." + client, "")).hasSize(2);
      Wait.until("the dead letters", () -> api.depth("DLQ") == deadBefore + 3);
    }
  }

  @Test
  void ofRedeliveredMessagesOnlyTheOldestFailsForGood() throws Exception {
    try (Connection connection = broker.connect(Client.AMQP)) {
      Session session = connection.createSession(Session.CLIENT_ACKNOWLEDGE);
      hold(session, "twice.tried", 3);
      String first = pathOfConsumer("twice.tried");
      assertThat(count(first)).containsExactly(3, 0, 0);
      api.call("DELETE", first, "");

      receive(session, "twice.tried", 3);
      String second = pathOfConsumer("twice.tried");
      assertThat(count(second)).containsExactly(2, 1, 0);
      api.call("DELETE", second, "");
      Wait.until("the dead letter", () -> api.depth("twice.tried") == 2);
      assertThat(api.texts("twice.tried", "")).containsExactly("m1", "m2");
    }
  }

  @Test
  void aStompConsumerTakesItsConnectionsOtherSubscriptionsAlong() throws Exception {
    api.fill("once.dropped", 1);
    api.fill("stomped", 2);
    api.call("POST", "/addresses", "{`name`: `news`, `routingTypes`: [`MULTICAST`]}");
    try (RawStomp client = RawStomp.connect(broker.port())) {
      for (String name : List.of("news", "once.dropped", "stomped"))
        client.write("SUBSCRIBE", "", "id:" + name, "destination:" + name, "ack:client");
      for (int n = 0; n < 3; n++) client.expect("MESSAGE");
      api.call("POST", "/addresses/news/messages", "{`text`: `lost with its subscription`}");
      String path = pathOfConsumer("stomped");

      assertThat(api.get(path + "/close-count").path("endsConnection").asBoolean()).isTrue();
      assertThat(count(path)).containsExactly(2, 0, 2);
      api.call("DELETE", path, "");
      Wait.until("the drop", () -> api.depth("once.dropped") == 0);
      assertThat(api.get("/addresses/news").path("queues")).isEmpty();
      assertThat(api.texts("stomped", "")).hasSize(2);
    }
  }

  private static void hold(Session session, String queue, int count) throws Exception {
    api.fill(queue, count);
    receive(session, queue, count);
  }

  private static void receive(Session session, String queue, int count) throws JMSException {
    MessageConsumer consumer = session.createConsumer(session.createQueue(queue));
    for (int n = 0; n < count; n++)
      assertThat(consumer.receive(Wait.PATIENCE.toMillis())).isNotNull();
  }

  private static void send(Session session, Destination to, int count) throws JMSException {
    MessageProducer producer = session.createProducer(to);
    for (int n = 0; n < count; n++) producer.send(session.createMessage());
  }

  private static JsonNode consumerOf(String queue) throws Exception {
    return api.get("/consumers?queue=" + queue).path(0);
  }

  private static String pathOfConsumer(String queue) throws Exception {
    return "/consumers/" + consumerOf(queue).path("id").asString();
  }

  private static List<Integer> count(String path) throws Exception {
    JsonNode count = api.get(path + "/close-count");
    return List.of(
        count.path("returned").asInt(),
        count.path("deadLettered").asInt(),
        count.path("lost").asInt());
  }
}
