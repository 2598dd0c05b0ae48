package io.letomq.jdbc.mariadb;

import static io.letomq.testkit.sql.TestNode.get;
import static io.letomq.testkit.sql.TestNode.rows;
import static io.letomq.testkit.sql.TestNode.settings;
import static io.letomq.testkit.sql.TestNode.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.core.message.Body;
import io.letomq.core.message.LargeBody;
import io.letomq.core.message.Message;
import io.letomq.core.store.BranchId;
import io.letomq.core.store.Change;
import io.letomq.core.store.PreparedBranch;
import io.letomq.core.store.StoreException;
import io.letomq.jdbc.admin.JdbcAdmin;
import io.letomq.jdbc.spi.Check;
import io.letomq.jdbc.spi.Finding;
import io.letomq.jdbc.spi.Grants;
import io.letomq.testkit.PrivateMariaDb;
import io.letomq.testkit.TestDatabase;
import io.letomq.testkit.TestMariaDb;
import io.letomq.testkit.sql.TestNode;
import io.letomq.testkit.sql.Traffic;
import io.letomq.testkit.store.Samples;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class MariaDbAdminTest {
  private final PrivateMariaDb server = TestMariaDb.server();
  private final TestDatabase database = TestMariaDb.newDatabase();

  @Test
  void thePrintedSchemaAndGrantsServeEachKindOfAccountAndNoMore() throws Exception {
    TestDatabase broker = guest();
    TestDatabase reader = guest();
    TestDatabase sender = guest();
    Grants grants = admin(database).grants();
    grants.brokers(List.of(broker.user())).readers(List.of(reader.user() + "@%"), List.of());
    grants.senders(List.of(sender.user()), List.of());
    server.client("mysql", admin(database).ddl(0) + grants.script());

    assertThat(admin(broker).doctor(EnumSet.allOf(Check.class))).noneMatch(Finding::isTrouble);
    try (TestNode node = TestNode.sharing("one", broker, "5s").live();
        TestNode standby = TestNode.sharing("two", broker, "5s")) {
      node.commit(Samples.queue(1, "orders"));
      get(node.send(1));
      rows(sender, "call send('orders', 'hello', null)");
      until(() -> node.outboxChanges.get() > 0 && !node.standbys.isEmpty());
      assertThat(rows(reader, "select body_text from outbox")).containsExactly("hello");
      assertThat(rows(reader, "select queue from messages")).containsExactly("orders");
    }
    assertThatThrownBy(() -> rows(reader, "select * from store_entries"))
        .hasMessageContaining("denied");
    assertThatThrownBy(() -> rows(reader, "call send('a', 'b', null)"))
        .hasMessageContaining("denied");
    assertThatThrownBy(() -> rows(sender, "select * from messages")).hasMessageContaining("denied");

    server.administer(
        "revoke delete on %s.store_chunks from %s".formatted(database.name(), broker.user()));
    assertThat(admin(broker).doctor(Set.of(Check.RIGHTS)))
        .singleElement()
        .asString()
        .contains("store_chunks");
  }

  @Test
  void anApplicationsOwnObjectsAreNeverReplaced() throws Exception {
    rows(database, "create table flyway_schema_history (version integer)");
    rows(database, "create view queues as select 'mine' as owner");
    assertThatThrownBy(admin(database)::migrate).hasMessageContaining("already has queues");
    assertThatThrownBy(() -> server.client("mysql", admin(database).ddl(0)))
        .hasMessageContaining("more than 1 row");
    assertThat(rows(database, "select owner from queues")).containsExactly("mine");
    rows(database, "drop view queues");
    admin(database).migrate();
    assertThat(rows(database, "select count(*) from flyway_schema_history")).containsExactly("0");
  }

  @Test
  void aSchemaThatAKillLeftHalfMadeIsFinished() throws Exception {
    admin(database).migrate();
    rows(database, "delete from leto_schema_history where version > 1");
    rows(database, "update leto_schema_history set success = false");
    rows(database, "drop table store_chunks");
    try (TestNode node = TestNode.alone(settings(database))) {
      node.commit(Samples.chunks(new LargeBody(1, 10)));
    }
    assertThat(admin(database).status().version()).isEqualTo(admin(database).latestVersion());
  }

  @Test
  void aTableOfAnotherEngineIsRefused() throws Exception {
    admin(database).migrate();
    rows(database, "alter table store_mark engine = MyISAM");
    try (TestNode node = TestNode.alone(settings(database))) {
      assertThatThrownBy(node::store)
          .hasMessageContaining("alter table store_mark engine = InnoDB");
    }
  }

  @Test
  void aDumpTakenUnderLoadRestoresIntoAConsistentStore() throws Exception {
    String dump;
    try (TestNode node = TestNode.alone(settings(database)).live()) {
      node.commit(Samples.queue(1, "orders"));
      try (Traffic traffic = new Traffic(node.store())) {
        traffic.awaitProgress();
        List<String> options =
            new ArrayList<>(
                List.of("--single-transaction", "--routines", "--hex-blob", database.name()));
        if (PrivateMariaDb.isMySql()) options.add(0, "--set-gtid-purged=OFF");
        dump = server.client("mysqldump", "", options.toArray(String[]::new));
        traffic.awaitProgress();
      }
    }
    rows(database, "drop database " + database.name());
    server.client("mysql", "create database %1$s; use %1$s;\n".formatted(database.name()) + dump);
    try (TestNode restored = TestNode.alone(settings(database))) {
      assertThat(Traffic.lastOfUnbrokenRun(restored)).isGreaterThanOrEqualTo(100);
      assertThat(rows(database, "select body_text from messages limit 1").get(0))
          .startsWith("message");
      rows(database, "call send('orders', 'hello', json_object('a', 'b'))");
    }
  }

  @Test
  void aPreparedBranchMayBeLargerThanAPacket() throws Exception {
    List<Message> sends = new ArrayList<>();
    for (int id = 1; id <= 200; id++)
      sends.add(Samples.message(id, Samples.header(), new Body.Bytes(Samples.bytes(id, 100_000))));
    BranchId xid = new BranchId(1, "aa", "bb");
    try (TestNode node = TestNode.alone(settings(database))) {
      node.commit(new Change.Prepare(new PreparedBranch(xid, 1, sends, List.of())));
    }
    try (TestNode node = TestNode.alone(settings(database)).live()) {
      assertThat(node.recovered.prepared().get(0).sends()).isEqualTo(sends);
      node.commit(new Change.Resolve(xid));
    }
    assertThat(rows(database, "select count(*) from store_branch_pieces")).containsExactly("0");
  }

  @Test
  void wrongSettingsAreRefusedWithoutShowingThePassword() throws Exception {
    Map<String, String> remedies =
        Map.of(
            database.url() + "&password=hunter2",
            "store.password",
            database.url() + "&password=hunter2&sslMode=perhaps",
            "store.url is not of the form",
            database.url().replace(database.name(), "missing"),
            "'missing'",
            "jdbc:mysql://leto:hunter2@127.0.0.1/leto",
            "store.url is not of the form",
            "jdbc:mariadb://127.0.0.1?password=hunter2",
            "store.url is not of the form");
    for (Map.Entry<String, String> each : remedies.entrySet()) {
      try (TestNode node = TestNode.alone(settings(database.at(each.getKey())))) {
        assertThatThrownBy(node::store)
            .hasMessageContaining(each.getValue())
            .hasMessageNotContaining("hunter2")
            .isInstanceOfSatisfying(
                StoreException.class,
                refusal ->
                    assertThat(refusal.problem()).isEqualTo(StoreException.Problem.MISCONFIGURED));
      }
    }
  }

  /** An account with no rights on the database. */
  private TestDatabase guest() {
    return TestMariaDb.newDatabase().at(database.url());
  }

  private static JdbcAdmin admin(TestDatabase account) {
    return new JdbcAdmin(settings(account), Path.of("."));
  }
}
