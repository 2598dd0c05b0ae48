import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.UUID;
import javax.jms.BytesMessage;
import javax.jms.Connection;
import javax.jms.Destination;
import javax.jms.InvalidClientIDException;
import javax.jms.InvalidDestinationException;
import javax.jms.JMSException;
import javax.jms.JMSSecurityException;
import javax.jms.MapMessage;
import javax.jms.Message;
import javax.jms.MessageConsumer;
import javax.jms.MessageProducer;
import javax.jms.ObjectMessage;
import javax.jms.Queue;
import javax.jms.Session;
import javax.jms.StreamMessage;
import javax.jms.TextMessage;
import javax.jms.Topic;
import javax.jms.XAConnection;
import javax.jms.XASession;
import javax.transaction.xa.XAResource;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.ActiveMQXAConnectionFactory;
import org.apache.activemq.command.XATransactionId;

/** JMS 1.1 from end to end. Each public method without parameters is a test. */
public final class JmsTour implements AutoCloseable {
  private static final long PATIENCE_MS = 60_000;

  private final String url;
  private final String user;
  private final String password;
  private final String name = "tour-" + UUID.randomUUID();
  private final Deque<Connection> connections = new ArrayDeque<>();
  private final Session session;
  private final Queue queue;

  public JmsTour(int port, String user, String password) throws JMSException {
    this.url = "tcp://127.0.0.1:" + port;
    this.user = user;
    this.password = password;
    session = open(url, Session.AUTO_ACKNOWLEDGE);
    queue = session.createQueue(name);
  }

  public void everyKindOfBodyArrivesWholeWhetherCompressedOrNot() throws JMSException {
    byte[] noise = new byte[2 << 20];
    new Random(1).nextBytes(noise);
    MessageConsumer consumer = session.createConsumer(queue);
    for (String options : List.of("", "?jms.useCompression=true")) {
      Session sender = open(url + options, Session.AUTO_ACKNOWLEDGE);
      MapMessage map = sender.createMapMessage();
      map.setLong("total", 1L << 40);
      StreamMessage stream = sender.createStreamMessage();
      stream.writeDouble(0.5);
      BytesMessage bytes = sender.createBytesMessage();
      bytes.writeBytes(noise);
      MessageProducer producer = sender.createProducer(queue);
      Message text = sender.createTextMessage("Grüße 🙂");
      for (Message message : List.of(text, map, stream, sender.createObjectMessage("o"), bytes))
        producer.send(message);
      check(text.getJMSMessageID(), expect(consumer, "Grüße 🙂").getJMSMessageID());
      check(1L << 40, ((MapMessage) next(consumer)).getLong("total"));
      check(0.5, ((StreamMessage) next(consumer)).readObject());
      check("o", ((ObjectMessage) next(consumer)).getObject());
      byte[] received = new byte[noise.length];
      check(noise.length, ((BytesMessage) next(consumer)).readBytes(received));
      check(true, Arrays.equals(noise, received));
    }
  }

  public void aRollbackRedeliversAndACommitRemoves() throws JMSException {
    send(session, queue, "job");
    Session worker = open(url, Session.SESSION_TRANSACTED);
    MessageConsumer consumer = worker.createConsumer(queue);
    expect(consumer, "job");
    send(worker, queue, "dropped");
    worker.rollback();
    check(2, expect(consumer, "job").getIntProperty("JMSXDeliveryCount"));
    worker.commit();
    worker.close();
    check(0, depth());
  }

  public void aClientWithoutPrefetchLeavesWhatItDidNotAcknowledge() throws JMSException {
    for (String text : List.of("a", "b", "c")) send(session, queue, text);
    Session worker = open(url + "?jms.prefetchPolicy.all=0", Session.CLIENT_ACKNOWLEDGE);
    MessageConsumer consumer = worker.createConsumer(queue);
    expect(consumer, "a").acknowledge();
    expect(consumer, "b");
    connections.pop().close();
    check(2, depth());
    MessageConsumer heir = session.createConsumer(queue);
    check(true, expect(heir, "b").getJMSRedelivered());
    check(false, expect(heir, "c").getJMSRedelivered());
  }

  public void aDurableSubscriptionAndAVirtualTopicsQueueCollectMessages() throws JMSException {
    Topic topic = session.createTopic("VirtualTopic." + name);
    Queue virtual = session.createQueue("Consumer.A.VirtualTopic." + name);
    Session named = connect(url, name).createSession(false, Session.AUTO_ACKNOWLEDGE);
    named.createDurableSubscriber(topic, "durable", "size IS NULL", false).close();
    session.createConsumer(virtual).close();
    send(session, topic, "news");
    expect(session.createConsumer(virtual), "news");
    MessageConsumer durable =
        named.createDurableSubscriber(topic, "durable", "size IS NULL", false);
    expect(durable, "news");
    durable.close();
    named.unsubscribe("durable");
    refused(InvalidDestinationException.class, () -> named.unsubscribe("durable"));
  }

  public void repliesReachTemporaryDestinations() throws JMSException {
    Session server = open(url, Session.AUTO_ACKNOWLEDGE);
    MessageConsumer requests = server.createConsumer(queue);
    for (Destination replies :
        List.of(session.createTemporaryQueue(), session.createTemporaryTopic())) {
      MessageConsumer answers = session.createConsumer(replies);
      Message request = session.createMessage();
      request.setJMSReplyTo(replies);
      session.createProducer(queue).send(request);
      server
          .createProducer(null)
          .send(next(requests).getJMSReplyTo(), server.createTextMessage("pong"));
      expect(answers, "pong");
    }
  }

  public void aWrongPasswordAndATakenClientIdAreRefused() throws JMSException {
    connect(url, name);
    refused(InvalidClientIDException.class, () -> connect(url, name));
    refused(
        JMSSecurityException.class,
        () -> new ActiveMQConnectionFactory(url).createConnection(user, "wrong").start());
  }

  public void aPreparedBranchIsRecoveredAndCommitted() throws Exception {
    XAConnection connection =
        new ActiveMQXAConnectionFactory(url).createXAConnection(user, password);
    connections.push(connection);
    XASession branch = connection.createXASession();
    XAResource resource = branch.getXAResource();
    XATransactionId xid = new XATransactionId();
    xid.setGlobalTransactionId(name.getBytes());
    xid.setBranchQualifier(new byte[] {1});
    resource.start(xid, XAResource.TMNOFLAGS);
    send(branch, queue, "result");
    resource.end(xid, XAResource.TMSUCCESS);
    resource.prepare(xid);
    check(0, depth());
    check(true, List.of(resource.recover(XAResource.TMSTARTRSCAN)).contains(xid));
    resource.commit(xid, false);
    expect(session.createConsumer(queue), "result");
  }

  /** The client knows one node only, and must learn of the other from it. */
  public void carriesOnAfter(Runnable failover) throws JMSException {
    Session survivor =
        open("failover:(" + url + ")?maxReconnectDelay=200", Session.AUTO_ACKNOWLEDGE);
    MessageConsumer jobs = survivor.createConsumer(queue);
    send(survivor, queue, "before");
    expect(jobs, "before");
    failover.run();
    send(survivor, queue, "after");
    expect(jobs, "after");
  }

  @Override
  public void close() {
    while (!connections.isEmpty()) {
      try {
        connections.pop().close();
      } catch (JMSException brokerKilled) {
        // Only a connection that fails over outlives its broker.
      }
    }
  }

  private interface Step {
    void run() throws JMSException;
  }

  private static void refused(Class<? extends JMSException> expected, Step step) {
    try {
      step.run();
      throw new AssertionError("expected " + expected);
    } catch (JMSException refusal) {
      check(expected, refusal.getClass());
    }
  }

  private Session open(String at, int mode) throws JMSException {
    return connect(at, null).createSession(mode == Session.SESSION_TRANSACTED, mode);
  }

  private Connection connect(String at, String clientId) throws JMSException {
    ActiveMQConnectionFactory factory = new ActiveMQConnectionFactory(at);
    factory.setTrustAllPackages(true);
    Connection connection = factory.createConnection(user, password);
    connections.push(connection);
    if (clientId != null) connection.setClientID(clientId);
    connection.start();
    return connection;
  }

  private int depth() throws JMSException {
    return Collections.list(session.createBrowser(queue).getEnumeration()).size();
  }

  private static void send(Session sender, Destination to, String text) throws JMSException {
    sender.createProducer(to).send(sender.createTextMessage(text));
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
