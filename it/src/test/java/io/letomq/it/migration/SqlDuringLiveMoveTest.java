package io.letomq.it.migration;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Client;
import io.letomq.it.harness.Wait;
import io.letomq.testkit.TestDatabase;
import io.letomq.testkit.TestPostgres;
import jakarta.jms.Connection;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.nio.file.Path;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An application that acknowledges and sends in SQL, and a standby, while their broker moves. */
class SqlDuringLiveMoveTest {
  private static final String RECEIPTS =
      "address-settings: [{match: steps, sql-receipts: true, history: 1h}]";

  private final TestDatabase old = TestPostgres.newDatabase();
  private final TestDatabase next = TestPostgres.newDatabase();
  private java.sql.Connection database;
  private volatile boolean running = true;
  private volatile int stepsDone;

  /** Each step sends the next, so a lost message ends the chain and a doubled one forks it. */
  @Test
  void eachEffectHappensOnceAndTheStandbyIsToldWhereTheStoreWent(@TempDir Path folder)
      throws Exception {
    try (BrokerProcess broker = BrokerProcess.on(old).sharedStore().yaml(RECEIPTS).start();
        BrokerProcess standby = BrokerProcess.on(old).sharedStore().create().launch();
        Connection client = broker.connect(Client.AMQP)) {
      database = connect(old);
      ask("select leto.send('steps', ?)", "0");
      database.commit();
      FutureTask<List<Integer>> application = new FutureTask<>(() -> work(client));
      new Thread(application).start();
      standby.awaitOutput("Standing by");

      assertThat(ApiMove.start(broker, folder).problem()).contains("standby");
      assertThat(ApiMove.start(broker, next).problem()).isEmpty();

      int atTheMove = stepsDone;
      Wait.until(
          "steps in the new store", () -> stepsDone > atTheMove + 20 || application.isDone());
      running = false;
      assertThat(application.get()).isEqualTo(IntStream.range(0, stepsDone).boxed().toList());
      assertThat(atTheMove).isPositive();
      Wait.until(
          "the last step alone",
          () ->
              ask("select string_agg(body_text, ?) from leto.messages", ",")
                  .equals(String.valueOf(stepsDone)));
      String kept = "select string_agg(body_text, ? order by position) from leto.history";
      String steps = IntStream.range(0, stepsDone).mapToObj(String::valueOf).collect(joining(","));
      Wait.until("each step once in the history", () -> ask(kept, ",").equals(steps));
      assertThat(standby.awaitExit()).isNotZero();
      assertThat(standby.output()).contains("retired", next.name(), "Name that store");
    } finally {
      running = false;
      if (database != null) database.close();
    }
  }

  /** It settles nothing over its protocol, so only the claims take messages out of the queue. */
  private List<Integer> work(Connection client) throws Exception {
    Session session = client.createSession(Session.CLIENT_ACKNOWLEDGE);
    MessageConsumer consumer = session.createConsumer(session.createQueue("steps"));
    List<Integer> effects = new ArrayList<>();
    while (running) {
      Message message = consumer.receive(Wait.PATIENCE.toMillis());
      assertThat(message).as("step %d", stepsDone).isNotNull();
      int step = Integer.parseInt(message.getBody(String.class));
      if (take(message.getStringProperty("_LETO_RECEIPT"), step)) effects.add(step);
      stepsDone = effects.size();
    }
    return effects;
  }

  private boolean take(String receipt, int step) throws SQLException, InterruptedException {
    while (true) {
      try {
        boolean isFirst = ask("select leto.acknowledge(?)", receipt).equals("t");
        if (isFirst) ask("select leto.send('steps', ?)", String.valueOf(step + 1));
        database.commit();
        return isFirst;
      } catch (SQLException refusal) {
        assertThat(refusal.getSQLState()).as(refusal.getMessage()).isIn("40001", "55000");
        database.rollback();
        if (refusal.getMessage().contains("retired")) {
          database.close();
          database = connect(next);
        }
        Thread.sleep(5);
      }
    }
  }

  private String ask(String query, String value) throws SQLException {
    try (PreparedStatement statement = database.prepareStatement(query)) {
      statement.setString(1, value);
      try (ResultSet row = statement.executeQuery()) {
        row.next();
        return String.valueOf(row.getString(1));
      }
    }
  }

  private static java.sql.Connection connect(TestDatabase database) throws SQLException {
    java.sql.Connection connection = database.connect();
    connection.setAutoCommit(false);
    return connection;
  }
}
