package io.letomq.jdbc;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import io.letomq.core.settings.Settings;
import io.letomq.jdbc.admin.JdbcAdmin;
import io.letomq.jdbc.internal.upkeep.SnapshotWatch;
import io.letomq.jdbc.spi.JdbcSettings;
import io.letomq.testkit.TestDatabase;
import io.letomq.testkit.TestPostgres;
import io.letomq.testkit.sql.TestNode;
import io.letomq.testkit.sql.ViewsContract;
import io.letomq.testkit.store.Samples;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.LoggerFactory;

class PostgresViewsTest extends ViewsContract {
  private final TestDatabase database = TestPostgres.newDatabase();

  @Override
  protected List<List<String>> query(Settings store, Path instance, String sql)
      throws SQLException {
    return new JdbcAdmin(store, instance).query(sql, 1000).rows();
  }

  @Override
  protected Settings newStore(Path instance) {
    return TestNode.settings(database).with(JdbcSettings.OLD_SNAPSHOT_WARNING, "1s");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "messages",
        "history",
        "queues",
        "addresses",
        "nodes",
        "prepared_transactions",
        "outbox",
        "role_limits"
      })
  void aViewCannotBeEditedEvenByItsOwner(String view) {
    assertThatThrownBy(() -> TestNode.rows(database, "delete from leto." + view))
        .hasMessageContaining("cannot delete from view");
  }

  @Test
  void aResultThatWasCutShortSaysSo() throws Exception {
    JdbcAdmin admin = new JdbcAdmin(TestNode.settings(database), Path.of("."));
    assertThat(admin.query("select 1 union all select 2", 1).complete()).isFalse();
  }

  @Test
  void everyTableViewAndColumnHasAComment() throws Exception {
    assertThat(
            rows(
                """
        select c.relname, a.attname from pg_class c join pg_attribute a on a.attrelid = c.oid and a.attnum > 0
        where c.relnamespace = 'leto'::regnamespace and c.relkind in ('r', 'v') and c.relname <> 'flyway_schema_history'
          and (obj_description(c.oid, 'pg_class') is null or col_description(c.oid, a.attnum) is null)"""))
        .isEmpty();
  }

  @Test
  void theFirstRowsOfAQueueAndTheLanesInUseAreFoundWithoutReadingTheRest() throws Exception {
    long deep = queue("deep");
    // Past the store, to be quick.
    TestNode.rows(
        database,
        """
        insert into leto.store_entries (spill_epoch, queue_id, lane, due_ms, position, delivery_count, inline_size, content)
        select 0, %d, 4, 0, n, 0, 200, repeat('x', 200)::bytea from generate_series(1, 60000) n"""
            .formatted(deep));
    add("shallow", Samples.message(1));
    assertThat(rows("select position from messages where queue = 'deep' limit 3"))
        .containsExactly("1", "2", "3");
    for (String statistics :
        List.of("select 'stale'", "analyze leto.store_entries, leto.store_queues")) {
      TestNode.rows(database, statistics);
      for (String query :
          List.of(
              "messages where queue = 'deep' limit 20",
              "messages where queue = 'shallow' order by position limit 20",
              "store_occupied_lanes")) {
        List<String> plan = rows("explain (analyze, buffers) select * from " + query);
        Matcher pages =
            Pattern.compile("shared hit=(\\d+)(?: read=(\\d+))?").matcher(String.join("\n", plan));
        assertThat(pages.find()).isTrue();
        assertThat(
                Integer.parseInt(pages.group(1))
                    + Integer.parseInt(requireNonNullElse(pages.group(2), "0")))
            .as("%s", plan)
            .isLessThan(500);
      }
    }
  }

  @Test
  void anOldSnapshotIsNamedInAWarning() throws Exception {
    ListAppender<ILoggingEvent> log = new ListAppender<>();
    log.list = new CopyOnWriteArrayList<>();
    log.start();
    ch.qos.logback.classic.Logger logger =
        (ch.qos.logback.classic.Logger) LoggerFactory.getLogger(SnapshotWatch.class);
    logger.addAppender(log);
    try (Connection dba = database.connect()) {
      dba.setAutoCommit(false);
      dba.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
      String pid = TestNode.rows(dba, "select pg_backend_pid()").get(0);
      TestNode.until(
          () ->
              log.list.stream()
                  .anyMatch(
                      event ->
                          event.getFormattedMessage().contains("the session with pid " + pid)));
    } finally {
      logger.detachAppender(log);
    }
  }
}
