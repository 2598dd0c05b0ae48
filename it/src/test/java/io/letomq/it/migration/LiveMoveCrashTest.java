package io.letomq.it.migration;

import static io.letomq.it.migration.DataCommands.migrateTo;
import static io.letomq.it.migration.DataCommands.succeeded;
import static io.letomq.testkit.sql.TestNode.rows;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.harness.Backlog;
import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Client;
import io.letomq.it.harness.Ledger;
import io.letomq.it.harness.Load;
import io.letomq.it.harness.LongTest;
import io.letomq.it.harness.Wait;
import io.letomq.testkit.PrivatePostgres;
import io.letomq.testkit.TestDatabase;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Kills the broker or either database server at each step of a live move's switch. */
@LongTest
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class LiveMoveCrashTest {
  enum Victim {
    BROKER,
    SOURCE,
    TARGET
  }

  enum Step {
    WAITING_FOR_APPLICATIONS,
    RETIRING_THE_SOURCE,
    MARKING_THE_TARGET
  }

  @AutoClose private final PrivatePostgres sourceServer = new PrivatePostgres();
  @AutoClose private final PrivatePostgres targetServer = new PrivatePostgres();

  static Stream<Arguments> kills() {
    return Stream.of(Victim.values())
        .flatMap(victim -> Stream.of(Step.values()).map(step -> Arguments.of(victim, step)));
  }

  @ParameterizedTest
  @MethodSource("kills")
  void oneStoreHasEveryConfirmedMessage(Victim victim, Step step) throws Exception {
    TestDatabase source = sourceServer.newDatabase();
    TestDatabase target = targetServer.newDatabase();
    Ledger ledger = new Ledger();
    try (BrokerProcess broker = BrokerProcess.on(source).start()) {
      try (Load load =
              new Load(ledger, Client.AMQP, Wait.PATIENCE, broker).withProducers().withConsumer();
          Connection application = ApiMove.openSend(source)) {
        load.awaitTraffic();
        ApiMove move = ApiMove.start(broker, target).awaitSwitching();
        TestDatabase stalled = step == Step.MARKING_THE_TARGET ? target : source;
        try (Connection obstacle = obstruct(step, stalled)) {
          if (step != Step.WAITING_FOR_APPLICATIONS) {
            application.rollback();
            Wait.until("the step", () -> waitsForALock(stalled));
          }
          kill(victim, broker);
          obstacle.abort(Runnable::run);
          application.abort(Runnable::run);
        }
        if (victim != Victim.BROKER) {
          Wait.until("the move's end", () -> !broker.alive() || move.hasEnded());
          load.awaitTraffic();
        }
      }

      broker.kill();
      restartAsTold(broker, source, target);
      Backlog.drainAndJudge(ledger, broker);
      assertThat(isInService(source)).isNotEqualTo(isInService(target));
    }
  }

  /** The step's commit waits for the uncommitted row with the key that it is to write. */
  private static Connection obstruct(Step step, TestDatabase database) throws SQLException {
    Connection connection = database.connect();
    connection.setAutoCommit(false);
    if (step == Step.RETIRING_THE_SOURCE)
      rows(connection, "insert into leto.store_records values ('store', 'successor', '')");
    if (step == Step.MARKING_THE_TARGET)
      rows(connection, "insert into leto.store_send_gate values (1)");
    return connection;
  }

  private void kill(Victim victim, BrokerProcess broker) {
    if (victim == Victim.BROKER) {
      broker.kill();
      return;
    }
    PrivatePostgres server = victim == Victim.SOURCE ? sourceServer : targetServer;
    server.crash();
    server.start();
  }

  private static void restartAsTold(BrokerProcess broker, TestDatabase source, TestDatabase target)
      throws Exception {
    int earlier = broker.output().length();
    broker.launch();
    Wait.until("a start or a refusal", () -> broker.listening() || !broker.alive());
    if (broker.alive()) return;

    String refusal = broker.output().substring(earlier);
    assertThat(refusal).contains("retired", target.url());
    if (refusal.contains("the same 'leto data migrate' again"))
      assertThat(succeeded(broker.leto(migrateTo(target)))).contains("url: " + target.url());
    Files.writeString(
        broker.configFile(),
        Files.readString(broker.configFile())
            .replace(source.url(), target.url())
            .replace(source.name(), target.name()));
    broker.start();
  }

  private static boolean waitsForALock(TestDatabase database) throws SQLException {
    return !rows(
            database, "select 1 from pg_locks where locktype = 'transactionid' and not granted")
        .isEmpty();
  }

  private static boolean isInService(TestDatabase database) throws SQLException {
    return rows(database, "select 1 from leto.store_records where record_key = 'incomplete'")
        .isEmpty();
  }
}
