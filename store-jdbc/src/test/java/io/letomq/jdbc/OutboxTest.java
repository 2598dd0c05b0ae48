package io.letomq.jdbc;

import static io.letomq.testkit.sql.TestNode.get;
import static io.letomq.testkit.sql.TestNode.rows;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.core.message.BinaryReader;
import io.letomq.core.message.Body;
import io.letomq.core.message.Destination;
import io.letomq.core.message.Envelope;
import io.letomq.core.message.Header;
import io.letomq.core.message.Message;
import io.letomq.core.message.MessageFormats;
import io.letomq.core.message.RoutingType;
import io.letomq.core.store.Change;
import io.letomq.core.store.StoredRecord;
import io.letomq.testkit.TestDatabase;
import io.letomq.testkit.TestPostgres;
import io.letomq.testkit.sql.TestNode;
import io.letomq.testkit.store.Samples;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OutboxTest {
  private static final TestDatabase DATABASE = TestPostgres.newDatabase();
  private static TestNode node;

  @BeforeAll
  static void open() {
    node = TestNode.alone(TestNode.settings(DATABASE)).live();
  }

  @AfterAll
  static void close() throws InterruptedException {
    node.close();
  }

  @Test
  void everyArgumentReachesTheMessage() throws Exception {
    int changes = node.outboxChanges.get();
    String id =
        rows(
                DATABASE,
                """
        select leto.send('orders', 'größe', '{"whole": 5.0, "half": 0.5, "tiny": 1e-2000, "yes": true, "text": "é", "none": null}',
          correlation_id => 'c', priority => 9, delay => '1 minute', expires_in => '1 hour', duplicate_id => 'once')""")
            .get(0);
    rows(DATABASE, "select leto.send('orders', '\\x00ff'::bytea)");
    TestNode.until(() -> node.outboxChanges.get() > changes);

    List<Message> messages = drain();
    Envelope envelope = messages.get(0).envelope();
    long sentMs = envelope.timestampMs();
    assertThat(messages.get(0).header())
        .isEqualTo(
            new Header(
                Destination.of("orders", null),
                true,
                9,
                sentMs + 3_600_000,
                sentMs + 60_000,
                null,
                0,
                "once",
                Map.of()));
    assertThat(envelope.properties())
        .isEqualTo(Map.of("whole", 5L, "half", 0.5, "tiny", 0.0, "yes", true, "text", "é"));
    assertThat(List.of(envelope.messageId(), envelope.correlationId(), messages.get(0).body()))
        .containsExactly(id, "c", new Body.Text("größe"));
    assertThat(((Body.Bytes) messages.get(1).body()).bytes()).containsExactly(0, -1);
    assertThat(messages.get(1).header()).isEqualTo(Header.of(Destination.of("orders", null), true));
  }

  @Test
  void rowsShowAsTheirTransactionsCommit() throws Exception {
    try (Connection slow = DATABASE.connect();
        Connection undone = DATABASE.connect()) {
      slow.setAutoCommit(false);
      undone.setAutoCommit(false);
      rows(slow, "select leto.send('orders', 'slow 1')");
      rows(undone, "select leto.send('orders', 'undone')");
      rows(DATABASE, "select leto.send('orders', 'quick')");
      rows(slow, "select leto.send('orders', 'slow 2')");
      assertThat(drain()).extracting(Message::body).containsExactly(new Body.Text("quick"));
      undone.rollback();
      slow.commit();
      assertThat(drain())
          .extracting(Message::body)
          .containsExactly(new Body.Text("slow 1"), new Body.Text("slow 2"));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "group_id => 'g', type => 'Placed', reply_to => 'topic://replies', correlation_id => 'c', duplicate_id => 'd'",
        """
        '{"JMSXGroupID": "g", "JMSType": "Placed", "JMSReplyTo": "topic://replies", "JMSCorrelationID": "c", "_AMQ_DUPL_ID": "d"}'""",
        """
        '{"_AMQ_GROUP_ID": "loses", "JMSType": "loses"}', 'c', 4, null, null, 'd', 'g', 'Placed', 'topic://replies'"""
      })
  void headersComeFromArgumentsOrFromProperties(String arguments) throws Exception {
    rows(DATABASE, "select leto.send('orders', 'x', " + arguments + ")");
    Message message = drain().get(0);
    Envelope envelope = message.envelope();
    assertThat(message.header().groupId()).isEqualTo("g");
    assertThat(message.header().duplicateId()).isEqualTo("d");
    assertThat(envelope.type()).isEqualTo("Placed");
    assertThat(envelope.correlationId()).isEqualTo("c");
    assertThat(envelope.replyTo()).isEqualTo(Destination.of("replies", RoutingType.MULTICAST));
    assertThat(envelope.properties()).isEmpty();
  }

  @Test
  void aValueThatItsHeaderCannotHoldStaysAProperty() throws Exception {
    rows(
        DATABASE,
        """
        select leto.send('orders', 'x', '{"JMSXGroupID": 17, "JMSXGroupSeq": -1, "_AMQ_SCHED_DELIVERY": "soon", "JMSReplyTo": ""}')""");
    Message message = drain().get(0);
    assertThat(message.header())
        .isEqualTo(Header.of(Destination.of("orders", null), true).withGroup("17", -1));
    assertThat(message.envelope().properties())
        .containsOnlyKeys("_AMQ_SCHED_DELIVERY", "JMSReplyTo");
  }

  @Test
  void aJsonBodyIsTextOfTheJsonContentType() throws Exception {
    rows(
        DATABASE,
        "select leto.send('news', jsonb_build_object('n', 1), routing_type => 'MULTICAST')");
    Message message = drain().get(0);
    assertThat(message.body()).isEqualTo(new Body.Text("{\"n\": 1}"));
    assertThat(message.envelope().contentType()).isEqualTo("application/json");
    assertThat(message.header().destination().routingType()).isEqualTo(RoutingType.MULTICAST);
  }

  @ParameterizedTest
  @ValueSource(ints = {Types.VARCHAR, Types.OTHER})
  void aStringParameterIsTextWhetherOrNotItIsTyped(int type) throws Exception {
    try (Connection connection = DATABASE.connect();
        PreparedStatement send = connection.prepareStatement("select leto.send(?, ?, null)")) {
      send.setObject(1, "orders", type);
      send.setObject(2, "{ }", type);
      send.execute();
    }
    assertThat(drain()).extracting(Message::body).containsExactly(new Body.Text("{ }"));
  }

  @Test
  void anAddressThatOnlyResemblesTheManagementAddressIsAllowed() throws Exception {
    rows(DATABASE, "select leto.send('stock.management', 'x')");
    assertThat(drain()).hasSize(1);
  }

  @Test
  void aPageEndsAtItsBytes() throws Exception {
    rows(DATABASE, "select leto.send('orders', repeat('x', 3000000)) from generate_series(1, 3)");
    assertThat(get(node.store().readRecords(StoredRecord.OUTBOX_SPACE, "", 10))).hasSize(2);
    assertThat(drain()).hasSize(3);
  }

  @Test
  void whatWaitsIsShownAndMeasured() throws Exception {
    rows(DATABASE, "select leto.send('orders', 'x', group_id => 'g') from generate_series(1, 2)");
    rows(DATABASE, "update leto.store_outbox set sent_ms = sent_ms - 3600000");
    assertThat(
            rows(
                DATABASE,
                "select address || group_id || body_text from leto.outbox where age >= '1 hour'"))
        .containsExactly("ordersgx", "ordersgx");
    TestNode.until(() -> reading("outbox_oldest_age_seconds") >= 3600);
    assertThat(reading("outbox_messages")).isEqualTo(2);
    drain();
    TestNode.until(() -> reading("outbox_messages") + reading("outbox_oldest_age_seconds") == 0);
  }

  @Test
  void concurrentSendersLoseNothingAndKeepTheirOrder() throws Exception {
    int senders = 4;
    int transactions = 60;
    ExecutorService threads = Executors.newFixedThreadPool(senders);
    List<Future<?>> sending = new ArrayList<>();
    for (int sender = 0; sender < senders; sender++) {
      String address = "sender" + sender;
      sending.add(
          threads.submit(
              () -> {
                try (Connection connection = DATABASE.connect()) {
                  for (int n = 0; n < transactions; n++) {
                    rows(
                        connection,
                        """
                        begin; savepoint s; select leto.send('%1$s', '%2$d'), pg_sleep(random() / 100);
                        savepoint t; select leto.send('%1$s', 'undone'); rollback to t;
                        select leto.send('%1$s', '%3$d'); commit"""
                            .formatted(address, 2 * n, 2 * n + 1));
                  }
                }
                return null;
              }));
    }
    threads.shutdown();
    List<Message> messages = new ArrayList<>();
    while (!threads.isTerminated()) messages.addAll(drain());
    for (Future<?> each : sending) each.get();
    messages.addAll(drain());

    List<Body.Text> inOrder =
        LongStream.range(0, 2L * transactions).mapToObj(n -> new Body.Text("" + n)).toList();
    assertThat(
            messages.stream().collect(groupingBy(message -> message.header().address())).values())
        .hasSize(senders)
        .allSatisfy(own -> assertThat(own).map(Message::body).isEqualTo(inOrder));
  }

  @Test
  void copiedRecordsAndSentRowsAreOneSpaceInWhichTheCopiedAreRoutedFirst() throws Exception {
    rows(DATABASE, "select leto.send('orders', 'm' || n) from generate_series(1, 3) n");
    node.commit(
        LongStream.of(1, 2, 3, Long.MAX_VALUE)
            .<Change>mapToObj(n -> new Change.PutRecord(Samples.outboxRecord(n)))
            .toList());

    List<String> keys = new ArrayList<>();
    for (List<StoredRecord> page;
        !(page = page(keys.isEmpty() ? "0" : keys.get(keys.size() - 1))).isEmpty(); )
      page.forEach(record -> keys.add(record.key()));
    assertThat(keys).hasSize(7).isSorted().doesNotHaveDuplicates();
    assertThat(rows(DATABASE, "select count(*) from leto.outbox")).containsExactly("7");
    TestNode.until(() -> reading("outbox_messages") == 7);
    assertThat(drain())
        .map(Message::body)
        .hasSize(7)
        .endsWith(new Body.Text("m1"), new Body.Text("m2"), new Body.Text("m3"));
  }

  @Test
  void copiedRecordsAloneAreMeasured() throws Exception {
    node.commit(new Change.PutRecord(Samples.outboxRecord(1)));
    assertThat(page("")).hasSize(1);
    TestNode.until(() -> reading("outbox_messages") == 1);
    drain();
    TestNode.until(() -> reading("outbox_messages") == 0);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      '', 'x'                                     | the address
      null, 'x'                                   | the address
      repeat('é', 501), 'x'                       | the address
      'activemq.management', 'x'                  | management
      'a', null                                   | the body is null
      'a', repeat('x', 9000000)                   | 8 MiB
      'a', 'x', '[]'                              | a JSON object
      'a', 'x', '{"deep": {}}'                    | 'deep' must be a string
      'a', 'x', '{"big": 9223372036854775808}'    | 'big' does not fit
      'a', 'x', priority => 10                    | the priority
      'a', 'x', delay => '-1 second'              | the delay
      'a', 'x', expires_in => '0'                 | expires_in
      'a', 'x', duplicate_id => ''                | the duplicate id
      'a', 'x', '{"list": [1]}'                   | 'list' must be a string
      'a', 'x', 'null'                            | a JSON object
      'a', 'x', '{"low": -9223372036854775809}'   | 'low' does not fit
      'a', 'x', jsonb_build_object('a', repeat('x', 40000)) | 32 KiB
      'a', 'x', '{"": 1}'                         | has no name
      'a', 'x', group_id => ''                    | the group id
      'a', 'x', type => repeat('x', 1001)         | the type
      'a', 'x', reply_to => 'queue://'            | names no address
      'a', 'x', content_type => 'tëxt/plain'      | the content type
      'a', 'x', routing_type => 'queue'           | anycast or multicast
      """)
  void aBadArgumentRaisesInTheCaller(String arguments, String cause) {
    assertThatThrownBy(() -> rows(DATABASE, "select leto.send(" + arguments + ")"))
        .hasMessageContaining(cause);
  }

  @ParameterizedTest
  @ValueSource(strings = {"text", "jsonb", "bytea"})
  void sendAllWritesWhatACallForEachBodyWould(String type) throws Exception {
    String headers =
        "'{\"a\": 1}', priority => 7, correlation_id => 'c', group_id => 'g', expires_in => '1 day'";
    String shown =
        "select to_jsonb(o) - '{message_id, sent_at, age, expires_at}'::text[], expires_at - sent_at from leto.outbox o order by body";
    String bodies = "'[5:7]={1,2,3}'::%s[]".formatted(type);
    rows(DATABASE, "select leto.send('a', b, %s) from unnest(%s) b".formatted(headers, bodies));
    List<String> expected = rows(DATABASE, shown);
    drain();

    List<String> ids =
        rows(DATABASE, "select leto.send_all('a', %s, %s)".formatted(bodies, headers));
    assertThat(rows(DATABASE, "select leto.send_all('a', '{}'::%s[])".formatted(type))).isEmpty();
    assertThat(rows(DATABASE, shown)).hasSize(3).isEqualTo(expected);
    assertThat(rows(DATABASE, "select message_id from leto.outbox order by body")).isEqualTo(ids);
    assertThat(drain()).map(message -> message.envelope().messageId()).isEqualTo(ids);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "array['x', null] | the body is null",
        "array['x', repeat('x', 8388609)] | the limit is 8 MiB",
        "array['x'], priority => 10 | the priority",
        "array['x', 'y'], jsonb_build_object('_AMQ_DUPL_ID', 'd') | no duplicate id",
        "null::text[] | must be a list",
        "array[['x'], ['y']] | must be a list",
        "array_fill(text 'x', array[10001]) | at most 10000"
      })
  void aBadListRaisesAndSendsNothing(String arguments, String cause) {
    assertThatThrownBy(() -> rows(DATABASE, "select leto.send_all('a', %s)".formatted(arguments)))
        .hasFieldOrPropertyWithValue("SQLState", "22023")
        .hasMessageContaining(cause);
    assertThat(drain()).isEmpty();
  }

  private static long reading(String name) {
    return node.store().readings().getOrDefault(name, -1L);
  }

  private static List<StoredRecord> page(String afterKey) {
    return get(node.store().readRecords(StoredRecord.OUTBOX_SPACE, afterKey, 2));
  }

  private static List<Message> drain() {
    List<Message> messages = new ArrayList<>();
    for (List<StoredRecord> page; !(page = page("")).isEmpty(); ) {
      page.forEach(
          record ->
              messages.add(
                  new BinaryReader(record.value()).message(new MessageFormats(List.of()))));
      node.commit(
          page.stream()
              .<Change>map(record -> new Change.DeleteRecord(record.space(), record.key()))
              .toList());
    }
    return messages;
  }
}
