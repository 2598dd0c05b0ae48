package io.letomq.it.crossprotocol;

import static io.letomq.it.mqtt.RawMqtt.bytes;
import static io.letomq.it.mqtt.RawMqtt.string;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Client;
import io.letomq.it.harness.Store;
import io.letomq.it.harness.Wait;
import io.letomq.it.mqtt.RawMqtt;
import io.letomq.it.stomp.RawStomp;
import io.letomq.it.stomp.RawStomp.Frame;
import io.letomq.testkit.Commands;
import jakarta.jms.BytesMessage;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.TextMessage;
import jakarta.jms.Topic;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Messages between MQTT or STOMP and the rest. The topic "a/b" is the address "a.b". */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class CrossProtocolTest {
  private static final String TEXT = "Grüße, 世界 🚀";
  private static final byte[] BINARY = {0, -1, 10, -128};

  private BrokerProcess broker;
  private String name;
  private Connection connection;
  private Session jms;
  private RawMqtt mqtt;
  private RawStomp stomp;

  @BeforeAll
  void start() throws IOException {
    broker = BrokerProcess.on(Store.JOURNAL).acceptorKeys("multicast-prefix: jms.topic.").start();
  }

  @BeforeEach
  void connect() throws IOException {
    name = "n" + UUID.randomUUID().toString().substring(0, 8);
    mqtt = RawMqtt.login(broker.port(), name).connect();
    stomp = RawStomp.connect(broker.port());
  }

  @AfterEach
  void disconnect() throws Exception {
    if (connection != null) connection.close();
    connection = null;
    mqtt.close();
    stomp.close();
  }

  @AfterAll
  void stop() {
    broker.close();
  }

  @ParameterizedTest
  @EnumSource(Client.class)
  void aBodyIsTextWhenItsSenderSaysSo(Client client) throws Exception {
    MessageConsumer consumer = open(client).createConsumer(jms.createTopic(name + ".a"));
    String topic = "/topic/" + name + ".a";
    stomp.send(topic, TEXT).send(topic, bytes(TEXT), "content-type:application/json");
    stomp.send(
        topic, TEXT.getBytes(StandardCharsets.UTF_16), "content-type:text/plain;charset=utf-16");
    mqtt.publish(name + "/a", TEXT, 1, 0, 0x01, 1).publish(name + "/a", BINARY);
    stomp.send(topic, BINARY, "content-type:text/plain");
    List<Message> messages = new ArrayList<>();
    while (messages.size() < 6) messages.add(next(consumer));
    assertThat(messages)
        .filteredOn(TextMessage.class::isInstance)
        .hasSize(4)
        .allSatisfy(text -> assertThat(text.getBody(String.class)).isEqualTo(TEXT));
    assertThat(messages)
        .filteredOn(BytesMessage.class::isInstance)
        .hasSize(2)
        .allSatisfy(raw -> assertThat(raw.getBody(byte[].class)).isEqualTo(BINARY));
  }

  @ParameterizedTest
  @EnumSource(Client.class)
  void aMapArrivesAsJsonWithItsHeaders(Client client) throws Exception {
    mqtt.subscribe(name, 1);
    stomp.subscribe("/topic/" + name);
    MapMessage order = open(client).createMapMessage();
    order.setInt("count", 3);
    order.setLongProperty("weight", 1L << 40);
    order.setJMSType("order");
    jms.createProducer(jms.createTopic(name)).send(order, DeliveryMode.PERSISTENT, 7, 600_000);
    Frame frame = stomp.message();
    assertThat(frame.text()).isEqualTo("{\"count\":3}");
    assertThat(frame.headers())
        .containsAllEntriesOf(
            Map.of(
                "content-type",
                "application/json",
                "weight",
                "1099511627776",
                "type",
                "order",
                "priority",
                "7",
                "persistent",
                "true",
                "expires",
                "" + order.getJMSExpiration()));
    RawMqtt.Received packet = mqtt.take();
    assertThat(packet.text()).isEqualTo("{\"count\":3}");
    assertThat(packet.properties())
        .containsSequence(bytes(0x26, string("weight"), string("1099511627776")))
        .containsSequence(bytes(0x02, 0, 0, 2));
  }

  @ParameterizedTest
  @EnumSource(Client.class)
  void aJmsRequestIsAnsweredOverMqttAndStomp(Client client) throws Exception {
    mqtt.subscribe(name, 1);
    stomp.subscribe("/topic/" + name);
    TemporaryQueue answers = open(client).createTemporaryQueue();
    Message request = jms.createTextMessage(TEXT);
    request.setJMSReplyTo(answers);
    request.setJMSCorrelationID("order-17");
    jms.createProducer(jms.createTopic(name)).send(request);
    Frame frame = stomp.message();
    assertThat(frame.text()).isEqualTo(TEXT);
    stomp.send(
        frame.header("reply-to"), "pong", "correlation-id:" + frame.header("correlation-id"));
    String responseTopic = "$temp-queue/" + answers.getQueueName();
    assertThat(mqtt.take().properties())
        .containsSequence(bytes(0x08, string(responseTopic), 0x09, string("order-17")));
    mqtt.publish(responseTopic, "pong", 1, 0, 0x09, string("order-17"));
    MessageConsumer consumer = jms.createConsumer(answers);
    assertThat(List.of(next(consumer).getJMSCorrelationID(), next(consumer).getJMSCorrelationID()))
        .containsOnly("order-17");
  }

  @ParameterizedTest
  @EnumSource(Client.class)
  void binaryCorrelationDataSurvivesEveryProtocol(Client client) throws Exception {
    MessageConsumer consumer = open(client).createConsumer(jms.createTopic(name + ".ask"));
    stomp.subscribe("/topic/" + name + ".ask");
    mqtt.subscribe(name + "/answer", 1)
        .publish(name + "/ask", "ping", 1, 0, 0x08, string(name + "/answer"), 0x09, string(BINARY));
    Message request = next(consumer);
    Message answer = jms.createMessage();
    answer.setJMSCorrelationIDAsBytes(request.getJMSCorrelationIDAsBytes());
    jms.createProducer(request.getJMSReplyTo()).send(answer);
    Frame frame = stomp.message();
    stomp.send(frame.header("reply-to"), "", "correlation-id:" + frame.header("correlation-id"));
    for (int i = 0; i < 2; i++)
      assertThat(mqtt.take().properties()).containsSequence(bytes(0x09, string(BINARY)));
  }

  @ParameterizedTest
  @EnumSource(Client.class)
  void aSelectorAgreesWhoeverSent(Client client) throws Exception {
    MessageConsumer consumer =
        open(client)
            .createConsumer(jms.createTopic(name), "city = 'Oslo' AND JMSCorrelationID = 'c1'");
    for (String city : List.of("Bern", "Oslo")) {
      stomp.send("/topic/" + name, "", "city:" + city, "correlation-id:c1");
      mqtt.publish(name, "", 1, 0, 0x26, string("city"), string(city), 0x09, string("c1"));
    }
    assertThat(
            List.of(
                next(consumer).getStringProperty("city"), next(consumer).getStringProperty("city")))
        .containsOnly("Oslo");
  }

  @ParameterizedTest
  @EnumSource(Client.class)
  void aLargeBodyIsStreamedInBothDirections(Client client) throws Exception {
    byte[] large = new byte[3 << 20];
    new Random(1).nextBytes(large);
    MessageConsumer consumer = open(client).createConsumer(jms.createTopic(name + ".up"));
    mqtt.subscribe(name, 1).publish(name + "/up", large);
    BytesMessage message = jms.createBytesMessage();
    message.writeBytes(next(consumer).getBody(byte[].class));
    jms.createProducer(jms.createTopic(name)).send(message);
    assertThat(Arrays.equals(mqtt.take().payload(), large)).isTrue();
  }

  @Test
  void whatCannotBeConvertedIsADeadLetterAndTheConsumerGoesOn() throws IOException {
    mqtt.subscribe(name, 1);
    stomp
        .send("/topic/" + name, "unfit", "essay:" + "x".repeat(70_000))
        .send("/topic/" + name, "fit");
    assertThat(mqtt.take().text()).isEqualTo("fit");
    Frame letter = stomp.subscribe("/queue/DLQ").message();
    assertThat(letter.text()).isEqualTo("unfit");
    assertThat(letter.header("_AMQ_DEAD_LETTER_REASON")).contains("MQTT", "70000");
  }

  @ParameterizedTest
  @ValueSource(strings = {"mqttv31", "mqttv311", "mqttv5"})
  void mosquittoPublishesAndSubscribes(String version) throws IOException {
    stomp.subscribe("/topic/" + name + ".#");
    mosquitto("mosquitto_pub", version, "-t", name + "/hall", "-m", "21.5", "-r");
    assertThat(stomp.message().text()).isEqualTo("21.5");
    assertThat(
            mosquitto("mosquitto_sub", version, "-t", name + "/+", "-C", 1, "-F", "%t %q %r %p")
                .strip())
        .isEqualTo(name + "/hall 2 1 21.5");
  }

  @Test
  void charactersThatMqttClientsRefuseArePercentEncoded() throws IOException {
    stomp.subscribe("/topic/" + name + ".#");
    mqtt.publish(
        name + "/a\n",
        "odd",
        1,
        RawMqtt.RETAIN,
        0x03,
        string("a\u0085"),
        0x26,
        string("k\t"),
        string("\uFFFF\uFEFFü"));
    assertThat(
            mosquitto("mosquitto_sub", "mqttv5", "-t", name + "/#", "-C", 1, "-F", "%t %C %P %p")
                .strip())
        .isEqualTo(name + "/a%0A a%C2%85 k%09:%EF%BF%BF%EF%BB%BFü odd");
    assertThat(stomp.message().header("k\t")).isEqualTo("\uFFFF\uFEFFü");
  }

  @Test
  void stompClientsGetOnlyHeadersThatTheyCanParse() throws IOException {
    try (RawStomp older = RawStomp.connect(broker.port(), "accept-version:1.1")) {
      older.subscribe("/topic/" + name);
      mqtt.publish(name, "odd", 1, 0, 0x03, string("json"), 0x26, string("note"), string("a\rb"));
      assertThat(older.message().headers())
          .containsEntry("note", "a\\\\rb")
          .containsEntry("original-content-type", "json")
          .doesNotContainKey("content-type");
    }
  }

  @ParameterizedTest
  @EnumSource(Client.class)
  void aStompReplyToMayHaveAnAcceptorsPrefix(Client client) throws Exception {
    MessageConsumer consumer = open(client).createConsumer(jms.createTopic(name));
    stomp.subscribe("/topic/" + name).send("/topic/" + name, "ask", "reply-to:jms.topic.answers");
    assertThat(((Topic) next(consumer).getJMSReplyTo()).getTopicName()).isEqualTo("answers");
    assertThat(stomp.message().headers())
        .containsEntry("reply-to", "jms.topic.answers")
        .doesNotContainKey("resolved-reply-to");
  }

  @Test
  void mqttJsAndStompJsTalkOverWebSocket() {
    Path script = BrokerProcess.CHECKOUT.resolve("it/src/test/js/mqtt-and-stomp.mjs");
    assertThat(
            Commands.run(
                "node", script, broker.port(), BrokerProcess.USER, BrokerProcess.PASSWORD, name))
        .contains("all arrived");
  }

  private String mosquitto(String tool, String version, Object... arguments) {
    Stream<Object> common =
        Stream.of(
            tool,
            "-h",
            "127.0.0.1",
            "-p",
            broker.port(),
            "-u",
            BrokerProcess.USER,
            "-P",
            BrokerProcess.PASSWORD,
            "-V",
            version,
            "-q",
            2);
    return Commands.run(Stream.concat(common, Stream.of(arguments)).toArray());
  }

  private Session open(Client client) throws JMSException {
    connection = broker.connect(client);
    jms = connection.createSession();
    return jms;
  }

  private static Message next(MessageConsumer consumer) throws JMSException {
    return requireNonNull(consumer.receive(Wait.PATIENCE.toMillis()), "no message came");
  }
}
