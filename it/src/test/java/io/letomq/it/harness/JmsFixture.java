package io.letomq.it.harness;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.Destination;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.QueueBrowser;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Enumeration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.stream.IntStream;
import org.apache.qpid.jms.message.JmsMessage;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.TestInstance;

/**
 * One broker for a class of JMS tests, and for each test a session and a name that no other uses.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
public abstract class JmsFixture {
  /** How long something that must happen may take. */
  protected static final long PATIENCE_MS = 30_000;

  /** How long something that must not happen is waited for. */
  protected static final long SILENCE_MS = 400;

  protected BrokerProcess broker;
  protected String name;

  /** Acknowledges automatically, on a connection of its own. A restart replaces it. */
  protected Session session;

  /** The queue called {@link #name}. */
  protected Queue queue;

  private final Deque<AutoCloseable> opened = new ConcurrentLinkedDeque<>();
  private int tests;

  /** The broker that the tests share. */
  protected Setup setup() throws Exception {
    return BrokerProcess.on(Store.chosen());
  }

  protected Client client() {
    return Client.AMQP;
  }

  @BeforeAll
  protected void startBroker() throws Exception {
    broker = setup().start();
  }

  @BeforeEach
  protected void openSession(TestInfo test) throws Exception {
    if (!broker.alive()) broker.start();
    name = test.getTestMethod().orElseThrow().getName() + ++tests;
    session = newSession(Session.AUTO_ACKNOWLEDGE);
    queue = session.createQueue(name);
  }

  @AfterEach
  protected void closeClients() {
    while (!opened.isEmpty()) {
      try {
        opened.pop().close();
      } catch (Exception alreadyBroken) {
        // A test may have cut this connection or killed its broker.
      }
    }
  }

  @AfterAll
  protected void closeBroker() throws Exception {
    if (broker != null) broker.close();
  }

  /** Kills the broker under its clients with SIGKILL and starts it again. */
  protected void killAndRestart() throws Exception {
    broker.kill();
    closeClients();
    broker.start();
    session = newSession(Session.AUTO_ACKNOWLEDGE);
  }

  protected <T extends AutoCloseable> T closedAfterTest(T resource) {
    opened.push(resource);
    return resource;
  }

  /** A factory of the chosen client, with the URL options in that client's dialect. */
  protected ConnectionFactory factory(String amqpOptions, String coreOptions) {
    return factory(amqpOptions, coreOptions, "");
  }

  protected ConnectionFactory factory(String amqp, String core, String openWire) {
    String options = client() == Client.AMQP ? amqp : client() == Client.CORE ? core : openWire;
    return client().factory(broker.port(), options);
  }

  protected Connection connect() throws JMSException {
    return closedAfterTest(broker.connect(client()));
  }

  protected Connection connect(ConnectionFactory factory) throws JMSException {
    Connection connection =
        closedAfterTest(factory.createConnection(BrokerProcess.USER, BrokerProcess.PASSWORD));
    connection.start();
    return connection;
  }

  protected Connection connectWithId(String clientId) throws JMSException {
    Connection connection =
        closedAfterTest(
            factory("", "").createConnection(BrokerProcess.USER, BrokerProcess.PASSWORD));
    connection.setClientID(clientId);
    connection.start();
    return connection;
  }

  protected Connection connectWithoutPrefetch() throws JMSException {
    return connect(
        factory("jms.prefetchPolicy.all=0", "consumerWindowSize=0", "jms.prefetchPolicy.all=0"));
  }

  /** A session on a connection of its own. */
  protected Session newSession(int mode) throws JMSException {
    return connect().createSession(mode);
  }

  /** A consumer on a connection of its own. */
  protected MessageConsumer newConsumer(Destination from) throws JMSException {
    return newSession(Session.AUTO_ACKNOWLEDGE).createConsumer(from);
  }

  protected TextMessage message(String text, Map<String, ?> properties) throws JMSException {
    TextMessage message = session.createTextMessage(text);
    for (var property : properties.entrySet())
      message.setObjectProperty(property.getKey(), property.getValue());
    return message;
  }

  protected void send(Destination to, Message message) throws JMSException {
    try (MessageProducer producer = session.createProducer(to)) {
      producer.send(message);
    }
  }

  protected void send(Destination to, String text, Map<String, ?> properties) throws JMSException {
    send(to, message(text, properties));
  }

  protected void send(Destination to, String... texts) throws JMSException {
    send(session, to, texts);
  }

  protected static void send(Session sender, Destination to, String... texts) throws JMSException {
    try (MessageProducer producer = sender.createProducer(to)) {
      for (String text : texts) producer.send(sender.createTextMessage(text));
    }
  }

  /** Sends many persistent messages in one transaction, which is quicker than one by one. */
  protected void fill(Destination to, String... texts) throws JMSException {
    try (Session sender = newSession(Session.SESSION_TRANSACTED)) {
      send(sender, to, texts);
      sender.commit();
    }
  }

  protected static Message receive(MessageConsumer consumer) throws JMSException {
    Message message = consumer.receive(PATIENCE_MS);
    assertNotNull(message, "no message arrived");
    return message;
  }

  /** Asserts that these texts arrive next, in this order, and returns the last message. */
  protected static Message expect(MessageConsumer consumer, String... texts) throws JMSException {
    Message last = null;
    for (String text : texts) {
      last = consumer.receive(PATIENCE_MS);
      assertNotNull(last, () -> "\"" + text + "\" did not arrive");
      assertEquals(text, text(last));
    }
    return last;
  }

  protected static void expectOnly(MessageConsumer consumer, String... texts) throws JMSException {
    expect(consumer, texts);
    expectNothing(consumer);
  }

  protected static void expectNothing(MessageConsumer consumer) throws JMSException {
    Message stray = consumer.receive(SILENCE_MS);
    if (stray != null)
      fail("did not expect " + (stray instanceof TextMessage ? '"' + text(stray) + '"' : stray));
  }

  /** Empties a queue and asserts that it held these texts, in this order, and no more. */
  protected void assertHolds(Destination from, String... texts) throws JMSException {
    try (MessageConsumer consumer = session.createConsumer(from)) {
      expectOnly(consumer, texts);
    }
  }

  protected void assertEmpty(Destination from) throws JMSException {
    assertHolds(from);
  }

  /**
   * Waits until a queue that held a message is deleted: it is then unknown, or made anew and empty.
   */
  protected void awaitDeletion(String queueName) throws Exception {
    Wait.until(
        "the deletion of " + queueName,
        () -> {
          Thread.sleep(1000); // A browser is a consumer, and would keep the queue in use.
          try {
            return browse(session, session.createQueue(queueName), null).isEmpty();
          } catch (InvalidDestinationException unknown) {
            return true;
          }
        });
  }

  /** Receives from the consumers in turn until they have this many texts between them. */
  protected static List<List<String>> shares(int total, MessageConsumer... consumers)
      throws JMSException {
    List<List<String>> shares = new ArrayList<>();
    for (int i = 0; i < consumers.length; i++) shares.add(new ArrayList<>());
    long deadline = System.currentTimeMillis() + 3 * PATIENCE_MS;
    for (int received = 0, turn = 0; received < total; turn = (turn + 1) % consumers.length) {
      if (System.currentTimeMillis() > deadline)
        fail("only " + received + " of " + total + " messages arrived");
      Message message = consumers[turn].receive(20);
      if (message != null && shares.get(turn).add(text(message))) received++;
    }
    for (MessageConsumer consumer : consumers) expectNothing(consumer);
    return shares;
  }

  /** Asserts that the shares, taken together, hold each of these texts once. */
  protected static void assertEachOnce(String[] texts, List<List<String>> shares) {
    assertEquals(
        List.of(texts).stream().sorted().toList(),
        shares.stream().flatMap(List::stream).sorted().toList());
  }

  /** Asserts that the delay has passed since the start, allowing for the rounding of two clocks. */
  protected static void assertWaited(long delayMs, long startMs) {
    long waited = System.currentTimeMillis() - startMs;
    assertTrue(waited >= delayMs - 20, "arrived after " + waited + " ms, not " + delayMs);
  }

  protected static List<String> browse(Session reader, Queue from, String selector)
      throws JMSException {
    try (QueueBrowser browser = reader.createBrowser(from, selector)) {
      List<String> texts = new ArrayList<>();
      for (Enumeration<?> all = browser.getEnumeration(); all.hasMoreElements(); ) {
        texts.add(text((Message) all.nextElement()));
      }
      return texts;
    }
  }

  protected static String text(Message message) throws JMSException {
    return message.getBody(String.class);
  }

  protected static int deliveryCount(Message message) throws JMSException {
    return message.getIntProperty("JMSXDeliveryCount");
  }

  /**
   * What the broker noted on a message it moved: Core's _AMQ_ORIG_QUEUE is AMQP's annotation
   * x-opt-ORIG-QUEUE.
   */
  protected static Object note(Message moved, String key) throws JMSException {
    return moved instanceof JmsMessage amqp
        ? amqp.getFacade().getTracingAnnotation("x-opt-" + key.replace('_', '-'))
        : moved.getObjectProperty("_AMQ_" + key);
  }

  /** The numbers from, inclusive, to until, exclusive, as texts. */
  protected static String[] numbers(int from, int until) {
    return IntStream.range(from, until).mapToObj(Integer::toString).toArray(String[]::new);
  }

  protected static byte[] noise(int size) {
    byte[] bytes = new byte[size];
    new Random(size).nextBytes(bytes);
    return bytes;
  }

  /**
   * A connection through a relay on loopback, which can be cut so that the client says no goodbye.
   */
  protected final class Line {
    public final Connection connection;
    private final Deque<Socket> sockets = new ConcurrentLinkedDeque<>();

    public Line() throws IOException, JMSException {
      try (ServerSocket entrance = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
        inBackground(
            () -> {
              Socket client = entrance.accept();
              Socket server = new Socket(InetAddress.getLoopbackAddress(), broker.port());
              sockets.addAll(List.of(client, server));
              inBackground(() -> client.getInputStream().transferTo(server.getOutputStream()));
              server.getInputStream().transferTo(client.getOutputStream());
            });
        closedAfterTest(this::cut);
        connection = connect(client().factory(entrance.getLocalPort(), ""));
      }
    }

    public void cut() throws IOException {
      for (Socket socket : sockets) socket.close();
    }

    private interface Pump {
      void run() throws IOException;
    }

    private static void inBackground(Pump pump) {
      Thread thread =
          new Thread(
              () -> {
                try {
                  pump.run();
                } catch (IOException cut) {
                  // The line's end is the pump's end.
                }
              });
      thread.setDaemon(true);
      thread.start();
    }
  }
}
