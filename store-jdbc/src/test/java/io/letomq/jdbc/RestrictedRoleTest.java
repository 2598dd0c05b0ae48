package io.letomq.jdbc;

import static io.letomq.testkit.sql.TestNode.get;
import static io.letomq.testkit.sql.TestNode.rows;
import static io.letomq.testkit.sql.TestNode.settings;
import static io.letomq.testkit.sql.TestNode.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import io.letomq.core.message.LargeBody;
import io.letomq.core.settings.Settings;
import io.letomq.core.store.Page;
import io.letomq.jdbc.internal.database.Database;
import io.letomq.jdbc.internal.database.LockSet;
import io.letomq.jdbc.spi.JdbcSettings;
import io.letomq.testkit.PgBouncer;
import io.letomq.testkit.Ports;
import io.letomq.testkit.PrivatePostgres;
import io.letomq.testkit.Relay;
import io.letomq.testkit.TestDatabase;
import io.letomq.testkit.sql.TestNode;
import io.letomq.testkit.store.Samples;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.LoggerFactory;

/** What a DBA does to the broker's role: its password, limits, settings and rights. */
class RestrictedRoleTest {
  private static final LargeBody BODY = new LargeBody(1, 1_000_000);
  private static PrivatePostgres server;

  private final Logger logger = (Logger) LoggerFactory.getLogger("io.letomq.jdbc");
  private final Level levelBefore = logger.getLevel();
  private final List<String> log = new CopyOnWriteArrayList<>();
  private final AppenderBase<ILoggingEvent> appender =
      new AppenderBase<>() {
        @Override
        protected void append(ILoggingEvent event) {
          log.add(event.getFormattedMessage());
        }
      };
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
  void prepare() throws SQLException {
    database = server.newDatabase();
    appender.start();
    logger.addAppender(appender);
    logger.setLevel(Level.INFO);
  }

  @AfterEach
  void restoreLog() {
    logger.detachAppender(appender);
    logger.setLevel(levelBefore);
  }

  @Test
  void aChangedPasswordIsReportedUntilItsFileHasIt(@TempDir Path folder) throws Exception {
    Path file = Files.writeString(folder.resolve("password"), database.password() + "\n");
    Settings login =
        Settings.of(
            Map.of("url", database.url(), "user", database.user(), "password-file", "password"));
    Map<String, String> ha = Map.of("policy", "shared-store", "lease", TestNode.ENDLESS_LEASE);
    try (TestNode first = new TestNode("first", login, ha, folder, Map.of()).live();
        TestNode second = new TestNode("second", login, ha, folder, Map.of())) {
      get(first.send(1));
      get(second.standingBy);
      admin("alter role $role password 'rotated'");
      endAllButTheCommitSession();
      var page = first.store().read(Page.after(Samples.slot(1, 0), 1, 1));

      until(() -> !first.readable && logged("Waiting for .*password authentication failed") > 0);
      assertThat(first.store().readings()).containsEntry("reads_stalled", 1L);
      until(() -> logged("Cannot read .*password authentication failed") == 1);
      get(first.send(2));

      Files.writeString(file, "rotated\n");
      assertThat(get(page)).hasSize(1);
      until(() -> first.readable);
      first.close();
      assertThat(second.positions()).containsExactly(1L, 2L);
      assertThat(log).noneMatch(line -> line.contains("rotated"));
    }
  }

  @Test
  void aConnectionLimitIsReportedUntilItIsRaised() throws Exception {
    try (TestNode node = TestNode.alone(settings(database)).live()) {
      get(node.send(1));
      admin("alter role $role connection limit 1");
      endAllButTheCommitSession();

      until(() -> !node.readable && logged("too many connections") == 1);
      admin("alter role $role connection limit 7");
      assertThat(node.positions()).containsExactly(1L);
      until(() -> node.readable);
    }
  }

  @Test
  void aRightThatIsTakenAwayIsWaitedFor() throws Exception {
    try (TestNode node = TestNode.alone(settings(database)).live()) {
      admin("revoke all on leto.store_entries from $role");
      CompletableFuture<Void> waiting = node.send(1);
      until(() -> !node.reachable && logged("permission denied") > 0);

      admin("grant all on leto.store_entries to $role");
      get(waiting);
      assertThat(node.positions()).containsExactly(1L);
    }
  }

  @Test
  void aDatabaseThatIsMadeReadOnlyIsWaitedFor() throws Exception {
    try (TestNode node = TestNode.alone(settings(database)).live()) {
      admin("alter role $role set default_transaction_read_only = on");
      admin(
          "select pg_terminate_backend(pid, 60000) from pg_stat_activity where usename = '$role'");
      CompletableFuture<Void> waiting = node.send(1);
      until(() -> !node.reachable && logged("default_transaction_read_only") > 0);
      assertThat(waiting).isNotDone();

      admin("alter role $role reset default_transaction_read_only");
      get(waiting);
    }
  }

  @Test
  void aPairServesAndFailsOverWithoutTheServersOwnViewsAndFunctions() throws Exception {
    admin(
        """
        revoke select on pg_stat_activity, pg_locks, pg_replication_slots, pg_prepared_xacts, pg_stat_progress_vacuum from public;
        revoke execute on function pg_terminate_backend, pg_stat_get_activity from public""");
    try (Relay relay = new Relay(server.port());
        TestNode first =
            new TestNode(
                    "first",
                    settings(database.via(relay.port()))
                        .with(JdbcSettings.OLD_SNAPSHOT_WARNING, "1ms"),
                    Map.of("policy", "shared-store", "lease", "3s"),
                    Path.of("."),
                    Map.of())
                .live();
        TestNode second = TestNode.sharing("second", database, "3s")) {
      until(() -> !first.standbys.isEmpty());
      get(first.send(1));
      assertThat(logged("old snapshot")).isEqualTo(1);
      assertThat(first.lost).isNotDone();

      relay.redirect(Ports.free());
      assertThat(second.positions()).containsExactly(1L);
    }
  }

  @Test
  void aCommitThatIsCutInHalfIsSentAgainUnderAGroupRole() throws Exception {
    admin(
        """
        create role $role_group; grant $role_group to $role;
        alter database %s owner to $role_group; alter role $role set role = $role_group"""
            .formatted(database.name()));
    try (Relay relay = new Relay(server.port());
        TestNode node = TestNode.alone(settings(database.via(relay.port()))).live()) {
      assertThat(
              admin("select session is not null from leto.store_commits order by n desc limit 1"))
          .containsExactly("t");
      relay.stallAfter(100_000);
      node.commit(Samples.chunks(BODY));

      assertThat(get(node.store().readChunk(1, 3))).contains(Samples.chunk(BODY, 3));
    }
  }

  @Test
  void aStandbyWithAnotherLoginSaysWhichGrantItWaitsFor() throws Exception {
    String other = database.user() + "_b";
    try (Relay relay = new Relay(server.port());
        TestNode first = TestNode.sharing("first", database.via(relay.port()), "1s").live()) {
      admin(
          """
          create role $role_b login password 'b'; grant connect on database %s to $role_b;
          grant usage on schema leto to $role_b; grant execute on all functions in schema leto to $role_b;
          grant select on all sequences in schema leto to $role_b;
          grant select, insert, update, delete on all tables in schema leto to $role_b"""
              .formatted(database.name()));
      relay.stallAfter(100_000);
      first.store().commit(Samples.chunks(BODY));
      until(
          () ->
              !admin(
                      "select 1 from pg_locks where relation = 'leto.store_chunks'::regclass and mode = 'RowExclusiveLock'")
                  .isEmpty());
      relay.silence();

      try (TestNode second =
          TestNode.sharing(
              "second", new TestDatabase(database.url(), database.name(), other, "b"), "1s")) {
        until(() -> logged("grant this role pg_signal_backend") == 1);
        assertThat(second.opened).isNotDone();

        admin("grant pg_signal_backend to $role_b");
        get(second.send(1));
        relay.heal();
      }
    }
  }

  @ParameterizedTest(name = "behind a pooler: {0}")
  @ValueSource(booleans = {false, true})
  void theRolesTimeoutsAndIsolationLevelStopNothing(boolean pooled) throws Exception {
    TestNode.alone(settings(database)).live().close();
    admin(
        """
        create function leto.slow() returns trigger language plpgsql as $$ begin perform pg_sleep(1.2); return new; end $$;
        create trigger slow before insert on leto.store_entries for each row execute function leto.slow();
        alter role $role set default_transaction_isolation = serializable;
        alter role $role set lock_timeout = 1""");
    for (String timeout :
        admin(
            "select name from pg_settings where name ~ '^(statement|transaction|idle_session|idle_in_transaction_session)_timeout$'"))
      admin("alter role $role set %s = '1s'".formatted(timeout));

    try (PgBouncer pooler = new PgBouncer(database, server.port());
        TestNode node = TestNode.alone(settings(pooled ? pooler.database() : database)).live()) {
      get(node.send(1));
      assertThat(node.positions()).containsExactly(1L);
      assertThat(node.lost).isNotDone();
      for (int session = 0; session < 8; session++) {
        assertThat(
                rows(
                    pooler.database(),
                    "select current_setting('statement_timeout'), current_setting('lock_timeout'), current_setting('idle_session_timeout')"))
            .as("what the application finds on a pooled session")
            .containsExactly("1s|1ms|1s");
      }
    }
  }

  @Test
  void aReadThatIsGivenUpOnDoesNotRunOnInTheServer() throws Exception {
    TestNode.alone(settings(database)).live().close();
    Database store = new Database(settings(database), Path.of("."), false);
    try (Connection connection = store.dialect().connect()) {
      connection.setNetworkTimeout(Runnable::run, 1000);
      assertThatThrownBy(
              () ->
                  store.snapshot(
                      connection, LockSet.LEASE, (sql, own) -> rows(own, "select pg_sleep(3600)")))
          .isInstanceOfSatisfying(
              SQLException.class, error -> assertThat(store.errors().mayPass(error)).isTrue());
    }
    until(() -> admin("select 1 from pg_stat_activity where usename = '$role'").isEmpty());
  }

  private void endAllButTheCommitSession() throws SQLException {
    admin(
        """
        select pg_terminate_backend(pid, 60000) from pg_stat_activity
        where usename = '$role' and pid::text <> (select split_part(session, '/', 1) from leto.store_commits order by n desc limit 1)""");
  }

  private List<String> admin(String sql) throws SQLException {
    try (Connection dba = server.superuser(database.name())) {
      return rows(dba, sql.replace("$role", database.user()));
    }
  }

  private long logged(String pattern) {
    return log.stream().filter(Pattern.compile(pattern).asPredicate()).count();
  }
}
