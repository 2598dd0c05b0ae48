package io.letomq.it.compatibility;

import static io.letomq.it.harness.BrokerProcess.PASSWORD;
import static io.letomq.it.harness.BrokerProcess.USER;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Client;
import io.letomq.it.harness.Wait;
import io.letomq.it.mqtt.RawMqtt;
import io.letomq.it.stomp.RawStomp;
import io.letomq.testkit.TestDatabase;
import jakarta.jms.BytesMessage;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.XAConnection;
import jakarta.jms.XAConnectionFactory;
import jakarta.jms.XASession;
import java.io.IOException;
import java.net.URLEncoder;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.apache.activemq.artemis.core.transaction.impl.XidImpl;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * Leaves every kind of state in a broker through its clients, and finds it again. Released stores
 * hold what the "leave" methods did in their day, so a new kind of state gets a new pair of
 * methods, and is looked for only in the stores of releases that have it.
 */
final class EveryState {
  private static final String TEXT = "Grüße 世界 🚀";
  private static final Xid XID = new XidImpl(new byte[] {1}, 7, "payment".getBytes(UTF_8));
  private static final Xid DECIDED = new XidImpl(new byte[] {1}, 7, "refund".getBytes(UTF_8));
  private static final String BRIDGE =
      """
      addresses: [{name: outgoing, anycast: [{name: outgoing}]}]
      bridges:
        - {name: loop, queue-name: outgoing, forwarding-address: incoming,
           url: "amqp://127.0.0.1:%d", user: %s, password: %s}
      """;
  private static final long CENTURY_MS = Duration.ofDays(36_500).toMillis();
  private static final int UNRELEASED_PACKET = 77;

  private final BrokerProcess broker;

  /** Starts the broker, with a bridge to its own port. */
  EveryState(BrokerProcess broker) throws IOException {
    this.broker = broker;
    Files.writeString(broker.configFile(), BRIDGE.formatted(broker.port(), USER, PASSWORD), APPEND);
    broker.start();
  }

  /** Ends with the broker stopped. */
  void leave() throws Exception {
    for (Client client : List.of(Client.AMQP, Client.CORE)) {
      try (Connection connection = connect(client)) {
        leaveMessages(connection.createSession(), client);
        leaveSubscriptions(connection.createSession(), client);
      }
    }
    try (Connection connection = connect(Client.CORE)) {
      leaveFailures(connection);
      sendOnce(connection.createSession(), "first", "id-1");
      assertThat(next(connection.createSession(), "once")).isEqualTo("first");
    }
    leaveHeuristicOutcome();
    leavePreparedBranch();
    leaveMqtt();
    leaveStomp();
    leaveOperatorsChanges();
    leaveBridgedMessage();
    try (RawMqtt cutOff =
        RawMqtt.login(broker.port(), "oven").will("status", "gone", 0).connect()) {
      assertThat(broker.stop()).isZero();
    }
  }

  /** Call it once the broker has stopped, so that the row waits. */
  static void leaveOutboxRow(TestDatabase database) throws SQLException {
    try (var sql = database.connect();
        var send = sql.prepareStatement("select leto.send('placed', ?, '{\"amount\": 250}')")) {
      send.setString(1, TEXT);
      send.execute();
    }
  }

  /** Consumes it all, and checks that the store held nothing else. */
  void find() throws Exception {
    for (Client client : List.of(Client.AMQP, Client.CORE)) {
      try (Connection connection = connect(client)) {
        findMessages(connection.createSession(), client);
        findSubscriptions(connection.createSession(), client);
      }
    }
    try (Connection connection = connect(Client.CORE)) {
      Session session = connection.createSession();
      findFailures(session);
      sendOnce(session, "resent", "id-1");
      sendOnce(session, "second", "id-2");
      assertThat(next(session, "once")).isEqualTo("second");
      findPreparedBranch(session);
      findOperatorsChanges(session);
      findBridgedMessage(session);
      Message placed = receive(session, "placed");
      assertThat(placed.getBody(String.class)).isEqualTo(TEXT);
      assertThat(placed.getObjectProperty("amount")).isEqualTo(250L);
    }
    findMqtt();
    findStomp();
    Map<String, Long> scheduled = Map.of("AMQP.later", 1L, "CORE.later", 1L);
    await().atMost(Wait.PATIENCE).untilAsserted(() -> assertThat(depths()).isEqualTo(scheduled));
  }

  private static void leaveMessages(Session session, Client client) throws JMSException {
    MessageProducer orders = session.createProducer(session.createQueue(client + ".orders"));
    orders.send(session.createTextMessage("consumed"));
    assertThat(next(session, client + ".orders")).isEqualTo("consumed");

    Message text = session.createTextMessage(TEXT);
    text.setJMSCorrelationID("order-1");
    text.setJMSReplyTo(session.createQueue("replies"));
    text.setStringProperty("JMSXGroupID", "table-4");
    text.setDoubleProperty("total", 9.5);
    orders.send(text, DeliveryMode.PERSISTENT, 4, CENTURY_MS);
    MapMessage map = session.createMapMessage();
    map.setInt("pizzas", 2);
    orders.send(map, DeliveryMode.PERSISTENT, 1, 0);
    BytesMessage large = session.createBytesMessage();
    large.writeBytes(largeBody());
    orders.send(large, DeliveryMode.PERSISTENT, 9, 0);

    MessageProducer later = session.createProducer(session.createQueue(client + ".later"));
    later.setDeliveryDelay(CENTURY_MS);
    later.send(session.createTextMessage("not yet"));
  }

  private static void findMessages(Session session, Client client) throws JMSException {
    try (MessageConsumer orders = session.createConsumer(session.createQueue(client + ".orders"))) {
      assertThat(receive(orders).getBody(byte[].class)).isEqualTo(largeBody());
      Message text = receive(orders);
      assertThat(text.getBody(String.class)).isEqualTo(TEXT);
      assertThat(text.getJMSCorrelationID()).isEqualTo("order-1");
      assertThat(text.getJMSReplyTo()).isEqualTo(session.createQueue("replies"));
      assertThat(text.getStringProperty("JMSXGroupID")).isEqualTo("table-4");
      assertThat(text.getObjectProperty("total")).isEqualTo(9.5);
      assertThat(text.getJMSExpiration()).isGreaterThan(CENTURY_MS);
      assertThat(text.getJMSRedelivered()).isFalse();
      Message map = receive(orders);
      assertThat(map.getJMSPriority()).isEqualTo(1);
      assertThat(((MapMessage) map).getObject("pizzas")).isEqualTo(2);
    }
    try (MessageConsumer later = session.createConsumer(session.createQueue(client + ".later"))) {
      assertThat(later.receiveNoWait()).isNull();
    }
  }

  private static void leaveSubscriptions(Session session, Client client) throws JMSException {
    wholeSubscription(session, client).close();
    filteredSubscription(session, client).close();
    publishPrices(session, client, "old");
  }

  private static void findSubscriptions(Session session, Client client) throws JMSException {
    publishPrices(session, client, "new");
    assertThat(texts(wholeSubscription(session, client), 4))
        .containsExactly("old US", "old EU", "new US", "new EU");
    assertThat(texts(filteredSubscription(session, client), 2)).containsExactly("old EU", "new EU");
  }

  private static MessageConsumer wholeSubscription(Session session, Client client)
      throws JMSException {
    return session.createDurableConsumer(session.createTopic(client + ".prices"), "all");
  }

  private static MessageConsumer filteredSubscription(Session session, Client client)
      throws JMSException {
    return session.createSharedDurableConsumer(
        session.createTopic(client + ".prices"), "eu", "region = 'EU'");
  }

  private static void publishPrices(Session session, Client client, String age)
      throws JMSException {
    for (String region : List.of("US", "EU")) {
      Message price = session.createTextMessage(age + " " + region);
      price.setStringProperty("region", region);
      session.createProducer(session.createTopic(client + ".prices")).send(price);
    }
  }

  private static void leaveFailures(Connection connection) throws JMSException {
    // The tenth failure makes a dead letter.
    for (var failures : Map.of("retried", 2, "hopeless", 10).entrySet()) {
      try (Session session = connection.createSession(Session.SESSION_TRANSACTED)) {
        send(session, failures.getKey(), failures.getKey());
        session.commit();
        MessageConsumer consumer = session.createConsumer(session.createQueue(failures.getKey()));
        for (int n = 0; n < failures.getValue(); n++) {
          receive(consumer);
          session.rollback();
        }
      }
    }
  }

  private static void findFailures(Session session) throws JMSException {
    assertThat(receive(session, "retried").getIntProperty("JMSXDeliveryCount")).isEqualTo(3);
    assertThat(receive(session, "DLQ").getStringProperty("_AMQ_ORIG_QUEUE")).isEqualTo("hopeless");
  }

  private static void sendOnce(Session session, String text, String id) throws JMSException {
    Message message = session.createTextMessage(text);
    message.setStringProperty("_AMQ_DUPL_ID", id);
    session.createProducer(session.createQueue("once")).send(message);
  }

  private void leaveHeuristicOutcome() throws Exception {
    try (XAConnection connection = connectXa()) {
      XASession session = connection.createXASession();
      session.getXAResource().start(DECIDED, XAResource.TMNOFLAGS);
      send(session, "results", "rolled back");
      session.getXAResource().end(DECIDED, XAResource.TMSUCCESS);
      session.getXAResource().prepare(DECIDED);
    }
    JsonNode branch = JsonMapper.shared().readTree(api("GET", "/transactions", "")).get(0);
    String xid = URLEncoder.encode(branch.get("xid").asString(), UTF_8);
    api("POST", "/transactions/" + xid + "/rollback", "");
  }

  private void leavePreparedBranch() throws Exception {
    try (XAConnection connection = connectXa()) {
      send(connection.createSession(), "jobs", "taken");
      send(connection.createSession(), "jobs", "waiting");
      XASession session = connection.createXASession();
      session.getXAResource().start(XID, XAResource.TMNOFLAGS);
      MessageConsumer jobs = session.createConsumer(session.createQueue("jobs"));
      send(session, "results", "result of " + receive(jobs).getBody(String.class));
      session.getXAResource().end(XID, XAResource.TMSUCCESS);
      session.getXAResource().prepare(XID);
    }
  }

  private void findPreparedBranch(Session session) throws Exception {
    assertThat(next(session, "jobs")).isEqualTo("waiting");
    try (XAConnection connection = connectXa()) {
      XAResource resource = connection.createXASession().getXAResource();
      assertThat(resource.recover(XAResource.TMSTARTRSCAN)).containsExactlyInAnyOrder(XID, DECIDED);
      assertThatThrownBy(() -> resource.commit(DECIDED, false))
          .hasFieldOrPropertyWithValue("errorCode", XAException.XA_HEURRB);
      resource.commit(XID, false);
    }
    assertThat(next(session, "results")).isEqualTo("result of taken");
  }

  private void leaveMqtt() throws Exception {
    mqtt("away").subscribe("meters/+", 2).subscribe("$share/g/tasks", 1).disconnect();
    try (RawMqtt meter = mqtt("meter")) {
      meter.publish("config", TEXT, 1, RawMqtt.RETAIN).publish("meters/1", "17");
      meter
          .offer("meters/2", "once", 2, 0, UNRELEASED_PACKET)
          .expect(RawMqtt.PUBREC, UNRELEASED_PACKET);
    }
  }

  private void findMqtt() throws Exception {
    try (RawMqtt meter = mqtt("meter");
        RawMqtt away = mqtt("away")) {
      assertThat(away.sessionPresent()).isTrue();
      meter
          .offer("meters/2", "once", 2, RawMqtt.DUP, UNRELEASED_PACKET)
          .expect(RawMqtt.PUBREC, UNRELEASED_PACKET)
          .publish("meters/3", "new");
      assertThat(away.takeTexts(3)).containsExactly("17", "once", "new");
      assertThat(away.subscribe("config", 1).take().text()).isEqualTo(TEXT);
      assertThat(away.subscribe("status", 1).take().text()).isEqualTo("gone");
      meter.publish("tasks", "shared");
      assertThat(away.take().text()).isEqualTo("shared");
      away.ping();
    }
  }

  private void leaveStomp() throws Exception {
    try (RawStomp stomp = RawStomp.connect(broker.port(), "client-id:page")) {
      stomp.subscribe("/topic/news", "id:1", "durable-subscription-name:all").disconnect();
    }
    try (RawStomp stomp = RawStomp.connect(broker.port())) {
      stomp.send("/topic/news", TEXT, "persistent:true", "content-type:text/plain", "desk:world");
    }
  }

  private void findStomp() throws Exception {
    try (RawStomp stomp = RawStomp.connect(broker.port(), "client-id:page")) {
      RawStomp.Frame news =
          stomp.subscribe("/topic/news", "id:1", "durable-subscription-name:all").message();
      assertThat(news.text()).isEqualTo(TEXT);
      assertThat(news.header("desk")).isEqualTo("world");
    }
  }

  private void leaveOperatorsChanges() throws Exception {
    api("PUT", "/users/ann", "{\"password\": \"ann-secret\", \"roles\": [\"admin\"]}");
    try (Connection connection = connect(Client.CORE)) {
      send(connection.createSession(), "held", "held back");
    }
    api("POST", "/queues/held/pause", "");
    api(
        "POST",
        "/diverts",
        """
        {"name": "d", "address": "old", "forwardingAddress": "new", "exclusive": true}
        """);
  }

  private void findOperatorsChanges(Session session) throws Exception {
    Client.CORE.factory(broker.port(), "").createConnection("ann", "ann-secret").close();
    try (MessageConsumer held = session.createConsumer(session.createQueue("held"))) {
      assertThat(held.receiveNoWait()).isNull();
      api("POST", "/queues/held/resume", "");
      assertThat(receive(held).getBody(String.class)).isEqualTo("held back");
    }
    send(session, "old", "diverted");
    assertThat(next(session, "new")).isEqualTo("diverted");
  }

  private void leaveBridgedMessage() throws Exception {
    try (Connection connection = connect(Client.CORE)) {
      send(connection.createSession(), "outgoing", "crossed");
    }
    Wait.until("the bridge", () -> depths().containsKey("incoming"));
    Wait.until("its acknowledgement", () -> !depths().containsKey("outgoing"));
  }

  /** What the bridge remembers must not make it take a new message for a repeat. */
  private static void findBridgedMessage(Session session) throws JMSException {
    send(session, "outgoing", "crosses now");
    assertThat(next(session, "incoming")).isEqualTo("crossed");
    assertThat(next(session, "incoming")).isEqualTo("crosses now");
  }

  /** Of the queues that are not empty. */
  private Map<String, Long> depths() throws Exception {
    Map<String, Long> depths = new TreeMap<>();
    for (JsonNode queue : JsonMapper.shared().readTree(api("GET", "/queues", ""))) {
      long depth = queue.get("depth").asLong();
      if (depth != 0) depths.put(queue.get("name").asString(), depth);
    }
    return depths;
  }

  private String api(String method, String path, String body) throws Exception {
    HttpResponse<String> response =
        broker.send(
            broker
                .adminRequest("/api" + path)
                .method(method, HttpRequest.BodyPublishers.ofString(body)));
    assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    return response.body();
  }

  private Connection connect(Client client) throws JMSException {
    Connection connection = client.factory(broker.port(), "").createConnection(USER, PASSWORD);
    connection.setClientID(client + "-shop");
    connection.start();
    return connection;
  }

  private XAConnection connectXa() throws JMSException {
    var factory = (XAConnectionFactory) Client.CORE.factory(broker.port(), "");
    XAConnection connection = factory.createXAConnection(USER, PASSWORD);
    connection.start();
    return connection;
  }

  /** In MQTT 3.1.1, whose sessions never expire. */
  private RawMqtt mqtt(String clientId) throws Exception {
    return RawMqtt.login(broker.port(), clientId).level(4).lasting(0).connect();
  }

  /** Several chunks, no two alike, that still compress to almost nothing. */
  private static byte[] largeBody() {
    byte[] body = new byte[1_200_000];
    for (int i = 0; i < body.length; i++) body[i] = (byte) (i / 10_000);
    return body;
  }

  private static void send(Session session, String queue, String text) throws JMSException {
    session.createProducer(session.createQueue(queue)).send(session.createTextMessage(text));
  }

  private static String next(Session session, String queue) throws JMSException {
    return receive(session, queue).getBody(String.class);
  }

  private static Message receive(Session session, String queue) throws JMSException {
    try (MessageConsumer consumer = session.createConsumer(session.createQueue(queue))) {
      return receive(consumer);
    }
  }

  private static Message receive(MessageConsumer consumer) throws JMSException {
    Message message = consumer.receive(Wait.PATIENCE.toMillis());
    assertThat(message).as("a message for %s", consumer).isNotNull();
    return message;
  }

  private static List<String> texts(MessageConsumer consumer, int count) throws JMSException {
    String[] texts = new String[count];
    for (int n = 0; n < count; n++) texts[n] = receive(consumer).getBody(String.class);
    return List.of(texts);
  }
}
