package io.letomq.jdbc;

import static io.letomq.jdbc.spi.Finding.Severity.ERROR;
import static io.letomq.jdbc.spi.Finding.Severity.NOTE;
import static io.letomq.jdbc.spi.Finding.Severity.WARNING;
import static io.letomq.testkit.sql.TestNode.get;
import static io.letomq.testkit.sql.TestNode.rows;
import static io.letomq.testkit.sql.TestNode.until;
import static java.time.Duration.ZERO;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.letomq.core.settings.Settings;
import io.letomq.jdbc.admin.JdbcAdmin;
import io.letomq.jdbc.internal.postgres.PostgresSchema;
import io.letomq.jdbc.spi.Check;
import io.letomq.jdbc.spi.Finding;
import io.letomq.jdbc.spi.Finding.Severity;
import io.letomq.jdbc.spi.JdbcSettings;
import io.letomq.migrations.schema.Schema;
import io.letomq.testkit.PgBouncer;
import io.letomq.testkit.PrivatePostgres;
import io.letomq.testkit.TestDatabase;
import io.letomq.testkit.sql.TestNode;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.EnumSet;
import java.util.List;
import java.util.function.Predicate;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Harms a database, applies the SQL that the doctor prints, and finds the harm gone. */
class DoctorTest {
  private static final Schema STORE = new PostgresSchema("leto");

  private static PrivatePostgres server;
  private TestDatabase owner;

  /** Has only the grants of a broker. */
  private TestDatabase broker;

  private Settings settings;

  @BeforeAll
  static void startServer() throws SQLException {
    server = new PrivatePostgres();
    server.set("wal_level", "logical");
    server.set("max_prepared_transactions", "2");
    restart();
  }

  @AfterAll
  static void stopServer() {
    server.close();
  }

  @BeforeEach
  void makeStore() throws SQLException {
    owner = server.newDatabase();
    broker = new TestDatabase(owner.url(), owner.name(), owner.user() + "_broker", "secret");
    administer("create role %s login password 'secret'".formatted(broker.user()));
    settings = TestNode.settings(broker);
    rows(owner, STORE.ddl(0));
    grant(broker);
  }

  @Test
  void aSoundDatabaseHasNoTroubleBeforeOrAfterGoingLive() throws Exception {
    assertThat(findings()).singleElement().matches(only -> only.text().contains("store takes"));
    try (TestNode node = TestNode.alone(settings)) {
      get(node.send(1));
      assertThat(findings()).hasSize(1).noneMatch(Finding::isTrouble);
    }
  }

  @ParameterizedTest(name = "{2}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ERROR   | read-only        | alter role BROKER set default_transaction_read_only = on
          ERROR   | lacks rights     | revoke usage on schema leto from BROKER
          ERROR   | lacks rights     | revoke delete on leto.store_chunks from BROKER
          ERROR   | lacks rights     | revoke all on all tables in schema leto from BROKER
          ERROR   | lacks rights     | revoke execute on all functions in schema leto from BROKER, public
          NOTE    | may not use      | revoke all on pg_replication_slots, pg_locks from public; revoke all on function pg_terminate_backend from public
          ERROR   | fsync            | alter system set fsync = off
          WARNING | full_page_writes | alter system set full_page_writes = off
          ERROR   | unlogged         | alter table leto.store_entries set unlogged
          NOTE    | synchronous_c    | alter role BROKER set synchronous_commit = off
          ERROR   | none is connect  | alter system set synchronous_standby_names = 'gone'
          NOTE    | Nobody reads     | select pg_create_logical_replication_slot('forgotten', 'pgoutput')
          ERROR   | replica identity | alter table leto.store_owner replica identity default; create publication p for all tables
          NOTE    | every message    | create table leto.neighbour (); create publication "A b" for all tables
          NOTE    | every message    | create table leto.neighbour (); create publication p for tables in schema leto
          NOTE    | every message    | create publication p for table leto.store_entries, leto.store_outbox
          NOTE    | lock_timeout     | alter role BROKER set statement_timeout = '5s'; alter role BROKER set lock_timeout = 1
          ERROR   | may have 3       | alter role BROKER connection limit 3
          WARNING | database takes 5 | alter database OWNED connection limit 5
          WARNING | autovacuum is    | alter system set autovacuum = off
          WARNING | keep growing     | alter table leto.store_entries set (autovacuum_enabled = off)
          """)
  void theSqlMendsTheFinding(Severity severity, String text, String harm) throws Exception {
    administer(harm.replace("BROKER", broker.user()).replace("OWNED", owner.name()));
    administer("select pg_reload_conf()");

    assertMends(severity, text);
  }

  @Test
  void aRoleThatMayNotMakeTheStoreIsGivenASchema() throws Exception {
    settings = settings.with(JdbcSettings.SCHEMA, "another");

    assertMends(ERROR, "may not make it");

    assertThat(admin().migrate()).isZero();
    assertThat(findings()).noneMatch(Finding::isTrouble);
  }

  @Test
  void aReleasedStoreInAPublicationIsMendedBeforeItsUpgrade() throws Exception {
    SchemaTest.migrate(owner, new PostgresSchema("released"), 3);
    settings = TestNode.settings(owner).with(JdbcSettings.SCHEMA, "released");
    administer("create publication everything for all tables");

    assertMends(ERROR, "released.store_branch_acks, released.store_branch_bodies");

    assertThat(found("at version 3")).singleElement().returns(NOTE, Finding::severity);
  }

  @Test
  void aDatabaseInAnotherEncodingIsReplaced() throws Exception {
    administer("create database latin encoding 'LATIN1' template template0");
    String url = owner.url().replace(owner.name(), "latin");
    settings = settings.with(JdbcSettings.URL, url);

    apply(ERROR, "LATIN1");

    settings = settings.with(JdbcSettings.URL, url + "_utf8");
    assertThat(findings()).noneMatch(Finding::isTrouble);
  }

  @Test
  void aServerWithTooFewConnectionsIsGivenMore() throws Exception {
    server.set("max_connections", "8");
    restart();
    try {
      apply(WARNING, "server takes 5");
      restart();
      assertThat(findings()).noneMatch(Finding::isTrouble);
    } finally {
      server.set("max_connections", "100");
      restart();
    }
  }

  @Test
  void theSlotOfAReplicaThatLeftAnOldSnapshotIsDropped() throws Exception {
    settings = settings.with(JdbcSettings.OLD_SNAPSHOT_WARNING, "1ms");
    administer("select pg_create_physical_replication_slot('departed')");
    try (PrivatePostgres replica = server.synchronousReplica()) {
      server.set("synchronous_standby_names", "");
      replica.set("hot_standby_feedback", "on");
      replica.set("primary_slot_name", "departed");
      until(() -> !administer("select from pg_replication_slots where xmin is not null").isEmpty());
    }
    until(() -> administer("select from pg_replication_slots where active").isEmpty());
    rows(owner, "insert into leto.store_commits (n) values (1)");

    assertMends(WARNING, "holds an old snapshot");
  }

  @Test
  void aReplicaIsMadeSynchronous() throws Exception {
    try (PrivatePostgres replica = server.synchronousReplica()) {
      server.set("synchronous_standby_names", "");
      assertMends(WARNING, "No replica is synchronous");
      until(() -> administer("select sync_state from pg_stat_replication").contains("quorum"));

      settings = TestNode.settings(broker.via(replica.port()));
      assertThat(found("is a replica")).singleElement().returns(ERROR, Finding::severity);
    } finally {
      server.set("synchronous_standby_names", "");
    }
  }

  @Test
  void aNodeWithAnotherLoginCallsForAGrant() throws Exception {
    TestDatabase second = server.newDatabase().at(owner.url());
    grant(second);
    try (TestNode other = TestNode.alone(TestNode.settings(second))) {
      other.live();
      assertMends(WARNING, "logs in as " + second.user());
    }
  }

  @Test
  void anotherRolesOldTransactionIsNamedAndItsBystanderIsNot() throws Exception {
    settings = settings.with(JdbcSettings.OLD_SNAPSHOT_WARNING, "1ms");
    try (Connection old = owner.connect();
        Connection bystander = owner.connect()) {
      rows(old, "begin; select pg_current_xact_id()");
      rows(owner, "insert into leto.store_commits (n) values (1)");
      rows(bystander, "begin isolation level repeatable read; select");

      apply(WARNING, "old transaction");

      assertThatThrownBy(() -> until(() -> rows(old, "select").isEmpty()))
          .isInstanceOf(SQLException.class);
      assertThat(found("old transaction")).as("now it is the oldest").hasSize(1);
      rows(bystander, "commit");
      assertThat(found("old transaction")).isEmpty();
    }
  }

  @Test
  void aForgottenPreparedTransactionIsRolledBack() throws Exception {
    settings = settings.with(JdbcSettings.OLD_SNAPSHOT_WARNING, "1ms");
    rows(owner, "begin; create table t (); prepare transaction 'it''s; old'");

    assertMends(WARNING, "prepared transaction");
  }

  @Test
  void aPoolerIsNoticedAndSoIsASearchPathLeftOnIt() throws Exception {
    try (PgBouncer pooler = new PgBouncer(owner, server.port())) {
      settings = TestNode.settings(pooler.database());
      assertThat(findings()).noneMatch(Finding::isTrouble);
      assertThat(found("A pooler")).hasSize(1);

      until(
          () -> {
            rows(pooler.database(), "set search_path = leto, public");
            return !found("search path").isEmpty();
          });
    }
  }

  @Test
  void whatIsWithheldOrLockedIsSkippedAndTheRestIsChecked() throws Exception {
    administer("revoke all on pg_stat_activity from public");
    administer("alter table leto.store_chunks set unlogged");
    try (Connection maintenance = owner.connect()) {
      rows(maintenance, "begin; lock table leto.store_entries");

      assertThat(found("skipped"))
          .anyMatch(skipped -> skipped.text().contains("permission denied"))
          .anyMatch(skipped -> skipped.text().contains("lock timeout"));
      assertThat(found("unlogged")).hasSize(1);
    }
  }

  private static void restart() {
    server.stop();
    server.start();
  }

  private void assertMends(Severity severity, String text) throws SQLException {
    apply(severity, text);
    assertThat(eventually(all -> about(text, all).isEmpty()))
        .noneMatch(Finding::isTrouble)
        .noneMatch(finding -> finding.text().contains("skipped"));
  }

  private void apply(Severity severity, String text) throws SQLException {
    List<Finding> found = about(text, eventually(all -> !about(text, all).isEmpty()));
    assertThat(found).singleElement().returns(severity, Finding::severity);
    try (Connection superuser = server.superuser(owner.name())) {
      for (String statement : found.get(0).sql()) rows(superuser, statement);
    }
  }

  private List<Finding> found(String text) {
    return about(text, findings());
  }

  private static List<Finding> about(String text, List<Finding> findings) {
    return findings.stream().filter(finding -> finding.text().contains(text)).toList();
  }

  /** The server takes a moment to read its settings again. */
  private List<Finding> eventually(Predicate<List<Finding>> condition) {
    return await().atMost(TestNode.PATIENCE).pollDelay(ZERO).until(this::findings, condition);
  }

  private List<Finding> findings() {
    return admin().doctor(EnumSet.allOf(Check.class));
  }

  private JdbcAdmin admin() {
    return new JdbcAdmin(settings, Path.of("."));
  }

  private void grant(TestDatabase role) throws SQLException {
    rows(owner, admin().grants().brokers(List.of(role.user())).script());
  }

  private List<String> administer(String sql) throws SQLException {
    try (Connection superuser = server.superuser(owner.name())) {
      return rows(superuser, sql);
    }
  }
}
