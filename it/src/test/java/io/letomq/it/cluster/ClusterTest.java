package io.letomq.it.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Client;
import io.letomq.it.harness.Store;
import io.letomq.it.harness.Wait;
import io.letomq.it.mqtt.RawMqtt;
import io.letomq.testkit.Ports;
import io.letomq.testkit.TestDatabase;
import io.letomq.testkit.TestPostgres;
import jakarta.jms.BytesMessage;
import jakarta.jms.Connection;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.activemq.artemis.api.core.BroadcastEndpoint;
import org.apache.activemq.artemis.api.core.DiscoveryGroupConfiguration;
import org.apache.activemq.artemis.api.core.client.ActiveMQClient;
import org.apache.activemq.artemis.api.core.client.ClientSessionFactory;
import org.apache.activemq.artemis.api.core.client.ServerLocator;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Three members that nobody has listed: the hub meets one in a database and the other by heartbeat,
 * and those two hear of each other from the hub.
 */
class ClusterTest {
  /** Loopback's broadcast address, which no packet leaves the machine by. */
  private static final String GROUP = "127.255.255.255";

  private static final int GROUP_PORT = Ports.free();
  private static final String BROADCAST =
      "broadcast: {group-address: %s, group-port: %d, local-bind-address: 127.0.0.1, broadcast-period: 200ms}\n"
          .formatted(GROUP, GROUP_PORT);
  private static final long WAIT_MS = Wait.PATIENCE.toMillis();

  private static BrokerProcess hub;
  private static BrokerProcess east;
  private static BrokerProcess west;

  @BeforeAll
  static void start() throws IOException {
    TestDatabase database = TestPostgres.newDatabase();
    String table =
        "database: {url: '%s', user: %s, password: %s, refresh-period: 200ms}\n"
            .formatted(database.url(), database.user(), database.password());
    hub =
        BrokerProcess.on(database)
            .yaml(Members.yaml("database: {}\n" + BROADCAST))
            .create()
            .launch();
    east = BrokerProcess.on(Store.JOURNAL).yaml(Members.yaml(table)).create().launch();
    west = BrokerProcess.on(Store.JOURNAL).yaml(Members.yaml(BROADCAST)).create().launch();
    for (BrokerProcess member : List.of(hub, east, west))
      Members.awaitReachable(member.awaitLive(), 2);
  }

  @AfterAll
  static void stop() {
    Stream.of(hub, east, west).filter(Objects::nonNull).forEach(BrokerProcess::close);
  }

  @ParameterizedTest
  @CsvSource({
    "AMQP, AMQP, true",
    "CORE, CORE, true",
    "AMQP, CORE, true",
    "CORE, AMQP, true",
    "AMQP, CORE, false",
    "CORE, AMQP, false"
  })
  void aReplyFindsItsTemporaryDestinationOnAnotherMember(
      Client asker, Client server, boolean toQueue) throws JMSException {
    try (Connection asking = east.connect(asker);
        Connection serving = west.connect(server)) {
      Session questions = asking.createSession();
      Session answers = serving.createSession();
      MessageConsumer service = answers.createConsumer(answers.createQueue("service"));
      Destination replyTo =
          toQueue ? questions.createTemporaryQueue() : questions.createTemporaryTopic();
      MessageConsumer replies = questions.createConsumer(replyTo);
      Message question = questions.createTextMessage("question");
      question.setJMSReplyTo(replyTo);
      questions.createProducer(questions.createQueue("service")).send(question);

      Message asked = service.receive(WAIT_MS);
      assertThat(asked.propertyExists("_LETO_ITINERARY")).isFalse();
      answers.createProducer(asked.getJMSReplyTo()).send(answers.createTextMessage("answer"));
      assertThat(replies.receive(WAIT_MS).getBody(String.class)).isEqualTo("answer");
    }
  }

  @ParameterizedTest
  @EnumSource
  void aLargeMessageIsRedistributedAndPublishedWhole(Client client) throws JMSException {
    byte[] body = new byte[3 << 20];
    new Random(1).nextBytes(body);
    try (Connection here = hub.connect(client);
        Connection one = east.connect(client);
        Connection other = west.connect(client)) {
      Session session = here.createSession();
      BytesMessage message = session.createBytesMessage();
      message.writeBytes(body);
      session.createProducer(session.createQueue("large")).send(message);
      List<MessageConsumer> consumers =
          List.of(
              one.createSession().createConsumer(session.createQueue("large")),
              one.createSession().createConsumer(session.createTopic("films")),
              other.createSession().createConsumer(session.createTopic("films")));
      Members.awaitConsumers(hub, 3);
      session.createProducer(session.createTopic("films")).send(message);
      for (MessageConsumer consumer : consumers)
        assertThat(consumer.receive(WAIT_MS).getBody(byte[].class)).isEqualTo(body);
    }
  }

  @Test
  void anMqttWildcardHearsWhatIsPublishedOnAnotherMember() throws Exception {
    Members.awaitConsumers(west, 0);
    try (RawMqtt subscriber =
            RawMqtt.login(east.port(), "display").connect().subscribe("sensors/+/heat", 1);
        RawMqtt sensor = RawMqtt.login(west.port(), "sensor").connect()) {
      Members.awaitConsumers(west, 1);
      sensor.publish("sensors/attic/heat", "31");
      assertThat(subscriber.take())
          .returns("sensors/attic/heat", RawMqtt.Received::topic)
          .returns("31", RawMqtt.Received::text);
    }
  }

  @Test
  void aCoreClientLearnsOfTheMembersOnceItHasLoggedIn() throws Exception {
    try (ServerLocator locator =
            ActiveMQClient.createServerLocator("tcp://127.0.0.1:" + east.port());
        ClientSessionFactory factory = locator.createSessionFactory()) {
      assertThat(locator.getTopology().getMembers()).hasSize(1);
      factory
          .createSession(BrokerProcess.USER, BrokerProcess.PASSWORD, false, true, true, false, 0)
          .close();
      Wait.until("the topology", () -> locator.getTopology().getMembers().size() == 3);
      assertThat(locator.getTopology().getMembers())
          .extracting(
              member -> Integer.parseInt(member.getPrimary().getParams().get("port").toString()))
          .containsExactlyInAnyOrder(hub.port(), east.port(), west.port());
    }
  }

  @Test
  void theArtemisClientFindsAMemberByItsHeartbeat() throws Exception {
    var discovery =
        new DiscoveryGroupConfiguration()
            .setDiscoveryInitialWaitTimeout(WAIT_MS)
            .setBroadcastEndpointFactory(LoopbackEndpoint::new);
    try (ServerLocator locator = ActiveMQClient.createServerLocatorWithoutHA(discovery);
        ClientSessionFactory factory = locator.createSessionFactory()) {
      assertThat(factory.getConnectorConfiguration().getParams().get("port"))
          .isIn("" + hub.port(), "" + west.port());
    }
  }

  @Test
  void aStrangerIsKeptOutAndAMemberThatIsGoneCanBeForgotten() throws Exception {
    try (BrokerProcess visitor = BrokerProcess.on(Store.JOURNAL).create()) {
      String bare = Files.readString(visitor.configFile());
      String member = Members.yaml(BROADCAST + Members.listing(IntStream.of(east.port())));
      Files.writeString(
          visitor.configFile(), bare + member.replace(BrokerProcess.PASSWORD, "a-guess"));
      visitor.start().awaitOutput("was refused");
      assertThat(visitor.leto("cluster", "links").output())
          .contains("down", "the same cluster name, user and password")
          .doesNotContain("a-guess");
      hub.awaitOutput("is not signed with this cluster's user and password");
      assertThat(Members.list(hub, "/members")).hasSize(2);

      Files.writeString(visitor.configFile(), bare + member);
      visitor.killAndRestart();
      for (BrokerProcess old : List.of(hub, east, west)) Members.awaitReachable(old, 3);
      try (Connection connection = visitor.connect(Client.AMQP)) {
        Session session = connection.createSession();
        session.createSharedDurableConsumer(session.createTopic("memos"), "visitor");
        Members.awaitConsumers(hub, 1);
      }
      visitor.kill();
      for (BrokerProcess old : List.of(hub, east, west)) Members.awaitReachable(old, 2);

      String name = "node-" + visitor.port();
      try (Connection connection = hub.connect(Client.AMQP)) {
        Session session = connection.createSession();
        session
            .createProducer(session.createTopic("memos"))
            .send(session.createTextMessage("memo"));
      }
      assertThat(hub.leto("cluster", "members").output()).containsPattern(name + " .* UNREACHABLE");
      assertThat(hub.send(hub.adminRequest("/metrics")).body())
          .containsPattern("leto_member_reachable\\{.*" + name + "\"} 0")
          .containsPattern("leto_member_backlog\\{.*" + name + "\"} [1-9]")
          .containsPattern("leto_link_connected\\{kind=\"member\".*} 1");
      assertThat(hub.leto("cluster", "forget", name).output())
          .contains("0 routed again", "1 dead letters, since they have nowhere to go");
      for (BrokerProcess old : List.of(east, west))
        assertThat(old.send(old.adminRequest("/api/members/" + name).DELETE()).statusCode())
            .isEqualTo(200);
      assertThat(Members.list(hub, "/members")).hasSize(2);
    }
  }

  /** The client's own endpoint insists on a multicast group, which would leave loopback. */
  private static final class LoopbackEndpoint implements BroadcastEndpoint {
    private DatagramSocket socket;

    @Override
    public void openClient() throws IOException {
      socket = new DatagramSocket(null);
      socket.setReuseAddress(true);
      socket.bind(new InetSocketAddress(GROUP, GROUP_PORT));
    }

    @Override
    public byte[] receiveBroadcast() throws IOException {
      DatagramPacket packet = new DatagramPacket(new byte[4096], 4096);
      socket.receive(packet);
      return packet.getData();
    }

    @Override
    public byte[] receiveBroadcast(long time, TimeUnit unit) throws IOException {
      return receiveBroadcast();
    }

    @Override
    public void close(boolean isBroadcast) {
      socket.close();
    }

    @Override
    public void openBroadcaster() {
      throw new UnsupportedOperationException("a client only listens");
    }

    @Override
    public void broadcast(byte[] data) {
      throw new UnsupportedOperationException("a client only listens");
    }
  }
}
