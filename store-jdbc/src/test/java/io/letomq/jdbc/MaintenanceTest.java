package io.letomq.jdbc;

import static io.letomq.testkit.sql.TestNode.get;
import static io.letomq.testkit.sql.TestNode.rows;
import static io.letomq.testkit.sql.TestNode.settings;
import static io.letomq.testkit.sql.TestNode.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.message.LargeBody;
import io.letomq.core.store.Change;
import io.letomq.core.store.Page;
import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoredRecord;
import io.letomq.jdbc.internal.database.Dialects;
import io.letomq.jdbc.internal.database.Futures;
import io.letomq.jdbc.internal.database.LockSet;
import io.letomq.testkit.PgBouncer;
import io.letomq.testkit.Relay;
import io.letomq.testkit.TestDatabase;
import io.letomq.testkit.TestPostgres;
import io.letomq.testkit.sql.TestNode;
import io.letomq.testkit.sql.Traffic;
import io.letomq.testkit.store.Samples;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a DBA does to the store's tables while it is in use. */
class MaintenanceTest {
  private static final String LEASE = "3s";

  /** Longer than a standby waits, and than an owner goes on without an answer. */
  private static final int LOCK_SECONDS = 6;

  private final TestDatabase database = TestPostgres.newDatabase();

  @Test
  void noReadTakesATableThatIsBeingRewrittenForEmpty() throws Exception {
    LargeBody body = new LargeBody(7, 1000);
    try (TestNode node = TestNode.alone(settings(database)).live()) {
      node.commit(Samples.chunks(body));
      node.commit(
          Samples.queue(1, "orders"),
          Samples.enqueue(Samples.message(1), Samples.slot(1, 1), Samples.slot(2, 1)),
          Samples.enqueue(Samples.large(2, body), Samples.slot(1, 2)),
          new Change.PutRecord(Samples.record("ids", "key", "")));
      rows(database, "select leto.send('orders', 'hello')");
      StorageManager store = node.store();

      for (String table :
          LockSet.CONTENTS.in(
              Dialects.of(TestNode.settings(database), Path.of("."), false), true)) {
        try (Connection dba = lock(table)) {
          var page = store.read(Page.after(Samples.slot(1, 0), 10, Long.MAX_VALUE));
          var chunk = store.readChunk(body.id(), 0);
          var records = store.readRecords("ids", "", 10);
          var sent = store.readRecords(StoredRecord.OUTBOX_SPACE, "", 10);
          var all = CompletableFuture.allOf(page, chunk, records, sent);
          until(() -> all.isDone() || isReadWaiting());
          rewrite(dba, table);

          assertThat(get(page)).as(table).hasSize(2);
          assertThat(get(chunk)).as(table).contains(Samples.chunk(body, 0));
          assertThat(get(records)).as(table).hasSize(1);
          assertThat(get(sent)).as(table).hasSize(1);
        }
      }
      assertThat(node.lost).isNotDone();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"leto.store_queues", "leto.store_entries"})
  void recoveryWaitsForARewrite(String table) throws Exception {
    try (TestNode node = TestNode.alone(settings(database)).live()) {
      node.commit(Samples.queue(1, "orders"));
      get(node.send(1));
    }
    try (Connection dba = lock(table);
        TestNode node = TestNode.alone(settings(database))) {
      until(this::isReadWaiting);
      rewrite(dba, table);

      assertThat(get(node.store().census()).get(1L).count()).isEqualTo(1);
      assertThat(node.recovered.queues()).hasSize(1);
    }
  }

  @Test
  void aPairKeepsItsRolesThroughLongLocks() throws Exception {
    try (TestNode first = TestNode.sharing("first", database, LEASE).live();
        TestNode second = TestNode.sharing("second", database, LEASE);
        Traffic traffic = new Traffic(first.store())) {
      until(() -> !first.standbys.isEmpty());
      String everyTable =
          rows(
                  database,
                  "select string_agg('leto.' || tablename, ', ' order by tablename desc) from pg_tables where schemaname = 'leto'")
              .get(0);
      for (String tables :
          List.of("leto.store_entries", "leto.store_commits in share mode", everyTable)) {
        traffic.awaitProgress();
        try (Connection dba = lock(tables)) {
          rows(dba, "select pg_sleep(%d)".formatted(LOCK_SECONDS));
          until(() -> !first.reachable);
          assertThat(first.store().readings()).containsEntry("commits_stalled", 1L);
          assertThat(sessions()).as("a live node and a standby").isLessThanOrEqualTo(7 + 1);
          dba.commit();
        }
        until(() -> first.reachable);
      }
      traffic.awaitProgress();
      traffic.judge(first);
      assertThat(first.lost).isNotDone();
      assertThat(second.opened).isNotDone();
      assertThat(rows(database, "select epoch from leto.store_owner")).containsExactly("1");
    }
  }

  @Test
  void aPairKeepsItsRolesWhenTheCommitThatWaitsForALockIsEnded() throws Exception {
    try (TestNode first = TestNode.sharing("first", database, LEASE).live();
        TestNode second = TestNode.sharing("second", database, LEASE)) {
      until(() -> !first.standbys.isEmpty());
      try (Connection dba = lock("leto.store_entries")) {
        CompletableFuture<Void> waiting = first.send(1);
        until(
            () ->
                !rows(
                        database,
                        "select pg_terminate_backend(pid) from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock' and query like 'insert%'")
                    .isEmpty());
        rows(dba, "select pg_sleep(%d)".formatted(LOCK_SECONDS));
        dba.commit();
        get(waiting);
      }
      assertThat(first.positions()).containsExactly(1L);
      assertThat(second.opened).isNotDone();
    }
  }

  @Test
  void everyKindOfRewriteUnderLoadLosesNothing() throws Exception {
    try (TestNode node = TestNode.alone(settings(database)).live();
        Traffic traffic = new Traffic(node.store())) {
      for (String statement :
          List.of(
              "vacuum full leto.store_entries, leto.store_commits, leto.store_owner",
              "cluster leto.store_entries using store_entries_pkey",
              "reindex schema leto",
              "reindex table concurrently leto.store_entries",
              "alter table leto.store_entries add noise float default random()",
              "alter table leto.store_commits add noise float default random()",
              "alter table leto.store_owner add noise float default random()")) {
        traffic.awaitProgress();
        rows(database, statement);
        assertThat(get(node.store().read(Page.after(Samples.slot(1, 0), 1, 1)))).hasSize(1);
      }
      traffic.judge(node);
    }
  }

  @Test
  void aLockedOutboxLeavesNoSessionsWaitingBehindAPooler() throws Exception {
    try (PgBouncer pooler = new PgBouncer(database, TestNode.port(database));
        TestNode node = TestNode.alone(settings(pooler.database())).live()) {
      // It polls the sequence only while it knows the outbox to be empty.
      assertThat(get(node.store().readRecords("outbox", "", 1))).isEmpty();
      try (Connection dba = lock("leto.store_outbox")) {
        rows(
            dba,
            "alter table leto.store_outbox set unlogged; alter table leto.store_outbox set logged");
        Set<String> waits = new HashSet<>();
        until(
            () -> {
              List<String> now =
                  rows(
                      database,
                      "select virtualtransaction from pg_locks join pg_database on oid = database where datname = current_database() and relation = 'leto.store_outbox_id_seq'::regclass and not granted");
              assertThat(now).hasSizeLessThanOrEqualTo(1);
              waits.addAll(now);
              return waits.size() >= 3;
            });
        get(node.send(1));
        dba.commit();
      }
      rows(database, "select leto.send('orders', 'hello')");
      until(() -> node.outboxChanges.get() > 0);
    }
  }

  @Test
  void maintenanceThatLocksTablesInTheOtherOrderIsNotCancelled() throws Exception {
    try (TestNode node = TestNode.alone(settings(database)).live();
        Connection dba = lock("leto.store_entries")) {
      CompletableFuture<Void> waiting = node.send(1);
      // By then the server has made its one search for a deadlock on behalf of a commit that waits.
      rows(dba, "select pg_sleep(1.5)");
      rows(dba, "lock leto.store_commits, leto.store_owner");
      dba.commit();

      get(waiting);
      assertThat(node.positions()).containsExactly(1L);
    }
  }

  @Test
  void aFrozenOwnerIsReplacedThoughMaintenanceIsQueuedBehindIt() throws Exception {
    try (Relay relay = new Relay(TestNode.port(database));
        TestNode first = TestNode.sharing("first", database.via(relay.port()), "1s").live();
        Connection dba = database.connect()) {
      relay.stallAfter(100_000);
      first.store().commit(Samples.chunks(new LargeBody(1, 1_000_000)));
      until(() -> holds("store_chunks", "mode = 'RowExclusiveLock'"));
      relay.silence();
      CompletableFuture<List<String>> vacuum = new CompletableFuture<>();
      Futures.daemon(
              "dba",
              () -> {
                try {
                  vacuum.complete(rows(dba, "vacuum full leto.store_owner"));
                } catch (SQLException failure) {
                  vacuum.completeExceptionally(failure);
                }
              })
          .start();
      until(() -> holds("store_owner", "not granted"));

      try (TestNode second = TestNode.sharing("second", database, "1s").live()) {
        get(vacuum);
        get(second.send(1));
        relay.heal();
      }
    }
  }

  @Test
  void aFullDiskIsReportedAndFailsNoPairOver() throws Exception {
    try (TestNode first = TestNode.sharing("first", database, LEASE).live();
        TestNode second = TestNode.sharing("second", database, LEASE)) {
      until(() -> !first.standbys.isEmpty());
      rows(
          database,
          """
          create function leto.no_space() returns trigger language plpgsql as $$ begin raise disk_full; end $$;
          create trigger no_space before insert on leto.store_entries for each row execute function leto.no_space()""");
      CompletableFuture<Void> waiting = first.send(1);
      until(() -> first.full && !first.reachable);
      long commit = lastCommit();
      until(() -> lastCommit() > commit + 3);

      rows(database, "drop trigger no_space on leto.store_entries");
      get(waiting);
      assertThat(first.full).isFalse();
      assertThat(first.positions()).containsExactly(1L);
      assertThat(second.opened).isNotDone();
    }
  }

  private Connection lock(String tables) throws SQLException {
    Connection dba = database.connect();
    dba.setAutoCommit(false);
    rows(dba, "lock " + tables);
    return dba;
  }

  private static void rewrite(Connection dba, String table) throws SQLException {
    rows(dba, "alter table %1$s set unlogged; alter table %1$s set logged".formatted(table));
    dba.commit();
  }

  private boolean isReadWaiting() throws SQLException {
    return !rows(
            database,
            "select 1 from pg_locks join pg_database on oid = database where datname = current_database() and not granted")
        .isEmpty();
  }

  private boolean holds(String table, String condition) throws SQLException {
    return !rows(
            database,
            "select 1 from pg_locks join pg_database on oid = database where datname = current_database() and relation = 'leto.%s'::regclass and %s"
                .formatted(table, condition))
        .isEmpty();
  }

  private long lastCommit() throws SQLException {
    return Long.parseLong(rows(database, "select max(n) from leto.store_commits").get(0));
  }

  private int sessions() throws SQLException {
    return rows(
            database,
            "select 1 from pg_stat_activity where datname = current_database() and application_name = 'leto'")
        .size();
  }

  @Test
  void readsThatWaitForALockedTableLeaveRoomForTheOthers() throws Exception {
    try (TestNode node = TestNode.alone(settings(database)).live()) {
      get(node.send(1));
      try (Connection dba = lock("leto.store_records")) {
        var waiting =
            Stream.generate(() -> node.store().readRecords("ids", "", 10)).limit(4).toList();

        assertThat(node.positions()).containsExactly(1L);
        assertThat(waiting).noneMatch(CompletableFuture::isDone);
        dba.rollback();
        waiting.forEach(read -> assertThat(get(read)).isEmpty());
      }
    }
  }
}
