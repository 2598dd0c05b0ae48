package io.letomq.jdbc;

import static io.letomq.testkit.sql.TestNode.get;
import static io.letomq.testkit.sql.TestNode.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.jdbc.internal.postgres.PostgresGrants;
import io.letomq.jdbc.internal.postgres.PostgresSchema;
import io.letomq.migrations.schema.Schema;
import io.letomq.migrations.schema.Scripts;
import io.letomq.testkit.PrivatePostgres;
import io.letomq.testkit.TestDatabase;
import io.letomq.testkit.sql.TestNode;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** In a schema that an application shares, and where PUBLIC may execute no new function. */
class GrantsTest {
  private static final Schema STORE = new PostgresSchema("leto");

  private static PrivatePostgres server;
  private static TestDatabase owner;

  @BeforeAll
  static void makeStore() throws SQLException {
    server = new PrivatePostgres();
    owner = server.newDatabase();
    rows(
        owner,
        """
        alter default privileges revoke execute on functions from public;
        create schema leto;
        create table leto.salaries ();
        create function leto.raise_salaries() returns void language sql as ''""");
    rows(owner, STORE.ddl(0));
  }

  @AfterAll
  static void stopServer() {
    server.close();
  }

  @Test
  void eachRoleCanDoItsJobAndNoOther() throws Exception {
    TestDatabase broker = newRole();
    TestDatabase reader = newRole();
    TestDatabase sender = newRole();
    rows(
        owner,
        new PostgresGrants(STORE)
            .brokers(List.of(broker.user()))
            .readers(List.of(reader.user()), List.of())
            .senders(List.of(sender.user()), List.of())
            .script());

    try (TestNode node = TestNode.alone(TestNode.settings(broker))) {
      get(node.send(1));
      assertThat(node.positions()).containsExactly(1L);
    }
    for (String type : List.of("text", "bytea", "jsonb"))
      rows(sender, "select leto.send('orders', '1'::%s)".formatted(type));
    assertThat(rows(reader, "select body_text from leto.outbox")).containsExactly("1", "1", "1");
    for (String view : rows(owner, documentedViews())) rows(reader, "table leto." + view);

    assertDenied(reader, "select leto.send('orders', 'x')");
    assertDenied(reader, "table leto.store_entries");
    assertDenied(sender, "table leto.messages");
    for (TestDatabase role : List.of(broker, reader, sender)) {
      assertDenied(role, "table leto.salaries");
      assertDenied(role, "select leto.raise_salaries()");
      assertDenied(role, "delete from leto.leto_schema_history");
    }
  }

  /** When this fails, add the new object to StoreObjects, or here if a broker does not use it. */
  @Test
  void aBrokerIsGivenEveryInternalObjectThatItUses() throws Exception {
    TestDatabase broker = newRole();
    rows(owner, new PostgresGrants(STORE).brokers(List.of(broker.user())).script());

    assertThat(
            rows(
                broker,
                """
                select relname from pg_class
                where relnamespace = 'leto'::regnamespace and relkind in ('r', 'v') and relname ^@ 'store_' and not has_table_privilege(oid, 'select')
                union all select proname from pg_proc
                where pronamespace = 'leto'::regnamespace and proname ^@ 'store_' and not has_function_privilege(oid, 'execute')"""))
        .isSubsetOf(
            "store_role_limits",
            "store_limit_role",
            "store_limits_in_force",
            "store_readable_queues",
            "store_readable_history",
            "store_lineage",
            "store_claimable",
            "store_indexed_entries",
            "store_check_consuming",
            "store_check_departed",
            "store_check_unchanged",
            "store_check_gate",
            "store_unpacked",
            "store_unclaimed",
            "store_sliced",
            "store_noting_slices",
            "store_unpacking",
            "store_unmoved",
            "store_claim",
            "store_acknowledge",
            "store_has_changed",
            "store_lock_permit",
            "store_queue_changes",
            "store_note_queue_change",
            "store_copy_grants",
            "store_claimed_entries",
            "store_lanes",
            "store_stretches",
            "store_places",
            "store_rendering",
            "store_reserve",
            "store_shows_body");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"Shop", "select", "a\"; drop table x; --", "it's \\", "$$ $q1$ %s $", "zoë {a,b}"})
  void aRolesNameAndItsPatternsStayText(String name) throws Exception {
    List<String> role = List.of(name);
    try (Connection admin = server.superuser(owner.name())) {
      String quoted = '"' + name.replace("\"", "\"\"") + '"';
      rows(admin, "create role " + quoted);
      rows(owner, new PostgresGrants(STORE).readers(role, role).senders(role, role).script());
      rows(admin, "begin; set local role " + quoted);
      try (var send = admin.prepareStatement("select leto.send(?, 'x')")) {
        send.setString(1, name);
        send.execute();
        send.setString(1, "another");
        assertThatThrownBy(send::execute).hasMessageContaining("permission denied to send");
      }
      rows(admin, "rollback");

      rows(owner, new PostgresGrants(STORE).brokers(role).script());
      rows(admin, "set role " + quoted);
      assertThat(STORE.version(admin)).isEqualTo(Scripts.POSTGRESQL.latest());
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "public",
        "two\nlines",
        "a_name_that_is_longer_than_the_sixty_three_bytes_of_an_identifier"
      })
  void aNameThatNoRoleCanHaveIsRefused(String name) {
    assertThatThrownBy(() -> new PostgresGrants(STORE).brokers(List.of(name)))
        .isInstanceOf(IllegalArgumentException.class);
  }

  @Test
  void brokersWithDifferentLoginsMayEndEachOthersSessions() throws Exception {
    TestDatabase first = newRole();
    TestDatabase second = newRole();
    try (Connection admin = server.superuser(owner.name());
        Connection frozen = first.connect()) {
      rows(admin, new PostgresGrants(STORE).brokers(List.of(first.user(), second.user())).script());

      String pid = rows(frozen, "select pg_backend_pid()").get(0);
      assertThat(rows(second, "select pg_terminate_backend(" + pid + ")")).containsExactly("t");
    }
  }

  private static String documentedViews() {
    return "select viewname from pg_views where schemaname = 'leto' and viewname !~ '^(store_|role_limits)'";
  }

  private static void assertDenied(TestDatabase role, String sql) {
    assertThatThrownBy(() -> rows(role, sql)).hasMessageContaining("permission denied");
  }

  private static TestDatabase newRole() throws SQLException {
    return server.newDatabase().at(owner.url());
  }
}
