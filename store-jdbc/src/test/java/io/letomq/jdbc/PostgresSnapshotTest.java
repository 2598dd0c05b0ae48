package io.letomq.jdbc;

import static io.letomq.testkit.sql.TestNode.get;
import static io.letomq.testkit.sql.TestNode.rows;
import static io.letomq.testkit.sql.TestNode.settings;
import static io.letomq.testkit.sql.TestNode.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.core.store.Page;
import io.letomq.core.store.StoreSnapshot;
import io.letomq.core.store.StoredRecord;
import io.letomq.testkit.TestDatabase;
import io.letomq.testkit.TestPostgres;
import io.letomq.testkit.sql.TestNode;
import io.letomq.testkit.store.Samples;
import java.sql.Connection;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A snapshot is a guest in the database too. */
class PostgresSnapshotTest {
  private static final Page FIRST = Page.after(Samples.slot(1, 0), 1, 1);

  private final TestDatabase database = TestPostgres.newDatabase();

  @ParameterizedTest
  @ValueSource(
      strings = {"vacuum full leto.store_entries", "create index concurrently on orders (id)"})
  void itGivesWayToMaintenanceThatWaitsForIt(String maintenance) throws Exception {
    rows(database, "create table orders (id integer)");
    try (TestNode node = TestNode.alone(settings(database)).live();
        StoreSnapshot snapshot = get(node.store().snapshot())) {
      rows(database, maintenance);

      assertThatThrownBy(() -> get(snapshot.read(FIRST)))
          .hasMessageContaining("gave way to the database session");
      get(node.send(1));
      assertThat(node.lost).isNotDone();
    }
  }

  @Test
  void aLockedTableOrALostConnectionCostsOnlyTheSnapshot() throws Exception {
    try (TestNode node = TestNode.alone(settings(database)).live()) {
      try (Connection dba = database.connect()) {
        dba.setAutoCommit(false);
        rows(dba, "lock table leto.store_branch_acks");
        CompletableFuture<StoreSnapshot> refused = node.store().snapshot();
        assertThatThrownBy(() -> get(refused)).hasMessageContaining("Try again");
      }
      try (StoreSnapshot snapshot = get(node.store().snapshot())) {
        rows(
            database,
            "select pg_terminate_backend(pid) from pg_locks where relation = 'leto.store_branch_acks'::regclass and mode = 'AccessShareLock' and database = (select oid from pg_database where datname = current_database())");
        until(() -> snapshot.read(FIRST).handle((page, failure) -> failure != null).join());
      }
      get(node.send(1));
      assertThat(node.positions()).containsExactly(1L);
      assertThat(node.lost).isNotDone();
    }
  }

  @Test
  void anApplicationsTransactionIsWhollyInItOrWhollyOut() throws Exception {
    try (TestNode node = TestNode.alone(settings(database)).live();
        Connection open = database.connect()) {
      open.setAutoCommit(false);
      rows(open, "select leto.send('orders', 'out')");
      rows(database, "select leto.send('orders', 'in') from generate_series(1, 3)");
      try (StoreSnapshot snapshot = get(node.store().snapshot())) {
        rows(open, "select leto.send('orders', 'out')");
        open.commit();

        assertThat(get(snapshot.readRecords(StoredRecord.OUTBOX_SPACE, "", 10))).hasSize(3);
      }
    }
  }
}
