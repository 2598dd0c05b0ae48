package io.letomq.core.internal.queue;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Random;
import java.util.UUID;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SlotTableTest {
  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void agreesWithAMapWhenManyKeysCollide(long seed) {
    var random = new Random(seed);
    var table = new SlotTable();
    var model = new HashMap<UUID, SlotTable.Row>();
    for (int step = 1; step <= 20_000; step++) {
      var key = new UUID(random.nextInt(8), random.nextInt(40) - 20);
      assertThat(table.get(key)).isEqualTo(model.get(key));
      if (random.nextBoolean()) {
        var row =
            new SlotTable.Row(
                random.nextInt(10),
                step,
                step / 2,
                random.nextLong(1L << 40),
                random.nextBoolean());
        table.put(key, row);
        model.put(key, row);
      } else {
        table.remove(key);
        model.remove(key);
      }
    }
  }
}
