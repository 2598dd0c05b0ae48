package io.letomq.it.ha;

import static io.letomq.it.ha.FailoverTest.awaitStandingBy;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Client;
import io.letomq.it.harness.Setup;
import io.letomq.it.harness.Wait;
import io.letomq.testkit.TestDatabase;
import io.letomq.testkit.TestPostgres;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import org.junit.jupiter.api.Test;

/**
 * Times takeovers with a deep backlog waiting, under the default lease. It runs only by name;
 * docs/high-availability.md has the command.
 */
class FailoverCheck {
  private static final int MESSAGES = Integer.getInteger("leto.messages", 1_000_000);
  private static final int BATCH = 1000;
  private static final String BACKLOG = "backlog";

  @Test
  void aDeepBacklogIsServedAfterEachFaultAndStaysWhole() throws Exception {
    TestDatabase database = TestPostgres.newDatabase();
    try (BrokerProcess first = node(database).start();
        BrokerProcess second = node(database).create().launch()) {
      fill(first);
      timeTakeover("kill -9", "KILL", first, second);
      first.awaitExit();
      timeTakeover("an orderly stop", "TERM", second, first.launch());
      assertThat(second.awaitExit()).isZero();
      timeTakeover("a freeze", "STOP", first, second.launch());
      first.signal("CONT");
      assertWhole(second);
    }
  }

  private static Setup node(TestDatabase database) {
    return BrokerProcess.on(database)
        .sharedStore()
        .withoutLeakDetection()
        .javaOptions("-XX:TieredStopAtLevel=4");
  }

  private static void fill(BrokerProcess broker) throws JMSException {
    try (Connection connection = broker.connect(Client.AMQP)) {
      Session session = connection.createSession(Session.SESSION_TRANSACTED);
      MessageProducer producer = session.createProducer(session.createQueue(BACKLOG));
      for (int number = 1; number <= MESSAGES; number++) {
        producer.send(session.createTextMessage(Integer.toString(number)));
        if (number % BATCH == 0) session.commit();
      }
      session.commit();
    }
  }

  private static void timeTakeover(
      String fault, String signal, BrokerProcess live, BrokerProcess standby) throws Exception {
    awaitStandingBy(standby, live);
    long beganNanos = System.nanoTime();
    live.signal(signal);
    standby.awaitLive();
    long openMs = NANOSECONDS.toMillis(System.nanoTime() - beganNanos);
    try (Connection connection = standby.connect(Client.AMQP)) {
      // Never acknowledged, so that the backlog stays as it is.
      Session session = connection.createSession(Session.CLIENT_ACKNOWLEDGE);
      expect(session.createConsumer(session.createQueue(BACKLOG)), 1);
      session.createProducer(session.createQueue("other")).send(session.createMessage());
      System.out.printf(
          "After %s, with %,d waiting: port open in %,d ms, a delivery and a confirmed send in %,d ms%n",
          fault, MESSAGES, openMs, NANOSECONDS.toMillis(System.nanoTime() - beganNanos));
    }
  }

  private static void assertWhole(BrokerProcess broker) throws JMSException {
    try (Connection connection = broker.connect(Client.AMQP)) {
      Session session = connection.createSession(Session.SESSION_TRANSACTED);
      MessageConsumer consumer = session.createConsumer(session.createQueue(BACKLOG));
      for (int number = 1; number <= MESSAGES; number++) {
        expect(consumer, number);
        if (number % BATCH == 0) session.commit();
      }
      session.commit();
      assertThat(consumer.receive(1000)).as("a message beyond the backlog").isNull();
    }
  }

  private static void expect(MessageConsumer consumer, int number) throws JMSException {
    Message message = consumer.receive(Wait.PATIENCE.toMillis());
    assertThat(message).as("message %d", number).isNotNull();
    assertThat(message.getBody(String.class)).isEqualTo(Integer.toString(number));
  }
}
