package io.letomq.jdbc.mariadb;

import static io.letomq.testkit.sql.TestNode.get;
import static io.letomq.testkit.sql.TestNode.settings;
import static io.letomq.testkit.sql.TestNode.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.letomq.core.message.LargeBody;
import io.letomq.core.settings.Settings;
import io.letomq.jdbc.admin.JdbcAdmin;
import io.letomq.jdbc.spi.Check;
import io.letomq.jdbc.spi.Finding;
import io.letomq.testkit.DatabaseServer;
import io.letomq.testkit.Ports;
import io.letomq.testkit.PrivateMariaDb;
import io.letomq.testkit.sql.ServerContract;
import io.letomq.testkit.sql.TestNode;
import io.letomq.testkit.sql.Traffic;
import io.letomq.testkit.store.Samples;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MariaDbFaultTest extends ServerContract {
  private static PrivateMariaDb server;

  @BeforeAll
  static void startServer() {
    server = new PrivateMariaDb("--log-bin=binlog", "--sync-binlog=1", "--binlog-format=MIXED");
  }

  @AfterAll
  static void stopServer() {
    server.close();
  }

  @Override
  protected DatabaseServer server() {
    return server;
  }

  @Override
  protected List<List<String>> query(Settings store, Path instance, String sql)
      throws SQLException {
    return new JdbcAdmin(store, instance).query(sql, 1000).rows();
  }

  @Test
  void endedSessionsLoseNothing() throws Exception {
    String sessions = "select id from information_schema.processlist where user = '%s'";
    try (TestNode node = TestNode.alone(settings(database));
        Traffic traffic = new Traffic(node.store());
        Connection dba = server.superuser("")) {
      for (int round = 0; round < 5; round++) {
        traffic.awaitProgress();
        for (String id : TestNode.rows(dba, sessions.formatted(database.user()))) {
          try {
            TestNode.rows(dba, "kill " + id);
          } catch (SQLException endedMeanwhile) {
            assertThat(endedMeanwhile.getMessage()).contains("Unknown thread");
          }
        }
      }
      traffic.awaitProgress();
      traffic.judge(node);
    }
  }

  @Test
  void anOwnerThatFreezesHoldingTheLockIsEvicted() throws Exception {
    try (TestNode first = TestNode.sharing("first", relayed(), "1s").live();
        Connection peeker = database.connect()) {
      relay.stallAfter(3_000_000);
      first.store().commit(Samples.chunks(new LargeBody(1, 6_000_000)));
      peeker.setTransactionIsolation(Connection.TRANSACTION_READ_UNCOMMITTED);
      until(() -> !TestNode.rows(peeker, "select 1 from store_chunks").isEmpty());
      relay.silence();
      // Or the server itself would end the session after 30 s.
      try (TestNode second = TestNode.sharing("second", database, "1s")) {
        assertThat(second.opened).succeedsWithin(Duration.ofSeconds(28));
        assertThat(TestNode.rows(database, "select count(*) from store_chunks"))
            .containsExactly("0");
        relay.heal();
      }
    }
  }

  @Test
  void aDatabaseThatWentBackInTimeIsNoticed() throws Exception {
    try (TestNode node = TestNode.alone(settings(database)).live()) {
      get(node.send(1));
      until(
          () -> {
            TestNode.rows(database, "delete from store_commits where n > 1");
            return node.lost.isDone();
          });
      assertThat(get(node.lost)).hasMessageContaining("went back in time");
    }
  }

  @ParameterizedTest
  @CsvSource({"read_only, 1, 0", "innodb_flush_log_at_trx_commit, 2, 1", "sync_binlog, 0, 1"})
  void nothingIsConfirmedWhileASettingMakesTheServerUnfit(String setting, int bad, int good)
      throws Exception {
    try (TestNode node = TestNode.alone(settings(database)).live()) {
      server.administer("set global %s = %d".formatted(setting, bad));
      CompletableFuture<Void> waiting;
      try {
        waiting = node.send(1);
        until(() -> !node.reachable);
        assertThat(waiting).isNotDone();
      } finally {
        server.administer("set global %s = %d".formatted(setting, good));
      }
      get(waiting);
      assertThat(node.positions()).containsExactly(1L);
    }
  }

  @Test
  void aStandbyThatReconnectsWaitsForAnUnfitServer() throws Exception {
    String checks = "show global status like 'Com_show_variables'";
    try (TestNode first = TestNode.sharing("first", database, "5s").live();
        TestNode second = TestNode.sharing("second", relayed(), "5s");
        Connection dba = server.superuser("")) {
      get(second.standingBy);
      server.administer("set global max_allowed_packet = 1048576");
      try {
        List<String> before = TestNode.rows(dba, checks);
        relay.cut();
        until(() -> !TestNode.rows(dba, checks).equals(before));
      } finally {
        server.administer("set global max_allowed_packet = default");
      }
      first.store().close();
      get(second.send(1));
    }
  }

  @Test
  void aSettingThatIsPutRightJustAfterItRefusedACommitEndsNothing() throws Exception {
    String flush = "set global innodb_flush_log_at_trx_commit = ";
    try (TestNode node = TestNode.alone(settings(database)).live();
        Connection dba = server.superuser("")) {
      for (int number = 1; number <= 15; number++) {
        CompletableFuture<Void> sent = node.send(number);
        while (!sent.isDone()) {
          TestNode.rows(dba, flush + 2);
          TestNode.rows(dba, flush + 1);
        }
        get(sent);
      }
      assertThat(node.positions()).hasSize(15);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"innodb_flush_log_at_trx_commit = 2", "max_allowed_packet = 1048576"})
  void aServerThatCouldLoseAMessageIsRefusedAndTheDoctorMendsIt(String setting) throws Exception {
    JdbcAdmin admin = new JdbcAdmin(settings(database), Path.of("."));
    server.administer("set global " + setting);
    try (TestNode node = TestNode.alone(settings(database))) {
      assertThatThrownBy(node::store).hasMessageContaining(setting);
    } finally {
      for (Finding finding : admin.doctor(Set.of(Check.DATABASE, Check.DURABILITY)))
        server.administer(finding.sql().toArray(String[]::new));
    }
    TestNode.alone(settings(database)).live().close();
  }

  /** With this server's binlog_format, its reads would lock what every commit needs. */
  @Test
  void acknowledgeIsRefusedInATrigger() throws Exception {
    new JdbcAdmin(settings(database), Path.of(".")).migrate();
    String call = "call acknowledge('00000000-00000001-4000000000000001', @claimed)";
    try (Connection dba = server.superuser(database.name())) {
      TestNode.rows(dba, "create table orders (id integer primary key)");
      TestNode.rows(dba, "create trigger paid after insert on orders for each row " + call);
      assertThatThrownBy(() -> TestNode.rows(dba, "insert into orders values (1)"))
          .hasMessageContaining("in a trigger or function");
      assertThatThrownBy(() -> TestNode.rows(dba, call)).hasMessageContaining("another store");
    }
  }

  @Test
  void mySqlWithoutItsRedoLogIsRefused() throws Exception {
    assumeTrue(PrivateMariaDb.isMySql());
    server.administer("alter instance disable innodb redo_log");
    try (TestNode node = TestNode.alone(settings(database))) {
      assertThatThrownBy(node::store).hasMessageContaining("enable innodb redo_log");
    } finally {
      server.administer("alter instance enable innodb redo_log");
    }
  }

  @Test
  void theServersCarelessDefaultsAreOverruled() throws Exception {
    server.administer(
        "set global sql_mode = 'NO_BACKSLASH_ESCAPES,PIPES_AS_CONCAT', global default_storage_engine = MyISAM,"
            + " global sql_select_limit = 1, global sql_safe_updates = 1, global autocommit = 0, global time_zone = '+09:00'");
    try (TestNode node = TestNode.alone(settings(database));
        Traffic traffic = new Traffic(node.store())) {
      traffic.awaitProgress();
      traffic.judge(node);
      assertThat(query(settings(database), Path.of("."), "select role from nodes"))
          .containsExactly(List.of("live"));
      assertThat(new JdbcAdmin(settings(database), Path.of(".")).doctor(Set.of(Check.DURABILITY)))
          .isEmpty();
    } finally {
      server.administer(
          "set global sql_mode = default, global default_storage_engine = InnoDB, global sql_select_limit = default,"
              + " global sql_safe_updates = 0, global autocommit = 1, global time_zone = 'SYSTEM'");
    }
  }

  @Test
  void theFirstHostThatTakesWritesIsUsed() throws Exception {
    String hosts = "//127.0.0.1:%d,127.0.0.1:%d".formatted(Ports.free(), server.port());
    String url = "jdbc:mysql:" + hosts + "/" + database.name();
    try (TestNode node = TestNode.alone(settings(database.at(url)))) {
      get(node.send(1));
    }
  }

  @Test
  void maintenanceHoldsCommitsUpAndUnseatsNobody() throws Exception {
    try (TestNode first = TestNode.sharing("first", database, "2s").live();
        TestNode second = TestNode.sharing("second", database, "2s");
        Traffic traffic = new Traffic(first.store());
        Connection dba = database.connect()) {
      until(() -> !first.standbys.isEmpty());
      TestNode.rows(dba, "lock tables store_entries write");
      until(() -> !first.reachable);
      TestNode.rows(dba, "do sleep(2)");
      TestNode.rows(dba, "unlock tables");
      traffic.awaitProgress();
      TestNode.rows(dba, "optimize table store_entries, store_commits");
      traffic.awaitProgress();
      traffic.judge(first);
      assertThat(second.opened).isNotDone();
    }
  }
}
