package io.letomq.it.sql;

import static io.letomq.it.sql.Sql.acknowledge;
import static io.letomq.it.sql.Sql.rows;
import static java.sql.Connection.TRANSACTION_READ_COMMITTED;
import static java.sql.Connection.TRANSACTION_REPEATABLE_READ;
import static java.sql.Connection.TRANSACTION_SERIALIZABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Client;
import io.letomq.it.harness.Wait;
import io.letomq.it.mqtt.RawMqtt;
import io.letomq.it.stomp.RawStomp;
import io.letomq.testkit.TestDatabase;
import io.letomq.testkit.TestPostgres;
import jakarta.jms.BytesMessage;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Message;
import jakarta.jms.Session;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.FutureTask;
import org.assertj.core.api.AbstractThrowableAssert;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.json.JsonMapper;

/** leto.acknowledge beside a running broker. Addresses under "r." have receipts. */
class AcknowledgeTest {
  private static final TestDatabase DATABASE = TestPostgres.newDatabase();
  private static final String RECEIPT = "_LETO_RECEIPT";
  private static final String SERIALIZATION_FAILURE = "40001";
  private static BrokerProcess broker;

  @BeforeAll
  static void start() throws Exception {
    broker =
        BrokerProcess.on(DATABASE)
            .yaml(
                """
                address-settings:
                  - {match: "r.#", sql-receipts: true}
                  - {match: "r.large.#", history: 1h}
                  - {match: "r.delayed", redelivery-delay: 50ms}
                  - {match: "r.dying.#", max-delivery-attempts: 1}
                """)
            .start();
  }

  @AfterAll
  static void stop() {
    broker.close();
  }

  @ParameterizedTest
  @EnumSource(Client.class)
  void aJmsDeliveryHasTheViewsReceiptUnlessItIsNotDurable(Client client) throws Exception {
    String queue = "r.jms." + client;
    try (var connection = broker.connect(client)) {
      Session session = connection.createSession(Session.CLIENT_ACKNOWLEDGE);
      var producer = session.createProducer(session.createQueue(queue));
      Message forged = session.createMessage();
      forged.setStringProperty(RECEIPT, "another message's");
      producer.send(forged);
      producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
      producer.send(forged);
      producer.send(session.createMessage());

      var consumer = session.createConsumer(session.createQueue(queue));
      for (String expected : new String[] {receipts(queue).get(0), "", null})
        assertThat(consumer.receive(Wait.PATIENCE.toMillis()).getStringProperty(RECEIPT))
            .isEqualTo(expected);
    }
  }

  @ParameterizedTest
  @EnumSource(Client.class)
  void aLargeMessageHasAReceiptAndHistoryNamesTheRoleThatUsedIt(Client client) throws Exception {
    String queue = "r.large." + client;
    try (var connection = broker.connect(client)) {
      Session session = connection.createSession(Session.CLIENT_ACKNOWLEDGE);
      BytesMessage large = session.createBytesMessage();
      large.writeBytes(new byte[3 << 20]);
      session.createProducer(session.createQueue(queue)).send(large);
      Message received =
          session.createConsumer(session.createQueue(queue)).receive(Wait.PATIENCE.toMillis());
      assertThat(received.getBody(byte[].class).length).isEqualTo(3 << 20);
      assertThat(commitClaim(received.getStringProperty(RECEIPT))).isTrue();
      awaitDrained(queue, 0);
      received.acknowledge();
    }
    assertThat(
            rows(
                DATABASE,
                "select outcome, left_by from leto.history where queue = '%s'".formatted(queue)))
        .containsExactly("acknowledged|" + DATABASE.user());
    assertThat(broker.send(broker.adminRequest("/metrics")).body())
        .contains("leto_queue_acknowledged_total{queue=\"%s\"} 1".formatted(queue));
  }

  @Test
  void anMqttDeliveryHasAReceiptThatWorks() throws Exception {
    try (RawMqtt mqtt =
        RawMqtt.login(broker.port(), "device").lasting(60).connect().subscribe("r/mqtt", 1)) {
      mqtt.publish("r/mqtt", "reading");
      byte[] properties = mqtt.receive().properties();
      String receipt =
          rows(DATABASE, "select receipt from leto.messages where address = 'r.mqtt'").get(0);
      assertThat(properties)
          .containsSequence(RawMqtt.bytes(0x26, RawMqtt.string(RECEIPT), RawMqtt.string(receipt)));
      assertThat(commitClaim(receipt)).isTrue();
    }
  }

  @ParameterizedTest
  @ValueSource(
      ints = {TRANSACTION_READ_COMMITTED, TRANSACTION_REPEATABLE_READ, TRANSACTION_SERIALIZABLE})
  void itIsTrueForOneCommittedTransaction(int isolation) throws Exception {
    String queue = "r.once." + isolation;
    fill(queue, 1);
    try (RawStomp consumer = consume(queue);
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
  void aSecondCallerWaitsForTheOutcomeOfTheFirst(boolean commits) throws Exception {
    String receipt = fill("r.rivals." + commits, 1).get(0);
    try (Connection first = begin(TRANSACTION_READ_COMMITTED)) {
      acknowledge(first, receipt);
      FutureTask<Boolean> second = new FutureTask<>(() -> commitClaim(receipt));
      new Thread(second).start();
      String waiting =
          "select 1 from pg_stat_activity where usename = user and wait_event = 'transactionid'";
      Wait.until("the second call", () -> !rows(DATABASE, waiting).isEmpty());
      if (commits) first.commit();
      else first.rollback();
      assertThat(second.get()).isEqualTo(!commits);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"r.stale", "stale"})
  void anOldSnapshotCannotClaimAgainWhatHasBeenDrained(String queue) throws Exception {
    List<String> receipts = fill(queue, 40);
    try (Connection old = begin(TRANSACTION_REPEATABLE_READ)) {
      assertThat(commitClaim(receipts.get(20))).isTrue();
      awaitDrained(queue, 39);
      assertFails(() -> acknowledge(old, receipts.get(20)), SERIALIZATION_FAILURE);
      old.rollback();
      assertThat(acknowledge(old, receipts.get(20))).isFalse();
      assertThat(acknowledge(old, receipts.get(21))).isTrue();
    }
  }

  @Test
  void whatBecomesOfItsNeighboursDoesNotFailAnOldSnapshot() throws Exception {
    List<String> receipts = fill("r.neighbours", 40);
    try (Connection old = begin(TRANSACTION_REPEATABLE_READ)) {
      commitClaim(receipts.get(20));
      awaitDrained("r.neighbours", 39);
      assertThat(acknowledge(old, receipts.get(21))).isTrue();
    }
  }

  @Test
  void aSnapshotFromBeforeTheMessageFailsRatherThanSkipIt() throws Exception {
    commitClaim(fill("r.early", 1).get(0));
    awaitDrained("r.early", 0);
    for (String queue : List.of("r.early", "r.early.unborn")) {
      try (Connection old = begin(TRANSACTION_REPEATABLE_READ)) {
        String receipt = fill(queue, 1).get(0);
        assertFails(() -> acknowledge(old, receipt), SERIALIZATION_FAILURE);
        old.rollback();
        assertThat(acknowledge(old, receipt)).isTrue();
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {TRANSACTION_READ_COMMITTED, TRANSACTION_REPEATABLE_READ})
  void aConsumerThatSettlesFirstStillGetsTrueOnce(int isolation) throws Exception {
    String queue = "r.hasty." + isolation;
    fill(queue, 1);
    String receipt;
    try (RawStomp consumer = RawStomp.connect(broker.port()).subscribe("/queue/" + queue)) {
      receipt = consumer.message().header(RECEIPT);
      Wait.until("the settlement", () -> receipts(queue).isEmpty());
    }
    try (Connection sql = begin(isolation)) {
      assertThat(acknowledge(sql, receipt)).isTrue();
      sql.commit();
      awaitDrained(queue, 0);
      assertThat(acknowledge(sql, receipt)).isFalse();
    }
  }

  @Test
  void aConsumerThatSettledTooLongAgoIsToldSo() throws Exception {
    List<String> receipts = fill("r.forgetful", 2);
    try (RawStomp consumer = RawStomp.connect(broker.port()).subscribe("/queue/r.forgetful")) {
      consumer.texts(2);
      Wait.until("the settlements", () -> receipts("r.forgetful").isEmpty());
    }
    // What the broker does after an hour, as ClaimsTest shows.
    String key = receipts.get(0).substring(9);
    rows(
        DATABASE,
        """
        delete from leto.store_records where space = 'settled-receipts' and record_key = '%1$s';
        update leto.store_records set content = '%1$s' where space = 'receipt-marks' and record_key like '%2$s%%'"""
            .formatted(key, key.substring(0, 9)));

    assertFails(() -> commitClaim(receipts.get(0)), "55000").hasMessageContaining("too long ago");
    assertThat(commitClaim(receipts.get(1))).isTrue();
  }

  @Test
  void aReceiptOutlastsScheduledDeliveryAndRedeliveryDelays() throws Exception {
    rows(DATABASE, "select leto.send('r.delayed', 'x', delay => '300 ms')");
    Wait.until("routing", () -> !receipts("r.delayed").isEmpty());
    String receipt = receipts("r.delayed").get(0);
    try (var connection = broker.connect(Client.AMQP)) {
      Session session = connection.createSession(Session.SESSION_TRANSACTED);
      for (int attempt = 0; attempt < 3; attempt++) {
        try (var consumer = session.createConsumer(session.createQueue("r.delayed"))) {
          Message message = consumer.receive(Wait.PATIENCE.toMillis());
          assertThat(message.getStringProperty(RECEIPT)).isEqualTo(receipt);
          assertThat(message.propertyExists("_LETO_MOVED_BY")).isFalse();
          session.rollback();
        }
      }
    }
    assertThat(
            rows(
                DATABASE,
                "select receipt, properties from leto.messages where queue = 'r.delayed'"))
        .containsExactly(receipt + "|{}");
    assertThat(commitClaim(receipt)).isTrue();
    awaitDrained("r.delayed", 0);
  }

  @Test
  void aDbaRemovesMessagesFromAnyQueueWhereverTheyStand() throws Exception {
    fill("poisoned", 300);
    rows(
        DATABASE,
        "select leto.send('poisoned', '-7', delay => '1 day'), leto.send('poisoned', '-14', priority => 9)");
    Wait.until("routing", () -> receipts("poisoned").size() == 302);
    assertThat(rows(DATABASE, "select 1 from leto.store_entries where span > 1")).isNotEmpty();

    assertThat(
            rows(
                DATABASE,
                "select leto.acknowledge(receipt) from leto.messages where queue = 'poisoned' and body_text::int % 7 = 0"))
        .hasSize(44)
        .containsOnly("t");
    awaitDrained("poisoned", 258);
    try (RawStomp consumer = RawStomp.connect(broker.port()).subscribe("/queue/poisoned")) {
      assertThat(consumer.texts(258)).noneMatch(text -> Integer.parseInt(text) % 7 == 0);
    }
  }

  @Test
  void aReceiptDoesNotMatchInAQueueThatWasMadeAgain() throws Exception {
    String old = fill("r.reborn", 1).get(0);
    assertThat(
            broker
                .send(broker.adminRequest("/api/queues/r.reborn?force=true").DELETE())
                .statusCode())
        .isBetween(200, 204);
    List<String> fresh = fill("r.reborn", 1);
    assertThat(commitClaim(old)).isFalse();
    try (Connection sql = begin(TRANSACTION_REPEATABLE_READ)) {
      assertThat(acknowledge(sql, old)).isFalse();
    }
    assertThat(receipts("r.reborn")).isEqualTo(fresh);
  }

  @Test
  void anOldSnapshotKnowsADeletedQueueOfWhichNothingIsLeft() throws Exception {
    String receipt = fill("deleted", 1).get(0);
    broker.send(broker.adminRequest("/api/queues/deleted?force=true").DELETE());
    Wait.until("the deletion", () -> receipts("deleted").isEmpty());
    try (Connection sql = begin(TRANSACTION_REPEATABLE_READ)) {
      assertThat(acknowledge(sql, receipt)).isFalse();
    }
  }

  @ParameterizedTest
  @CsvSource({"r.all, 2", "r.all, 4", "all, 2", "all, 4", "all, 8"})
  void aListIsAcknowledgedAsEachOfItsReceiptsWouldBe(String prefix, int isolation)
      throws Exception {
    String queue = prefix + "." + isolation;
    List<String> receipts = new ArrayList<>(fill(queue, 600));
    rows(
        DATABASE,
        "select leto.send('%1$s', 'x', delay => '1 day'), leto.send('%1$s', 'x', priority => 9)"
            .formatted(queue));
    Wait.until("routing", () -> receipts(queue).size() == 602);
    receipts.addAll(receipts(queue).subList(600, 602));
    String gone = receipts.get(100);
    commitClaim(gone);
    awaitDrained(queue, 601);
    String kept = receipts.remove(300);
    String own = receipts.get(500);
    List<String> given = new ArrayList<>(receipts);
    given.add(receipts.get(0));
    Collections.shuffle(given, new Random(isolation));
    receipts.removeAll(List.of(gone, own));

    try (Connection sql = begin(isolation)) {
      assertThat(acknowledge(sql, own)).isTrue();
      assertThat(acknowledgeAll(sql, given)).containsExactlyInAnyOrderElementsOf(receipts);
      assertThat(acknowledgeAll(sql, given)).isEmpty();
      assertThat(acknowledge(sql, receipts.get(400))).isFalse();
      sql.commit();
    }
    assertThat(receipts(queue)).containsExactly(kept);
    awaitDrained(queue, 1);
  }

  @Test
  void anOldSnapshotCannotClaimTheMiddleOfAListAgain() throws Exception {
    List<String> receipts = fill("r.middle", 40);
    try (Connection old = begin(TRANSACTION_REPEATABLE_READ);
        Connection older = begin(TRANSACTION_REPEATABLE_READ);
        Connection other = DATABASE.connect()) {
      assertThat(acknowledgeAll(other, receipts.subList(10, 30))).hasSize(20);
      assertFails(() -> acknowledge(old, receipts.get(20)), SERIALIZATION_FAILURE);
      awaitDrained("r.middle", 20);
      assertFails(() -> acknowledgeAll(older, receipts), SERIALIZATION_FAILURE);
    }
  }

  @Test
  void aBadListRaisesAndAcknowledgesNothing() throws Exception {
    List<String> receipts = fill("r.spoiled", 3);
    try (Connection sql = DATABASE.connect()) {
      assertThat(acknowledgeAll(sql, List.of())).isEmpty();
      String last = receipts.get(2);
      for (String bad :
          new String[] {null, "", last + "0", last.substring(0, 33) + "g", last + "\n"}) {
        List<String> given = Arrays.asList(receipts.get(0), receipts.get(1), bad);
        assertFails(() -> acknowledgeAll(sql, given), "22023")
            .hasMessageContaining("not a receipt");
      }
      assertFails(() -> acknowledgeAll(sql, Collections.nCopies(10_001, last)), "22023");
    }
    assertFails(() -> rows(DATABASE, "select leto.acknowledge_all(null)"), "22023");
    assertThat(receipts("r.spoiled")).isEqualTo(receipts);
  }

  @Test
  void whatIsNoReceiptOfThisStoreRaises() throws Exception {
    String receipt = fill("r.strange", 1).get(0);
    for (String bad : List.of("", "ID:17", receipt + "0", receipt + "\n", receipt.substring(1)))
      assertFails(() -> commitClaim(bad), "22023").hasMessageContaining("is not a receipt");
    assertFails(() -> rows(DATABASE, "select leto.acknowledge(null)"), "22023");
    String foreign = (receipt.startsWith("0") ? "1" : "0") + receipt.substring(1);
    assertFails(() -> commitClaim(foreign), "22023").hasMessageContaining("another store");
    assertThat(receipts("r.strange")).containsExactly(receipt);
  }

  @Test
  void anOpenTransactionHoldsUpNeitherOtherMessagesNorTheRemovalOfItsOwn() throws Exception {
    List<String> receipts = fill("r.forgotten", 3);
    try (Connection forgotten = begin(TRANSACTION_REPEATABLE_READ)) {
      assertThat(acknowledge(forgotten, receipts.get(0))).isTrue();
      assertThat(commitClaim(receipts.get(1))).isTrue();
      awaitDrained("r.forgotten", 2);
      try (RawStomp consumer = RawStomp.connect(broker.port()).subscribe("/queue/r.forgotten")) {
        assertThat(consumer.texts(2)).containsExactly("1", "3");
        Wait.until("the settlements", () -> receipts("r.forgotten").isEmpty());
      }
      forgotten.commit();
    }
    awaitDrained("r.forgotten", 0);
    assertThat(commitClaim(receipts.get(0))).isFalse();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aMessageBecomesADeadLetterOnlyIfNoClaimIsCommittedByThen(boolean committed)
      throws Exception {
    String queue = "r.dying." + committed;
    fill(queue, 1);
    String receipt;
    try (Connection sql = begin(TRANSACTION_READ_COMMITTED)) {
      try (RawStomp consumer = consume(queue)) {
        receipt = consumer.message().header(RECEIPT);
        acknowledge(sql, receipt);
        if (committed) sql.commit();
      }
      awaitDrained(queue, 0);
      sql.commit();
    }
    String dead =
        "select 1 from leto.messages where queue = 'DLQ' and properties ->> '_AMQ_ORIG_QUEUE' = '%s'";
    Wait.until("DLQ", () -> rows(DATABASE, dead.formatted(queue)).size() == (committed ? 0 : 1));
    assertThat(commitClaim(receipt)).isFalse();
  }

  @Test
  void aLimitedRoleConsumesOnlyFromItsQueues() throws Exception {
    TestDatabase role = TestPostgres.newDatabase().at(DATABASE.url());
    String query = "select leto.acknowledge('%s')";
    String allowed = fill("r.granted.a", 1).get(0);
    String denied = fill("r.withheld", 1).get(0);
    rows(DATABASE, "grant usage on schema leto to " + role.user());
    assertFails(() -> rows(role, query.formatted(allowed)), "42501");

    rows(
        DATABASE,
        broker
            .leto("db", "grants", "--consumer", role.user(), "--consume-from", "r.granted.*")
            .stdout());
    assertThat(rows(role, query.formatted(allowed))).containsExactly("t");
    assertFails(() -> rows(role, query.formatted(denied)), "42501")
        .hasMessageContaining("r.withheld");
    assertThat(receipts("r.withheld")).containsExactly(denied);
  }

  /** Returns the receipts of the messages "1" and so on. */
  private static List<String> fill(String queue, int count) throws SQLException {
    rows(
        DATABASE,
        "select leto.send('%s', n::text) from generate_series(1, %d) n".formatted(queue, count));
    Wait.until("routing", () -> receipts(queue).size() == count);
    return receipts(queue);
  }

  private static List<String> receipts(String queue) throws SQLException {
    return rows(
        DATABASE,
        "select receipt from leto.messages where queue = '%s' order by position".formatted(queue));
  }

  private static RawStomp consume(String queue) throws IOException {
    return RawStomp.connect(broker.port()).subscribe("/queue/" + queue, "ack:client-individual");
  }

  /** Until no claim is left, and the broker itself counts this many. */
  private static void awaitDrained(String queue, long depth) {
    Wait.until(
        "the drain",
        () ->
            rows(DATABASE, "select 1 from leto.store_claims").isEmpty()
                && JsonMapper.shared()
                        .readTree(broker.send(broker.adminRequest("/api/queues/" + queue)).body())
                        .get("depth")
                        .asLong()
                    == depth);
  }

  /** With its snapshot taken. */
  private static Connection begin(int isolation) throws SQLException {
    Connection connection = DATABASE.connect();
    connection.setAutoCommit(false);
    connection.setTransactionIsolation(isolation);
    connection.createStatement().execute("select 1");
    return connection;
  }

  private static List<String> acknowledgeAll(Connection sql, List<String> receipts)
      throws SQLException {
    try (var call = sql.prepareStatement("select array(select leto.acknowledge_all(?))")) {
      call.setObject(1, receipts.toArray(String[]::new));
      try (ResultSet row = call.executeQuery()) {
        row.next();
        return List.of((String[]) row.getArray(1).getArray());
      }
    }
  }

  private static boolean commitClaim(String receipt) throws SQLException {
    try (Connection connection = DATABASE.connect()) {
      return acknowledge(connection, receipt);
    }
  }

  private static AbstractThrowableAssert<?, ?> assertFails(ThrowingCallable call, String sqlState) {
    return assertThatThrownBy(call).hasFieldOrPropertyWithValue("SQLState", sqlState);
  }
}
