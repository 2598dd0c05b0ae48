package io.letomq.jdbc;

import static io.letomq.testkit.sql.TestNode.get;
import static io.letomq.testkit.sql.TestNode.rows;
import static io.letomq.testkit.sql.TestNode.settings;
import static io.letomq.testkit.sql.TestNode.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoreContext;
import io.letomq.core.store.StoreException;
import io.letomq.jdbc.internal.lease.Lease;
import io.letomq.testkit.Commands;
import io.letomq.testkit.PrivatePostgres;
import io.letomq.testkit.Relay;
import io.letomq.testkit.Scratch;
import io.letomq.testkit.TestDatabase;
import io.letomq.testkit.sql.TestNode;
import io.letomq.testkit.sql.Traffic;
import io.letomq.testkit.store.Samples;
import java.io.ByteArrayOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.logging.SimpleFormatter;
import java.util.logging.StreamHandler;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;

class DatabaseFaultTest {
  private static PrivatePostgres server;
  private TestDatabase database;

  @BeforeAll
  static void startServer() {
    server = new PrivatePostgres();
  }

  @AfterAll
  static void stopServer() {
    server.close();
  }

  @BeforeEach
  void makeDatabase() throws SQLException {
    database = server.newDatabase();
  }

  @Test
  void endedBackendsLoseNothing() throws Exception {
    try (TestNode node = TestNode.alone(settings(database));
        Traffic traffic = new Traffic(node.store());
        Connection dba = server.superuser("postgres")) {
      for (int round = 0; round < 10; round++) {
        traffic.awaitProgress();
        assertThat(
                rows(
                    dba,
                    "select pg_terminate_backend(pid) from pg_stat_activity where usename = '"
                        + database.user()
                        + "'"))
            .contains("t");
      }
      traffic.awaitProgress();
      traffic.judge(node);
    }
  }

  /** With that parameter, the driver answers an interrupt with an unchecked exception. */
  @Test
  void closingWhileTheMonitorLogsInReleasesTheLease() throws Exception {
    String url = database.url() + (database.url().contains("?") ? "&" : "?") + "loginTimeout=60";
    StoreContext context =
        StoreContext.of(StoreContext.Purpose.SERVE, settings(database.at(url)), Path.of("."));
    try (Connection dba = database.connect()) {
      for (int round = 0; round < 5; round++) {
        new JdbcStoreProvider().open(context).close();
        assertThat(rows(dba, "select released from leto.store_owner")).containsExactly("t");
      }
    }
  }

  @Test
  void aDatabaseThatWentBackInTimeIsNoticedAndNeverReadFrom() throws Exception {
    try (Relay relay = new Relay(server.port());
        TestNode node = TestNode.alone(settings(database.via(relay.port())))) {
      get(node.send(1));
      try (PrivatePostgres restored = server.copy()) {
        get(node.send(2));
        relay.redirect(restored.port());

        assertThatThrownBy(node::positions).hasMessageContaining("went back in time");
        assertThat(get(node.lost).problem()).isEqualTo(StoreException.Problem.SUPERSEDED);
        try (TestNode reloaded = TestNode.alone(settings(database.via(restored.port())))) {
          assertThat(reloaded.positions()).containsExactly(1L);
        }
      }
    }
  }

  @Test
  void aDatabaseThatWentBackInTimeBetweenTwoTermsIsNoticed() throws Exception {
    JdbcStoreProvider provider = new JdbcStoreProvider();
    StoreContext context =
        StoreContext.of(StoreContext.Purpose.SERVE, settings(database), Path.of("."));
    Logger log = (Logger) LoggerFactory.getLogger(Lease.class);
    ListAppender<ILoggingEvent> lines = new ListAppender<>();
    lines.start();
    log.addAppender(lines);
    try {
      for (int term = 1; term <= 2; term++) {
        try (StorageManager store = provider.open(context)) {
          store.recover();
          get(store.commit(List.of(Samples.queue(term, "queue-" + term))));
        }
      }
      assertThat(lines.list).isEmpty();

      rows(
          database,
          "delete from leto.store_commits where n = (select max(n) from leto.store_commits)");
      provider.open(context).close();

      assertThat(lines.list).singleElement().asString().contains("went back in time");
    } finally {
      log.detachAppender(lines);
    }
  }

  @Test
  void aWarningThatComesWithEveryCommitHoldsNoneUp() throws Exception {
    beforeEachCommit("raise warning 'the database must be vacuumed'");
    try (TestNode node = TestNode.alone(settings(database))) {
      get(node.send(1));
      assertThat(node.positions()).containsExactly(1L);
    }
  }

  @Test
  void anOutageDuringAFailedTakeoverEndsWithTheNextTakeover() throws Exception {
    // The first is the takeover. The commit that should prove it meets an outage, then the fence.
    rows(database, "create sequence public.attempts");
    beforeEachCommit(
        """
        case nextval('public.attempts')
          when 2 then raise exception 'shutting down' using errcode = '57P01';
          when 3 then raise exception 'taken over' using errcode = 'LT001';
          else null;
        end case""");
    try (TestNode node = TestNode.alone(settings(database)).live()) {
      assertThat(rows(database, "select epoch from leto.store_owner")).containsExactly("3");
      assertThat(node.reachable).isTrue();
    }
  }

  /** Makes the store, at epoch 1, and gives it a trigger. */
  private void beforeEachCommit(String statement) throws Exception {
    TestNode.alone(settings(database)).live().close();
    rows(
        database,
        """
        create function leto.meddle() returns trigger language plpgsql as $$ begin %s; return new; end $$;
        create trigger meddle before insert on leto.store_commits for each row execute function leto.meddle()"""
            .formatted(statement));
  }

  @Test
  void aSynchronousReplicaIsWaitedForAndCanBePromotedUnderLoad() throws Exception {
    try (PrivatePostgres primary = new PrivatePostgres()) {
      TestDatabase replicated = primary.newDatabase();
      try (PrivatePostgres replica = primary.synchronousReplica();
          Connection dba = primary.superuser("postgres")) {
        // The broker must overrule these.
        rows(
            dba,
            "alter role %1$s set synchronous_commit = off; alter role %1$s set client_min_messages = error"
                .formatted(replicated.user()));
        String url =
            "jdbc:postgresql://127.0.0.1:%d,127.0.0.1:%d/%s"
                .formatted(replica.port(), primary.port(), replicated.name());
        try (TestNode node =
            TestNode.withHa("node", replicated.at(url), Map.of("lease", "1m")).live()) {
          assertThatACancelledWaitConfirmsNothing(node, dba, replica);

          try (Traffic traffic = new Traffic(node.store())) {
            traffic.awaitProgress();
            primary.crash();
            replica.promote();
            traffic.awaitProgress();
            traffic.judge(node);
          }
          assertThat(node.lost).isNotDone();
        }
      }
    }
  }

  @Test
  void anOwnerWhoseCommitWaitsForAPromotedReplicaFindsTheNewPrimary() throws Exception {
    try (PrivatePostgres primary = new PrivatePostgres()) {
      TestDatabase replicated = primary.newDatabase();
      try (PrivatePostgres replica = primary.synchronousReplica()) {
        String url =
            "jdbc:postgresql://127.0.0.1:%d,127.0.0.1:%d/%s"
                .formatted(replica.port(), primary.port(), replicated.name());
        try (TestNode node = TestNode.alone(settings(replicated.at(url))).live()) {
          get(node.send(1));
          replica.stop();
          CompletableFuture<Void> waiting = node.send(2);
          until(() -> !node.reachable);
          primary.set("synchronous_standby_names", "absent");
          replica.start();
          replica.promote();

          get(waiting);
          assertThat(
                  rows(
                      replicated.via(replica.port()),
                      "select position from leto.store_entries order by 1"))
              .containsExactly("1", "2");
        }
      }
    }
  }

  private static void assertThatACancelledWaitConfirmsNothing(
      TestNode node, Connection dba, PrivatePostgres replica) throws SQLException {
    replica.stop();
    CompletableFuture<Void> commit = node.store().commit(List.of(Samples.queue(1, "orders")));
    // The first to wait may be a heartbeat.
    for (int round = 0; round < 3; round++) {
      until(
          () ->
              rows(
                      dba,
                      "select pg_cancel_backend(pid) from pg_stat_activity where wait_event = 'SyncRep'")
                  .contains("t"));
    }
    assertThatThrownBy(() -> commit.get(300, MILLISECONDS)).isInstanceOf(TimeoutException.class);
    replica.start();
    get(commit);
  }

  @Test
  void aDumpTakenUnderLoadRestoresIntoAConsistentStore() throws Exception {
    try (Scratch folder = new Scratch("dump");
        TestNode node = TestNode.alone(settings(database));
        Traffic traffic = new Traffic(node.store())) {
      traffic.awaitProgress();
      String dump =
          PrivatePostgres.tool(
              "pg_dump",
              "--no-owner",
              "-h",
              "127.0.0.1",
              "-p",
              server.port(),
              "-U",
              "postgres",
              database.name());
      traffic.awaitProgress();
      traffic.close();

      TestDatabase target = server.newDatabase();
      Path script =
          Files.writeString(folder.resolve("dump.sql"), "set role " + target.user() + ";\n" + dump);
      Commands.run("chmod", "-R", "a+rX", folder.path());
      PrivatePostgres.tool(
          "psql",
          "-q",
          "-v",
          "ON_ERROR_STOP=1",
          "-h",
          "127.0.0.1",
          "-p",
          server.port(),
          "-U",
          "postgres",
          "-f",
          script,
          target.name());
      try (TestNode restored = TestNode.alone(settings(target))) {
        assertThat(Traffic.lastOfUnbrokenRun(restored)).isGreaterThanOrEqualTo(100);
        get(restored.send(Long.MAX_VALUE));
      }
    }
  }

  @Test
  void wrongSettingsAreRefusedWithoutShowingThePassword() throws Exception {
    try (Connection dba = server.superuser("postgres")) {
      rows(
          dba,
          "create database latin encoding 'LATIN1' template template0 owner " + database.user());
    }
    Map<String, String> remedies =
        Map.of(
            database.url() + "?password=hunter2",
            "store.password",
            database.url() + "?password=hunter2%",
            "store.url is not of the form",
            database.url() + "_missing",
            "does not exist",
            database.url().replace(database.name(), "latin"),
            "ENCODING 'UTF8'",
            "jdbc:postgresql://leto:hunter2@127.0.0.1/leto",
            "store.url is not of the form",
            "jdbc:postgresql://127.0.0.1?password=hunter2",
            "store.url is not of the form",
            database.url() + "&password=hunter2/",
            "store.url is not of the form",
            "jdbc:db2://127.0.0.1/leto?password=hunter2",
            "store.url must start with",
            "jdbc:h2:mem:leto",
            "only as a file");
    ByteArrayOutputStream driversLog = new ByteArrayOutputStream();
    StreamHandler handler = new StreamHandler(driversLog, new SimpleFormatter());
    var driver = java.util.logging.Logger.getLogger("org.postgresql");
    driver.addHandler(handler);
    for (Map.Entry<String, String> each : remedies.entrySet()) {
      try (TestNode node = TestNode.alone(settings(database.at(each.getKey())))) {
        assertThatThrownBy(node::store)
            .hasMessageContaining(each.getValue())
            .hasMessageNotContaining("hunter2")
            .isInstanceOfSatisfying(
                StoreException.class,
                refusal ->
                    assertThat(refusal.problem()).isEqualTo(StoreException.Problem.MISCONFIGURED));
      }
    }
    driver.removeHandler(handler);
    handler.close();
    assertThat(driversLog.toString(UTF_8)).doesNotContain("hunter2");
  }
}
