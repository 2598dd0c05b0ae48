package io.letomq.it.crossprotocol;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Client;
import io.letomq.it.harness.JmsFixture;
import io.letomq.it.harness.Setup;
import io.letomq.it.harness.Store;
import io.letomq.it.mqtt.RawMqtt;
import io.letomq.it.stomp.RawStomp;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import jakarta.jms.StreamMessage;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.qpid.protonj2.client.Connection;
import org.apache.qpid.protonj2.client.ConnectionOptions;
import org.apache.qpid.protonj2.client.StreamSenderMessage;
import org.apache.qpid.protonj2.client.exceptions.ClientException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.json.JsonMapper;

/** Bodies that are too long to be held in memory reach the other protocols whole. */
class LargeConversionTest extends JmsFixture {
  private static final String WORDS = "Grüße, \"世界\" 🚀\n";
  private static final JsonMapper JSON = JsonMapper.shared();

  private RawStomp stomp;

  @Override
  protected Setup setup() {
    return BrokerProcess.on(Store.JOURNAL);
  }

  @BeforeEach
  void subscribe() throws IOException {
    stomp = closedAfterTest(RawStomp.connect(broker.port())).subscribe("/topic/" + name);
  }

  @Test
  void aCoreTextOfTwentyMegabytesReachesEveryProtocol() throws Exception {
    String text = WORDS.repeat(10_000_000 / WORDS.length());
    MessageConsumer amqp = subscriber(Client.AMQP);
    RawMqtt mqtt = closedAfterTest(RawMqtt.login(broker.port(), name).connect()).subscribe(name, 2);
    Session core = sessionOf(Client.CORE);
    send(core, core.createTopic(name), text);
    assertSame(text(receive(amqp)), text);
    assertSame(mqtt.take().text(), text);
    assertSame(stomp.message().text(), text);
  }

  @ParameterizedTest
  @CsvSource({"CORE,AMQP", "AMQP,CORE", "OPENWIRE,CORE", "AMQP,OPENWIRE"})
  void aMapKeepsItsValues(Client from, Client to) throws Exception {
    MessageConsumer consumer = subscriber(to);
    Session sender = sessionOf(from);
    Map<String, Object> values = new LinkedHashMap<>();
    for (Object value : values()) values.put("key" + values.size(), value);
    // The ActiveMQ client misreads characters beyond U+FFFF in a map, even those that it wrote.
    if (to == Client.OPENWIRE)
      values.replaceAll(
          (key, value) -> value instanceof String text ? text.replace("🚀", "") : value);
    MapMessage sent = sender.createMapMessage();
    for (var entry : values.entrySet()) sent.setObject(entry.getKey(), entry.getValue());
    sender.createProducer(sender.createTopic(name)).send(sent);
    MapMessage received = (MapMessage) receive(consumer);
    for (var entry : values.entrySet())
      assertSame(received.getObject(entry.getKey()), entry.getValue());
    assertJson(stomp.message().text(), values);
  }

  @ParameterizedTest
  @CsvSource({"CORE,AMQP", "AMQP,CORE", "OPENWIRE,CORE", "AMQP,OPENWIRE"})
  void aStreamKeepsItsValues(Client from, Client to) throws Exception {
    MessageConsumer consumer = subscriber(to);
    Session sender = sessionOf(from);
    List<Object> values = values();
    StreamMessage sent = sender.createStreamMessage();
    for (Object value : values) sent.writeObject(value);
    sender.createProducer(sender.createTopic(name)).send(sent);
    StreamMessage received = (StreamMessage) receive(consumer);
    for (Object value : values) assertSame(received.readObject(), value);
    RawStomp.Frame frame = stomp.message();
    assertJson(frame.text(), values);
    assertThat(frame.header("content-type")).isEqualTo("application/json");
  }

  @ParameterizedTest
  @EnumSource(Client.class)
  void textIsDecodedFromItsCharsetOrElseArrivesAsBytes(Client client) throws Exception {
    MessageConsumer consumer = subscriber(client);
    String text = WORDS.repeat(100_000);
    byte[] damaged = text.getBytes(UTF_8);
    damaged[damaged.length - 1] = -1;
    RawStomp sender = closedAfterTest(RawStomp.connect(broker.port()));
    sender.send("/topic/" + name, text.getBytes(UTF_16), "content-type:text/plain;charset=utf-16");
    sender.send("/topic/" + name, text.getBytes(UTF_8), "content-type:text/plain");
    sender.send("/topic/" + name, damaged, "content-type:text/plain");
    assertSame(text(receive(consumer)), text);
    assertSame(text(receive(consumer)), text);
    assertSame(receive(consumer).getBody(byte[].class), damaged);
  }

  @Test
  void manyDataSectionsAreJoined() throws Exception {
    MessageConsumer consumer = subscriber(Client.CORE);
    byte[] bytes = noise(3_000_000);
    StreamSenderMessage message = protonj2().openStreamSender(name).beginMessage();
    try (OutputStream body = message.body()) {
      for (int at = 0; at < bytes.length; at += 100_000) {
        body.write(bytes, at, 100_000);
        body.flush();
      }
    }
    assertSame(receive(consumer).getBody(byte[].class), bytes);
    assertSame(stomp.message().body(), bytes);
  }

  @ParameterizedTest
  @CsvSource({"10", "200000"})
  void aNestedMapReachesCoreAsJson(int count) throws Exception {
    MessageConsumer consumer = subscriber(Client.CORE);
    Object nested =
        Map.of(
            7,
            List.of(Map.of(), List.of("a", Map.of("b", true))),
            "readings",
            new Random(1).doubles(count).toArray());
    protonj2()
        .openSender(name)
        .send(org.apache.qpid.protonj2.client.Message.create(nested))
        .awaitAccepted();
    Message received = receive(consumer);
    assertJson(text(received), nested);
    assertJson(stomp.message().text(), nested);
  }

  /** Short and long values of each type, so that the store's chunks end within all kinds. */
  private static List<Object> values() {
    Random random = new Random(7);
    List<Object> values = new ArrayList<>();
    for (int i = 0; i < 4000; i++) {
      boolean isLong = i % 500 == 0;
      values.addAll(
          List.of(
              i,
              random.nextLong(),
              random.nextDouble(),
              i % 2 == 0,
              WORDS.repeat(isLong ? 2000 + 5 * i : random.nextInt(20)),
              noise(isLong ? 65_536 + 100 * i : 1 + random.nextInt(200))));
    }
    return values;
  }

  /** A failure must not print megabytes. */
  private static void assertSame(Object actual, Object expected) {
    assertThat(Arrays.deepEquals(new Object[] {actual}, new Object[] {expected}))
        .as("the value is what was sent")
        .isTrue();
  }

  private static void assertJson(String actual, Object expected) {
    assertThat(JSON.readTree(actual).equals(JSON.readTree(JSON.writeValueAsString(expected))))
        .as("the JSON is what was sent")
        .isTrue();
  }

  private Session sessionOf(Client client) throws JMSException {
    return closedAfterTest(broker.connect(client)).createSession();
  }

  private MessageConsumer subscriber(Client client) throws JMSException {
    Session reader = sessionOf(client);
    return reader.createConsumer(reader.createTopic(name));
  }

  private Connection protonj2() throws ClientException {
    return closedAfterTest(org.apache.qpid.protonj2.client.Client.create())
        .connect(
            "127.0.0.1",
            broker.port(),
            new ConnectionOptions().user(BrokerProcess.USER).password(BrokerProcess.PASSWORD));
  }
}
