package io.letomq.testkit.sql;

import static io.letomq.testkit.sql.TestNode.until;
import static io.letomq.testkit.store.Samples.enqueue;
import static io.letomq.testkit.store.Samples.slot;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.core.message.Body;
import io.letomq.core.message.Envelope;
import io.letomq.core.message.Header;
import io.letomq.core.message.LargeBody;
import io.letomq.core.message.MalformedMessageException;
import io.letomq.core.message.Message;
import io.letomq.core.message.MessageFormat;
import io.letomq.core.message.MessageFormats;
import io.letomq.core.message.NeutralFormat;
import io.letomq.core.message.Payload;
import io.letomq.core.settings.Settings;
import io.letomq.core.store.BranchId;
import io.letomq.core.store.Change;
import io.letomq.core.store.Placement;
import io.letomq.core.store.PreparedBranch;
import io.letomq.core.store.Slot;
import io.letomq.testkit.Scratch;
import io.letomq.testkit.store.Samples;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/**
 * What SQL shows of a store, and that the store leaves no rows behind. The tests share one store,
 * with a queue each.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
public abstract class ViewsContract extends SqlContract {
  private final AtomicLong ids = new AtomicLong();
  private final Scratch instance = new Scratch("views");
  private Settings settings;
  protected TestNode node;

  /** A message that is nothing but its payload. */
  private record Bare(String name, Payload.Kind kind) implements MessageFormat {
    @Override
    public Envelope envelope(Message message) {
      return new Envelope(
          null,
          new byte[] {1, -1},
          null,
          null,
          null,
          0,
          Map.of(),
          Map.of(),
          new Payload(kind, 0, message.size()));
    }

    @Override
    public Body body(Message message) {
      throw new MalformedMessageException("it has no structure");
    }
  }

  /** A time of the views, as whole seconds since 1970. */
  protected String epochSeconds(String time) {
    return "cast(extract(epoch from %s) as bigint)".formatted(time);
  }

  @BeforeAll
  void open() throws Exception {
    settings = newStore(instance.path());
    node = new TestNode("viewer", settings, Map.of(), instance.path(), Map.of()).live();
  }

  @AfterAll
  void close() throws InterruptedException {
    node.close();
    instance.close();
  }

  @Test
  void aMessageShowsItsFieldsAndTheBrokersNotes() throws Exception {
    Header header =
        Samples.header()
            .withPriority(7)
            .withExpiresAtMs(Long.MAX_VALUE)
            .withNotes(Map.of("note", "moved"));
    Envelope envelope =
        new Envelope(
            "ID:1",
            "order\0-7",
            null,
            null,
            null,
            0,
            Map.of("amount", 250),
            Map.of(),
            Payload.NONE);
    Message message =
        NeutralFormat.message(header, envelope, new Body.Text("größe 👟"))
            .withIdentity(ids.incrementAndGet(), 1_700_000_000_000L);
    long queue = queue("fields");
    node.commit(enqueue(message, slot(queue, 5)), new Change.SetDeliveryCount(slot(queue, 5), 2));

    assertThat(
            rows(
                """
        select position, address, message_id, correlation_id, protocol, priority, delivery_count, size, body_text, deliver_at,
          %s, substr(concat(%s, ''), 1, 3)
        from messages where queue = 'fields'"""
                    .formatted(epochSeconds("enqueued_at"), epochSeconds("expires_at"))))
        .containsExactly(
            "5|orders|ID:1|order\uFFFD-7|leto|7|2|"
                + message.size()
                + "|größe 👟|null|1700000000|253");
    assertThat(
            rows("select properties from messages where queue = 'fields'").get(0).replace(" ", ""))
        .contains("\"amount\":250", "\"note\":\"moved\"");
    assertThat(
            rows(
                "select address, routing_type, depth, %s from queues where name = 'fields'"
                    .formatted(epochSeconds("oldest_enqueued_at"))))
        .containsExactly("orders|anycast|1|1700000000");
  }

  @Test
  void noValueOfAPropertyBreaksTheView() throws Exception {
    Map<String, Object> properties =
        Map.of(
            Samples.HOSTILE,
            Samples.HOSTILE,
            "nan",
            Double.NaN,
            "infinite",
            Float.NEGATIVE_INFINITY,
            "tiny",
            Double.MIN_VALUE,
            "half",
            '\uD800',
            "bytes",
            new byte[] {0, 1});
    Message message =
        NeutralFormat.message(
            Samples.header().withNotes(Map.of("lone", "\uDC00")),
            Envelope.of(properties),
            new Body.Empty());
    add("hostile", message);

    assertThat(
            rows("select properties, body, body_text from messages where queue = 'hostile'").get(0))
        .contains("\"NaN\"", "\"-Infinity\"", "\"AAE=\"", "DROP TABLE")
        .endsWith("|null|null");
  }

  @Test
  void aPayloadShowsAsTextOnlyIfItIsText() throws Exception {
    add(
        "payloads",
        bare(Payload.Kind.UTF8, "a\0b\\000\\".getBytes(UTF_8)),
        bare(Payload.Kind.UTF8, new byte[] {(byte) 0xc3, 0x28}),
        bare(Payload.Kind.UTF16LE, "é\0\"\\👟".getBytes(UTF_16LE)),
        bare(Payload.Kind.UTF16LE, new byte[] {0, (byte) 0xd8, 65, 0}),
        bare(Payload.Kind.BYTES, "{}".getBytes(UTF_8)),
        bare(Payload.Kind.BYTES, new byte[] {65, 0}),
        bare(Payload.Kind.SERIALIZED, new byte[] {65}),
        bare(Payload.Kind.STRUCTURED, new byte[] {65}),
        Message.of(
            new MessageFormats(List.of()).named("unknown"), Samples.header(), new byte[] {65}),
        Samples.message(1, Samples.header(), new Body.Sequence(Arrays.asList(1, "two", null))),
        Samples.message(1, Samples.header(), new Body.Named(Map.of("a", true))));

    assertThat(
            rows(
                "select body_text, octet_length(body) from messages where queue = 'payloads' order by position"))
        .containsExactly(
            "a\uFFFDb\\000\\|8",
            "null|2",
            "é\uFFFD\"\\👟|12",
            "null|4",
            "{}|2",
            "null|2",
            "null|1",
            "null|null",
            "null|null",
            "[1,\"two\",null]|14",
            "{\"a\":true}|10");
    assertThat(
            rows(
                "select correlation_id, body from messages where queue = 'payloads' and position = 2"))
        .containsExactly("01ff|\\xc328");
  }

  @Test
  void aLargeBodyShowsWhole() throws Exception {
    String text = "é".repeat(200_000) + "end";
    byte[] bytes = text.getBytes(UTF_8);
    LargeBody body = new LargeBody(ids.incrementAndGet(), bytes.length);
    node.commit(
        new Change.PutChunk(body.id(), 0, Arrays.copyOf(bytes, LargeBody.CHUNK_BYTES)),
        new Change.PutChunk(
            body.id(), 1, Arrays.copyOfRange(bytes, LargeBody.CHUNK_BYTES, bytes.length)));
    Message head = Samples.message(1, Samples.header(), new Body.Text("start"));
    add("large", head.withContent(head.bytes(), body));

    assertThat(rows("select body_text from messages where queue = 'large'"))
        .isEqualTo(List.of("start" + text));
  }

  @Test
  void sharedScheduledAndPreparedEntriesShowButSpilledOnesDoNot() throws Exception {
    long left = queue("left");
    long right = queue("right");
    Message shared =
        Samples.message(
            ids.incrementAndGet(), Samples.header().withDeliverAtMs(5000), new Body.Text("both"));
    BranchId xid = new BranchId(1, "aa", "bb");
    node.commit(
        Samples.address(Samples.ADDRESS),
        enqueue(shared, slot(left, 1), new Slot(right, Slot.SCHEDULED_LANE, 5000, 1)),
        Samples.spill(Samples.message(ids.incrementAndGet()), slot(left, 2)),
        new Change.Prepare(
            new PreparedBranch(xid, 1000, List.of(shared, shared), List.of(slot(left, 1)))));

    assertThat(
            rows(
                "select queue, body_text, %s, prepared_xid from messages where queue in ('left', 'right') order by 1"
                    .formatted(epochSeconds("deliver_at"))))
        .containsExactly("left|both|5|1:aa:bb", "right|both|5|null");
    assertThat(rows("select xid, sends, acks from prepared_transactions"))
        .containsExactly("1:aa:bb|2|1");
    assertThat(rows("select name, routing_type from addresses where queue = 'left'"))
        .containsExactly("orders|anycast");
    assertThat(rows("select name, role from nodes")).containsExactly("viewer|live");
  }

  @Test
  void aQueryCanChangeNothing() throws Exception {
    add("guarded", Samples.message(1));
    for (String edit :
        List.of(
            "delete from store_entries",
            "select 1; commit; delete from store_entries",
            "drop view messages",
            "select * from old table (delete from store_entries)",
            "with gone as (delete from store_entries returning 1) select * from gone",
            "with kept as (select 1) delete from store_entries",
            "set statement tx_read_only = 0 for delete from store_entries")) {
      assertThatThrownBy(() -> rows(edit)).as(edit).isInstanceOf(SQLException.class);
    }
    assertThat(rows("select count(*) from messages where queue = 'guarded';")).containsExactly("1");
  }

  @Test
  void namesThatDifferInCaseAccentsOrSpacesAreDifferentQueues() throws Exception {
    List<String> names = List.of("cafe", "CAFE", "café", "cafe ", "cafe👟", "cafe🧦");
    for (String name : names) {
      node.commit(Samples.address(name));
      add(name, Samples.message(1));
    }
    for (String name : names) {
      for (String query :
          List.of(
              "select queue from messages where queue = '%s'",
              "select name from queues where name = '%s'",
              "select name from addresses where name = '%s'"))
        assertThat(rows(query.formatted(name))).containsExactly(name);
    }
  }

  @Test
  void whatIsDeletedOrLeftByAnEarlierOwnerIsSweptAway() throws Exception {
    long doomed = queue("doomed");
    long kept = queue("kept");
    long firstId = ids.get();
    LargeBody inQueue = new LargeBody(ids.incrementAndGet(), 17L * LargeBody.CHUNK_BYTES);
    List<Change> changes = new ArrayList<>(Samples.chunks(inQueue));
    changes.addAll(Samples.chunks(new LargeBody(ids.incrementAndGet(), 10)));
    changes.add(
        enqueue(
            Samples.large(ids.incrementAndGet(), inQueue),
            new Slot(doomed, Slot.SCHEDULED_LANE, 7, 9999)));
    for (int position = 1; position <= 2500; position++) {
      Placement durable = new Placement(slot(doomed, position), 0, false);
      changes.add(
          new Change.Enqueue(
              Samples.message(ids.incrementAndGet()),
              List.of(durable, new Placement(slot(kept, position), 0, true))));
    }
    changes.add(
        enqueue(Samples.message(ids.incrementAndGet()), slot(doomed, 5000), slot(kept, 5000)));
    node.commit(changes);
    node.commit(new Change.DeleteQueue(doomed));
    node.close();
    node = new TestNode("viewer", settings, Map.of(), instance.path(), Map.of()).live();

    until(
        () ->
            rows("""
        select (select count(*) from store_entries where queue_id in (%d, %d)), (select count(*) from store_shared_messages where id > %3$d),
          (select count(*) from store_chunks where large_id > %3$d), (select count(*) from store_dropped_queues)"""
                    .formatted(doomed, kept, firstId))
                .equals(List.of("1|1|0|0")));
    assertThat(
            rows(
                "select position from messages where queue = 'kept' and body_text like 'message%'"))
        .containsExactly("5000");
  }

  @Test
  void theIdIsTheBrokersOwnOfAPlainAndOfASharedMessage() throws Exception {
    long queue = queue("numbered");
    long other = queue("numbered too");
    long shared = ids.incrementAndGet();
    long[] plain = {127, 128, 1_000_000_001, Long.MAX_VALUE};
    for (int i = 0; i < plain.length; i++)
      node.commit(enqueue(Samples.message(1).withIdentity(plain[i], 1), slot(queue, i + 1)));
    node.commit(enqueue(Samples.message(shared), slot(queue, 9), slot(other, 1)));
    assertThat(rows("select id from messages where queue = 'numbered' order by position"))
        .containsExactly("127", "128", "1000000001", "" + Long.MAX_VALUE, "" + shared);
  }

  protected long queue(String name) {
    long id = ids.incrementAndGet();
    node.commit(Samples.queue(id, name));
    return id;
  }

  protected void add(String queueName, Message... messages) {
    long queue = queue(queueName);
    node.commit(
        IntStream.range(0, messages.length)
            .mapToObj(
                i ->
                    enqueue(messages[i].withIdentity(ids.incrementAndGet(), 1), slot(queue, i + 1)))
            .toList());
  }

  protected List<String> rows(String query) throws SQLException {
    return rows(settings, instance.path(), query);
  }

  private static Message bare(Payload.Kind kind, byte[] bytes) {
    return Message.of(new Bare("bare", kind), Samples.header(), bytes);
  }
}
