package io.letomq.migrations.copy;

import io.letomq.core.message.Message;
import io.letomq.core.store.Change;
import io.letomq.core.store.Entry;
import io.letomq.core.store.Page;
import io.letomq.core.store.Placement;
import io.letomq.core.store.Slot;
import io.letomq.core.store.StoreReader;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads lanes side by side, so that a message that waits in several queues comes out once with all
 * its places. That needs no memory of what has passed, because ids ascend along each lane.
 */
final class LaneMerge {
  /** For the pages of all lanes together. */
  private static final int BUDGET_BYTES = 16 * 1024 * 1024;

  private static final int MAX_PAGE_BYTES = 4 * 1024 * 1024;

  /** An estimate of the objects around an entry's bytes. */
  private static final int ENTRY_OVERHEAD_BYTES = 1024;

  private static final Comparator<Head> ORDER =
      Comparator.comparingLong((Head head) -> head.placement().slot().dueMs())
          .thenComparingLong(Head::messageId);

  /** The message is null if it was too big to keep while other lanes have their turn. */
  private record Head(Placement placement, long messageId, @Nullable Message message) {}

  private final StoreReader store;
  private final List<Slot> laneStarts;
  private final int pageBytes;

  LaneMerge(StoreReader store, List<Slot> laneStarts) {
    this.store = store;
    this.laneStarts = laneStarts;
    pageBytes =
        Math.max(1, Math.min(MAX_PAGE_BYTES, BUDGET_BYTES / Math.max(1, laneStarts.size())));
  }

  /**
   * @param disorder hears of each slot whose message id does not ascend
   */
  void streamTo(Consumer<Change.Enqueue> sink, Consumer<Slot> disorder) {
    PriorityQueue<Lane> lanes =
        new PriorityQueue<>(
            Comparator.comparing(Lane::head, ORDER).thenComparing(lane -> lane.passed));
    laneStarts.stream().map(Lane::new).filter(Lane::hasHead).forEach(lanes::add);
    while (!lanes.isEmpty()) {
      Head first = lanes.element().head();
      Message message = lanes.element().headMessage();
      List<Placement> placements = new ArrayList<>(1);
      while (!lanes.isEmpty() && ORDER.compare(lanes.element().head(), first) == 0) {
        Lane lane = lanes.remove();
        placements.add(lane.take());
        if (!lane.hasHead()) continue;
        if (ORDER.compare(lane.head(), first) <= 0) disorder.accept(lane.head().placement().slot());
        lanes.add(lane);
      }
      sink.accept(new Change.Enqueue(message, placements));
    }
  }

  private final class Lane {
    private final ArrayDeque<Head> page = new ArrayDeque<>(1);
    private Slot passed;

    Lane(Slot start) {
      passed = start;
    }

    boolean hasHead() {
      if (!page.isEmpty()) return true;
      int maxCount = Math.max(1, pageBytes / ENTRY_OVERHEAD_BYTES);
      for (Entry entry : store.read(Page.after(passed, maxCount, pageBytes)).join()) {
        Message message = entry.message();
        page.add(
            new Head(
                entry.placement(),
                message.id(),
                message.bytes().length > pageBytes ? null : message));
      }
      return !page.isEmpty();
    }

    Head head() {
      return page.element();
    }

    Message headMessage() {
      Message kept = head().message();
      return kept != null ? kept : store.read(Page.after(passed, 1, 1)).join().get(0).message();
    }

    Placement take() {
      Placement placement = page.remove().placement();
      passed = placement.slot();
      return placement;
    }
  }
}
