package io.letomq.jdbc;

import static io.letomq.testkit.sql.TestNode.ENDLESS_LEASE;
import static io.letomq.testkit.sql.TestNode.get;
import static io.letomq.testkit.sql.TestNode.rows;
import static io.letomq.testkit.sql.TestNode.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.core.message.LargeBody;
import io.letomq.core.settings.Settings;
import io.letomq.core.store.Change;
import io.letomq.core.store.RecordSpaces;
import io.letomq.core.store.StoredRecord;
import io.letomq.jdbc.admin.JdbcAdmin;
import io.letomq.jdbc.spi.JdbcSettings;
import io.letomq.testkit.DatabaseServer;
import io.letomq.testkit.PgBouncer;
import io.letomq.testkit.Ports;
import io.letomq.testkit.PrivatePostgres;
import io.letomq.testkit.Relay;
import io.letomq.testkit.sql.ServerContract;
import io.letomq.testkit.sql.TestNode;
import io.letomq.testkit.sql.Traffic;
import io.letomq.testkit.store.Samples;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class LeaseTest extends ServerContract {
  private static PrivatePostgres server;

  @BeforeAll
  static void startServer() {
    server = new PrivatePostgres();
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
  void aStandbyHearsOfTheOwnersConsoleAndOfEveryUser() throws Exception {
    Map<String, String> ha =
        Map.of(
            "policy", "shared-store", "lease", ENDLESS_LEASE, "console-url", "https://one/leto/");
    try (TestNode first = TestNode.withHa("first", database, ha).live();
        TestNode second = TestNode.sharing("second", database, ENDLESS_LEASE)) {
      until(() -> second.liveAddresses.equals("first:61616, https://one/leto/"));
      List<Change> users = new ArrayList<>();
      for (int n = 0; n < 1500; n++)
        users.add(new Change.PutRecord(new StoredRecord(RecordSpaces.USERS, "é" + n, new byte[1])));
      get(first.store().commit(users));
      until(() -> second.users.size() == 1500);
      get(first.store().commit(List.of(new Change.DeleteRecord(RecordSpaces.USERS, "é7"))));
      until(() -> second.users.size() == 1499);
    }
  }

  @Test
  void thatTestFailsWithoutTheFence() {
    assertThatThrownBy(
            () ->
                assertThatALateCommitIsRefused(
                    () -> {
                      String fence =
                          rows(database, "select pg_get_functiondef('leto.store_fence'::regproc)")
                              .get(0);
                      return rows(
                          database,
                          fence.replace(
                              "where epoch = my_epoch and owner_token = my_token for share", ""));
                    }))
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining("the late commit");
  }

  @Test
  void anOwnerThatFreezesHoldingTheLockIsEvicted() throws Exception {
    try (TestNode first = TestNode.sharing("first", relayed(), "1s").live()) {
      relay.stallAfter(100_000);
      first.store().commit(Samples.chunks(new LargeBody(1, 1_000_000)));
      until(
          () ->
              !rows(
                      database,
                      "select 1 from pg_locks where relation = 'leto.store_chunks'::regclass and mode = 'RowExclusiveLock'")
                  .isEmpty());
      relay.silence();

      try (TestNode second = TestNode.sharing("second", database, "1s").live()) {
        assertThat(rows(database, "select count(*) from leto.store_chunks")).containsExactly("0");
        relay.heal();
      }
    }
  }

  @Test
  void aStandbyRefusesAStoreThatWasUpgradedPastIt() throws Exception {
    try (TestNode first = TestNode.sharing("first", database, ENDLESS_LEASE).live();
        TestNode second = TestNode.sharing("second", database, ENDLESS_LEASE)) {
      get(second.standingBy);
      rows(database, "update leto.flyway_schema_history set version = '99' where version = '3'");
      first.close();

      assertThatThrownBy(second::store)
          .hasMessageContaining("version 99")
          .hasMessageContaining("Nothing was changed");
      assertThat(rows(database, "select epoch from leto.store_owner")).containsExactly("1");
    }
  }

  @Test
  void aDatabaseClockThatJumpsDoesNotUnseatTheOwner() throws Exception {
    try (TestNode first = TestNode.sharing("first", database, ENDLESS_LEASE).live()) {
      rows(
          database,
          "alter table leto.store_commits alter committed_at set default now() - interval '1 year'");
      get(first.send(1));
      try (TestNode second = TestNode.sharing("second", database, ENDLESS_LEASE)) {
        until(() -> !first.standbys.isEmpty());
        get(first.send(2));
        assertThat(second.opened).isNotDone();
      }
    }
  }

  @Test
  void behindPgBouncerAStoreServesFailsOverAndHearsOfTheOutbox() throws Exception {
    try (PgBouncer pooler = new PgBouncer(database, server.port());
        Relay toPooler = new Relay(TestNode.port(pooler.database()));
        TestNode first = TestNode.sharing("first", database.via(toPooler.port()), "3s").live();
        Traffic traffic = new Traffic(first.store())) {
      for (int i = 0; i < 8; i++) first.positions();
      traffic.awaitProgress();
      try (TestNode second = TestNode.sharing("second", pooler.database(), "3s")) {
        until(() -> !first.standbys.isEmpty());
        assertThat(rows(database, "select count(session) from leto.store_commits"))
            .containsExactly("0");
        toPooler.redirect(Ports.free());

        second.live();
        traffic.judge(second);
        rows(database, "select leto.send('orders', 'hello')");
        until(() -> second.outboxChanges.get() > 0);
      }
      try (TestNode wrong =
          TestNode.alone(
              TestNode.settings(pooler.database()).with(JdbcSettings.PASSWORD, "wrong"))) {
        assertThatThrownBy(wrong::store).hasMessageContaining("store.password");
      }
    }
  }
}
