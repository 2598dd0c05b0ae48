package io.letomq.jdbc;

import static io.letomq.jdbc.TestNode.ENDLESS_LEASE;
import static io.letomq.jdbc.TestNode.get;
import static io.letomq.jdbc.TestNode.rows;
import static io.letomq.jdbc.TestNode.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.core.message.LargeBody;
import io.letomq.core.store.StoreException;
import io.letomq.jdbc.spi.JdbcSettings;
import io.letomq.migrations.schema.Scripts;
import io.letomq.testkit.PgBouncer;
import io.letomq.testkit.Ports;
import io.letomq.testkit.PrivatePostgres;
import io.letomq.testkit.Relay;
import io.letomq.testkit.TestDatabase;
import io.letomq.testkit.store.Samples;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class LeaseTest {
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
  void makeDatabase() throws Exception {
    database = server.newDatabase();
    relay = new Relay(server.port());
  }

  @AfterEach
  void closeRelay() throws IOException {
    relay.close();
  }

  @Test
  void aStandbyIsListedAndTakesAReleasedStore() throws Exception {
    try (TestNode first = TestNode.sharing("first", database, ENDLESS_LEASE).live();
        TestNode second = TestNode.sharing("second", database, ENDLESS_LEASE)) {
      assertThat(get(second.standingBy)).isEqualTo("first");
      until(() -> first.standbys.equals(List.of("second:61616")));
      assertThat(rows(database, "select name, role, epoch from leto.nodes order by 1"))
          .containsExactly("first|live|1", "second|standby|1");
      get(first.send(1));
      assertThat(second.opened).isNotDone();

      first.close();

      assertThat(second.positions()).containsExactly(1L);
      assertThat(rows(database, "select name, role, epoch from leto.nodes"))
          .containsExactly("second|live|2");
    }
  }

  @Test
  void aStandbyThatIsStoppedLeavesTheList() throws Exception {
    try (TestNode first = TestNode.sharing("first", database, ENDLESS_LEASE).live()) {
      try (TestNode second = TestNode.sharing("second", database, ENDLESS_LEASE)) {
        until(() -> !first.standbys.isEmpty());
      }
      until(() -> first.standbys.isEmpty());
    }
  }

  @Test
  void anOwnerWhoseConnectionIsGoneIsReplacedWithoutWaitingForItsLease() throws Exception {
    try (TestNode first = TestNode.sharing("first", relayed(), ENDLESS_LEASE).live();
        Traffic traffic = new Traffic(first.store())) {
      traffic.awaitProgress();
      relay.redirect(Ports.free());
      until(() -> !first.store().isSurelyOwned());

      try (TestNode restarted =
          TestNode.withHa("restarted", database, Map.of("lease", ENDLESS_LEASE)).live()) {
        relay.redirect(server.port());
        assertThat(get(first.lost).kind()).isEqualTo(StoreException.Kind.SUPERSEDED);
        traffic.judge(restarted);
      }
    }
  }

  @Test
  void aReplacedOwnerCommitsNothingMore() throws Exception {
    assertThatALateCommitIsRefused(() -> null);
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

  private void assertThatALateCommitIsRefused(Callable<?> tamper) throws Exception {
    try (TestNode first = TestNode.sharing("first", relayed(), "1s").live()) {
      tamper.call();
      get(first.send(1));
      relay.silence();
      CompletableFuture<Void> late = first.send(2);
      try (TestNode second = TestNode.sharing("second", database, "1s").live()) {
        assertThat(first.store().isSurelyOwned()).isFalse();
        relay.heal();

        Throwable outcome = get(late.handle((done, failure) -> failure));
        assertThat(outcome).as("the late commit").isInstanceOf(StoreException.class);
        assertThat(get(first.lost).kind()).isEqualTo(StoreException.Kind.SUPERSEDED);
        get(second.send(3));
        assertThat(second.positions()).containsExactly(1L, 3L);
      }
    }
  }

  @Test
  void anOwnerThatIsCutOffFromItsStandbysDatabaseStepsDown() throws Exception {
    try (TestNode first = TestNode.sharing("first", relayed(), "2s").live();
        TestNode second = TestNode.sharing("second", database, "2s");
        Traffic traffic = new Traffic(first.store())) {
      until(() -> !first.standbys.isEmpty());
      relay.silence();

      assertThat(get(first.lost).kind()).isEqualTo(StoreException.Kind.SUPERSEDED);
      second.live();
      relay.heal();
      traffic.judge(second);
    }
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
  void aPreferredNodeAsksForTheStoreAndGetsItBeforeOthers() throws Exception {
    try (TestNode first = TestNode.sharing("first", database, ENDLESS_LEASE).live();
        TestNode other = TestNode.sharing("other", database, ENDLESS_LEASE)) {
      until(() -> !first.standbys.isEmpty());
      assertThat(first.handOver).isNotDone();
      try (TestNode preferred =
          TestNode.withHa(
              "preferred",
              database,
              Map.of("policy", "shared-store", "lease", ENDLESS_LEASE, "preferred", "true"))) {
        get(first.handOver);
        first.close();

        preferred.live();
        assertThat(other.opened).isNotDone();
      }
    }
  }

  @Test
  void threeNodesOnAnEmptyDatabaseMigrateItOnceAndOneIsLive() throws Exception {
    try (TestNode a = TestNode.sharing("a", database, ENDLESS_LEASE);
        TestNode b = TestNode.sharing("b", database, ENDLESS_LEASE);
        TestNode c = TestNode.sharing("c", database, ENDLESS_LEASE)) {
      get(CompletableFuture.anyOf(a.opened, b.opened, c.opened));
      until(
          () ->
              rows(database, "select role from leto.nodes order by 1")
                  .equals(List.of("live", "standby", "standby")));

      assertThat(Stream.of(a, b, c).filter(node -> node.opened.isDone())).hasSize(1);
      assertThat(
              rows(
                  database,
                  "select count(*) from leto.flyway_schema_history where version is not null"))
          .containsExactly("" + Scripts.POSTGRESQL.files().size());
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

  private TestDatabase relayed() {
    return database.via(relay.port());
  }
}
