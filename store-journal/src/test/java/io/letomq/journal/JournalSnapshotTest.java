package io.letomq.journal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.core.store.Entry;
import io.letomq.core.store.Page;
import io.letomq.core.store.Slot;
import io.letomq.core.store.StoreReader;
import io.letomq.core.store.StoreSnapshot;
import io.letomq.journal.internal.disk.JournalSizes;
import io.letomq.testkit.simulation.Seeds;
import io.letomq.testkit.store.Samples;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class JournalSnapshotTest {
  private static final int SEGMENT_BYTES = 128 * 1024;
  private static final JournalSizes SIZES = new JournalSizes(SEGMENT_BYTES, SEGMENT_BYTES, 50, -1);

  @Test
  void itOutlastsTheReclaimingOfItsSegmentsWhichGoWhenItEnds() {
    Seeds.forEach(
        6,
        seed -> {
          var store = new SimulatedStore(seed, SIZES);
          store.commit(store.messages(100, 1000));
          churn(store, Seeds.random(seed));
          List<Entry> expected = entries(store, store.journal);
          StoreSnapshot snapshot = snapshot(store);

          churn(store, Seeds.random(seed));

          assertThat(entries(store, snapshot)).isEqualTo(expected);
          List<Slot> waiting = store.waiting();
          int pinned = store.disk.namesEndingIn(".segment").size();
          if (seed % 2 == 0) snapshot.close();
          else store.cutPowerAndOpen();
          store.passSeconds(1);
          assertThat(store.waiting()).isEqualTo(waiting);
          assertThat(store.disk.namesEndingIn(".segment")).hasSizeLessThan(pinned / 2);
        });
  }

  @Test
  void itGivesWayWhenItsSegmentsFillTheDisk() {
    var store = new SimulatedStore(1, SIZES);
    store.disk.capacity(8 << 20);
    StoreSnapshot snapshot = snapshot(store);
    while (!store.full) {
      store.commit(store.messages(50, 1000));
      store.acknowledge(store.waiting());
    }

    store.passSeconds(2);

    assertThat(store.full).isFalse();
    assertThat(store.lost).isNull();
    assertThatThrownBy(() -> entries(store, snapshot)).hasMessageContaining("gave way");
  }

  /** Leaves stragglers, so that blocks of the index are joined and frames are copied forward. */
  private static void churn(SimulatedStore store, Random random) {
    for (int round = 0; round < 8; round++) {
      store.commit(store.messages(600, 500));
      List<Slot> waiting = new ArrayList<>(store.waiting());
      Collections.shuffle(waiting, random);
      store.acknowledge(waiting.subList(300, waiting.size()));
    }
  }

  private static StoreSnapshot snapshot(SimulatedStore store) {
    CompletableFuture<StoreSnapshot> snapshot = store.journal.snapshot();
    store.world.runToRest();
    return snapshot.getNow(null);
  }

  private static List<Entry> entries(SimulatedStore store, StoreReader reader) {
    Page all = Page.after(Samples.slot(SimulatedStore.QUEUE, 0), Integer.MAX_VALUE, Long.MAX_VALUE);
    return store.world.readingAtOnce(() -> reader.read(all).join());
  }
}
