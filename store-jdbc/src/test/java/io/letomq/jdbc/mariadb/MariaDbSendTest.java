package io.letomq.jdbc.mariadb;

import static io.letomq.testkit.sql.TestNode.get;
import static io.letomq.testkit.sql.TestNode.rows;
import static io.letomq.testkit.sql.TestNode.settings;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.core.message.BinaryReader;
import io.letomq.core.message.Body;
import io.letomq.core.message.Envelope;
import io.letomq.core.message.Header;
import io.letomq.core.message.Message;
import io.letomq.core.message.MessageFormats;
import io.letomq.core.store.Change;
import io.letomq.core.store.StoredRecord;
import io.letomq.migrations.copy.MigrationMarks;
import io.letomq.testkit.TestDatabase;
import io.letomq.testkit.TestMariaDb;
import io.letomq.testkit.sql.TestNode;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The procedures that send, as the store presents what they wrote. The tests share a store. */
class MariaDbSendTest {
  private static final TestDatabase DATABASE = TestMariaDb.newDatabase();
  private static TestNode node;

  @BeforeAll
  static void open() {
    node = TestNode.alone(settings(DATABASE)).live();
  }

  @AfterAll
  static void close() throws InterruptedException {
    node.close();
  }

  @Test
  void everyArgumentArrivesAndTheViewShowsIt() throws Exception {
    String id;
    try (Connection sql = DATABASE.connect()) {
      sendWith(
          sql,
          "größe.👟",
          "text\0👟",
          """
          {"text": "a\\"\\u00e9👟", "whole": 9223372036854775807, "real": 1.5, "exp": 1e3, "yes": true, "none": null}""",
          """
          {"priority": 7, "delay_ms": 1000, "expires_in_ms": 5000, "correlation_id": "c\\"👟", "duplicate_id": "d", "group_id": "g\\n",
           "type": "null", "reply_to": "topic://r", "content_type": null, "routing_type": "MULTICAST"}""");
      id = rows(sql, "select @leto_message_id").get(0);
    }
    assertThat(
            rows(
                DATABASE,
                "select message_id, address, routing_type, correlation_id, type, content_type, priority, age < 600 from outbox"))
        .containsExactly(id + "|größe.👟|multicast|c\"👟|null|null|7|1");

    Message message = drain().get(0);
    Envelope envelope = message.envelope();
    assertThat(message.body()).isEqualTo(new Body.Text("text\0👟"));
    assertThat(envelope.properties())
        .isEqualTo(
            Map.of(
                "text", "a\"é👟", "whole", Long.MAX_VALUE, "real", 1.5, "exp", 1000L, "yes", true));
    assertThat(
            Arrays.asList(envelope.messageId(), envelope.correlationId(), envelope.contentType()))
        .containsExactly(id, "c\"👟", null);
    Header header = message.header();
    assertThat(List.of(header.address(), header.priority(), header.groupId(), header.duplicateId()))
        .containsExactly("größe.👟", 7, "g\n", "d");
    assertThat(header.expiresAtMs() - header.deliverAtMs()).isEqualTo(4000);
    assertThat(header.deliverAtMs())
        .isBetween(System.currentTimeMillis() - 600_000, System.currentTimeMillis() + 1000);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ''                  | {}                         | {}
          activemq.management | {}                         | {}
          q                   | []                         | {}
          q                   | {"a": {}}                  | {}
          q                   | {"": 1}                    | {}
          q                   | {"a": 1.}                  | {}
          q                   | {"a": TRUE}                | {}
          q                   | {"a": "\\x"}               | {}
          q                   | {"a": 9223372036854775808} | {}
          q                   | {"a": 1e30}                | {}
          q                   | {}                         | {"priority": 10}
          q                   | {}                         | {"priority": "high"}
          q                   | {}                         | {"delay": 5}
          q                   | {}                         | {"delay_ms": -1}
          q                   | {}                         | {"routing_type": "both"}
          q                   | {}                         | {"reply_to": "queue://"}
          q                   | {}                         | ''
          """)
  void aBadArgumentRaisesInTheCaller(String address, String properties, String options)
      throws Exception {
    try (Connection sql = DATABASE.connect()) {
      assertThatThrownBy(() -> sendWith(sql, address, "body", properties, options))
          .hasMessageContaining("cannot send")
          .hasFieldOrPropertyWithValue("SQLState", "22023");
    }
    assertThat(drain()).isEmpty();
  }

  @Test
  void aBatchIsSentInOrderOrNotAtAll() throws Exception {
    for (String bad :
        List.of(
            "'[\"a\", 1]', null, null",
            "'[\"a\", null]', null, null",
            "null, null, null",
            "'[\"a\"]', json_object('_AMQ_DUPL_ID', 'd'), null",
            "'[\"a\"]', null, '{\"duplicate_id\": \"d\"}'",
            "json_array('a', repeat('x', 8 * 1024 * 1024 + 1)), null, null"))
      assertThatThrownBy(() -> rows(DATABASE, "call send_all('q', " + bad + ")"))
          .hasFieldOrPropertyWithValue("SQLState", "22023");
    assertThat(rows(DATABASE, "call send_all('q', '[]', null, null)")).isEmpty();
    List<String> ids =
        rows(
            DATABASE,
            "call send_all('q', json_array('é\"👟', '', 'null'), null, '{\"priority\": 7}')");

    List<Message> sent = drain();
    assertThat(sent).map(message -> message.envelope().messageId()).isEqualTo(ids);
    assertThat(sent)
        .map(Message::body)
        .containsExactly(new Body.Text("é\"👟"), new Body.Text(""), new Body.Text("null"));
  }

  /** Were their keys equal, the engine would delete the second with the first, unrouted. */
  @Test
  void aRowThatWasCopiedFromAnotherStoreIsKeptApartFromThoseSentHere() throws Exception {
    TestDatabase old = TestMariaDb.newDatabase();
    TestDatabase next = TestMariaDb.newDatabase();
    try (TestNode source = TestNode.alone(settings(old)).live();
        TestNode target = TestNode.alone(settings(next)).live()) {
      rows(old, "call send('q', 'before the move', null)");
      StoredRecord copied =
          get(source.store().readRecords(StoredRecord.OUTBOX_SPACE, "0", 1)).get(0);
      target.commit(new Change.PutRecord(copied));
      rows(next, "call send('q', 'after the move', null)");
      target.commit(new Change.DeleteRecord(copied.space(), copied.key()));

      assertThat(get(target.store().readRecords(copied.space(), "0", 10)))
          .hasSize(1)
          .doesNotContain(copied);
    }
  }

  @Test
  void theLargestBodyAndPropertiesArrive() throws Exception {
    rows(
        DATABASE,
        "call send_bytes('q', repeat(x'00ff', 4 * 1024 * 1024), json_object('long', repeat('a\\n', 10000)), null)");
    Message message = drain().get(0);
    assertThat(((Body.Bytes) message.body()).bytes()).hasSize(8 << 20).endsWith(0, -1);
    assertThat(message.envelope().properties()).containsEntry("long", "a\n".repeat(10000));
    assertThatThrownBy(
            () -> rows(DATABASE, "call send('q', repeat('x', 8 * 1024 * 1024 + 1), null)"))
        .hasMessageContaining("8 MiB");
  }

  @Test
  void anOpenTransactionHoldsUpNobodyAndIsFoundWhenItCommitsLate() throws Exception {
    try (Connection slow = DATABASE.connect()) {
      slow.setAutoCommit(false);
      sendWith(slow, "late", "", null, null);
      // Long enough for the search's floor to pass it.
      for (long end = System.nanoTime() + 4_500_000_000L;
          System.nanoTime() < end;
          Thread.sleep(300)) {
        // So many that a scan of the table would be the cheapest way to delete them.
        for (int i = 0; i < 8; i++) rows(DATABASE, "call send('prompt', '', null)");
        assertThat(drain())
            .map(message -> message.header().address())
            .hasSize(8)
            .containsOnly("prompt");
      }
      assertThat(node.reachable).isTrue();
      assertThat(get(node.store().openSenders()))
          .singleElement()
          .asString()
          .contains("the id " + rows(slow, "select connection_id()").get(0));
      slow.commit();
    }
    assertThat(drain()).map(message -> message.header().address()).containsExactly("late");
  }

  @Test
  void theGateClosesPastAnOpenSenderAndThenStopsEvenAnOldSnapshot() throws Exception {
    try (Connection open = DATABASE.connect();
        Connection old = DATABASE.connect()) {
      open.setAutoCommit(false);
      sendWith(open, "before", "", null, null);
      rows(old, "start transaction with consistent snapshot");
      node.commit(
          new Change.PutRecord(
              new StoredRecord(
                  StoredRecord.STORE_SPACE, StoredRecord.INCOMPLETE_KEY, new byte[1])));
      assertThatThrownBy(() -> rows(DATABASE, "call send('q', '', null)"))
          .hasMessageContaining("not finished");
      assertThat(get(node.store().openSenders())).isNotEmpty();
      open.commit();
      assertThat(get(node.store().openSenders())).isEmpty();
      assertThatThrownBy(() -> sendWith(old, "after", "", null, null))
          .hasFieldOrPropertyWithValue("SQLState", "40001");

      node.commit(MigrationMarks.inService());
      rows(DATABASE, "call send('again', '', null)");
    }
    assertThat(drain())
        .map(message -> message.header().address())
        .containsExactly("before", "again");
  }

  @Test
  void theGateClosesAndOpensPastASerializableSender() throws Exception {
    Change close =
        new Change.PutRecord(
            new StoredRecord(StoredRecord.STORE_SPACE, StoredRecord.INCOMPLETE_KEY, new byte[1]));
    try (Connection open = DATABASE.connect()) {
      open.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
      open.setAutoCommit(false);
      sendWith(open, "before", "", null, null);
      node.commit(close);
      assertThat(get(node.store().openSenders())).isNotEmpty();
      node.commit(MigrationMarks.inService());
      node.commit(close);
      open.commit();
      assertThat(get(node.store().openSenders())).isEmpty();
      assertThatThrownBy(() -> sendWith(open, "after", "", null, null))
          .hasMessageContaining("not finished");
      open.rollback();
      node.commit(MigrationMarks.inService());
      sendWith(open, "again", "", null, null);
      open.commit();
    }
    assertThat(drain())
        .map(message -> message.header().address())
        .containsExactly("before", "again");
  }

  private static void sendWith(Connection sql, String... arguments) throws SQLException {
    try (PreparedStatement call = sql.prepareStatement("call send_with(?, ?, ?, ?)")) {
      for (int i = 0; i < arguments.length; i++) call.setString(i + 1, arguments[i]);
      call.execute();
    }
  }

  /** As the engine does. */
  private static List<Message> drain() {
    List<StoredRecord> page = get(node.store().readRecords(StoredRecord.OUTBOX_SPACE, "", 100));
    node.commit(
        page.stream().<Change>map(row -> new Change.DeleteRecord(row.space(), row.key())).toList());
    return page.stream()
        .map(row -> new BinaryReader(row.value()).message(MessageFormats.installed()))
        .toList();
  }
}
