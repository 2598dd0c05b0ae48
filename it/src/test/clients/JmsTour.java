import jakarta.jms.BytesMessage;
import jakarta.jms.CompletionListener;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.InvalidClientIDException;
import jakarta.jms.JMSException;
import jakarta.jms.JMSSecurityException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.ObjectMessage;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.StreamMessage;
import jakarta.jms.TextMessage;
import jakarta.jms.Topic;
import jakarta.jms.XAConnection;
import jakarta.jms.XASession;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/**
 * JMS from end to end, for a client with a class path of its own. Each public method without
 * parameters is a test. It is compiled with that client's {@code Factory}.
 */
public final class JmsTour implements AutoCloseable {
  private static final long PATIENCE_MS = 60_000;

  private final int port;
  private final String user;
  private final String password;
  private final String name = "tour-" + UUID.randomUUID();
  private final Deque<Connection> connections = new ArrayDeque<>();
  private final Session session;
  private final Queue queue;

  public JmsTour(int port, String user, String password) throws JMSException {
    this.port = port;
    this.user = user;
    this.password = password;
    session = connect(null).createSession();
    queue = session.createQueue(name);
  }

  public void everyKindOfBodyArrivesWhole() throws JMSException {
    MapMessage map = session.createMapMessage();
    map.setLong("total", 1L << 40);
    StreamMessage stream = session.createStreamMessage();
    stream.writeString("first");
    stream.writeDouble(0.5);
    MessageProducer producer = session.createProducer(queue);
    producer.send(session.createTextMessage("Grüße 🙂"));
    producer.send(map);
    producer.send(stream);
    producer.send(session.createObjectMessage(42));
    MessageConsumer consumer = session.createConsumer(queue);
    expect(consumer, "Grüße 🙂");
    check(1L << 40, ((MapMessage) next(consumer)).getLong("total"));
    StreamMessage items = (StreamMessage) next(consumer);
    check(List.of("first", 0.5), List.of(items.readObject(), items.readObject()));
    check(42, ((ObjectMessage) next(consumer)).getObject());
    check(null, consumer.receiveNoWait());
  }

  public void headersArriveAsSent() throws JMSException {
    Message sent = session.createMessage();
    sent.setJMSCorrelationID("order-17");
    sent.setJMSReplyTo(session.createTopic(name + ".replies"));
    sent.setStringProperty("JMSXGroupID", "eu");
    MessageProducer producer = session.createProducer(queue);
    producer.setDeliveryDelay(50);
    producer.send(sent, DeliveryMode.PERSISTENT, 7, 600_000);
    Message received = next(session.createConsumer(queue, "JMSPriority = 7"));
    check(sent.getJMSMessageID(), received.getJMSMessageID());
    check(sent.getJMSExpiration(), received.getJMSExpiration());
    check(sent.getJMSDeliveryTime(), received.getJMSDeliveryTime());
    check(sent.getJMSReplyTo(), received.getJMSReplyTo());
    check(queue, received.getJMSDestination());
    check("order-17", received.getJMSCorrelationID());
    check("eu", received.getStringProperty("JMSXGroupID"));
  }

  public void largeAndCompressedBodiesArriveWhole() throws JMSException {
    byte[] noise = new byte[3 << 20];
    new Random(1).nextBytes(noise);
    Session compressing =
        start(Factory.compressing(port).createConnection(user, password)).createSession();
    MessageConsumer consumer = session.createConsumer(queue);
    for (Session sender : List.of(session, compressing)) {
      for (byte[] body : List.of(Arrays.copyOf(noise, 250_000), noise, new byte[3 << 20])) {
        BytesMessage message = sender.createBytesMessage();
        message.writeBytes(body);
        sender.createProducer(queue).send(message);
        byte[] received = new byte[body.length];
        BytesMessage delivered = (BytesMessage) next(consumer);
        check((long) body.length, delivered.getBodyLength());
        delivered.readBytes(received);
        check(true, Arrays.equals(body, received));
      }
    }
  }

  public void aRollbackRedeliversAndACommitRemoves() throws JMSException {
    send(session, queue, "job");
    Session worker = connect(null).createSession(Session.SESSION_TRANSACTED);
    MessageConsumer consumer = worker.createConsumer(queue);
    expect(consumer, "job");
    send(worker, queue, "dropped");
    worker.rollback();
    check(2, expect(consumer, "job").getIntProperty("JMSXDeliveryCount"));
    worker.commit();
    worker.close();
    check(List.of(), browse());
  }

  public void aClientAcknowledgementCoversWhatCameBeforeItAndNoMore() throws JMSException {
    for (String text : List.of("a", "b", "c")) send(session, queue, text);
    Session worker = connect(null).createSession(Session.CLIENT_ACKNOWLEDGE);
    MessageConsumer consumer = worker.createConsumer(queue);
    expect(consumer, "a");
    expect(consumer, "b").acknowledge();
    expect(consumer, "c");
    worker.recover();
    check(true, expect(consumer, "c").getJMSRedelivered());
    worker.close();
    check(1, browse().size());
    expect(session.createConsumer(queue), "c");
  }

  public void dupsOkAcknowledgesWhatWasReceivedAndNoMore() throws JMSException {
    for (String text : List.of("a", "b", "c")) send(session, queue, text);
    Session worker = connect(null).createSession(Session.DUPS_OK_ACKNOWLEDGE);
    MessageConsumer consumer = worker.createConsumer(queue);
    expect(consumer, "a");
    expect(consumer, "b");
    worker.close();
    check(1, browse().size());
    expect(session.createConsumer(queue), "c");
  }

  public void aBrowserRemovesNothing() throws JMSException {
    send(session, queue, "a");
    send(session, queue, "b");
    check(2, browse().size());
    check(2, browse().size());
  }

  public void allFourKindsOfSubscriptionGetAMessage() throws JMSException {
    Topic topic = session.createTopic(name + ".news");
    Session named = connect(name).createSession();
    named.createDurableConsumer(topic, "durable", "size IS NULL", false).close();
    session.createSharedDurableConsumer(topic, name).close();
    MessageConsumer plain = session.createConsumer(topic);
    MessageConsumer notLocal = session.createConsumer(topic, null, true);
    MessageConsumer shared = named.createSharedConsumer(topic, "shared");
    send(session, topic, "own");
    send(named, topic, "other");
    expect(plain, "own");
    expect(notLocal, "other");
    expect(shared, "own");
    expect(session.createSharedDurableConsumer(topic, name), "own");
    MessageConsumer durable = named.createDurableConsumer(topic, "durable", "size IS NULL", false);
    expect(durable, "own");
    durable.close();
    named.unsubscribe("durable");
  }

  public void repliesReachTemporaryDestinations() throws JMSException {
    Session server = connect(null).createSession();
    MessageConsumer requests = server.createConsumer(queue);
    for (Destination replies :
        List.of(session.createTemporaryQueue(), session.createTemporaryTopic())) {
      MessageConsumer answers = session.createConsumer(replies);
      Message request = session.createMessage();
      request.setJMSReplyTo(replies);
      session.createProducer(queue).send(request);
      send(server, next(requests).getJMSReplyTo(), "pong");
      expect(answers, "pong");
    }
  }

  public void everyAsynchronousSendCompletes() throws Exception {
    CountDownLatch completed = new CountDownLatch(500);
    CompletionListener listener =
        new CompletionListener() {
          @Override
          public void onCompletion(Message message) {
            completed.countDown();
          }

          @Override
          public void onException(Message message, Exception failure) {
            failure.printStackTrace();
          }
        };
    MessageProducer producer = session.createProducer(queue);
    for (int i = 0; i < 500; i++) producer.send(session.createTextMessage("m" + i), listener);
    check(true, completed.await(PATIENCE_MS, TimeUnit.MILLISECONDS));
    check(500, browse().size());
  }

  public void aWrongPasswordAndATakenClientIdAreRefused() throws JMSException {
    connect(name);
    try {
      connect(name);
      throw new AssertionError("the client id was given twice");
    } catch (InvalidClientIDException expected) {
      // As JMS prescribes.
    }
    try {
      start(Factory.plain(port).createConnection(user, "wrong"));
      throw new AssertionError("the wrong password was accepted");
    } catch (JMSSecurityException expected) {
      // As JMS prescribes.
    }
  }

  public void aPreparedBranchIsRecoveredAndCommitted() throws Exception {
    XAConnection connection = Factory.xa(port).createXAConnection(user, password);
    start(connection);
    XASession branch = connection.createXASession();
    XAResource resource = branch.getXAResource();
    Xid xid = Factory.xid(name);
    resource.start(xid, XAResource.TMNOFLAGS);
    send(branch, queue, "result");
    resource.end(xid, XAResource.TMSUCCESS);
    resource.prepare(xid);
    check(List.of(), browse());
    check(true, List.of(resource.recover(XAResource.TMSTARTRSCAN)).contains(xid));
    resource.commit(xid, false);
    expect(session.createConsumer(queue), "result");
  }

  /** The client knows one node only, and must learn of the other from it. */
  public void carriesOnAfter(Runnable failover) throws Exception {
    Session survivor =
        start(Factory.failingOver(port).createConnection(user, password)).createSession();
    Topic topic = survivor.createTopic(name + ".news");
    MessageConsumer jobs = survivor.createConsumer(queue);
    MessageConsumer news = survivor.createConsumer(topic);
    send(survivor, queue, "before");
    expect(jobs, "before");
    // Being durable, it is confirmed only after the acknowledgement above.
    send(survivor, survivor.createQueue(name + ".kept"), "kept");
    failover.run();
    for (long deadlineMs = System.currentTimeMillis() + PATIENCE_MS; ; Thread.sleep(100)) {
      try {
        send(survivor, queue, "after");
        break;
      } catch (JMSException | IllegalStateException stillFailingOver) {
        if (System.currentTimeMillis() > deadlineMs) throw stillFailingOver;
        stillFailingOver.printStackTrace();
      }
    }
    expect(jobs, "after");
    send(survivor, topic, "headline");
    expect(news, "headline");
    expect(survivor.createConsumer(survivor.createQueue(name + ".kept")), "kept");
  }

  @Override
  public void close() throws JMSException {
    while (!connections.isEmpty()) connections.pop().close();
  }

  private Connection connect(String clientId) throws JMSException {
    Connection connection = Factory.plain(port).createConnection(user, password);
    connections.push(connection);
    if (clientId != null) connection.setClientID(clientId);
    connection.start();
    return connection;
  }

  private Connection start(Connection connection) throws JMSException {
    connections.push(connection);
    connection.start();
    return connection;
  }

  private List<?> browse() throws JMSException {
    try (var browser = session.createBrowser(queue)) {
      return Collections.list(browser.getEnumeration());
    }
  }

  private static void send(Session sender, Destination to, String text) throws JMSException {
    try (MessageProducer producer = sender.createProducer(to)) {
      producer.send(sender.createTextMessage(text));
    }
  }

  private static Message next(MessageConsumer consumer) throws JMSException {
    return Objects.requireNonNull(consumer.receive(PATIENCE_MS), "no message came");
  }

  private static Message expect(MessageConsumer consumer, String text) throws JMSException {
    Message message = next(consumer);
    check(text, ((TextMessage) message).getText());
    return message;
  }

  private static void check(Object expected, Object actual) {
    if (!Objects.equals(expected, actual))
      throw new AssertionError("expected " + expected + " but got " + actual);
  }
}
