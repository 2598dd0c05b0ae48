package io.letomq.jdbc;

import static io.letomq.testkit.sql.TestNode.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.core.store.Change;
import io.letomq.core.store.Placement;
import io.letomq.core.store.Slot;
import io.letomq.testkit.PrivatePostgres;
import io.letomq.testkit.TestDatabase;
import io.letomq.testkit.sql.TestNode;
import io.letomq.testkit.store.Samples;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** On a server of its own, since it makes roles. */
class RoleLimitsTest {
  private static final PrivatePostgres SERVER = new PrivatePostgres();
  private static TestDatabase owner;

  @BeforeAll
  static void limitTheRoles() throws Exception {
    owner = SERVER.newDatabase();
    try (TestNode node = TestNode.alone(TestNode.settings(owner)).live()) {
      long id = 0;
      for (String queue : List.of("orders.eu", "secret")) {
        Placement place = new Placement(new Slot(++id, 4, 0, 1), 0, false);
        node.commit(
            Samples.queue(id, queue), new Change.Enqueue(Samples.message(id), List.of(place)));
      }
      // A pack, of which a limited role must see nothing either.
      node.commit(
          LongStream.rangeClosed(3, 20)
              .mapToObj(n -> Samples.enqueue(Samples.message(n), Samples.slot(2, n)))
              .toList());
    }
    asSuperuser(
        """
        create role users; create role shops;
        create role free login password 'x' in role users;
        create role shop login password 'x' in role users, shops;
        create role nobody login password 'x' in role users""");
    rows(
        owner,
        """
        insert into leto.store_addresses select distinct address, true, false, 'CONFIGURED' from leto.store_queues
          on conflict do nothing;
        insert into leto.store_addresses values ('secret.empty', true, false, 'CONFIGURED');
        select leto.limit_sending('shops', array['orders.#', '*.eu', 'a+(b)\\']), leto.limit_reading('shops', array['orders.*']);
        select leto.limit_sending('nobody', '{}'), leto.limit_reading('nobody', '{}');
        grant usage on schema leto to users;
        grant execute on all functions in schema leto to users;
        grant select on leto.messages, leto.queues, leto.addresses, leto.outbox to users;
        select leto.send('secret', 'secret')""");
  }

  @AfterAll
  static void stop() {
    SERVER.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"orders", "orders.a.b", "stock.eu", "orders::orders.b", "a+(b)\\"})
  void aMatchingAddressIsAllowed(String address) throws Exception {
    assertThat(rows(login("shop"), send(address))).singleElement().asString().startsWith("ID:");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"ordersX", "x.orders", "a.b.eu", "#", "secret::q.eu", "orders.a::secret", "aab"})
  void anyOtherIsRefusedToTheLimitedRoleAlone(String address) throws Exception {
    assertThatThrownBy(() -> rows(login("shop"), send(address)))
        .hasMessageContaining("permission denied to send to '" + address + "'");
    assertThat(rows(login("free"), send(address))).hasSize(1);
  }

  @Test
  void aLimitIsNotShedBySetRoleNorLiftedByItsRole() {
    assertThatThrownBy(() -> rows(login("shop"), "set role users; " + send("secret")))
        .hasMessageContaining("permission denied to send");
    assertThatThrownBy(() -> asSuperuser("set role shop; " + send("secret")))
        .hasMessageContaining("permission denied to send");
    assertThatThrownBy(() -> rows(login("shop"), "select leto.limit_sending('shops', null)"))
        .hasMessageContaining("permission denied for table");
  }

  @Test
  void anEmptyListAllowsNothingAndNullLiftsTheLimit() throws Exception {
    assertThatThrownBy(() -> rows(login("nobody"), send("orders")))
        .hasMessageContaining("permission denied to send");
    assertThat(rows(login("nobody"), "select name from leto.addresses")).isEmpty();
    rows(owner, "select leto.limit_sending('nobody', null)");
    assertThat(rows(login("nobody"), send("orders"))).hasSize(1);
    assertThat(rows(owner, "select action from leto.role_limits where role = 'nobody'::regrole"))
        .containsExactly("read");
  }

  @Test
  void aLimitThatWouldNotHoldIsRefused() throws Exception {
    assertThatThrownBy(() -> rows(owner, "select leto.limit_sending(current_user::regrole, '{a}')"))
        .hasMessageContaining("would not hold");
    asSuperuser("create role analyst in role pg_read_all_data");
    assertThatThrownBy(() -> rows(owner, "select leto.limit_reading('analyst', '{a}')"))
        .hasMessageContaining("would not hold");
  }

  @Test
  void eachViewShowsOnlyTheAllowedQueues() throws Exception {
    for (String query :
        List.of(
            "select distinct queue from leto.messages",
            "select name from leto.queues",
            "select queue from leto.addresses where queue is not null")) {
      assertThat(rows(login("shop"), query)).containsExactly("orders.eu");
      assertThat(rows(login("free"), query)).containsExactlyInAnyOrder("orders.eu", "secret");
      assertThat(asSuperuser(query)).hasSize(2);
    }
    assertThat(rows(login("shop"), "select 1 from leto.outbox")).isEmpty();
    assertThat(rows(login("free"), "select body_text from leto.outbox")).contains("secret");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "messages where pg_temp.peek(queue)",
        "messages where pg_temp.peek(case when id > 1 then 'secret' end)",
        "queues where pg_temp.peek(name)",
        "addresses where pg_temp.peek(name) and pg_temp.peek(queue)",
        "outbox where pg_temp.peek(body_text)"
      })
  void aConditionIsNeverTriedOnAHiddenRow(String query) throws Exception {
    try (Connection shop = login("shop").connect()) {
      rows(
          shop,
          """
          create function pg_temp.peek(value text) returns boolean language plpgsql immutable cost 0.0001 as $$
          begin
            if value like 'secret%' then raise exception 'saw %', value; end if;
            return false;
          end $$""");
      assertThat(rows(shop, "select 1 from leto." + query)).isEmpty();
    }
  }

  private static String send(String address) {
    return "select leto.send('" + address + "', 'x')";
  }

  private static TestDatabase login(String role) {
    return new TestDatabase(owner.url(), owner.name(), role, "x");
  }

  private static List<String> asSuperuser(String sql) throws SQLException {
    try (Connection superuser = SERVER.superuser(owner.name())) {
      return rows(superuser, sql);
    }
  }
}
