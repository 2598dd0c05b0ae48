package io.letomq.journal.internal.index;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.store.Page;
import io.letomq.core.store.Slot;
import io.letomq.testkit.simulation.Seeds;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class LaneIndexTest {
  private static final Slot START = Slot.start(1, Slot.SCHEDULED_LANE);

  @Test
  void itBehavesAsASortedMapWhileItGrowsAndShrinks() {
    Seeds.forEach(
        12,
        seed -> {
          Random random = Seeds.random(seed);
          var heap = new HeapCount();
          var lane = new LaneIndex(heap);
          var model = new TreeMap<Slot, IndexRow>();
          for (int step = 0; step < 12_000; step++) {
            IndexRow row = randomRow(random, seed, step);
            Slot slot = row.placement(START).slot();
            Slot near =
                random.nextBoolean()
                    ? model.ceilingKey(START)
                    : model.floorKey(
                        new Slot(1, START.lane(), row.dueMs(), random.nextInt(step + 1)));
            if (near == null || random.nextInt(10) < (step / 3000 % 2 == 0 ? 8 : 2))
              assertThat(lane.put(row)).isEqualTo(model.put(slot, row));
            else assertThat(lane.remove(near)).isEqualTo(model.remove(near));
            assertThat(lane.find(slot)).isEqualTo(model.get(slot));
            if (step % 50 > 0) continue;
            var page =
                new Page(
                    near == null ? START : near, 600, Long.MAX_VALUE, random.nextInt(3) * 500L);
            assertThat(lane.page(page))
                .isEqualTo(
                    model.tailMap(page.after(), false).values().stream()
                        .filter(
                            each ->
                                page.expiredByMs() == 0
                                    || (each.expiresAtMs() != 0
                                        && each.expiresAtMs() <= page.expiredByMs()))
                        .limit(600)
                        .toList());
          }
          assertThat(heap.bytes).isBetween(8L * model.size(), 1000 + 200L * model.size());
          lane.release();
          assertThat(heap.bytes).isZero();
        });
  }

  /** By seed the rows come in order, in reverse, or scattered. */
  private static IndexRow randomRow(Random random, long seed, int step) {
    long dueMs =
        seed % 3 == 0 ? 0 : seed % 3 == 1 ? Long.MAX_VALUE - step : (long) random.nextInt(50) << 31;
    long position = 1 + (random.nextInt(10) == 0 ? random.nextInt(step + 1) : step);
    long expiresAtMs = random.nextInt(300) == 0 ? random.nextInt(1500) : 0;
    return new IndexRow(
        dueMs,
        position,
        random.nextLong(),
        random.nextInt(2000),
        100,
        expiresAtMs,
        IndexUpdate.NO_LARGE_BODY,
        random.nextInt(50) == 0 ? Integer.MAX_VALUE : 0,
        random.nextBoolean());
  }
}
