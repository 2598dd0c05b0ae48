package io.letomq.jdbc.internal.read;

import static io.letomq.testkit.sql.TestNode.get;
import static io.letomq.testkit.sql.TestNode.rows;
import static io.letomq.testkit.sql.TestNode.settings;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.store.Depth;
import io.letomq.core.store.StoreException;
import io.letomq.jdbc.internal.write.Pack;
import io.letomq.jdbc.spi.JdbcSettings;
import io.letomq.testkit.TestDatabase;
import io.letomq.testkit.TestPostgres;
import io.letomq.testkit.sql.TestNode;
import java.sql.Connection;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jooq.conf.RenderNameCase;
import org.jooq.conf.Settings;
import org.jooq.impl.DSL;
import org.junit.jupiter.api.Test;

class CensusTest {
  private static final String SESSIONS =
      "from pg_stat_activity where datname = current_database() and application_name = 'leto'";

  private final TestDatabase database = TestPostgres.newDatabase();

  @Test
  void slicesCountEachEntryOnceAndNoneReadsWhatCameBefore() throws Exception {
    fill(140_000);
    try (TestNode node = TestNode.alone(settings(database))) {
      assertThat(get(node.store().census()))
          .isEqualTo(
              Map.of(
                  1L,
                  new Depth(70_000, 14_000, 210_000, 140_000),
                  2L,
                  new Depth(70_000, 14_000, 210_000, 139_999)));
    }
    // A backend reports its counts at the latest when it ends.
    TestNode.until(() -> rows(database, "select 1 " + SESSIONS).isEmpty());
    String read = rows(database, "select sum(idx_tup_read) from pg_stat_user_indexes").get(0);
    assertThat(Long.parseLong(read)).isBetween(140_000L, 300_000L);
  }

  @Test
  void aQueueThatSendersWaitForIsCountedAheadOfTheDeepOnes() throws Exception {
    fill(140_000);
    rows(database, "update leto.store_entries set queue_id = 3 where position <= 5");
    var request = new Census.Request(3, new CompletableFuture<>());
    try (Connection connection = database.connect()) {
      connection.setSchema("leto");
      var sql =
          DSL.using(
              connection,
              new Settings().withRenderSchema(false).withRenderNameCase(RenderNameCase.LOWER));
      Map<Long, Depth> all =
          Census.take(sql, Pack.span(true), 50_000, new ArrayDeque<>(List.of(request)));
      assertThat(request.depth())
          .isCompletedWithValue(new Depth(5, 1, 15, 5))
          .isCompletedWithValue(all.get(3L));
    }
  }

  @Test
  void aCountThatIsNeverAnsweredMakesTheNodeOpenTheStoreAgain() throws Exception {
    fill(1);
    rows(
        database,
        """
        alter table leto.store_entries rename to real_entries;
        create view leto.store_entries as
        select spill_epoch, queue_id, lane, due_ms, position, large_size, expires_ms, span, shared_id, payload_length,
               inline_size + length(pg_sleep(600)::text) as inline_size
        from leto.real_entries""");
    String impatient =
        database.url() + (database.url().contains("?") ? "&" : "?") + "socketTimeout=1";
    try (TestNode node =
        TestNode.alone(settings(database).with(JdbcSettings.URL, impatient)).live()) {
      StoreException loss = get(node.lost);
      assertThat(loss.problem()).isEqualTo(StoreException.Problem.SUPERSEDED);
      assertThat(loss).hasMessageContaining("being counted");
    } finally {
      rows(database, "select pg_terminate_backend(pid) " + SESSIONS);
    }
  }

  /** Past the store, to be quick. */
  private void fill(int entries) throws Exception {
    TestNode.alone(settings(database)).live().close();
    rows(
        database,
        """
        insert into leto.store_entries (spill_epoch, queue_id, lane, due_ms, position, delivery_count, inline_size, expires_ms)
        select 0, 1 + n % 2, case n % 5 when 0 then 10 else n % 3 end, case n % 5 when 0 then n % 7 + 1 else 0 end, n, 0, 3, n
        from generate_series(1, ENTRIES) n"""
            .replace("ENTRIES", String.valueOf(entries)));
  }
}
