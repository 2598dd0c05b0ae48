package io.letomq.jdbc.mariadb;

import static io.letomq.testkit.sql.TestNode.rows;
import static io.letomq.testkit.sql.TestNode.settings;
import static io.letomq.testkit.sql.TestNode.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.core.message.Body;
import io.letomq.core.message.LargeBody;
import io.letomq.core.message.Message;
import io.letomq.core.message.RoutingType;
import io.letomq.core.settings.Settings;
import io.letomq.core.store.BranchId;
import io.letomq.core.store.Change;
import io.letomq.core.store.Claim;
import io.letomq.core.store.Origin;
import io.letomq.core.store.PreparedBranch;
import io.letomq.core.store.QueueDefinition;
import io.letomq.core.store.Receipt;
import io.letomq.core.store.Slot;
import io.letomq.core.store.StoredRecord;
import io.letomq.jdbc.admin.JdbcAdmin;
import io.letomq.testkit.TestDatabase;
import io.letomq.testkit.TestMariaDb;
import io.letomq.testkit.sql.TestNode;
import io.letomq.testkit.store.Samples;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The procedures that consume. The tests share a store, and each has a queue of its own. No engine
 * drains the claims. Isolation is chosen with SET TRANSACTION, which no variable shows.
 */
class MariaDbConsumeTest {
  private static final TestDatabase DATABASE = TestMariaDb.newDatabase();
  private static final Change NODE_ID =
      new Change.PutRecord(
          Samples.record(StoredRecord.STORE_SPACE, StoredRecord.NODE_ID_KEY, "0123abcd"));

  private static TestNode node;
  private static long queueId;
  private static long lastId;

  private String queue;

  @BeforeAll
  static void open() {
    node = TestNode.alone(settings(DATABASE)).live();
    node.commit(NODE_ID);
  }

  @AfterAll
  static void close() throws InterruptedException {
    node.close();
  }

  @BeforeEach
  void makeQueue() {
    // Each takes over the reservations of the one before.
    if (queueId > 0) node.commit(new Change.DeleteQueue(queueId));
    queue = "orders." + ++queueId;
    node.commit(sqlQueue(false));
  }

  @Test
  void receiveReturnsTheRowsOfTheViewAndTakesThemOnlyIfItCommits() throws Exception {
    fill(30);
    List<String> shown = rows(DATABASE, "select * from messages limit 2");
    try (Connection sql = begin(DATABASE, "repeatable read")) {
      assertThat(rows(sql, "call receive('%s', 2)".formatted(queue))).isEqualTo(shown);
      assertThat(receive(sql, 1)).containsExactly(3L);
      rows(sql, "rollback");
      assertThat(receive(sql, 20)).isEqualTo(numbers(1, 20));
      rows(sql, "rollback");
      assertThat(rows(DATABASE, "select depth from queues")).containsExactly("10");
      assertThat(receive(sql, 20)).isEqualTo(numbers(21, 30));
      assertThat(receive(sql, 20)).isEmpty();
    }
    assertThat(rows(DATABASE, "select count(*) from store_reservations")).containsExactly("16384");
  }

  @Test
  void itGoesByPriorityAndPassesWhatMayNotBeDelivered() throws Exception {
    Message expired =
        Samples.message(++lastId, Samples.header().withExpiresAtMs(1), new Body.Text("stale"));
    LargeBody tooLarge = new LargeBody(++lastId, (4 << 20) + 1);
    BranchId xid = new BranchId(1, "aa", "bb");
    node.commit(
        enqueue(new Slot(queueId, 0, 0, 1)),
        enqueue(slot(2)),
        enqueue(new Slot(queueId, Slot.SCHEDULED_LANE, Long.MAX_VALUE, 3)),
        Samples.enqueue(expired, slot(4)),
        Samples.enqueue(Samples.large(++lastId, tooLarge), slot(5)),
        enqueue(slot(6)),
        enqueue(slot(1_000_000)),
        enqueue(new Slot(queueId, 9, 0, 1_000_001)),
        new Change.Prepare(new PreparedBranch(xid, 1, List.of(), List.of(slot(6)))),
        sqlQueue(true));
    try (Connection sql = DATABASE.connect()) {
      assertThat(receive(sql, 9)).as("while paused").isEmpty();
      node.commit(sqlQueue(false));
      assertThat(receive(sql, 9)).containsExactly(1_000_001L, 2L, 1_000_000L, 1L);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"read uncommitted", "read committed", "repeatable read"})
  void competingCallersCommitEachMessageOnce(String isolation) throws Exception {
    fill(300);
    Callable<List<Long>> caller =
        () -> {
          List<Long> taken = new ArrayList<>();
          for (int turn = 1; ; turn++) {
            try (Connection sql = begin(DATABASE, isolation)) {
              List<Long> some = receive(sql, 7);
              if (some.isEmpty()) return taken;
              rows(sql, turn % 3 == 0 ? "rollback" : "commit");
              if (turn % 3 != 0) taken.addAll(some);
            } catch (SQLException error) {
              if (!"40001".equals(error.getSQLState())) throw error;
            }
          }
        };
    List<Long> all = new ArrayList<>();
    for (var one : List.of(start(caller), start(caller), start(caller))) all.addAll(one.get());
    all.addAll(caller.call());
    assertThat(all).containsExactlyInAnyOrderElementsOf(numbers(1, 300));
  }

  @Test
  void openTransactionsDelayNoOtherMessageAndNoCommit() throws Exception {
    fill(200);
    try (Connection batch = begin(DATABASE, "repeatable read");
        Connection single = begin(DATABASE, "repeatable read");
        Connection dba = begin(DATABASE, "repeatable read");
        Connection other = DATABASE.connect()) {
      receive(batch, 100);
      assertThat(receive(single, 1)).containsExactly(101L);
      assertThat(acknowledge(dba, receipt(DATABASE, 102))).isTrue();
      assertThat(receive(other, 500)).isEqualTo(numbers(103, 200));
      rows(single, "rollback");
      assertThat(receive(other, 500)).containsExactly(101L);
      // Enough commits for those that the callers saw to be pruned.
      for (long position = 1; position <= 130; position++)
        node.commit(new Change.Remove(slot(position)), enqueue(slot(200 + position)));
      assertThat(receive(batch, 500)).as("in an old snapshot").isEmpty();
    }
  }

  @Test
  void anOldSnapshotCannotReserveTheWholeQueue() throws Exception {
    fill(4700);
    try (Connection old = begin(DATABASE, "repeatable read");
        Connection other = DATABASE.connect()) {
      rows(old, "select 1 from store_commits");
      receive(other, 20);
      assertThat(receive(old, 1)).containsExactly(21L);
      receive(other, 4100);
      assertThatThrownBy(() -> receive(old, 500)).hasFieldOrPropertyWithValue("SQLState", "40001");
      assertThat(receive(other, 500)).contains(4700L);
    }
  }

  @Test
  void aCallerWithItsChecksOffLocksNoTable() throws Exception {
    TestDatabase empty = TestMariaDb.newDatabase();
    try (TestNode once = TestNode.alone(settings(empty)).live()) {
      once.commit(NODE_ID, sqlQueue(false), enqueue(slot(1)), enqueue(slot(2)));
    }
    try (Connection loader = begin(empty, "repeatable read");
        Connection other = empty.connect()) {
      rows(loader, "set unique_checks = 0, foreign_key_checks = 0");
      rows(other, "set innodb_lock_wait_timeout = 1");
      for (Connection sql : List.of(loader, other)) {
        rows(sql, "call send('q', '', null)");
        assertThat(receive(sql, 1)).hasSize(1);
      }
    }
  }

  @Test
  void aReceiptOfADeletedQueueIsFalseOnlyUnderALaterSnapshot() throws Exception {
    List<String> gone = new ArrayList<>();
    try (Connection sql = begin(DATABASE, "repeatable read")) {
      rows(sql, "select 1 from store_commits");
      for (long id = 2001; id <= 2002; id++) {
        node.commit(Samples.queue(id, "brief" + id), enqueue(Samples.slot(id, id + 1)));
        gone.addAll(rows(DATABASE, "select receipt from messages where queue = 'brief" + id + "'"));
      }
      for (String receipt : List.of(gone.get(0), gone.get(1), gone.get(0)))
        assertThatThrownBy(() -> acknowledge(sql, receipt))
            .hasFieldOrPropertyWithValue("SQLState", "40001");
      node.commit(new Change.DeleteQueue(2001), new Change.DeleteQueue(2002));
      rows(sql, "rollback");
      rows(sql, "start transaction");
      for (String receipt : gone) assertThat(acknowledge(sql, receipt)).isFalse();
    }
  }

  @Test
  void serializableIsRefusedBeforeItLocksWhatTheBrokerChanges() throws Exception {
    fill(1);
    String receipt = receipt(DATABASE, 1);
    try (Connection sql = begin(DATABASE, "serializable")) {
      assertThatThrownBy(() -> acknowledge(sql, receipt)).hasMessageContaining("SERIALIZABLE");
      assertThatThrownBy(() -> receive(sql, 1)).hasMessageContaining("SERIALIZABLE");
      node.commit(enqueue(slot(2)), new Change.SetDeliveryCount(slot(1), 1));
      rows(sql, "rollback");
      rows(sql, "set optimizer_switch = 'index_condition_pushdown=off'");
      assertThat(acknowledge(sql, receipt)).isTrue();
    }
  }

  @Test
  void readUncommittedBelievesNoClaimAndNoCommitThatIsRolledBack() throws Exception {
    TestDatabase idle = TestMariaDb.newDatabase();
    try (TestNode once = TestNode.alone(settings(idle)).live()) {
      once.commit(NODE_ID, sqlQueue(false), enqueue(slot(1)), enqueue(slot(2)));
    }
    String receipt = receipt(idle, 1);
    String brokersCommit = "insert into store_commits (n) select max(n) + 1 from store_commits";
    try (Connection other = begin(idle, "read committed");
        Connection dirty = begin(idle, "read uncommitted")) {
      acknowledge(other, receipt);
      FutureTask<Boolean> rival = start(() -> acknowledge(dirty, receipt));
      until(() -> running(idle, "insert into store_receipts") == 1);
      rows(other, "rollback");
      assertThat(rival.get()).isTrue();
    }
    try (Connection broker = begin(idle, "read committed");
        Connection dirty = begin(idle, "read uncommitted");
        Connection receiver = begin(idle, "read uncommitted")) {
      rows(broker, brokersCommit);
      rows(broker, "update store_entries set position = 3 where position = 1");
      FutureTask<Boolean> removed = start(() -> acknowledge(dirty, receipt));
      FutureTask<List<Long>> added = start(() -> receive(receiver, 2));
      until(() -> running(idle, "select n into seen_commit") == 2);
      rows(broker, "rollback");
      assertThatThrownBy(removed::get).hasMessageContaining("rolled back");
      assertThatThrownBy(added::get).hasMessageContaining("rolled back");
      assertThat(rows(receiver, "select count(*) from store_receipts")).containsExactly("0");
      assertThat(acknowledge(dirty, receipt)).isTrue();
    }
  }

  @Test
  void aBatchReturnsTheReceiptsThatItClaimedOrClaimsNone() throws Exception {
    fill(3);
    List<String> all = rows(DATABASE, "select receipt from messages");
    String batch = "call acknowledge_all(json_array('%s'))";
    try (Connection sql = begin(DATABASE, "repeatable read")) {
      acknowledge(sql, all.get(1));
      assertThatThrownBy(() -> rows(sql, batch.formatted(all.get(0) + "', 'nonsense")))
          .hasMessageContaining("not a receipt");
      assertThat(rows(sql, batch.formatted(String.join("', '", all))))
          .containsExactly(all.get(0), all.get(2));
    }
  }

  @ParameterizedTest
  @CsvSource({"true, true", "true, false", "false, true", "false, false"})
  void aCancelledCallTakesNothingThoughItsTransactionCommits(boolean receives, boolean autoCommits)
      throws Exception {
    fill(8);
    List<String> all = rows(DATABASE, "select receipt from messages");
    String batch = "call acknowledge_all(json_array('%s'))";
    String call =
        receives
            ? "call receive('%s', 8)".formatted(queue)
            : batch.formatted(String.join("', '", all));
    try (Connection sql = autoCommits ? DATABASE.connect() : begin(DATABASE, "repeatable read");
        Connection other = DATABASE.connect()) {
      cancelAtClaim(sql, call, 8);
      assertThat(rows(sql, "select 1 from store_receipts where queue_key = " + queueId)).hasSize(7);
      rows(sql, "commit");
      assertThat(rows(other, "select receipt from messages")).isEqualTo(all);
      assertThat(rows(other, "select depth from queues")).containsExactly("8");
      assertThat(rows(other, "select 1 from store_claims where queue_key = " + queueId)).isEmpty();

      rows(other, "set sql_safe_updates = 1");
      assertThat(List.of(acknowledge(other, all.get(0)), acknowledge(other, all.get(0))))
          .containsExactly(true, false);
      assertThat(rows(other, batch.formatted(all.get(1) + "', '" + all.get(1))))
          .containsExactly(all.get(1));
      rows(other, "set sql_safe_updates = 0");
      assertThat(receive(other, 9)).isEqualTo(numbers(3, 8));
      assertThat(receive(sql, 9)).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theCallAfterACancelledOneGetsItsMessagesAndCommitsOnlyInAutoCommitMode(boolean autoCommits)
      throws Exception {
    fill(3);
    try (Connection sql = DATABASE.connect()) {
      cancelAtClaim(sql, "call receive('%s', 3)".formatted(queue), 3);
      sql.setAutoCommit(autoCommits);
      rows(sql, "call send('%s', '', null)".formatted(queue));
      assertThat(receive(sql, 3)).isEqualTo(numbers(1, 3));
      rows(sql, "rollback");
    }
    assertThat(rows(DATABASE, "select 1 from messages")).hasSize(autoCommits ? 0 : 3);
    assertThat(rows(DATABASE, "select 1 from outbox where address = '%s'".formatted(queue)))
        .hasSize(autoCommits ? 1 : 0);
  }

  @Test
  void aClaimThatAMigrationBringsReplacesWhatACancelledCallCommitted() throws Exception {
    fill(3);
    try (Connection sql = DATABASE.connect()) {
      cancelAtClaim(sql, "call receive('%s', 3)".formatted(queue), 3);
      rows(sql, "commit");
      Claim brought = new Claim(new Receipt(queueId, 1 - queueId), slot(1).lane(), 0, 0, "shop");
      node.commit(new Change.PutRecord(brought.toRecord()));
      assertThat(receive(sql, 3)).containsExactly(2L, 3L);
    }
  }

  @Test
  void aBadCallNamesItsCause() {
    node.commit(Samples.queue(1000, "plain"));
    Map.of(
            "'plain', 1", "Declare it with consumers: sql",
            "'PLAIN', 1", "no durable queue 'PLAIN'",
            "null, 1", "no durable queue",
            "'plain', 0", "1 to 10000")
        .forEach(
            (arguments, cause) ->
                assertThatThrownBy(() -> rows(DATABASE, "call receive(" + arguments + ")"))
                    .hasMessageContaining(cause));
    node.commit(new Change.DeleteQueue(1000));
  }

  @Test
  void aLimitedAccountSendsReadsAndConsumesOnlyWhatMatches() throws Exception {
    fill(2);
    node.commit(Samples.queue(1001, "secret"), enqueue(Samples.slot(1001, 1)));
    String hidden = rows(DATABASE, "select receipt from messages where queue = 'secret'").get(0);
    TestDatabase shop = TestMariaDb.newDatabase().at(DATABASE.url());
    List<String> account = List.of(shop.user() + "@%");
    List<String> patterns = List.of("orders.*", "a.#", "é\\E(' ");
    TestMariaDb.server()
        .client(
            "mysql",
            new JdbcAdmin(settings(DATABASE), Path.of("."))
                .grants()
                .readers(account, patterns)
                .senders(account, patterns)
                .consumers(account, patterns)
                .script());
    try (Connection sql = shop.connect()) {
      for (String allowed : List.of("orders.x", "a", "a.b.c::orders.y", "é\\\\E('' "))
        rows(sql, "call send('%s', '', null)".formatted(allowed));
      for (String other : List.of("orders", "Orders.x", "orders.x.y", "ab", "a::secret", "a\\n"))
        assertThatThrownBy(() -> rows(sql, "call send('%s', '', null)".formatted(other)))
            .hasFieldOrPropertyWithValue("SQLState", "42501");
      assertThat(rows(sql, "select name from queues")).containsExactly(queue);
      assertThat(rows(sql, "select distinct queue from messages")).containsExactly(queue);
      // A condition that overflows on the hidden message would tell of it.
      assertThat(rows(sql, "select 1 from messages where ~0 + (id = %d) = 0".formatted(lastId)))
          .isEmpty();
      assertThat(rows(sql, "select 1 from outbox")).isEmpty();

      assertThatThrownBy(() -> acknowledge(sql, hidden)).hasMessageContaining("denied");
      assertThatThrownBy(() -> rows(sql, "call receive('secret', 1)"))
          .hasMessageContaining("denied");
      assertThat(acknowledge(sql, receipt(shop, 1))).isTrue();
      assertThat(receive(sql, 5)).containsExactly(2L);

      String limit = "call limit_consuming('" + shop.user() + "', %s)";
      assertThatThrownBy(() -> rows(sql, limit.formatted("null"))).hasMessageContaining("denied");
      for (String bad : List.of("'orders.#'", "'[\"\"]'", "'[1]'", "'{}'"))
        assertThatThrownBy(() -> rows(DATABASE, limit.formatted(bad)))
            .hasMessageContaining("a JSON array");
      rows(DATABASE, limit.formatted("'[]'"));
      assertThatThrownBy(() -> receive(sql, 1)).hasMessageContaining("denied");
      rows(DATABASE, limit.formatted("null"));
      assertThat(acknowledge(sql, hidden)).isTrue();
    }
    node.commit(new Change.DeleteQueue(1001));
  }

  @Test
  void aScheduledEventDoesNotShedItsAccountsLimit() throws Exception {
    TestDatabase shop = TestMariaDb.newDatabase();
    TestNode.alone(settings(shop)).live().close();
    TestMariaDb.server().administer("set global event_scheduler = on");
    rows(shop, "create table outcomes (outcome text)");
    rows(shop, "call limit_sending('%s', json_array('orders'))".formatted(shop.user()));
    rows(
        shop,
        """
        create event later on schedule at now() do begin
          declare exit handler for sqlstate '42501' insert into outcomes values ('denied');
          call send('secret', '', null);
          insert into outcomes values ('sent');
        end""");
    until(() -> !rows(shop, "select 1 from outcomes").isEmpty());
    assertThat(rows(shop, "select outcome from outcomes")).containsExactly("denied");
  }

  /**
   * Kills a call while it waits to claim a position, having claimed those before. MariaDB skips the
   * handler only if the kill falls between statements, which no lock can arrange. So the procedure
   * that the handler calls is taken away meanwhile.
   */
  private void cancelAtClaim(Connection sql, String call, long position) throws Exception {
    String session = rows(sql, "select connection_id()").get(0);
    String key = "%d, %d".formatted(queueId, position - queueId);
    String undoing = rows(DATABASE, "show create procedure store_end").get(0).split("\\|")[2];
    rows(DATABASE, "drop procedure store_end");
    try (Connection holder = begin(DATABASE, "read committed");
        Connection dirty = begin(DATABASE, "read uncommitted")) {
      rows(
          holder,
          "insert into store_receipts (queue_key, serial, lane, claimed_by, provisional) values (%s, 0, '', true)"
              .formatted(key));
      FutureTask<List<String>> cancelled = start(() -> rows(sql, call));
      String receipts = "select 1 from store_receipts where queue_key = " + queueId;
      until(
          () ->
              rows(dirty, receipts).size() == position
                  && running(DATABASE, "insert into store_receipts") == 1);
      rows(holder, "kill query " + session);
      assertThatThrownBy(cancelled::get).hasCauseInstanceOf(SQLException.class);
      rows(holder, "rollback");
    } finally {
      rows(DATABASE, undoing);
    }
  }

  private Change sqlQueue(boolean paused) {
    Settings own = Settings.of(Map.of("consumers", "sql", "paused", String.valueOf(paused)));
    return new Change.PutQueue(
        new QueueDefinition(
            queueId, queue, "orders", RoutingType.ANYCAST, null, Origin.ON_DEMAND, null, own));
  }

  /** The first five have rows of their own, and the rest are in packs. */
  private static void fill(int count) {
    List<Change> changes = numbers(1, count).stream().map(n -> enqueue(slot(n))).toList();
    node.commit(changes.subList(0, Math.min(5, count)));
    if (count > 5) node.commit(changes.subList(5, count));
  }

  private static Change enqueue(Slot slot) {
    return Samples.enqueue(Samples.message(++lastId), slot);
  }

  private static Slot slot(long position) {
    return Samples.slot(queueId, position);
  }

  private static List<Long> numbers(long first, long last) {
    return LongStream.rangeClosed(first, last).boxed().toList();
  }

  /** Their positions. */
  private List<Long> receive(Connection sql, int count) throws SQLException {
    return rows(sql, "call receive('%s', %d)".formatted(queue, count)).stream()
        .map(row -> Long.parseLong(row.split("\\|")[1]))
        .toList();
  }

  private String receipt(TestDatabase database, long position) throws SQLException {
    String query = "select receipt from messages where queue = '%s' and position = %d";
    return rows(database, query.formatted(queue, position)).get(0);
  }

  private static boolean acknowledge(Connection sql, String receipt) throws SQLException {
    rows(sql, "call acknowledge('%s', @claimed)".formatted(receipt));
    return rows(sql, "select @claimed").get(0).equals("1");
  }

  private static Connection begin(TestDatabase database, String isolation) throws SQLException {
    Connection sql = database.connect();
    rows(sql, "set transaction isolation level " + isolation);
    rows(sql, "start transaction");
    return sql;
  }

  private static int running(TestDatabase database, String text) throws SQLException {
    String query =
        "select 1 from information_schema.processlist where locate('%s', info) and db = database() and id <> connection_id()";
    return rows(database, query.formatted(text)).size();
  }

  private static <T> FutureTask<T> start(Callable<T> call) {
    FutureTask<T> task = new FutureTask<>(call);
    new Thread(task).start();
    return task;
  }
}
