package io.letomq.jdbc;

import static io.letomq.testkit.sql.TestNode.get;
import static io.letomq.testkit.sql.TestNode.settings;
import static io.letomq.testkit.sql.TestNode.until;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.message.Body;
import io.letomq.core.message.Envelope;
import io.letomq.core.message.Header;
import io.letomq.core.message.Message;
import io.letomq.core.message.MessageFormat;
import io.letomq.core.message.NeutralFormat;
import io.letomq.core.message.Payload;
import io.letomq.core.store.BranchId;
import io.letomq.core.store.Change;
import io.letomq.core.store.Depth;
import io.letomq.core.store.Entry;
import io.letomq.core.store.Page;
import io.letomq.core.store.Placement;
import io.letomq.core.store.PreparedBranch;
import io.letomq.core.store.Slot;
import io.letomq.testkit.TestDatabase;
import io.letomq.testkit.TestPostgres;
import io.letomq.testkit.sql.TestNode;
import io.letomq.testkit.store.Samples;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Messages that share their rows must behave as those that have their own. */
public class PackTest {
  private static final String PACKS =
      "select count(*) from leto.store_shared_messages where id < 0";
  private static final String ROWS =
      "select (select count(*) from leto.store_entries), (select count(*) from leto.store_shared_messages)";

  private final TestDatabase database = newDatabase();
  private final NavigableMap<Slot, Entry> model = new TreeMap<>();
  private final long[] lastPositions = new long[4];
  private long lastId;

  /** All but its first byte is its payload. */
  private record Bare(Payload.Kind kind) implements MessageFormat {
    @Override
    public String name() {
      return "bare";
    }

    @Override
    public Envelope envelope(Message message) {
      long offset = Math.min(1, message.size());
      Payload payload = new Payload(kind, offset, message.size() - offset);
      return new Envelope(
          Samples.HOSTILE + '\uD800',
          new byte[] {1, -1},
          null,
          null,
          null,
          0,
          Map.of(),
          Map.of(),
          payload);
    }

    @Override
    public Body body(Message message) {
      return new Body.Empty();
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void anyOrderOfAcknowledgementsAndRedeliveriesLeavesTheRightEntries(long seed) throws Exception {
    Random random = new Random(seed);
    try (TestNode node = open()) {
      for (int round = 0; round < 40; round++) {
        List<Change> changes = new ArrayList<>();
        for (int left = random.nextInt(3); left > 0; left--)
          changes.addAll(send(random.nextInt(1, 160), random.nextInt(1, 3), random.nextInt(2, 4)));
        for (int left = random.nextInt(30); left > 0 && !model.isEmpty(); left--)
          changes.addAll(settleSome(random));
        node.commit(changes);
        for (int left = 5; left > 0; left--) {
          int queue = random.nextInt(1, 4);
          Slot after = Samples.slot(queue, random.nextLong(lastPositions[queue] + 1));
          assertPage(node, Page.after(after, random.nextInt(1, 200), random.nextInt(1, 30_000)));
        }
      }
      assertThat(rows(PACKS)).doesNotContain("0");
      assertAll(node);
    }
    try (TestNode node = open()) {
      Map<Long, Depth> census = get(node.store().census());
      for (long queue = 1; queue <= 3; queue++) {
        List<Entry> entries = following(Samples.slot(queue, 0));
        long bytes = entries.stream().mapToLong(entry -> entry.message().size()).sum();
        assertThat(census.get(queue)).isEqualTo(new Depth(entries.size(), 0, bytes, 0));
      }
      node.commit(List.copyOf(model.keySet()).stream().map(this::remove).toList());
      assertThat(rows(ROWS)).containsExactly("0|0");
    }
  }

  @Test
  void theViewShowsAPackedMessageAsItShowsALoneOne() throws Exception {
    String shown =
        """
        select address, message_id, correlation_id, protocol, priority, enqueued_at, expires_at, deliver_at,
          delivery_count, size, properties, body, body_text, prepared_xid, id, position
        from leto.messages""";
    try (TestNode node = open()) {
      List<Change> sends = send(20, 1, 1);
      node.commit(sends);
      assertThat(rows(ROWS)).containsExactly("1|1");
      List<String> packed = rows(shown);

      node.commit(List.copyOf(model.keySet()).stream().map(this::remove).toList());
      sends.forEach(node::commit);

      assertThat(rows(ROWS)).containsExactly("20|0");
      assertThat(rows(shown)).isEqualTo(packed);
    }
  }

  @ParameterizedTest
  @EnumSource(Payload.Kind.class)
  void everyColumnIsTheSamePackedUnpackedAndAlone(Payload.Kind kind) throws Exception {
    List<byte[]> payloads =
        List.of(
            new byte[0],
            new byte[] {(byte) 0xc3, 0x28, 0},
            Samples.HOSTILE.getBytes(UTF_8),
            Samples.HOSTILE.getBytes(UTF_16LE),
            Samples.bytes(1, 9000));
    Header header = Samples.header().withNotes(Map.of("half", "\uDC00", "nan", Double.NaN));
    List<Change> sends = new ArrayList<>();
    List<Change> acks = new ArrayList<>();
    for (int n = 1; n <= 60; n++) {
      Message message = Message.of(new Bare(kind), header, payloads.get(n % 5)).withIdentity(n, n);
      sends.add(Samples.enqueue(message, Samples.slot(1, n)));
      if (n > 5) acks.add(new Change.Remove(Samples.slot(1, n)));
    }
    String shown = "select * from leto.messages where position <= 5";
    Page page = Page.after(Samples.slot(1, 0), 5, Long.MAX_VALUE);
    try (TestNode node = open()) {
      node.commit(
          new Change.Prepare(
              new PreparedBranch(
                  new BranchId(1, "aa", "bb"), 1, List.of(), List.of(Samples.slot(1, 3)))));
      node.commit(sends.subList(0, 5));
      List<String> alone = rows(shown);
      List<Entry> read = get(node.store().read(page));
      assertThat(alone).hasSize(5);
      node.commit(read.stream().<Change>map(entry -> new Change.Remove(entry.slot())).toList());

      node.commit(sends);
      assertThat(rows(ROWS)).containsExactly("1|1");
      assertThat(rows(shown)).isEqualTo(alone);
      assertThat(get(node.store().read(page))).isEqualTo(read);

      node.commit(acks);
      until(() -> rows(ROWS).contains("5|0"));
      assertThat(rows(shown)).isEqualTo(alone);
      assertThat(get(node.store().read(page))).isEqualTo(read);
    }
  }

  @Test
  void queuesShareOneReadOfAPack() throws Exception {
    try (TestNode node = open()) {
      node.commit(send(20, 1, 2));
      node.commit(remove(Samples.slot(2, 1)));

      List<Entry> first = get(node.store().read(Page.after(Samples.slot(1, 0), 20, 1 << 20)));
      List<Entry> second = get(node.store().read(Page.after(Samples.slot(2, 0), 20, 1 << 20)));

      assertThat(second).isEqualTo(following(Samples.slot(2, 0)));
      assertThat(second.get(0).message()).isSameAs(first.get(1).message());
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2})
  void stragglersDoNotKeepTheirPacksAndAreSettledWhileTheyAreUnpacked(long seed) throws Exception {
    Random random = new Random(seed);
    try (TestNode node = open()) {
      for (int queues = 1; queues <= 3; queues++) node.commit(send(640, 1, queues));
      List<Change> thinning = new ArrayList<>();
      for (Slot slot : List.copyOf(model.keySet())) {
        // Two neighbours in 64, from another place in each queue.
        if ((slot.position() + seed * slot.queueId()) % 64 > 1) thinning.add(remove(slot));
        else if (random.nextBoolean()) thinning.add(recount(slot, random.nextInt(1, 9)));
      }
      node.commit(thinning);

      until(
          () -> {
            List<Slot> slots = List.copyOf(model.keySet());
            Slot slot = slots.get(random.nextInt(slots.size()));
            boolean removes = slots.size() > 80 && random.nextBoolean();
            node.commit(removes ? remove(slot) : recount(slot, random.nextInt(1, 9)));
            return rows(PACKS).contains("0");
          });
      assertAll(node);

      node.commit(List.copyOf(model.keySet()).stream().map(this::remove).toList());
      assertThat(rows(ROWS)).containsExactly("0|0");
    }
  }

  @Test
  void aDeletedQueueLeavesTheOthersTheirPacks() throws Exception {
    try (TestNode node = open()) {
      node.commit(send(5000, 1, 2));
      node.commit(new Change.DeleteQueue(1));
      model.keySet().removeIf(slot -> slot.queueId() == 1);
      until(() -> rows("select * from leto.store_dropped_queues").isEmpty());
      assertAll(node);

      node.commit(new Change.DeleteQueue(2));
      until(() -> rows(ROWS).contains("0|0"));
    }
  }

  protected TestDatabase newDatabase() {
    return TestPostgres.newDatabase();
  }

  protected String inSchema(String query) {
    return query;
  }

  private List<String> rows(String query) throws SQLException {
    return TestNode.rows(database, inSchema(query));
  }

  private TestNode open() {
    TestNode node = TestNode.alone(settings(database));
    node.commit(Samples.queue(1, "1"), Samples.queue(2, "2"), Samples.queue(3, "3"));
    return node;
  }

  private List<Change> send(int count, int firstQueue, int lastQueue) {
    List<Change> changes = new ArrayList<>();
    for (int left = count; left > 0; left--) {
      Message message = message(++lastId);
      Slot[] slots =
          LongStream.rangeClosed(firstQueue, lastQueue)
              .mapToObj(queue -> Samples.slot(queue, ++lastPositions[(int) queue]))
              .toArray(Slot[]::new);
      for (Slot slot : slots) model.put(slot, Samples.entry(message, slot));
      changes.add(Samples.enqueue(message, slots));
    }
    return changes;
  }

  private static Message message(long id) {
    Envelope envelope =
        id % 3 == 0
            ? Envelope.of(Map.of())
            : Envelope.of(Map.of("n", id, Samples.AWKWARD, Samples.HOSTILE))
                .withCorrelationId(Samples.HOSTILE);
    return NeutralFormat.message(
            Samples.header(), envelope, new Body.Bytes(text(id).getBytes(UTF_8)))
        .withIdentity(id, 1_700_000_000_000L + id);
  }

  private static String text(long id) {
    return (id + " ").repeat((int) (id % 50));
  }

  private List<Change> settleSome(Random random) {
    List<Slot> slots = List.copyOf(model.keySet());
    int first = random.nextInt(slots.size());
    int count = random.nextInt(10) == 0 ? random.nextInt(1, 200) : random.nextInt(1, 4);
    boolean removes = random.nextInt(4) > 0;
    return slots.subList(first, Math.min(slots.size(), first + count)).stream()
        .map(slot -> removes ? remove(slot) : recount(slot, random.nextInt(1, 9)))
        .toList();
  }

  private Change remove(Slot slot) {
    model.remove(slot);
    return new Change.Remove(slot);
  }

  private Change recount(Slot slot, int count) {
    model.put(slot, new Entry(new Placement(slot, count, false), model.get(slot).message()));
    return new Change.SetDeliveryCount(slot, count);
  }

  private List<Entry> following(Slot after) {
    return List.copyOf(
        model.subMap(after, false, Samples.slot(after.queueId(), Long.MAX_VALUE), true).values());
  }

  private void assertPage(TestNode node, Page page) {
    List<Entry> expected = new ArrayList<>();
    long bytes = 0;
    for (Entry entry : following(page.after())) {
      expected.add(entry);
      bytes += entry.message().size();
      if (expected.size() == page.maxCount() || bytes >= page.maxBytes()) break;
    }
    assertThat(get(node.store().read(page))).isEqualTo(expected);
  }

  private void assertAll(TestNode node) throws SQLException {
    for (long queue = 1; queue <= 3; queue++) {
      assertPage(node, Page.after(Samples.slot(queue, 0), 50_000, Long.MAX_VALUE));
      List<Entry> entries = following(Samples.slot(queue, 0));
      String shown =
          "select position, id, delivery_count, size, body_text, properties ->> 'n' from leto.messages where queue = '%d'";
      assertThat(rows(shown.formatted(queue)))
          .isEqualTo(entries.stream().map(PackTest::row).toList());
      if (entries.isEmpty()) continue;
      String summed =
          "select depth, (extract(epoch from oldest_enqueued_at) * 1000)::bigint from leto.queues where name = '%d'";
      assertThat(rows(summed.formatted(queue)))
          .containsExactly(entries.size() + "|" + entries.get(0).message().enqueuedAtMs());
    }
  }

  private static String row(Entry entry) {
    long id = entry.message().id();
    return "%d|%d|%d|%d|%s|%s"
        .formatted(
            entry.slot().position(),
            id,
            entry.placement().deliveryCount(),
            entry.message().size(),
            text(id),
            id % 3 == 0 ? null : id);
  }
}
