package io.letomq.jdbc;

import static io.letomq.testkit.sql.TestNode.get;
import static io.letomq.testkit.sql.TestNode.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.core.settings.Settings;
import io.letomq.jdbc.admin.JdbcAdmin;
import io.letomq.jdbc.internal.database.Database;
import io.letomq.jdbc.internal.postgres.PostgresMembers;
import io.letomq.jdbc.internal.postgres.PostgresSchema;
import io.letomq.jdbc.spi.Dialect;
import io.letomq.jdbc.spi.DialectDataSource;
import io.letomq.jdbc.spi.Jdbc;
import io.letomq.jdbc.spi.JdbcSettings;
import io.letomq.migrations.schema.Schema;
import io.letomq.migrations.schema.Scripts;
import io.letomq.testkit.PgBouncer;
import io.letomq.testkit.PrivatePostgres;
import io.letomq.testkit.TestDatabase;
import io.letomq.testkit.sql.TestNode;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Making the schema in a database that others use. */
class SchemaTest {
  private static final Schema STORE = new PostgresSchema("leto");

  private static PrivatePostgres server;
  private TestDatabase database;

  @BeforeAll
  static void startServer() {
    server = new PrivatePostgres();
  }

  @AfterAll
  static void stopServer() {
    server.close();
  }

  @BeforeEach
  void makeDatabase() throws SQLException {
    database = server.newDatabase();
  }

  static IntStream earlierVersions() {
    return IntStream.range(0, Scripts.POSTGRESQL.latest());
  }

  static void migrate(TestDatabase database, Schema schema, int version) throws SQLException {
    Dialect dialect = new Database(TestNode.settings(database), Path.of("."), false).dialect();
    schema.migrate(new DialectDataSource(dialect), version);
  }

  @Test
  void everyTableHasAReplicaIdentity() throws Exception {
    migrate(database, STORE, Scripts.POSTGRESQL.latest());
    migrate(database, PostgresMembers.schema("leto_cluster"), 1);
    rows(database, new PostgresSchema("printed").ddl(0));

    assertThat(
            rows(
                database,
                """
                select c.oid::regclass, c.relreplident = 'f' or exists (
                  select from pg_index i where i.indrelid = c.oid and (i.indisreplident or i.indisprimary and c.relreplident = 'd'))
                from pg_class c where c.relkind = 'r' and c.relowner = current_user::regrole"""))
        .contains("leto.store_owner|t", "leto_cluster.members|t", "printed.flyway_schema_history|t")
        .allMatch(table -> table.endsWith("|t"));
  }

  @ParameterizedTest
  @MethodSource("earlierVersions")
  void thePrintedScriptDoesWhatFlywayDoes(int from) throws Exception {
    String history = "select version, description, script, checksum from %s.flyway_schema_history";
    migrate(database, new PostgresSchema("by_flyway"), Scripts.POSTGRESQL.latest());
    migrate(database, STORE, from);

    rows(database, STORE.ddl(from));

    assertThat(rows(database, history.formatted("leto")))
        .hasSameSizeAs(Scripts.POSTGRESQL.files())
        .isEqualTo(rows(database, history.formatted("by_flyway")));
  }

  @Test
  void thePrintedScriptMakesAnH2StoreToo() throws Exception {
    Schema schema = new Schema(Scripts.H2, "leto");
    try (Connection h2 = DriverManager.getConnection("jdbc:h2:mem:;DATABASE_TO_LOWER=true")) {
      rows(h2, schema.ddl(0));
      assertThat(schema.version(h2)).isEqualTo(Scripts.POSTGRESQL.latest());
    }
  }

  @Test
  void aPrintedUpgradeFromAnotherVersionChangesNothing() throws Exception {
    migrate(database, STORE, 2);

    assertThatThrownBy(() -> rows(database, STORE.ddl(3))).hasMessageContaining("--from 2");
    assertThat(new JdbcAdmin(TestNode.settings(database), Path.of(".")).status().version())
        .isEqualTo(2);
  }

  @ParameterizedTest(name = "printed: {0}")
  @ValueSource(booleans = {true, false})
  void aRoleThatOwnsOnlyTheSchemaCanFillIt(boolean printed) throws Exception {
    try (Connection admin = server.superuser(database.name())) {
      rows(
          admin,
          "alter database %1$s owner to postgres; create schema leto authorization %1$s"
              .formatted(database.name()));
    }
    if (printed) rows(database, STORE.ddl(0));

    assertServes(TestNode.settings(database));
  }

  @ParameterizedTest(name = "printed: {0}")
  @ValueSource(booleans = {true, false})
  void anotherApplicationsHistoryIsLeftAlone(boolean printed) throws Exception {
    rows(
        database,
        """
        create schema leto;
        create table leto.flyway_schema_history as
        select n as installed_rank, version, 'V' || version || '__tables.sql' as script, true as success
        from unnest(array['1', '2.1', '70']) with ordinality as applied (version, n)""");
    List<String> before = rows(database, "table leto.flyway_schema_history");
    JdbcAdmin admin = new JdbcAdmin(TestNode.settings(database), Path.of("."));
    assertThat(admin.status().version()).isZero();

    if (printed) rows(database, STORE.ddl(0));
    else migrate(database, STORE, Scripts.POSTGRESQL.latest() - 1);

    assertServes(TestNode.settings(database));
    assertThat(admin.status().version()).isEqualTo(Scripts.POSTGRESQL.latest());
    assertThat(rows(database, "table leto.flyway_schema_history")).isEqualTo(before);
  }

  @Test
  void inThePublicSchemaFlywaysUsualTableIsLeftToTheApplication() throws Exception {
    assertServes(TestNode.settings(database).with(JdbcSettings.SCHEMA, "public"));

    assertThat(rows(database, "select tablename from pg_tables where tablename like '%history'"))
        .containsExactly("leto_schema_history");
  }

  @Test
  void nothingStaysOnAPoolersSessions() throws Exception {
    try (PgBouncer pooler = new PgBouncer(database, server.port())) {
      List<String> before = stateOfSessions(pooler.database());

      migrate(pooler.database(), STORE, 3);
      migrate(pooler.database(), PostgresMembers.schema("leto_cluster"), 1);
      assertServes(TestNode.settings(pooler.database()));

      assertThat(stateOfSessions(pooler.database())).isEqualTo(before).hasSize(1);
    }
  }

  private static void assertServes(Settings settings) throws InterruptedException {
    try (TestNode node = TestNode.alone(settings)) {
      get(node.send(1));
      assertThat(node.positions()).containsExactly(1L);
    }
  }

  /** Open transactions, more of them than a broker has connections, reach every session. */
  private static List<String> stateOfSessions(TestDatabase pooled) throws SQLException {
    List<Connection> clients = new ArrayList<>();
    try {
      List<String> states = new ArrayList<>();
      while (clients.size() < 12) {
        Connection client = pooled.at(pooled.url() + "?prepareThreshold=0").connect();
        clients.add(client);
        client.setAutoCommit(false);
        states.addAll(
            rows(
                client,
                """
                select current_setting('role'), current_setting('search_path'),
                  array(select name || '=' || setting from pg_settings where source = 'session' and name !~ '^transaction_(is|r)' order by 1),
                  array(select objid from pg_locks where locktype = 'advisory' and pid = pg_backend_pid()),
                  array(select name from pg_prepared_statements), array(select pg_listening_channels())"""));
      }
      for (Connection client : clients) client.setAutoCommit(true);
      return states.stream().distinct().toList();
    } finally {
      clients.forEach(Jdbc::discard);
    }
  }
}
