package io.letomq.jdbc.internal.inbox;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.jdbc.spi.OutboxProbe;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

class OutboxCursorTest {
  /** Transactions that take ids, and commit or roll back in any order. */
  private static final class World {
    final Random random;
    final TreeMap<Long, List<Long>> running = new TreeMap<>();
    final TreeSet<Long> committed = new TreeSet<>();
    long lastId = 100;
    long nextXid = 3;

    World(long seed) {
      random = new Random(seed);
    }

    void stir() {
      for (int steps = random.nextInt(4); steps > 0; steps--) {
        if (running.isEmpty() || random.nextInt(4) == 0) running.put(nextXid++, new ArrayList<>());
        Long xid = List.copyOf(running.keySet()).get(random.nextInt(running.size()));
        switch (random.nextInt(8)) {
          case 0 -> running.remove(xid);
          case 1, 2 -> committed.addAll(running.remove(xid));
          default -> running.get(xid).add(++lastId);
        }
      }
    }
  }

  @Test
  void aReadMissesNoRowWhateverTheOrderOfCommits() {
    for (long seed = 0; seed < 300; seed++) {
      World world = new World(seed);
      OutboxCursor cursor = OutboxCursor.START;
      for (int read = 0; read < 100; read++) {
        world.stir();
        TreeSet<Long> visible = new TreeSet<>(world.committed);
        Set<Long> hidden = new TreeSet<>(world.running.keySet());
        long firstUnseenXid = world.nextXid;
        world.stir();
        long lastId = world.lastId;
        world.stir();
        for (long xid = firstUnseenXid; xid < world.nextXid; xid++) hidden.add(xid);
        var now = new OutboxProbe.Progress(lastId, world.nextXid, hidden);

        assertThat(visible.headSet(cursor.readAfter(now), true)).as("seed %d", seed).isEmpty();
        // A read that lost the race to store its cursor.
        if (world.random.nextInt(5) > 0)
          cursor =
              cursor.advance(now, visible.isEmpty() ? OutboxCursor.NOWHERE : visible.first() - 1);
        visible.stream().limit(world.random.nextInt(4)).forEach(world.committed::remove);
      }
    }
  }

  @Test
  void aLongTransactionCostsOneLookBackWhenItEnds() {
    OutboxCursor cursor = new OutboxCursor(OutboxCursor.NOWHERE, 5000, 90, Map.of(7L, 10L));
    assertThat(cursor.readAfter(new OutboxProbe.Progress(5000, 95, Set.of(7L))))
        .isEqualTo(OutboxCursor.NOWHERE);
    assertThat(cursor.readAfter(new OutboxProbe.Progress(5001, 95, Set.of(7L)))).isEqualTo(5000);
    assertThat(cursor.readAfter(new OutboxProbe.Progress(5000, 95, Set.of()))).isEqualTo(10);
  }

  @Test
  void aServerThatWentBackIsReadFromTheStart() {
    OutboxCursor cursor = new OutboxCursor(OutboxCursor.NOWHERE, 5000, 90, Map.of());
    assertThat(cursor.readAfter(new OutboxProbe.Progress(4990, 95, Set.of()))).isZero();
    assertThat(cursor.readAfter(new OutboxProbe.Progress(5000, 80, Set.of()))).isZero();
  }
}
