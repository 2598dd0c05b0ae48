package io.letomq.it.sql;

import static io.letomq.it.sql.Sql.rows;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Client;
import io.letomq.it.harness.Wait;
import io.letomq.testkit.PrivatePostgres;
import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.sql.Connection;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * Long checks that PostgreSQL needs no tending. They run only by name; docs/jdbc-store.md has the
 * command.
 */
class NoChoresCheck {
  private static final long MESSAGES = Long.getLong("leto.messages", 10_000_000);
  private static final long SNAPSHOT_SECONDS = Long.getLong("leto.snapshot-seconds", 600);
  private static final int MESSAGES_PER_SECOND = Integer.getInteger("leto.rate", 15_000);
  private static final int BATCH = 100;
  private static final int SAMPLES = 20;

  private PrivatePostgres server;
  private BrokerProcess broker;
  private jakarta.jms.Connection connection;
  private Session session;
  private MessageProducer producer;
  private MessageConsumer consumer;

  @BeforeEach
  void start() throws Exception {
    server = new PrivatePostgres();
    broker =
        BrokerProcess.on(server.newDatabase())
            .javaOptions("-XX:TieredStopAtLevel=4")
            .storeKeys("old-snapshot-warning: " + Math.max(1, SNAPSHOT_SECONDS / 5) + "s")
            .start();
    connection = broker.connect(Client.AMQP);
    session = connection.createSession(Session.SESSION_TRANSACTED);
    producer = session.createProducer(session.createQueue("busy"));
    consumer = session.createConsumer(session.createQueue("busy"), "JMSType is null");
    jakarta.jms.Message unconsumed = session.createMessage();
    unconsumed.setJMSType("left behind");
    producer.send(unconsumed);
    session.commit();
  }

  @AfterEach
  void stop() throws JMSException {
    connection.close();
    broker.close();
    server.close();
  }

  /** At a steady rate, because the level is what passes between two vacuums. */
  @Test
  void tablesLevelOff() throws Exception {
    long[] sizes = new long[SAMPLES];
    long beganNanos = System.nanoTime();
    long passed = 0;
    for (int sample = 0; sample < SAMPLES; sample++) {
      for (; passed < MESSAGES * (sample + 1) / SAMPLES; passed += BATCH) {
        NANOSECONDS.sleep(
            beganNanos + SECONDS.toNanos(passed) / MESSAGES_PER_SECOND - System.nanoTime());
        passBatch();
      }
      sizes[sample] =
          Long.parseLong(
              rows(
                      broker.database(),
                      "select sum(pg_total_relation_size(relid)) from pg_stat_user_tables")
                  .get(0));
      System.out.printf(
          "%,d messages after %d s: %,d MiB%n",
          passed, NANOSECONDS.toSeconds(System.nanoTime() - beganNanos), sizes[sample] >> 20);
    }
    assertThat((double) sizes[SAMPLES - 1])
        .as("the size at the end, against that halfway")
        .isLessThan(1.25 * sizes[SAMPLES / 2 - 1]);
  }

  @Test
  void aHeldSnapshotCostsLittleAndIsNamed() throws Exception {
    long windowSeconds = Math.max(5, SNAPSHOT_SECONDS / 10);
    rate("warming up", windowSeconds);
    double before = rate("before", windowSeconds);
    try (Connection dba = broker.database().connect()) {
      dba.setAutoCommit(false);
      dba.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
      dba.createStatement().execute("select count(*) from leto.messages");
      double held = 0;
      for (long seconds = 0; seconds < SNAPSHOT_SECONDS; seconds += windowSeconds)
        held = rate("held for " + seconds + " s", windowSeconds);
      assertThat(broker.output()).contains("An old snapshot has been held");
      assertThat(held).as("the last rate under the snapshot").isGreaterThan(0.8 * before);
    }
  }

  private double rate(String phase, long seconds) throws JMSException {
    long passed = 0;
    for (long endNanos = System.nanoTime() + SECONDS.toNanos(seconds);
        System.nanoTime() - endNanos < 0;
        passed += BATCH) passBatch();
    System.out.printf("%s: %,d messages a second%n", phase, passed / seconds);
    return (double) passed / seconds;
  }

  private void passBatch() throws JMSException {
    for (int i = 0; i < BATCH; i++) {
      BytesMessage message = session.createBytesMessage();
      message.writeBytes(new byte[1024]);
      producer.send(message);
    }
    session.commit();
    for (int i = 0; i < BATCH; i++)
      assertThat(consumer.receive(Wait.PATIENCE.toMillis())).isNotNull();
    session.commit();
  }
}
