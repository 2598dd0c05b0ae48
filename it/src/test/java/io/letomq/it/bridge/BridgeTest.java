package io.letomq.it.bridge;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.cluster.bridge.Bridge.Direction;
import io.letomq.core.message.Body;
import io.letomq.core.message.NeutralFormat;
import io.letomq.core.plugin.Transformer;
import io.letomq.embedded.Leto;
import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Client;
import io.letomq.it.transport.Identity;
import io.letomq.testkit.Ports;
import io.letomq.testkit.Relay;
import io.letomq.testkit.Scratch;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What crosses a bridge between two Leto brokers, in either direction, over a link that fails. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@ExtendWith(WatchForLeaks.class)
class BridgeTest {
  /** Shouts, but fails in one way or another on four words, and passes a large body on. */
  public static final class Shouter implements Transformer {
    @Override
    public io.letomq.core.message.Message transform(io.letomq.core.message.Message message) {
      if (message.largeBody() != null) return message;
      String text = ((Body.Text) message.body()).text();
      if (text.equals("trip")) throw new IllegalStateException("tripped");
      if (text.equals("error")) throw new StackOverflowError();
      if (text.equals("null")) return null;
      while (text.equals("hang") && !Thread.interrupted()) LockSupport.park();
      return NeutralFormat.message(
          message.header(), message.envelope(), new Body.Text(text.toUpperCase(Locale.ROOT)));
    }
  }

  private final Scratch folder = new Scratch("bridge");
  private final Deque<AutoCloseable> opened = new ArrayDeque<>();
  private final Map<Direction, Relay> relays = new EnumMap<>(Direction.class);
  private Site near;
  private Site far;

  @BeforeAll
  void start() throws Exception {
    String rules =
        """
        address-settings:
          - {match: '#', max-delivery-attempts: 1}
          - {match: 'in.full.*', max-size-messages: 50, address-full-policy: FAIL}
          - {match: 'in.blocked.*', max-size-messages: 50, address-full-policy: BLOCK}
        addresses:
          - {name: in.topic.PUSH, multicast: [{name: a.PUSH}, {name: b.PUSH}]}
          - {name: in.topic.PULL, multicast: [{name: a.PULL}, {name: b.PULL}]}
        """;
    far = new Site(opened(Embedded.start(folder.resolve("far"), rules)).port());
    StringBuilder bridges = new StringBuilder("bridges:\n");
    for (Direction direction : Direction.values()) {
      relays.put(direction, opened(new Relay(far.port())));
      Map.of(
              "kinds", "",
              "full", "",
              "blocked", "",
              "topic", "",
              "filtered", "filter: 'region = ''eu'''",
              "loud", "transformer: {class-name: '" + Shouter.class.getName() + "'}",
              "cut", "window: 50")
          .forEach(
              (name, more) ->
                  bridges.append(
                      Site.bridge(
                          out(name, direction),
                          in(name, direction),
                          name.equals("cut") ? relays.get(direction).port() : far.port(),
                          "direction: " + direction + ", " + more)));
    }
    near = new Site(opened(Embedded.start(folder.resolve("near"), rules + bridges)).port());
  }

  @AfterAll
  void stop() throws Exception {
    while (!opened.isEmpty()) opened.pop().close();
    folder.close();
  }

  @ParameterizedTest
  @CsvSource({"PUSH, AMQP", "PUSH, CORE", "PULL, AMQP", "PULL, CORE"})
  void aMessageArrivesAsItWasSent(Direction direction, Client client) throws Exception {
    byte[] large = Site.noise(3_000_000);
    try (JMSContext from = source(direction).open(client);
        JMSContext to = target(direction).open(client)) {
      Queue out = from.createQueue(out("kinds", direction));
      JMSConsumer consumer = to.createConsumer(to.createQueue(in("kinds", direction)));
      MapMessage sent = from.createMapMessage();
      sent.setChar("initial", 'é');
      sent.setShortProperty("size", (short) 7);
      sent.setStringProperty("JMSXGroupID", "group");
      sent.setJMSCorrelationID("order-1");
      from.createProducer().setPriority(8).setTimeToLive(600_000).send(out, sent);
      Message arrived = consumer.receive(Site.PATIENCE_MS);
      assertThat(((MapMessage) arrived).getObject("initial")).isEqualTo('é');
      assertThat(arrived.getObjectProperty("size")).isEqualTo((short) 7);
      assertThat(arrived.getStringProperty("JMSXGroupID")).isEqualTo("group");
      assertThat(arrived.getJMSCorrelationID()).isEqualTo("order-1");
      assertThat(arrived.getJMSMessageID()).isEqualTo(sent.getJMSMessageID());
      assertThat(arrived.getJMSPriority()).isEqualTo(8);
      assertThat(arrived.getJMSExpiration()).isEqualTo(sent.getJMSExpiration());
      assertThat(arrived.getJMSRedelivered()).isFalse();

      long before = System.currentTimeMillis();
      from.createProducer().setDeliveryDelay(300).send(out, "later");
      assertThat(consumer.receiveBody(String.class, Site.PATIENCE_MS)).isEqualTo("later");
      assertThat(System.currentTimeMillis() - before).isGreaterThanOrEqualTo(290);

      from.createProducer().setDeliveryMode(DeliveryMode.NON_PERSISTENT).send(out, large);
      Message bulky = consumer.receive(Site.PATIENCE_MS);
      assertThat(bulky.getJMSDeliveryMode()).isEqualTo(DeliveryMode.NON_PERSISTENT);
      assertThat(bulky.getBody(byte[].class)).isEqualTo(large);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aFilterLeavesTheRestInTheQueue(Direction direction) throws Exception {
    try (JMSContext from = source(direction).open(Client.AMQP)) {
      for (String region : List.of("us", "eu"))
        from.createProducer()
            .setProperty("region", region)
            .send(from.createQueue(out("filtered", direction)), region);
    }
    target(direction).expect(in("filtered", direction), List.of("eu"));
    source(direction).expect(out("filtered", direction), List.of("us"));
  }

  @ParameterizedTest
  @EnumSource
  void aTopicGetsItForEachSubscription(Direction direction) throws Exception {
    source(direction).send(out("topic", direction), List.of("news"));
    target(direction).awaitDepth("a." + direction, 1);
    target(direction).awaitDepth("b." + direction, 1);
  }

  @ParameterizedTest
  @EnumSource
  void whatATransformerTripsOverBecomesADeadLetterAndTheRestGoesOn(Direction direction)
      throws Exception {
    source(direction)
        .send(out("loud", direction), List.of("a", "trip", "error", "b", "null", "hang", "c"));
    target(direction).expect(in("loud", direction), List.of("A", "B", "C"));
    source(direction).expect("DLQ", List.of("trip", "error", "null", "hang"));

    List<String> more = new ArrayList<>(Site.numbers(0, 2_000));
    more.add(1_000, "7".repeat(3_000_000));
    source(direction).send(out("loud", direction), more);
    target(direction).expect(in("loud", direction), more);
  }

  @ParameterizedTest
  @CsvSource({"PUSH, full", "PUSH, blocked", "PULL, full", "PULL, blocked"})
  void aFullAddressHoldsMessagesBackInOrder(Direction direction, String name) throws Exception {
    source(direction).send(out(name, direction), Site.numbers(0, 400));
    source(direction).awaitDepth(out(name, direction), 350);
    target(direction).expect(in(name, direction), Site.numbers(0, 400));
  }

  @ParameterizedTest
  @EnumSource
  void cutsNeitherLoseNorDoubleNorReorder(Direction direction) throws Exception {
    Relay relay = relays.get(direction);
    Site target = target(direction);
    String in = in("cut", direction);
    int sent = 0;
    relay.delay(Duration.ofMillis(20));
    for (int cut = 0; cut < 3; cut++) {
      target.awaitDepth(in, sent);
      source(direction).send(out("cut", direction), Site.numbers(sent, sent + 500));
      target.awaitMoreThan(in, sent);
      sent += 500;
      relay.cut();
    }
    source(direction).awaitDepth(out("cut", direction), 0);
    target.expect(in, Site.numbers(0, sent));
  }

  @ParameterizedTest
  @EnumSource
  void aLinkThatGoesSilentIsGivenUpForTheNextUrl(Direction direction) throws Exception {
    try (Relay first = new Relay(far.port())) {
      String urls = "amqp://127.0.0.1:%d, amqp://127.0.0.1:%d".formatted(first.port(), far.port());
      String out = out("silent", direction);
      String in = in("silent", direction);
      String bridge =
          Site.bridge(out, in, urls, "window: 50, idle-timeout: 1s, direction: " + direction);
      try (Leto broker = Embedded.start(folder.resolve("silent"), "bridges:\n" + bridge)) {
        Site source = direction == Direction.PUSH ? new Site(broker.port()) : far;
        Site target = direction == Direction.PUSH ? far : new Site(broker.port());
        first.delay(Duration.ofMillis(20));
        source.send(out, Site.numbers(0, 2000));
        target.awaitMoreThan(in, 0);
        first.silence();
        source.awaitDepth(out, 0);
        // What the dead connection still held arrives now.
        first.heal();
        target.expect(in, Site.numbers(0, 2000));
      }
    }
  }

  @Test
  void aMessageThatTheOtherBrokerCanNeverTakeBecomesADeadLetter() throws Exception {
    try (Leto small = Embedded.start(folder.resolve("small"), "limits: {max-message-size: 10KiB}");
        Leto branch =
            Embedded.start(
                folder.resolve("branch"),
                "bridges:\n" + Site.bridge("out", "in", small.port(), ""))) {
      String huge = "x".repeat(20_000);
      new Site(branch.port()).send("out", List.of("1", huge, "2"));
      new Site(small.port()).expect("in", List.of("1", "2"));
      new Site(branch.port()).expect("DLQ", List.of(huge));
    }
  }

  @Test
  void overTlsACertificateIsTheLoginAndAStrangerIsNotTrusted() throws Exception {
    Identity authority = Identity.of("authority", null);
    Identity admin = Identity.of(BrokerProcess.USER, authority);
    Path files = Files.createDirectories(folder.resolve("tls"));
    Identity.pem(files.resolve("ca.crt"), authority.certificate());
    Identity.pem(files.resolve("admin.crt"), admin.certificate());
    Identity.pem(files.resolve("admin.key"), admin.key());
    int port = Ports.free();
    String secure =
        """
        acceptors:
          - {url: 'tcp://127.0.0.1:0'}
          - {url: 'tcp://127.0.0.1:%d', tls: {certificate: admin.crt, key: admin.key, client-ca: ca.crt}}
        """;
    String bridge =
        "  - {name: %1$s, queue-name: %1$s, forwarding-address: in, url: 'amqps://%2$s:%3$d',"
            + " tls: {%4$scertificate: admin.crt, key: admin.key}}\n";
    String bridges =
        "bridges:\n"
            + bridge.formatted("stranger", "127.0.0.1", port, "")
            + bridge.formatted("misnamed", "localhost", port, "ca: ca.crt, ")
            + bridge.formatted("trusted", "127.0.0.1", port, "ca: ca.crt, ");
    try (Leto hq = Embedded.start(files, secure.formatted(port));
        Leto branch = Embedded.start(files, bridges)) {
      for (String queue : List.of("stranger", "misnamed", "trusted"))
        new Site(branch.port()).send(queue, List.of(queue));
      new Site(hq.port()).expect("in", List.of("trusted"));
    }
  }

  private Site source(Direction direction) {
    return direction == Direction.PUSH ? near : far;
  }

  private Site target(Direction direction) {
    return direction == Direction.PUSH ? far : near;
  }

  private static String out(String name, Direction direction) {
    return "out." + name + "." + direction;
  }

  private static String in(String name, Direction direction) {
    return "in." + name + "." + direction;
  }

  private <T extends AutoCloseable> T opened(T resource) {
    opened.push(resource);
    return resource;
  }
}
