package io.letomq.jdbc;

import static io.letomq.testkit.sql.TestNode.until;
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
import org.junit.jupiter.api.Test;

/** The views of a deep queue are right whatever its tallies are doing. */
public class TalliedViewsTest {
  static final String TALLIED = "select coalesce(sum(entries), 0) from leto.store_tallies";
  static final String SUMMARY =
      "select depth, (extract(epoch from oldest_enqueued_at) * 1000)::bigint from leto.queues";

  private final TestDatabase database = newDatabase();
  private final Random random = new Random(20);

  /** When each entry was enqueued. */
  private final TreeMap<Slot, Long> entries = new TreeMap<>();

  private long lastPosition;

  protected TestDatabase newDatabase() {
    return TestPostgres.newDatabase();
  }

  protected String inSchema(String query) {
    return query;
  }

  protected String claiming(long serial, int lane) {
    return "insert into leto.store_claims (queue_key, serial, lane) values (1, %d, %d)"
        .formatted(serial, lane);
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
        until(() -> rows(TALLIED).equals(List.of("" + entries.size())));
        assertExact();
      }
    }
    assertThat(rows("select position from leto.messages where queue = 'deep' order by 1"))
        .isEqualTo(
            entries.keySet().stream().map(Slot::position).sorted().map(String::valueOf).toList());

    try (TestNode node = open()) {
      node.commit(new Change.DeleteQueue(1));
      assertThat(rows(TALLIED)).containsExactly("0");
    }
  }

  @Test
  void claimedMessagesCountForNeitherDepthNorAge() throws Exception {
    try (TestNode node = open()) {
      node.commit(Samples.queue(1, "deep"));
      add(node, 4, 2500);
      add(node, Slot.SCHEDULED_LANE, 10);
      until(() -> rows(TALLIED).equals(List.of("2500")));
      for (int i = 0; i < 20; i++) {
        Slot oldest = entries.keySet().stream().min(Comparator.comparing(entries::get)).get();
        claim(i % 4 == 0 ? entries.lastKey() : oldest);
      }
      // A claim whose entry has gone.
      claim(Samples.slot(1, lastPosition + 1));
      assertExact();
      assertThat(rows("select count(*) from leto.messages")).containsExactly("2490");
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
    rows(claiming(slot.position() - 1, slot.lane()));
  }

  private void assertExact() throws SQLException {
    assertThat(rows(SUMMARY))
        .containsExactly(
            entries.size() + "|" + entries.values().stream().min(Long::compare).orElse(null));
  }

  private List<String> rows(String query) throws SQLException {
    return TestNode.rows(database, inSchema(query));
  }
}
