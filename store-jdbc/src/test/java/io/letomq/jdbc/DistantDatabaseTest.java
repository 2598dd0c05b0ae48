package io.letomq.jdbc;

import static io.letomq.testkit.sql.TestNode.get;
import static io.letomq.testkit.sql.TestNode.rows;
import static io.letomq.testkit.sql.TestNode.settings;
import static io.letomq.testkit.sql.TestNode.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.store.Change;
import io.letomq.core.store.Page;
import io.letomq.jdbc.internal.postgres.PostgresDialect;
import io.letomq.testkit.PrivatePostgres;
import io.letomq.testkit.Relay;
import io.letomq.testkit.TestDatabase;
import io.letomq.testkit.sql.TestNode;
import io.letomq.testkit.sql.Traffic;
import io.letomq.testkit.store.Samples;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Commits that overlap, on a real server. */
class DistantDatabaseTest {
  private static final String RECENT_SESSIONS =
      "select count(distinct session) from (select session from leto.store_commits order by n desc limit 12) recent";

  private static final String SESSIONS =
      "select count(*) from pg_stat_activity where datname = current_database() and application_name = 'leto'";

  private static PrivatePostgres server;
  private TestDatabase database;
  private Relay relay;

  @BeforeAll
  static void startServer() {
    server = new PrivatePostgres();
  }

  @AfterAll
  static void stopServer() {
    server.close();
  }

  @BeforeEach
  void connect() throws Exception {
    database = server.newDatabase();
    relay = new Relay(server.port());
    relay.delay(Duration.ofMillis(3));
  }

  @AfterEach
  void disconnect() throws Exception {
    relay.close();
  }

  @Test
  void overlappingCommitsSurviveEndedSessionsLostRepliesAndACrash() throws Exception {
    try (TestNode node = TestNode.alone(settings(database.via(relay.port())));
        Traffic traffic = new Traffic(node.store())) {
      awaitOverlap();
      rows(
          database,
          "select pg_terminate_backend(split_part(session, '/', 1)::integer) from (select session from leto.store_commits order by n desc limit 1) last");
      traffic.awaitProgress();

      awaitOverlap();
      relay.loseReplies();
      until(() -> rows(database, "select quiet_ms > 100 from leto.store_lease").contains("t"));
      relay.heal();
      traffic.awaitProgress();

      awaitOverlap();
      server.crash();
      server.start();
      traffic.awaitProgress();
      traffic.judge(node);
      assertThat(node.lost).isNotDone();
    }
  }

  @Test
  void theLeaseIsKeptWhileMaintenanceRefusesOverlappingCommits() throws Exception {
    try (TestNode node = TestNode.alone(settings(database.via(relay.port())));
        Traffic traffic = new Traffic(node.store())) {
      awaitOverlap();
      try (Connection dba = database.connect()) {
        dba.setAutoCommit(false);
        rows(dba, "lock table leto.store_entries");
        String last = rows(database, "select last_commit from leto.store_lease").get(0);
        until(
            () ->
                rows(database, "select last_commit > %s + 2 from leto.store_lease".formatted(last))
                    .contains("t"));
      }
      traffic.awaitProgress();
      traffic.judge(node);
    }
  }

  @Test
  void aRoleWithFewConnectionsKeepsThemForItsReads() throws Exception {
    try (Connection dba = server.superuser("postgres")) {
      rows(dba, "alter role %s connection limit 14".formatted(database.user()));
    }
    try (TestNode node = TestNode.alone(settings(database.via(relay.port())));
        Traffic traffic = new Traffic(node.store())) {
      for (int round = 0; round < 3; round++) traffic.awaitProgress();
      assertThat(rows(database, RECENT_SESSIONS)).containsExactly("1");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "pg_advisory_xact_lock(bigint)",
        "pg_advisory_xact_lock_shared(bigint)",
        "pg_sleep"
      })
  void commitsDoNotOverlapIfTheRoleMayNotAwaitItsTurn(String function) throws Exception {
    var dialect = new PostgresDialect(database.url(), settings(database), Path.of("."));
    try (Connection broker = dialect.connect();
        Connection dba = server.superuser(database.name())) {
      assertThat(dialect.overlappableNanos(broker)).isPositive();
      rows(dba, "revoke execute on function %s from public".formatted(function));
      assertThat(dialect.overlappableNanos(broker)).isZero();
    }
  }

  @Test
  void overlapReadsAndVacuumShareSevenConnections() throws Exception {
    try (TestNode node = TestNode.alone(settings(database.via(relay.port())));
        Traffic traffic = new Traffic(node.store())) {
      awaitOverlap();
      node.commit(
          LongStream.rangeClosed(1, 10_000)
              .<Change>mapToObj(n -> new Change.Remove(Samples.slot(2, n)))
              .toList());
      until(() -> readAndCountSessions(node) >= 7);
      for (int round = 0; round < 5; round++) {
        traffic.awaitProgress();
        assertThat(readAndCountSessions(node)).isEqualTo(7);
      }
    }
  }

  private int readAndCountSessions(TestNode node) throws SQLException {
    Page page = Page.after(Samples.slot(1, 0), 1, 1);
    Stream.generate(() -> node.store().read(page)).limit(6).toList().forEach(TestNode::get);
    return Integer.parseInt(rows(database, SESSIONS).get(0));
  }

  @Test
  void aCommitThatArrivesFirstWaitsForTheOneBeforeIt() throws Exception {
    TestNode.alone(settings(database)).live().close();
    long last = Long.parseLong(rows(database, "select last_commit from leto.store_lease").get(0));
    String commit =
        "select leto.store_await_turn(owner_token, %1$d) from leto.store_owner;"
            + "select leto.store_fence(epoch, owner_token, %1$d, null) from leto.store_owner";
    try (Connection first = database.connect()) {
      first.setAutoCommit(false);
      rows(first, commit.formatted(last + 1));
      CompletableFuture<Void> second =
          CompletableFuture.runAsync(() -> run(commit.formatted(last + 2)));
      until(
          () ->
              rows(database, "select locktype from pg_locks where not granted")
                  .contains("advisory"));
      first.commit();
      get(second);
    }
    assertThat(rows(database, "select last_commit from leto.store_lease"))
        .containsExactly(String.valueOf(last + 2));
  }

  private void run(String sql) {
    try {
      rows(database, sql);
    } catch (SQLException error) {
      throw new IllegalStateException(error);
    }
  }

  private void awaitOverlap() {
    until(() -> Integer.parseInt(rows(database, RECENT_SESSIONS).get(0)) > 2);
  }
}
