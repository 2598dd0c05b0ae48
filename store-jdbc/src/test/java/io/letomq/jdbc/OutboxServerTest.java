package io.letomq.jdbc;

import static io.letomq.testkit.sql.TestNode.get;
import static io.letomq.testkit.sql.TestNode.rows;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.store.Change;
import io.letomq.core.store.StoredRecord;
import io.letomq.testkit.PrivatePostgres;
import io.letomq.testkit.TestDatabase;
import io.letomq.testkit.sql.TestNode;
import java.sql.Connection;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The outbox on a server of its own, for what needs a setting, a crash or its statistics. */
class OutboxServerTest {
  private static final PrivatePostgres SERVER = new PrivatePostgres();

  @BeforeAll
  static void allowPreparedTransactions() throws Exception {
    SERVER.set("max_prepared_transactions", "1");
    SERVER.stop();
    SERVER.start();
  }

  @AfterAll
  static void stop() {
    SERVER.close();
  }

  @Test
  void aPreparedTransactionsMessageIsFoundWhenItCommitsAfterACrash() throws Exception {
    TestDatabase database = SERVER.newDatabase();
    try (TestNode node = TestNode.alone(TestNode.settings(database)).live()) {
      rows(database, "begin; select leto.send('orders', 'early'); prepare transaction 'p'");
      rows(database, "select leto.send('orders', 'later')");
      assertThat(drain(node)).isEqualTo(1);
      SERVER.crash();
      SERVER.start();
      assertThat(drain(node)).isZero();

      int changes = node.outboxChanges.get();
      rows(database, "commit prepared 'p'");
      TestNode.until(() -> node.outboxChanges.get() > changes);
      assertThat(drain(node)).isEqualTo(1);
    }
  }

  @Test
  void readsDoNotPassTheDeadRowsThatAnOpenTransactionKeeps() throws Exception {
    int dead = 2000;
    int rounds = 50;
    TestDatabase database = SERVER.newDatabase();
    try (TestNode node = TestNode.alone(TestNode.settings(database)).live();
        Connection forgotten = database.connect();
        Connection sender = database.connect()) {
      forgotten.setAutoCommit(false);
      rows(forgotten, "select leto.send('orders', 'never committed')");
      rows(sender, "select leto.send('orders', 'x') from generate_series(1, " + dead + ")");
      assertThat(drain(node)).isEqualTo(dead);
      for (int round = 0; round < rounds; round++) {
        rows(sender, "select leto.send('orders', 'x')");
        assertThat(drain(node)).isEqualTo(1);
      }
    }
    // A session reports its statistics at the latest when it ends.
    String others =
        "select 1 from pg_stat_activity where usename = user and pid <> pg_backend_pid()";
    TestNode.until(() -> rows(database, others).isEmpty());
    String read = "select idx_tup_read from pg_stat_user_indexes where relname = 'store_outbox'";
    assertThat(Long.parseLong(rows(database, read).get(0))).isBetween(1L * dead, 15L * dead);
  }

  private static int drain(TestNode node) {
    for (int count = 0; ; ) {
      List<StoredRecord> page = get(node.store().readRecords(StoredRecord.OUTBOX_SPACE, "", 1000));
      if (page.isEmpty()) return count;
      count += page.size();
      node.commit(
          page.stream()
              .<Change>map(row -> new Change.DeleteRecord(row.space(), row.key()))
              .toList());
    }
  }
}
