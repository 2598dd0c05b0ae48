package io.letomq.jdbc;

import static io.letomq.testkit.sql.TestNode.get;
import static io.letomq.testkit.sql.TestNode.rows;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.store.Change;
import io.letomq.core.store.Page;
import io.letomq.core.store.Slot;
import io.letomq.core.store.StoredRecord;
import io.letomq.testkit.TestDatabase;
import io.letomq.testkit.TestPostgres;
import io.letomq.testkit.sql.TestNode;
import io.letomq.testkit.store.Samples;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PlanTest {
  private static final int DEEP = 50_000;
  private static final int ROUNDS = 30;
  private static final List<String> TABLES = List.of("entries", "shared_messages", "records");

  private final TestDatabase database = TestPostgres.newDatabase();

  /** The planner guesses at the size of a new table, but believes that a vacuumed one is empty. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void plansMadeWhileTheTablesWereEmptyReadLittleOnceTheyAreDeep(boolean vacuumed)
      throws Exception {
    try (TestNode node = TestNode.alone(TestNode.settings(database)).live()) {
      for (String table : TABLES) {
        rows(database, "alter table leto.store_%s set (autovacuum_enabled = off)".formatted(table));
      }
      if (vacuumed) {
        fill(2000);
        for (String table : TABLES) {
          rows(database, "delete from leto.store_" + table);
          rows(database, "vacuum leto.store_" + table);
        }
      }
      rows(database, "analyze leto.store_entries, leto.store_shared_messages, leto.store_records");
      work(node, 0);
      fill(DEEP);
      work(node, DEEP);
    }

    // A backend reports its counts at the latest when it ends.
    TestNode.until(
        () ->
            rows(
                    database,
                    "select 1 from pg_stat_activity where datname = current_database() and application_name = 'leto'")
                .isEmpty());
    List<String> read =
        rows(
            database,
            """
        select (select sum(seq_tup_read) from pg_stat_user_tables) + (select sum(idx_tup_read) from pg_stat_user_indexes)""");
    assertThat(Long.parseLong(read.get(0)))
        .as("rows and index entries read")
        .isBetween((long) ROUNDS, (long) DEEP / 2);
  }

  @Test
  void acknowledgeReadsLittleWithAPlanThatWasMadeOnAVacuumedTable() throws Exception {
    try (TestNode node = TestNode.alone(TestNode.settings(database)).live();
        Connection consumer = database.connect()) {
      node.commit(
          Samples.queue(1, "orders"),
          new Change.PutRecord(
              Samples.record(StoredRecord.STORE_SPACE, StoredRecord.NODE_ID_KEY, "01234567")));
      rows(database, "alter table leto.store_entries set (autovacuum_enabled = off)");
      rows(database, "vacuum analyze leto.store_entries, leto.store_queues, leto.store_claims");
      String acknowledge = "select leto.acknowledge(leto.store_receipt('01234567', 1, %d))";
      assertThat(rows(consumer, acknowledge.formatted(1))).containsExactly("f");
      fill(DEEP / 5);
      rows(database, "update leto.store_entries set moved_by = 0 where position % 2 = 0");

      consumer.setAutoCommit(false);
      String read =
          "select seq_tup_read + idx_tup_fetch from pg_stat_xact_user_tables where relname = 'store_entries'";
      long before = Long.parseLong(rows(consumer, read).get(0));
      for (int position : List.of(DEEP / 5, DEEP / 5 - 1))
        assertThat(rows(consumer, acknowledge.formatted(position))).containsExactly("t");
      assertThat(Long.parseLong(rows(consumer, read).get(0)) - before).isBetween(2L, 20L);
    }
  }

  private void fill(int last) throws SQLException {
    rows(
        database,
        """
          insert into leto.store_entries (spill_epoch, queue_id, lane, due_ms, position, delivery_count, inline_size, shared_id)
          select 0, 1, 4, 0, n, 0, 0, n from generate_series(1000, %1$d) n;
          insert into leto.store_shared_messages (id) select n from generate_series(1000, %1$d) n;
          insert into leto.store_records select 'ids', n::text::bytea, '' from generate_series(1000, %1$d) n"""
            .formatted(last));
  }

  private static void work(TestNode node, long base) {
    for (long n = base + 1; n <= base + ROUNDS; n++) {
      Slot slot = Samples.slot(1, n);
      Slot copy = Samples.slot(2, n);
      node.commit(
          Samples.enqueue(Samples.message(n), slot, copy),
          new Change.PutRecord(Samples.record("ids", "key " + n, "")));
      node.commit(new Change.SetDeliveryCount(slot, 1));
      assertThat(get(node.store().read(Page.after(Samples.slot(1, n - 1), 10, 1000)))).hasSize(1);
      assertThat(get(node.store().read(new Page(Slot.start(1, 4), 10, 1000, 1)))).isEmpty();
      assertThat(get(node.store().readRecords("ids", "key", 10))).hasSize(1);
      node.commit(
          new Change.Remove(slot),
          new Change.Remove(copy),
          new Change.DeleteRecord("ids", "key " + n));
    }
  }
}
