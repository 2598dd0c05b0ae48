package io.letomq.jdbc;

import static io.letomq.jdbc.TalliedViewsTest.SUMMARY;
import static io.letomq.jdbc.TalliedViewsTest.TALLIED;
import static io.letomq.testkit.sql.TestNode.rows;
import static io.letomq.testkit.sql.TestNode.until;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.testkit.TestDatabase;
import io.letomq.testkit.TestPostgres;
import io.letomq.testkit.sql.TestNode;
import io.letomq.testkit.store.Samples;
import java.sql.SQLException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** The views of a deep queue read little of it. */
class DeepQueueViewsTest {
  private final TestDatabase database = TestPostgres.newDatabase();

  @Test
  void theFirstQueriesThatAnyoneWritesReadLittleAndAreNotCompiled() throws Exception {
    try (TestNode node = open()) {
      node.commit(Samples.queue(1, "deep"));
    }
    // Past the store, to be quick. The next owner finds that they have no tallies.
    rows(
        database,
        """
        insert into leto.store_entries (spill_epoch, queue_id, lane, due_ms, position, delivery_count, inline_size, enqueued_ms, content)
        select 0, 1, 4 + (n % 3 = 0)::integer, 0, n, 0, 300, n, repeat('x', 300)::bytea from generate_series(1, 100000) n;
        insert into leto.store_queues
        select id + n, name || n, address, routing_type, filter, origin, details from leto.store_queues, generate_series(1, 1000) n""");
    try (TestNode unused = open()) {
      until(() -> rows(database, TALLIED).equals(List.of("100000")));
    }

    String first = "select position from leto.messages where queue = 'deep' ";
    assertThat(rows(database, first + "order by position limit 4"))
        .containsExactly("1", "2", "3", "4");
    assertThat(rows(database, first + "limit 3")).containsExactly("3", "6", "9");
    assertThat(rows(database, SUMMARY + " where name = 'deep'")).containsExactly("100000|1");
    for (String statistics : List.of("select 'stale'", "analyze")) {
      rows(database, statistics);
      // What the broker counts for a tally.
      assertThat(
              pagesOf(
                  "store_keyed_rows where queue_id = 1 and lane = 4 and due_ms = 0 and position > 0 order by position limit 500"))
          .isLessThan(200);

      assertThat(pagesOf("messages where queue = 'deep' order by position limit 20"))
          .isLessThan(1500);
      assertThat(pagesOf("queues where name = 'deep'")).isLessThan(200);
    }

    // As many as thirty million messages have.
    rows(
        database,
        """
        insert into leto.store_tallies select 1, 0, n, n, 1, n from generate_series(1, 30000) n;
        insert into leto.store_claims (queue_key, serial, lane) select 1, n, 0 from generate_series(1, 30000) n;
        analyze leto.store_tallies, leto.store_claims""");
    for (String view : List.of("messages", "queues"))
      assertThat(rows(database, "explain select * from leto." + view)).doesNotContain("JIT:");
  }

  private TestNode open() {
    return TestNode.alone(TestNode.settings(database)).live();
  }

  private int pagesOf(String query) throws SQLException {
    String plan =
        String.join("\n", rows(database, "explain (analyze, buffers) select * from leto." + query));
    Matcher pages = Pattern.compile("shared hit=(\\d+)(?: read=(\\d+))?").matcher(plan);
    assertThat(pages.find()).isTrue();
    return Integer.parseInt(pages.group(1))
        + Integer.parseInt(requireNonNullElse(pages.group(2), "0"));
  }
}
