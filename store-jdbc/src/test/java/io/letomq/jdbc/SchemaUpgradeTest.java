package io.letomq.jdbc;

import static io.letomq.testkit.sql.TestNode.ENDLESS_LEASE;
import static io.letomq.testkit.sql.TestNode.get;
import static io.letomq.testkit.sql.TestNode.rows;
import static io.letomq.testkit.sql.TestNode.until;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.core.message.BinaryWriter;
import io.letomq.core.message.Message;
import io.letomq.core.store.Change;
import io.letomq.core.store.Page;
import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoreContext;
import io.letomq.core.store.StoredRecord;
import io.letomq.jdbc.admin.JdbcAdmin;
import io.letomq.jdbc.internal.postgres.PostgresSchema;
import io.letomq.jdbc.spi.Check;
import io.letomq.jdbc.spi.Finding;
import io.letomq.migrations.schema.Scripts;
import io.letomq.testkit.PrivatePostgres;
import io.letomq.testkit.TestDatabase;
import io.letomq.testkit.sql.TestNode;
import io.letomq.testkit.store.Samples;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.EnumSet;
import java.util.HexFormat;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Upgrading the schema of the first release, whose node is played in SQL. */
class SchemaUpgradeTest {
  private static final int RELEASED = 3;
  private static final String OLDER_NODE_TAKES_THE_LEASE =
      "update leto.store_owner set epoch = 1, owner_token = 7, node_name = 'older', lease_ms = %d, released = false";
  private static final String OLDER_NODE_COMMITS =
      "select leto.store_fence(1, 7, (select max(n) + 1 from leto.store_commits), null)";

  private static PrivatePostgres server;
  private TestDatabase database;
  private JdbcAdmin admin;

  @BeforeAll
  static void startServer() {
    server = new PrivatePostgres();
  }

  @AfterAll
  static void stopServer() {
    server.close();
  }

  @BeforeEach
  void makeReleasedStore() throws SQLException {
    database = server.newDatabase();
    admin = new JdbcAdmin(TestNode.settings(database), Path.of("."));
    SchemaTest.migrate(database, new PostgresSchema("leto"), RELEASED);
  }

  @Test
  void aNewerStandbyUpgradesOnlyOnceItOwnsTheStore() throws Exception {
    rows(database, OLDER_NODE_TAKES_THE_LEASE.formatted(3_600_000));
    ScheduledExecutorService older = Executors.newSingleThreadScheduledExecutor();
    try (Connection session = database.connect();
        TestNode newer = TestNode.sharing("newer", database, ENDLESS_LEASE)) {
      older.scheduleWithFixedDelay(() -> commitAsOlder(session), 0, 100, MILLISECONDS);
      get(newer.standingBy);
      assertThatThrownBy(admin::migrate).hasMessageContaining("in use by 'older'");
      assertThat(admin.status().version()).isEqualTo(RELEASED);

      older.shutdown();
      until(older::isTerminated);
      rows(session, "update leto.store_owner set released = true");

      get(newer.send(1));
      assertThat(admin.status().version()).isEqualTo(Scripts.POSTGRESQL.latest());
    } finally {
      older.shutdown();
    }
  }

  @Test
  void aPublishedStoreIsUpgradedAlsoWhenItsOwnerFrozeInACommit() throws Exception {
    rows(database, OLDER_NODE_TAKES_THE_LEASE.formatted(1000));
    try (Connection superuser = server.superuser(database.name())) {
      rows(superuser, "create publication everything for all tables");
    }
    try (Connection frozen = database.connect()) {
      frozen.setAutoCommit(false);
      commitAsOlder(frozen);

      try (TestNode newer = TestNode.sharing("newer", database, "2s")) {
        get(newer.send(1));
        assertThat(admin.status().version()).isEqualTo(Scripts.POSTGRESQL.latest());
      }
    }
  }

  @Test
  void anUpgradeDoesNotWaitForATransactionThatHasSent() throws Exception {
    String send = "select leto.send('orders', 'hello')";
    try (Connection slow = database.connect()) {
      slow.setAutoCommit(false);
      rows(slow, send);
      try (TestNode newer = TestNode.sharing("newer", database, ENDLESS_LEASE).live()) {
        rows(slow, send);
        slow.commit();
        assertThat(get(newer.store().readRecords(StoredRecord.OUTBOX_SPACE, "", 10))).hasSize(2);
      }
    }
  }

  @Test
  void aToolReadsTheStoreWithoutUpgradingIt() throws Exception {
    rows(database, "select leto.send('orders', 'hello')");
    StoreContext reading =
        StoreContext.of(StoreContext.Purpose.READ, TestNode.settings(database), Path.of("."));
    try (StorageManager store = new JdbcStoreProvider().open(reading)) {
      store.recover();
      assertThat(get(store.readRecords(StoredRecord.OUTBOX_SPACE, "", 10))).hasSize(1);
    }
    assertThat(admin.status().version()).isEqualTo(RELEASED);
  }

  /** For a deeper queue, give -Dleto.messages=1000000. */
  @Test
  void aQueueOfTheReleaseIsReadAndUpgradedWholeWithoutBeingRewritten() throws Exception {
    long depth = Long.getLong("leto.messages", 5000);
    Message message = Samples.message(1);
    byte[] header =
        new BinaryWriter(96).messagePrefix(message.withContent(new byte[0], null)).toByteArray();
    rows(
        database,
        """
        insert into leto.store_entries (spill_epoch, queue_id, lane, due_ms, position, delivery_count, inline_size, header, content)
        select 0, 1, 4, 0, n, 0, %d, decode('%s', 'hex'), decode('%s', 'hex') from generate_series(1, %d) n"""
            .formatted(
                message.size(),
                HexFormat.of().formatHex(header),
                HexFormat.of().formatHex(message.bytes()),
                depth));
    String file = "select pg_relation_filenode('leto.store_entries')";
    var before = rows(database, file);

    StoreContext reading =
        StoreContext.of(StoreContext.Purpose.READ, TestNode.settings(database), Path.of("."));
    try (StorageManager store = new JdbcStoreProvider().open(reading)) {
      store.recover();
      assertThat(get(store.census(1)).count()).isEqualTo(depth);
      assertThat(get(store.read(Page.after(Samples.slot(1, 0), 1, 1))))
          .containsExactly(Samples.entry(message, Samples.slot(1, 1)));
    }
    try (TestNode newer = TestNode.alone(TestNode.settings(database))) {
      assertThat(get(newer.store().census(1)).count()).isEqualTo(depth);
      newer.commit(Samples.queue(1, "orders"), new Change.Remove(Samples.slot(1, 1)));
      newer.commit(
          LongStream.rangeClosed(depth + 1, depth + 20)
              .mapToObj(n -> Samples.enqueue(Samples.message(n), Samples.slot(1, n)))
              .toList());

      assertThat(newer.positions())
          .isEqualTo(LongStream.rangeClosed(2, depth + 20).boxed().toList());
      assertThat(rows(database, "select count(*) from leto.messages"))
          .containsExactly(String.valueOf(depth + 19));
    }
    assertThat(rows(database, file)).isEqualTo(before);
  }

  @Test
  void anUpgradeGivesWayToTheApplicationsTransactions() throws Exception {
    String read = "select from leto.messages";
    String send = "select leto.send('orders', 'hello')";
    try (Connection slow = database.connect();
        Connection other = database.connect()) {
      slow.setAutoCommit(false);
      rows(slow, send + ";" + read);
      try (TestNode newer = TestNode.sharing("newer", database, ENDLESS_LEASE)) {
        until(() -> !rows(other, "select 1 from pg_locks where not granted").isEmpty());

        // They would wait for as long as the slow one lasts, behind an upgrade that did.
        rows(other, "set statement_timeout = '50s';" + send + ";" + read);
        assertThat(newer.opened).isNotDone();

        slow.commit();
        newer.live();
        assertThat(rows(other, "select count(*) from leto.store_outbox")).containsExactly("2");
      }
    }
  }

  @Test
  void aStandbyThatDoesNotOwnTheSchemaWaitsForItsUpgradeAndNeedsNoNewGrant() throws Exception {
    TestDatabase broker = server.newDatabase().at(database.url());
    rows(
        database,
        "grant usage on schema leto to %1$s; grant select, insert, update, delete on all tables in schema leto to %1$s"
            .formatted(broker.user()));
    try (TestNode standby = TestNode.sharing("standby", broker, ENDLESS_LEASE);
        TestNode alone = TestNode.alone(TestNode.settings(broker))) {
      assertThatThrownBy(alone::store)
          .hasMessageContaining("leto db migrate --user " + database.user());
      assertThat(rows(database, "select epoch from leto.store_owner")).containsExactly("0");

      JdbcAdmin asBroker = new JdbcAdmin(TestNode.settings(broker), Path.of("."));
      asBroker.as(database.user(), database.password()).migrate();

      get(standby.send(1));
      assertThat(asBroker.doctor(EnumSet.allOf(Check.class))).noneMatch(Finding::isTrouble);
    }
  }

  @ParameterizedTest(name = "printed: {0}")
  @ValueSource(booleans = {true, false})
  void whatAnAdministratorsUpgradeAddsBelongsToTheOwner(boolean printed) throws Exception {
    try (Connection superuser = server.superuser(database.name())) {
      if (printed) rows(superuser, admin.ddl(RELEASED));
      else admin.as("postgres", "").migrate();

      assertThat(rows(superuser, "select current_user")).containsExactly("postgres");
    }
    assertThat(admin.status().version()).isEqualTo(Scripts.POSTGRESQL.latest());
    assertThat(
            rows(
                database,
                """
                select relowner::regrole from pg_class where relnamespace = 'leto'::regnamespace
                union select proowner::regrole from pg_proc where pronamespace = 'leto'::regnamespace"""))
        .containsExactly(database.user());
  }

  private static void commitAsOlder(Connection session) {
    try {
      rows(session, OLDER_NODE_COMMITS);
    } catch (SQLException error) {
      throw new IllegalStateException(error);
    }
  }
}
