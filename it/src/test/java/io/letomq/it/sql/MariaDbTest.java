package io.letomq.it.sql;

import static io.letomq.it.sql.Sql.rows;
import static java.sql.Connection.TRANSACTION_READ_COMMITTED;
import static java.sql.Connection.TRANSACTION_REPEATABLE_READ;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.it.harness.Backlog;
import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Client;
import io.letomq.it.harness.Ledger;
import io.letomq.it.harness.Load;
import io.letomq.it.harness.LongTest;
import io.letomq.it.harness.Store;
import io.letomq.it.harness.Wait;
import io.letomq.it.stomp.RawStomp;
import io.letomq.testkit.TestDatabase;
import io.letomq.testkit.TestMariaDb;
import io.letomq.testkit.TestPostgres;
import io.letomq.testkit.sql.TestNode;
import java.nio.file.Path;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Types;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** SQL beside a packaged broker on MariaDB. Addresses under "r." have receipts. */
class MariaDbTest {
  private static final TestDatabase DATABASE = TestMariaDb.newDatabase();
  private static final String RECEIPT = "_LETO_RECEIPT";
  private static BrokerProcess broker;

  @BeforeAll
  static void start() throws Exception {
    broker =
        BrokerProcess.on(DATABASE.at(DATABASE.url().replaceFirst("mariadb(.*)\\?.*", "mysql$1")))
            .yaml(
                """
                address-settings: [{match: 'r.#', sql-receipts: true}, {match: kept, history: 1d}]
                addresses: [{name: sensors, multicast: [{name: readings, consumers: sql}]}]""")
            .start();
  }

  @AfterAll
  static void stop() {
    broker.close();
  }

  @ParameterizedTest
  @ValueSource(ints = {TRANSACTION_READ_COMMITTED, TRANSACTION_REPEATABLE_READ})
  void acknowledgeIsTrueForOneCommittedTransaction(int isolation) throws Exception {
    String queue = "r.once." + isolation;
    fill(queue, 1);
    try (RawStomp consumer =
            RawStomp.connect(broker.port()).subscribe("/queue/" + queue, "ack:client-individual");
        Connection sql = begin(isolation)) {
      String receipt = consumer.message().header(RECEIPT);
      assertThat(acknowledge(sql, receipt)).isTrue();
      sql.rollback();
      assertThat(receipts(queue)).containsExactly(receipt);
      assertThat(List.of(acknowledge(sql, receipt), acknowledge(sql, receipt)))
          .containsExactly(true, false);
      sql.commit();
      assertThat(receipts(queue)).isEmpty();
      awaitDrained(queue, 0);
      assertThat(acknowledge(sql, receipt)).isFalse();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aSecondCallerWaitsForTheFirstAndHoldsUpNoCommitOfTheBrokers(boolean commits)
      throws Exception {
    String queue = "r.rivals." + commits;
    List<String> receipts = fill(queue, 2);
    try (Connection first = begin(TRANSACTION_REPEATABLE_READ);
        Connection second = begin(TRANSACTION_REPEATABLE_READ)) {
      acknowledge(first, receipts.get(0));
      FutureTask<Boolean> rival = new FutureTask<>(() -> acknowledge(second, receipts.get(0)));
      new Thread(rival).start();
      String waiting =
          "select 1 from information_schema.processlist where info like '%insert into store_receipts%' and id <> connection_id()";
      Wait.until("the second call", () -> !rows(DATABASE, waiting).isEmpty());
      if (commits) first.commit();
      else first.rollback();
      assertThat(rival.get()).isEqualTo(!commits);
      // The loser stays open, with its lock on the winner's receipt.
      if (!commits) second.commit();

      assertThat(commitClaim(receipts.get(1))).isTrue();
      awaitDrained(queue, 0);
    }
  }

  @Test
  void anOldSnapshotCannotClaimAgainEvenOnceTheReceiptIsDeleted() throws Exception {
    List<String> receipts = fill("r.stale", 2);
    // As if both the snapshot and the drain were minutes ago.
    rows(DATABASE, "alter table store_commits alter committed_at set default '2001-01-01'");
    Wait.until(
        "a commit",
        () ->
            !rows(DATABASE, "select 1 from store_commits where committed_at < '2002-01-01'")
                .isEmpty());
    try (Connection old = begin(TRANSACTION_REPEATABLE_READ)) {
      rows(
          DATABASE,
          "alter table store_commits modify committed_at datetime(6) not null default current_timestamp(6)");
      assertThat(commitClaim(receipts.get(0))).isTrue();
      awaitDrained("r.stale", 1);
      rows(DATABASE, "update store_drained_receipts set drained_at = '2001-01-01'");
      Wait.until("the deletion", () -> rows(DATABASE, "select 1 from store_receipts").isEmpty());

      assertThatThrownBy(() -> acknowledge(old, receipts.get(0))).hasMessageContaining("too old");
      old.rollback();
      assertThat(List.of(acknowledge(old, receipts.get(0)), acknowledge(old, receipts.get(1))))
          .containsExactly(false, true);
    }
  }

  @Test
  void theBrokerDeletesWhatACancelledCallCommittedAndKeepsItsMessages() throws Exception {
    List<String> receipts = fill("r.cancelled", 2);
    try (Connection sql = begin(TRANSACTION_REPEATABLE_READ)) {
      for (String receipt : receipts)
        TestNode.rows(sql, "call store_acknowledge('%s', true, @claim)".formatted(receipt));
      String provisional = "select 1 from store_receipts where provisional";
      assertThat(TestNode.rows(sql, provisional)).hasSize(2);
      sql.commit();
      Wait.until("the deletion", () -> rows(DATABASE, provisional).isEmpty());
    }
    assertThat(receipts("r.cancelled")).isEqualTo(receipts);
    assertThat(commitClaim(receipts.get(0))).isTrue();
    awaitDrained("r.cancelled", 1);
  }

  @Test
  void aSnapshotFromBeforeTheMessageFailsRatherThanSkipIt() throws Exception {
    commitClaim(fill("r.early", 1).get(0));
    awaitDrained("r.early", 0);
    for (String queue : List.of("r.early", "r.early.unborn")) {
      try (Connection old = begin(TRANSACTION_REPEATABLE_READ)) {
        String receipt = fill(queue, 1).get(0);
        assertThatThrownBy(() -> acknowledge(old, receipt))
            .hasFieldOrPropertyWithValue("SQLState", "40001");
        old.rollback();
        assertThat(acknowledge(old, receipt)).isTrue();
      }
    }
  }

  /** As Go's and .NET's drivers begin a transaction. The session's variable does not show it. */
  @Test
  void soDoesOneWhoseIsolationIsNotItsSessions() throws Exception {
    try (Connection sql = DATABASE.connect()) {
      sql.setTransactionIsolation(TRANSACTION_READ_COMMITTED);
      sql.createStatement().execute("set transaction isolation level repeatable read");
      sql.createStatement().execute("start transaction with consistent snapshot");
      String receipt = fill("r.early.own", 1).get(0);
      assertThatThrownBy(() -> acknowledge(sql, receipt))
          .hasFieldOrPropertyWithValue("SQLState", "40001");
      sql.createStatement().execute("rollback");
      assertThat(acknowledge(sql, receipt)).isTrue();
      String ofNoQueue = receipt.substring(0, 9) + "7fffffff" + receipt.substring(17);
      assertThat(acknowledge(sql, ofNoQueue)).isFalse();
    }
  }

  @Test
  void aConsumerThatSettlesFirstStillGetsTrueOnce() throws Exception {
    fill("r.hasty", 1);
    String receipt;
    try (RawStomp consumer = RawStomp.connect(broker.port()).subscribe("/queue/r.hasty")) {
      receipt = consumer.message().header(RECEIPT);
      Wait.until("the settlement", () -> receipts("r.hasty").isEmpty());
    }
    assertThat(List.of(commitClaim(receipt), commitClaim(receipt))).containsExactly(true, false);
  }

  @Test
  void aScheduledMessageAndOneWithoutReceiptsCanBeRemoved() throws Exception {
    rows(DATABASE, "call send_with('poison', 'x', null, '{\"delay_ms\": 3600000}')");
    Wait.until("routing", () -> receipts("poison").size() == 1);
    for (String receipt : fill("poison", 2)) assertThat(commitClaim(receipt)).isTrue();
    awaitDrained("poison", 0);
  }

  @Test
  void aBadReceiptIsRefused() {
    assertThatThrownBy(() -> commitClaim("nonsense")).hasMessageContaining("not a receipt");
    assertThatThrownBy(() -> commitClaim("00000000-00000001-4000000000000001"))
        .hasMessageContaining("another store");
  }

  @Test
  void whatAClientPublishesIsReceivedInSqlAndThenLeavesItsQueue() throws Exception {
    try (var connection = broker.connect(Client.AMQP)) {
      var session = connection.createSession();
      session.createProducer(session.createTopic("sensors")).send(session.createTextMessage("21"));
    }
    assertThat(rows(DATABASE, "call receive('readings', 10)"))
        .singleElement()
        .asString()
        .contains("|21|");
    awaitDrained("readings", 0);
  }

  @Test
  void theHistoryShowsWhatLeftAndWhy() throws Exception {
    rows(DATABASE, "call send('kept', 'order 1042', '{\"region\": \"EU\"}')");
    Wait.until("routing", () -> !receipts("kept").isEmpty());
    String columns = "position, id, message_id, body_text, replace(properties, ' ', '')";
    String waiting =
        rows(DATABASE, "select %s from messages where queue = 'kept'".formatted(columns)).get(0);
    commitClaim(receipts("kept").get(0));
    awaitDrained("kept", 0);

    assertThat(
            rows(
                DATABASE,
                "select %s, outcome, left_by, left_at >= enqueued_at from history where queue = 'kept'"
                    .formatted(columns)))
        .containsExactly(waiting + "|acknowledged|" + DATABASE.user() + "|1");
    assertThat(rows(DATABASE, "select name from queues where name like '%kept'"))
        .containsExactly("kept");
  }

  @Test
  void aBrokerMovesHereAndAwayUnderTraffic(@TempDir Path folder) throws Exception {
    TestDatabase target = TestMariaDb.newDatabase();
    moveUnderTraffic(Store.JOURNAL, withLogin(target), folder.resolve("journal"));
    assertThatThrownBy(() -> rows(target, "call send('q', 'late', null)"))
        .hasMessageContaining("retired");
  }

  @Test
  @LongTest
  void itMovesFromAndToEachOtherDatabase(@TempDir Path folder) throws Exception {
    String here = withLogin(TestMariaDb.newDatabase());
    moveUnderTraffic(
        Store.POSTGRES,
        here,
        "jdbc:h2:file:" + folder.resolve("leto"),
        here,
        withLogin(TestPostgres.newDatabase()));
  }

  private static void moveUnderTraffic(Store first, Object... targets) throws Exception {
    Ledger ledger = new Ledger();
    try (BrokerProcess moving = BrokerProcess.on(first).start()) {
      try (Load load =
          new Load(ledger, Client.AMQP, Wait.PATIENCE, moving).withProducers().withConsumer()) {
        for (Object target : targets) {
          load.awaitTraffic();
          assertThat(moving.leto("data", "migrate", "--to", target).output())
              .contains("The broker now runs on");
        }
        load.awaitTraffic();
        assertThat(load.errors()).isEmpty();
      }
      Backlog.drainAndJudge(ledger, moving);
    }
  }

  private static String withLogin(TestDatabase database) {
    return "%s%suser=%s&password=%s"
        .formatted(
            database.url(),
            database.url().contains("?") ? "&" : "?",
            database.user(),
            database.password());
  }

  /** Sends until the queue has this many, and returns their receipts. */
  private static List<String> fill(String queue, int count) throws SQLException {
    for (int n = receipts(queue).size(); n < count; n++)
      rows(DATABASE, "call send('%s', 'x', null)".formatted(queue));
    Wait.until("routing", () -> receipts(queue).size() == count);
    return receipts(queue);
  }

  private static List<String> receipts(String queue) throws SQLException {
    return rows(
        DATABASE,
        "select receipt from messages where queue = '%s' order by position".formatted(queue));
  }

  private static void awaitDrained(String queue, int left) {
    String entries =
        "select 1 from store_entries e join store_queues q on q.id = e.queue_id where q.name = '%s'";
    Wait.until(
        "the drain",
        () ->
            rows(DATABASE, "select 1 from store_claims").isEmpty()
                && rows(DATABASE, entries.formatted(queue)).size() == left);
  }

  /** With its snapshot taken. */
  private static Connection begin(int isolation) throws SQLException {
    Connection connection = DATABASE.connect();
    connection.setAutoCommit(false);
    connection.setTransactionIsolation(isolation);
    connection.createStatement().execute("select 1 from store_receipt_horizon");
    return connection;
  }

  private static boolean commitClaim(String receipt) throws SQLException {
    try (Connection connection = DATABASE.connect()) {
      return acknowledge(connection, receipt);
    }
  }

  private static boolean acknowledge(Connection connection, String receipt) throws SQLException {
    try (CallableStatement call = connection.prepareCall("{call acknowledge(?, ?)}")) {
      call.setString(1, receipt);
      call.registerOutParameter(2, Types.BOOLEAN);
      call.execute();
      return call.getBoolean(2);
    }
  }
}
