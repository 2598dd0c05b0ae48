package io.letomq.jdbc;

import static io.letomq.testkit.sql.TestNode.rows;
import static io.letomq.testkit.sql.TestNode.until;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.message.Message;
import io.letomq.core.store.Change;
import io.letomq.core.store.Slot;
import io.letomq.testkit.TestDatabase;
import io.letomq.testkit.TestPostgres;
import io.letomq.testkit.sql.TestNode;
import io.letomq.testkit.store.Samples;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** The views of a deep queue read little of it, and are right whatever its tallies are doing. */
class DeepQueueViewsTest {
  private static final String TALLIED = "select coalesce(sum(entries), 0) from leto.store_tallies";
  private static final String SUMMARY =
      "select depth, (extract(epoch from oldest_enqueued_at) * 1000)::bigint from leto.queues";

  private final TestDatabase database = TestPostgres.newDatabase();
  private final Random random = new Random(20);

  /** When each entry was enqueued. */
  private final TreeMap<Slot, Long> entries = new TreeMap<>();

  private long lastPosition;

  @Test
  void theFirstQueriesThatAnyoneWritesReadLittleAndAreNotCompiled() throws Exception {
    try (TestNode node = open()) {
      node.commit(Samples.queue(1, "deep"));
    }
    // Past the store, to be quick. The next owner finds that they have no tallies.
    rows(
        database,
        """
        insert into leto.store_entries (spill_epoch, queue_id, lane, due_ms, position, delivery_count, inline_size, enqueued_ms, content)
        select 0, 1, 4 + (n % 3 = 0)::integer, 0, n, 0, 300, n, repeat('x', 300)::bytea from generate_series(1, 100000) n;
        insert into leto.store_queues
        select id + n, name || n, address, routing_type, filter, origin, details from leto.store_queues, generate_series(1, 1000) n""");
    try (TestNode unused = open()) {
      until(() -> rows(database, TALLIED).equals(List.of("100000")));
    }

    String first = "select position from leto.messages where queue = 'deep' ";
    assertThat(rows(database, first + "order by position limit 4"))
        .containsExactly("1", "2", "3", "4");
    assertThat(rows(database, first + "limit 3")).containsExactly("3", "6", "9");
    assertThat(rows(database, SUMMARY + " where name = 'deep'")).containsExactly("100000|1");
    for (String statistics : List.of("select 'stale'", "analyze")) {
      rows(database, statistics);
      assertThat(pagesOf("messages where queue = 'deep' order by position limit 20"))
          .isLessThan(1500);
      assertThat(pagesOf("queues where name = 'deep'")).isLessThan(200);
    }

    // As many as thirty million messages have.
    rows(
        database,
        """
        insert into leto.store_tallies select 1, 0, n, n, 1, n from generate_series(1, 30000) n;
        insert into leto.store_claims (queue_key, serial, lane) select 1, n, 0 from generate_series(1, 30000) n;
        analyze leto.store_tallies, leto.store_claims""");
    for (String view : List.of("messages", "queues"))
      assertThat(rows(database, "explain select * from leto." + view)).doesNotContain("JIT:");
  }

  @Test
  void theViewsAreExactThroughSendsRemovalsAndRestarts() throws Exception {
    for (int owner = 0; owner < 2; owner++) {
      try (TestNode node = open()) {
        node.commit(Samples.queue(1, "deep"));
        // Before this owner has counted anything.
        removeSome(node);
        assertExact();
        for (int round = 0; round < 3; round++) {
          for (int lane : new int[] {4, 7, Slot.SCHEDULED_LANE}) add(node, lane, 1200);
          removeSome(node);
          assertExact();
        }
        for (int lane : new int[] {4, 7, Slot.SCHEDULED_LANE}) add(node, lane, 2000);
        until(() -> rows(database, TALLIED).equals(List.of("" + entries.size())));
        assertExact();
      }
    }
    assertThat(rows(database, "select position from leto.messages where queue = 'deep' order by 1"))
        .isEqualTo(
            entries.keySet().stream().map(Slot::position).sorted().map(String::valueOf).toList());

    try (TestNode node = open()) {
      node.commit(new Change.DeleteQueue(1));
      assertThat(rows(database, TALLIED)).containsExactly("0");
    }
  }

  @Test
  void claimedMessagesCountForNeitherDepthNorAge() throws Exception {
    try (TestNode node = open()) {
      node.commit(Samples.queue(1, "deep"));
      add(node, 4, 2500);
      add(node, Slot.SCHEDULED_LANE, 10);
      until(() -> rows(database, TALLIED).equals(List.of("2500")));
      for (int i = 0; i < 20; i++) {
        Slot oldest = entries.keySet().stream().min(Comparator.comparing(entries::get)).get();
        claim(i % 4 == 0 ? entries.lastKey() : oldest);
      }
      // A claim whose entry has gone.
      claim(Samples.slot(1, lastPosition + 1));
      assertExact();
      assertThat(rows(database, "select count(*) from leto.messages")).containsExactly("2490");
    }
  }

  private TestNode open() {
    return TestNode.alone(TestNode.settings(database)).live();
  }

  /** In packs, but for a few. Their times are in no order. */
  private void add(TestNode node, int lane, int count) {
    List<Change> changes = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      if (random.nextInt(30) == 0) lastPosition++;
      long dueMs = lane == Slot.SCHEDULED_LANE ? 1 + random.nextInt(3000) : 0;
      Slot slot = new Slot(1, lane, dueMs, ++lastPosition);
      Message message =
          Samples.message(lastPosition).withIdentity(lastPosition, random.nextInt(1_000_000));
      changes.add(Samples.enqueue(message, slot));
      entries.put(slot, message.enqueuedAtMs());
    }
    node.commit(changes);
  }

  /** The oldest, and some others. */
  private void removeSome(TestNode node) {
    List<Slot> slots = new ArrayList<>(entries.keySet());
    slots.sort(Comparator.comparing(entries::get));
    for (int i = 0; i < 5 && !slots.isEmpty(); i++) {
      Slot slot = slots.remove(i == 0 ? 0 : random.nextInt(slots.size()));
      entries.remove(slot);
      node.commit(new Change.Remove(slot));
    }
  }

  private void claim(Slot slot) throws SQLException {
    entries.remove(slot);
    rows(
        database,
        "insert into leto.store_claims (queue_key, serial, lane) values (1, %d, %d)"
            .formatted(slot.position() - 1, slot.lane()));
  }

  private void assertExact() throws SQLException {
    assertThat(rows(database, SUMMARY))
        .containsExactly(
            entries.size() + "|" + entries.values().stream().min(Long::compare).orElse(null));
  }

  private int pagesOf(String query) throws SQLException {
    String plan =
        String.join("\n", rows(database, "explain (analyze, buffers) select * from leto." + query));
    Matcher pages = Pattern.compile("shared hit=(\\d+)(?: read=(\\d+))?").matcher(plan);
    assertThat(pages.find()).isTrue();
    return Integer.parseInt(pages.group(1))
        + Integer.parseInt(requireNonNullElse(pages.group(2), "0"));
  }
}
