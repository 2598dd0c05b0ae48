package io.letomq.jdbc.mariadb;

import static io.letomq.testkit.sql.TestNode.get;
import static io.letomq.testkit.sql.TestNode.rows;
import static io.letomq.testkit.sql.TestNode.settings;
import static io.letomq.testkit.sql.TestNode.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.store.Change;
import io.letomq.core.store.Page;
import io.letomq.testkit.TestDatabase;
import io.letomq.testkit.TestMariaDb;
import io.letomq.testkit.sql.TestNode;
import io.letomq.testkit.store.Samples;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The work on a deep queue, by the rows that the server reads. */
class MariaDbPlanTest {
  private static final int DEPTH = 100_000;
  private static final String TALLIED = "select sum(entries) from store_tallies";

  private final TestDatabase database = TestMariaDb.newDatabase();

  @Test
  void onlyTheCountReadsTheWholeOfADeepQueue() throws Exception {
    try (TestNode node = TestNode.alone(settings(database))) {
      node.commit(Samples.queue(1, "deep"));
      get(node.send(1));
    }
    // Past the store, to be quick.
    String digits = "json_table('[0,1,2,3,4,5,6,7,8,9]', '$[*]' columns (n integer path '$'))";
    rows(
        database,
        """
        insert into store_entries (spill_epoch, queue_id, lane, due_ms, position, delivery_count, inline_size, enqueued_ms, header, content)
        select 0, 1, lane, 0, 2 + a.n * 10000 + b.n * 1000 + c.n * 100 + d.n * 10 + e.n, 0, inline_size, enqueued_ms, header, content
        from store_entries, %1$s a, %1$s b, %1$s c, %1$s d, %1$s e"""
            .formatted(digits));

    long before = rowsRead();
    try (TestNode node = TestNode.alone(settings(database))) {
      assertThat(get(node.store().census()).get(1L).count()).isEqualTo(DEPTH + 1);
      until(() -> rows(database, TALLIED).equals(List.of(String.valueOf(DEPTH + 1))));
      assertThat(rowsRead() - before).as("recovery and the counts").isLessThan(DEPTH * 7L);

      before = rowsRead();
      assertThat(get(node.store().read(Page.after(Samples.slot(1, DEPTH - 100), 20, 1 << 20))))
          .hasSize(20);
      node.commit(
          new Change.Remove(Samples.slot(1, 500)),
          new Change.Remove(Samples.slot(1, 90_000)),
          new Change.SetDeliveryCount(Samples.slot(1, 70_000), 1));
      assertThat(get(node.store().readChunk(1, 0))).isEmpty();
      assertThat(rows(database, "select * from messages where queue = 'deep' limit 20"))
          .hasSize(20);
      assertThat(rows(database, "select * from store_occupied_lanes")).hasSize(1);
      assertThat(rows(database, "select depth from queues")).containsExactly("" + (DEPTH - 1));
      assertThat(rowsRead() - before).as("a page, a commit and the views").isLessThan(DEPTH / 4);
    }
  }

  private long rowsRead() throws SQLException {
    return rows(database, "show global status like 'Handler_read%'").stream()
        .mapToLong(row -> Long.parseLong(row.substring(row.indexOf('|') + 1)))
        .sum();
  }
}
