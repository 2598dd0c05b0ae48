package io.letomq.it.ha;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.harness.Backlog;
import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Client;
import io.letomq.it.harness.Ledger;
import io.letomq.it.harness.Load;
import io.letomq.it.harness.Setup;
import io.letomq.it.harness.Store;
import io.letomq.it.harness.Wait;
import io.letomq.testkit.TestDatabase;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * Two packaged brokers on one PostgreSQL take turns under load. {@code -Dleto.failovers=50} makes
 * it a long run.
 */
class FailoverTest {
  private static final int FAILOVERS = Integer.getInteger("leto.failovers", 3);

  private final Ledger ledger = new Ledger();

  @Test
  void aStandbyTakesOverFromAKilledFrozenOrStoppedNodeAndNothingIsLost() throws Exception {
    TestDatabase database = Store.newSharedDatabase();
    try (BrokerProcess first = node(database).start();
        BrokerProcess second = node(database).create().launch()) {
      BrokerProcess live = first;
      BrokerProcess standby = second;
      try (Load load =
          new Load(ledger, Client.AMQP, Duration.ofSeconds(3), first, second)
              .withProducers()
              .withConsumer()) {
        for (int turn = 0; turn < FAILOVERS; turn++) {
          awaitStandingBy(standby, live);
          load.awaitTraffic();
          switch (turn % 3) {
            case 0 -> live.kill();
            case 1 -> live.signal("STOP");
            default -> assertThat(live.stop()).isZero();
          }
          standby.awaitLive();
          load.awaitTraffic();
          // A frozen node becomes the standby without a restart.
          if (live.alive()) live.signal("CONT");
          else if (turn + 1 < FAILOVERS) live.launch();
          BrokerProcess replaced = live;
          live = standby;
          standby = replaced;
        }
      }
      Backlog.drainAndJudge(ledger, live);
    }
  }

  @Test
  void aPreferredNodeTakesTheStoreBackUnlessItCannotActivate() throws Exception {
    TestDatabase database = Store.newSharedDatabase();
    try (BrokerProcess ordinary = node(database).start();
        BrokerProcess preferred = node(database).haKeys("preferred: true").create()) {
      try (Load load =
              new Load(ledger, Client.AMQP, Duration.ofSeconds(3), ordinary).withProducers();
          ServerSocket squatter =
              new ServerSocket(preferred.port(), 1, InetAddress.getLoopbackAddress())) {
        load.awaitTraffic();
        preferred.launch().awaitOutput(String.valueOf(preferred.port()));
        Wait.until(
            "the store's return",
            () ->
                nodes(database, "where role = 'live' and epoch > 2")
                    .equals(List.of(name(ordinary) + " live")));
        preferred.kill();
        load.awaitTraffic();
      }
      preferred.start();
      awaitStandingBy(ordinary, preferred);
      Backlog.drainAndJudge(ledger, preferred);
    }
  }

  @Test
  void aStandbyDropsADuplicateOfWhatTheKilledNodeAccepted() throws Exception {
    TestDatabase database = Store.newSharedDatabase();
    try (BrokerProcess live = node(database).start();
        BrokerProcess standby = node(database).create().launch()) {
      // The id arrives after the standby has started, and outlives its message.
      awaitStandingBy(standby, live);
      assertThat(firstToArrive(live, "original")).isEqualTo("original");
      live.kill();
      assertThat(firstToArrive(standby.awaitLive(), "original", "different"))
          .isEqualTo("different");
    }
  }

  /** Sends each text with itself as the duplicate id, and consumes one message for good. */
  private static String firstToArrive(BrokerProcess broker, String... texts) throws JMSException {
    try (jakarta.jms.Connection connection = broker.connect(Client.AMQP)) {
      Session sender = connection.createSession();
      Queue orders = sender.createQueue("orders");
      for (String text : texts) {
        Message message = sender.createTextMessage(text);
        message.setStringProperty("_AMQ_DUPL_ID", text);
        sender.createProducer(orders).send(message);
      }
      Session receiver = connection.createSession(Session.SESSION_TRANSACTED);
      MessageConsumer consumer = receiver.createConsumer(orders);
      Message first = consumer.receive(Wait.PATIENCE.toMillis());
      assertThat(first).isNotNull();
      receiver.commit();
      return first.getBody(String.class);
    }
  }

  private static Setup node(TestDatabase database) {
    return BrokerProcess.on(database).sharedStore().haKeys("lease: 3s");
  }

  static void awaitStandingBy(BrokerProcess standby, BrokerProcess live) throws Exception {
    Wait.until(
        "the standby's row",
        () ->
            nodes(live.database(), "")
                .containsAll(List.of(name(live) + " live", name(standby) + " standby")));
    assertThat(standby.listening()).isFalse();
    assertThat(standby.get("/health/live").statusCode()).isEqualTo(200);
    assertThat(standby.get("/health/ready").statusCode()).isEqualTo(503);
    Wait.until("the live node's readiness", () -> live.get("/health/ready").statusCode() == 200);
  }

  private static String name(BrokerProcess broker) {
    return "node-" + broker.port();
  }

  private static List<String> nodes(TestDatabase database, String condition) throws SQLException {
    String view = Store.chosen() == Store.MARIADB ? "nodes " : "leto.nodes ";
    try (Connection connection = database.connect();
        ResultSet rows =
            connection
                .createStatement()
                .executeQuery("select concat(name, ' ', role) from " + view + condition)) {
      List<String> nodes = new ArrayList<>();
      while (rows.next()) nodes.add(rows.getString(1));
      return nodes;
    }
  }
}
