package io.letomq.it.sql;

import static io.letomq.it.sql.Sql.acknowledge;
import static io.letomq.it.sql.Sql.rows;
import static java.sql.Connection.TRANSACTION_READ_COMMITTED;
import static java.sql.Connection.TRANSACTION_REPEATABLE_READ;
import static java.sql.Connection.TRANSACTION_SERIALIZABLE;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Client;
import io.letomq.it.harness.Wait;
import io.letomq.it.mqtt.RawMqtt;
import io.letomq.it.stomp.RawStomp;
import io.letomq.testkit.PgBouncer;
import io.letomq.testkit.TestDatabase;
import io.letomq.testkit.TestPostgres;
import jakarta.jms.DeliveryMode;
import jakarta.jms.MapMessage;
import jakarta.jms.Session;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.assertj.core.api.AbstractThrowableAssert;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.json.JsonMapper;

/** leto.receive beside a running broker. Each test has a queue of its own. */
class ReceiveTest {
  private static final TestDatabase DATABASE = TestPostgres.newDatabase();
  private static final int QUEUES = 30;
  private static final AtomicInteger QUEUES_USED = new AtomicInteger();
  private static BrokerProcess broker;

  private String queue;

  @BeforeAll
  static void start() throws Exception {
    broker =
        BrokerProcess.on(DATABASE)
            .yaml(
                IntStream.range(0, QUEUES)
                    .mapToObj(
                        "  - {name: q%1$d, anycast: [{name: q%1$d, consumers: sql}]}\n"::formatted)
                    .collect(
                        joining(
                            "",
                            "addresses:\n",
                            "  - {name: sensors.#, multicast: [{name: readings, consumers: sql}]}\n")))
            .start();
  }

  @AfterAll
  static void stop() {
    broker.close();
  }

  @BeforeEach
  void chooseQueue() {
    queue = "q" + QUEUES_USED.getAndIncrement();
  }

  @Test
  void itReturnsTheRowsOfTheViewAndTakesThemOnlyIfItCommits() throws Exception {
    fill(30);
    String first = "select m::text from leto.messages m where queue = '%s' limit 2";
    List<String> shown = rows(DATABASE, first.formatted(queue));
    try (Connection sql = begin(DATABASE, TRANSACTION_READ_COMMITTED)) {
      assertThat(column(sql, "select m::text from leto.receive('%s', 2) m".formatted(queue)))
          .isEqualTo(shown);
      assertThat(receive(sql, 1)).containsExactly("3");
      sql.rollback();

      assertThat(receive(sql, 20)).isEqualTo(numbers(1, 20));
      sql.commit();
      assertThat(depth()).isEqualTo(10);
      awaitDrained(10);
      assertThat(receive(sql, 20)).isEqualTo(numbers(21, 30));
      assertThat(receive(sql, 20)).isEmpty();
    }
  }

  @Test
  void priorityDelayAndExpiryHold() throws Exception {
    try (Connection sql = DATABASE.connect()) {
      send("'low', priority => 0", "'a'", "'never', delay => '1 day'", "'b'", "'c'");
      assertThat(receive(sql, 1)).containsExactly("a");
      send("'high', priority => 9", "'stale', expires_in => '1s'");
      String expired = "select 1 from leto.messages where queue = '%s' and expires_at > now()";
      Wait.until("the expiry", () -> rows(DATABASE, expired.formatted(queue)).isEmpty());
      assertThat(receive(sql, 9)).containsExactly("high", "b", "c", "low");

      send("'later', delay => '300 ms'");
      String due = "select deliver_at <= clock_timestamp() from leto.receive('%s')";
      List<String> received = new ArrayList<>();
      Wait.until("the delay", () -> received.addAll(column(sql, due.formatted(queue))));
      assertThat(received).containsExactly("t");
    }
  }

  @ParameterizedTest
  @ValueSource(
      ints = {TRANSACTION_READ_COMMITTED, TRANSACTION_REPEATABLE_READ, TRANSACTION_SERIALIZABLE})
  void competingCallersCommitEachMessageOnce(int isolation) throws Exception {
    compete(DATABASE, isolation);
  }

  @Test
  void theyDoSoBehindAPooler() throws Exception {
    int port = URI.create(DATABASE.url().substring("jdbc:".length())).getPort();
    try (PgBouncer pooler = new PgBouncer(DATABASE, port)) {
      TestDatabase pooled = pooler.database();
      compete(pooled.at(pooled.url() + "?prepareThreshold=0"), TRANSACTION_READ_COMMITTED);
    }
  }

  @Test
  void openTransactionsDelayNoOtherMessageAndNoCommit() throws Exception {
    fill(200);
    String receipt = "select receipt from leto.messages where queue = '%s' and body_text = '102'";
    try (Connection batch = begin(DATABASE, TRANSACTION_REPEATABLE_READ);
        Connection single = begin(DATABASE, TRANSACTION_READ_COMMITTED);
        Connection dba = begin(DATABASE, TRANSACTION_READ_COMMITTED);
        Connection other = DATABASE.connect()) {
      receive(batch, 100);
      assertThat(receive(single, 1)).containsExactly("101");
      acknowledge(dba, rows(DATABASE, receipt.formatted(queue)).get(0));

      assertThat(receive(other, 500)).isEqualTo(numbers(103, 200));
      awaitDrained(102);
      single.rollback();
      assertThat(receive(other, 500)).containsExactly("101");

      // The broker removes even what is held, without waiting.
      assertThat(broker.leto("queue", "purge", queue).stdout()).contains("101");
      awaitDrained(0);
      batch.commit();
      dba.commit();
      awaitDrained(0);
    }
  }

  @Test
  void aCallReturnsAllThatItClaimedThoughTheLastMessageLeftMeanwhile() throws Exception {
    fill(3);
    String last = "select id from leto.messages where queue = '%s' and body_text = '3'";
    String claimFirst =
        """
        insert into leto.store_claims (queue_key, serial, lane)
        select id & 4294967295, 1 - id, 4 from leto.store_queues where name = '%s' returning 1""";
    try (Connection obstacle = begin(DATABASE, TRANSACTION_READ_COMMITTED);
        Connection sql = DATABASE.connect()) {
      // It stops the call between its two looks at the queue.
      column(obstacle, claimFirst.formatted(queue));
      FutureTask<List<String>> call = new FutureTask<>(() -> receive(sql, 3));
      new Thread(call).start();
      String waiting =
          "select 1 from pg_stat_activity where usename = user and wait_event = 'transactionid'";
      Wait.until("the call", () -> !rows(DATABASE, waiting).isEmpty());
      broker.leto("queue", "purge", queue, "--id", rows(DATABASE, last.formatted(queue)).get(0));
      assertThat(depth()).isEqualTo(2);
      obstacle.rollback();

      assertThat(call.get()).containsExactly("1", "2");
    }
  }

  @Test
  void noCallComesBackShortWhileMessagesAreFree() throws Exception {
    fill(1200);
    inParallel(
        () -> {
          try (Connection sql = DATABASE.connect()) {
            for (int turn = 0; turn < 250; turn++) assertThat(receive(sql, 1)).hasSize(1);
          }
          return null;
        });
    awaitDrained(200);
  }

  @Test
  void whatAPreparedTransactionGivesBackIsSeenAgainByItsSession() throws Exception {
    fill(3);
    try (Connection sql = begin(DATABASE, TRANSACTION_READ_COMMITTED)) {
      receive(sql, 1);
      receive(sql, 1);
      // A rollback would undo the session's memory, and PREPARE TRANSACTION keeps it as a commit
      // does.
      column(sql, "delete from leto.store_claims returning 1");
      sql.commit();
      assertThat(receive(sql, 5)).containsExactly("1", "2", "3");
    }
  }

  @Test
  void anOldSnapshotCannotTakeAgainWhatHasBeenDrained() throws Exception {
    fill(2);
    try (Connection old = begin(DATABASE, TRANSACTION_REPEATABLE_READ);
        Connection other = DATABASE.connect()) {
      receive(other, 1);
      awaitDrained(1);
      assertFails(() -> receive(old, 1), "40001");
      old.rollback();
      assertThat(receive(old, 5)).containsExactly("2");
    }
  }

  @Test
  void deadRowsAndAHeldMessageBeforeTheHeadAreNotReadAgain() throws Exception {
    // One that may expire has a row of its own.
    String sends =
        "select leto.send('%s', 'x', expires_in => '1 day') from generate_series(1, 8000)";
    rows(DATABASE, sends.formatted(queue));
    awaitRouting();

    try (Connection old = begin(DATABASE, TRANSACTION_REPEATABLE_READ);
        Connection sql = DATABASE.connect()) {
      receive(old, 1);
      assertThat(receive(sql, 7990)).hasSize(7990);
      awaitDrained(10);
      receive(sql, 1);

      String plan =
          String.join(
              "\n",
              column(sql, "explain (analyze, buffers) select leto.receive('%s')".formatted(queue)));
      Matcher pages = Pattern.compile("shared hit=(\\d+)").matcher(plan);
      assertThat(pages.find()).isTrue();
      assertThat(Integer.parseInt(pages.group(1))).as(plan).isLessThan(150);
    }
  }

  @Test
  void aTransactionThatTakesManyMessagesHoldsFewLocks() throws Exception {
    fill(3000);
    try (Connection sql = begin(DATABASE, TRANSACTION_READ_COMMITTED)) {
      for (int n = 1; n <= 400; n++) assertThat(receive(sql, 1)).containsExactly("" + n);
      assertThat(receive(sql, 10_000)).isEqualTo(numbers(401, 3000));
      assertThat(column(sql, "select 1 from pg_locks where locktype = 'advisory'"))
          .hasSizeLessThan(400);
    }
  }

  @Test
  void transactionsTogetherLeaveMostOfTheServersLocksAndLoseNothingAtTheLimit() throws Exception {
    // No two neighbours share a priority, so each message takes a lock.
    int count = 400;
    String sends =
        "select leto.send('%s', n::text, priority => n %% 2) from generate_series(1, %d) n";
    rows(DATABASE, sends.formatted(queue, count));
    awaitRouting();
    String share =
        "select current_setting('max_locks_per_transaction')::int * current_setting('max_connections')::int / 4";
    String hoard =
        "select leto.store_reserve(%d, int8multirange(int8range(n * 256, n * 256 + 1)), 0, 1, false) from generate_series(1, 500) n";
    String held =
        "select 1 from pg_locks l join pg_database d on d.oid = l.database where locktype = 'advisory' and datname = current_database()";
    int quarter = Integer.parseInt(rows(DATABASE, share).get(0));
    List<Connection> hoarders = new ArrayList<>();
    List<String> received = new ArrayList<>();
    try (Connection sql = begin(DATABASE, TRANSACTION_READ_COMMITTED)) {
      try {
        // As if each had taken scattered messages from another queue.
        while (hoarders.size() < quarter / 900 + 3) {
          hoarders.add(begin(DATABASE, TRANSACTION_READ_COMMITTED));
          column(hoarders.get(hoarders.size() - 1), hoard.formatted(hoarders.size()));
        }
        received.addAll(receive(sql, count));
        assertThat(received).hasSizeBetween(1, 32);
        assertThat(rows(DATABASE, held).size())
            .isBetween(quarter - 32, quarter + 32 * (hoarders.size() + 1));
        Savepoint full = sql.setSavepoint();
        assertFails(() -> receive(sql, 1), "54000").hasMessageContaining("Commit it");
        sql.rollback(full);
        sql.commit();
      } finally {
        for (Connection hoarder : hoarders) {
          hoarder.rollback();
          hoarder.close();
        }
      }
      received.addAll(receive(sql, count));
      sql.commit();
    }
    assertThat(received).containsExactlyInAnyOrderElementsOf(numbers(1, count));
    awaitDrained(0);
  }

  @Test
  void theLargestCallTakesFewLocksAndClaims() throws Exception {
    fill(10_001);
    try (Connection sql = begin(DATABASE, TRANSACTION_READ_COMMITTED)) {
      assertThat(receive(sql, 10_000)).isEqualTo(numbers(1, 10_000));
      String locks =
          "select 1 from pg_locks where locktype = 'advisory' and pid = pg_backend_pid()";
      assertThat(column(sql, locks)).hasSizeLessThan(256);
      assertThat(column(sql, "select 1 from leto.store_claims")).hasSizeLessThan(256);
      sql.commit();
    }
    assertThat(depth()).isOne();
    awaitDrained(1);
  }

  @Test
  void aQueueThatIsSwitchedToSqlGivesTheMessagesThatWereNotDurable() throws Exception {
    try (RawStomp client = RawStomp.connect(broker.port());
        Connection sql = DATABASE.connect()) {
      queue = "switched";
      for (String text : numbers(1, 6))
        client.send("/queue/" + queue, text, "persistent:" + text.equals("4"));
      client.subscribe("/queue/" + queue, "ack:client-individual").message();
      broker.leto("queue", "update", queue, "--set", "consumers=sql");

      Wait.until("the switch", () -> depth() == 6);
      assertThat(receive(sql, 9)).containsExactly("4", "1", "2", "3", "5", "6");
      awaitDrained(0);
    }
  }

  @Test
  void theManualsBatchExampleTakesWhatItSent() throws Exception {
    List<String> sent = rows(DATABASE, example("send_all").replace("readings", queue));
    awaitRouting();
    assertThat(
            rows(
                DATABASE,
                "select message_id from leto.messages where queue = '%s'".formatted(queue)))
        .hasSize(3)
        .isEqualTo(sent);
    assertThat(rows(DATABASE, example("acknowledge_all").replace("readings", queue))).hasSize(3);
    awaitDrained(0);
  }

  @ParameterizedTest
  @EnumSource(Client.class)
  void aClientMaySendAndBrowseButNotConsume(Client client) throws Exception {
    String large = "x".repeat(3_000_000);
    try (var connection = broker.connect(client);
        Connection sql = DATABASE.connect()) {
      Session session = connection.createSession();
      var destination = session.createQueue(queue);
      var producer = session.createProducer(destination);
      producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
      MapMessage unreadable = session.createMapMessage();
      unreadable.setString("large", large);
      producer.send(session.createTextMessage("not durable"));
      producer.send(unreadable);
      producer.send(session.createTextMessage(large));
      Wait.until("the sends", () -> depth() == 3);

      assertThat(session.createBrowser(destination).getEnumeration().hasMoreElements()).isTrue();
      assertThatThrownBy(() -> session.createConsumer(destination))
          .hasMessageContaining("leto.receive");
      assertThat(receive(sql, 5)).containsExactly("not durable", large);
      awaitDrained(1);
    }
  }

  @Test
  void aStoredProcedureConsumesWhatADevicePublishes() throws Exception {
    try (RawMqtt device = RawMqtt.login(broker.port(), "device").connect()) {
      device.publish("sensors/boiler", "21.5", 0, 0).publish("sensors/attic", "8");
    }
    rows(DATABASE, example("take_readings"));
    assertThat(rows(DATABASE, "table temperatures"))
        .containsExactly("sensors.boiler|21.5", "sensors.attic|8");
  }

  @Test
  void aPausedQueueGivesNothing() throws Exception {
    fill(1);
    try (Connection sql = DATABASE.connect()) {
      broker.leto("queue", "pause", queue);
      assertThat(receive(sql, 1)).isEmpty();
      broker.leto("queue", "resume", queue);
      assertThat(receive(sql, 1)).containsExactly("1");
    }
  }

  @Test
  void anEmptyQueueOfARetiredStoreRaises() throws Exception {
    fill(1);
    try (Connection sql = DATABASE.connect()) {
      assertThat(receive(sql, 9)).hasSize(1);
      sql.setAutoCommit(false);
      column(sql, "delete from leto.store_send_gate returning 1");
      column(
          sql,
          "insert into leto.store_records (space, record_key, content) values ('store', 'successor', 'x there') returning 1");
      assertThatThrownBy(() -> receive(sql, 1)).hasMessageContaining("this store is retired");
      sql.rollback();
    }
  }

  @Test
  void aBadCallRaisesWithItsReason() {
    assertFails(() -> rows(DATABASE, "select leto.receive('none')"), "42704")
        .hasMessageContaining("no durable queue 'none'");
    assertFails(() -> rows(DATABASE, "select leto.receive(null)"), "42704");
    assertFails(() -> rows(DATABASE, "select leto.receive('DLQ')"), "42809")
        .hasMessageContaining("consumers: sql");
    for (String count : List.of("0", "null", "2147483647"))
      assertFails(() -> rows(DATABASE, "select leto.receive('q0', %s)".formatted(count)), "22023");
  }

  @Test
  void aLimitedRoleReceivesOnlyFromItsQueues() throws Exception {
    fill(1);
    TestDatabase role = TestPostgres.newDatabase().at(DATABASE.url());
    String query = "select body_text from leto.receive('%s')";
    rows(DATABASE, "grant usage on schema leto to " + role.user());
    assertFails(() -> rows(role, query.formatted(queue)), "42501");

    rows(
        DATABASE,
        broker.leto("db", "grants", "--consumer", role.user(), "--consume-from", queue).stdout());
    assertThat(rows(role, query.formatted(queue))).containsExactly("1");
    for (String other : List.of("readings", "none"))
      assertFails(() -> rows(role, query.formatted(other)), "42501");
  }

  /** Four callers take a queue in batches of mixed sizes, and roll some of them back. */
  private void compete(TestDatabase database, int isolation) throws Exception {
    int count = 600;
    fill(count);
    List<String> committed = Collections.synchronizedList(new ArrayList<>());
    Callable<Void> caller =
        () -> {
          try (Connection sql = begin(database, isolation)) {
            for (int turn = 0; committed.size() < count; turn++) {
              try {
                List<String> received = receive(sql, turn % 8 == 7 ? 70 : 1 + turn % 3);
                if (turn % 5 == 4) sql.rollback();
                else {
                  sql.commit();
                  committed.addAll(received);
                }
              } catch (SQLException failure) {
                assertThat(failure.getSQLState()).as("%s", failure).isEqualTo("40001");
                assertThat(isolation).isNotEqualTo(TRANSACTION_READ_COMMITTED);
                sql.rollback();
              }
            }
          }
          return null;
        };
    inParallel(caller);
    assertThat(committed).containsExactlyInAnyOrderElementsOf(numbers(1, count));
    awaitDrained(0);
  }

  private static String example(String text) throws IOException {
    return SqlManualTest.examples().stream()
        .filter(sql -> sql.contains(text))
        .findAny()
        .orElseThrow();
  }

  private static void inParallel(Callable<Void> caller) throws Exception {
    ExecutorService threads = Executors.newCachedThreadPool();
    try {
      for (Future<Void> done : threads.invokeAll(Collections.nCopies(4, caller))) done.get();
    } finally {
      threads.shutdown();
    }
  }

  private void fill(int count) throws SQLException {
    String sends = "select leto.send('%s', n::text) from generate_series(1, %d) n";
    rows(DATABASE, sends.formatted(queue, count));
    awaitRouting();
  }

  /** Each is the arguments of a call, after the address. */
  private void send(String... calls) throws SQLException {
    for (String call : calls) rows(DATABASE, "select leto.send('%s', %s)".formatted(queue, call));
    awaitRouting();
  }

  private static void awaitRouting() {
    Wait.until("routing", () -> rows(DATABASE, "select 1 from leto.outbox limit 1").isEmpty());
  }

  private long depth() throws SQLException {
    String query = "select depth from leto.queues where name = '%s'";
    return Long.parseLong(rows(DATABASE, query.formatted(queue)).get(0));
  }

  /** Until no claim is left, and the broker itself counts this many. */
  private void awaitDrained(long depth) {
    HttpRequest.Builder request = broker.adminRequest("/api/queues/" + queue);
    Wait.until(
        "the drain",
        () ->
            rows(DATABASE, "select 1 from leto.store_claims limit 1").isEmpty()
                && JsonMapper.shared().readTree(broker.send(request).body()).get("depth").asLong()
                    == depth);
  }

  private List<String> receive(Connection sql, int count) throws SQLException {
    return column(sql, "select body_text from leto.receive('%s', %d)".formatted(queue, count));
  }

  private static List<String> column(Connection sql, String query) throws SQLException {
    try (Statement statement = sql.createStatement();
        ResultSet row = statement.executeQuery(query)) {
      List<String> cells = new ArrayList<>();
      while (row.next()) cells.add(row.getString(1));
      return cells;
    }
  }

  /** With its snapshot taken. */
  private static Connection begin(TestDatabase database, int isolation) throws SQLException {
    Connection connection = database.connect();
    connection.setAutoCommit(false);
    connection.setTransactionIsolation(isolation);
    column(connection, "select 1");
    return connection;
  }

  private static List<String> numbers(int first, int last) {
    return IntStream.rangeClosed(first, last).mapToObj(String::valueOf).toList();
  }

  private static AbstractThrowableAssert<?, ?> assertFails(ThrowingCallable call, String sqlState) {
    return assertThatThrownBy(call).hasFieldOrPropertyWithValue("SQLState", sqlState);
  }
}
