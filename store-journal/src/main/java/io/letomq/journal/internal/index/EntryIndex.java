package io.letomq.journal.internal.index;

import io.letomq.core.store.Depth;
import io.letomq.core.store.Page;
import io.letomq.core.store.Placement;
import io.letomq.core.store.Slot;
import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The entries of all queues. A lane takes memory only while it holds one. */
public final class EntryIndex {
  private final Segments segments;
  private final LargeBodyIndex bodies;
  private final Long2ObjectMap<@Nullable LaneIndex[]> queues = new Long2ObjectOpenHashMap<>();

  private final HeapCount heap;

  EntryIndex(Segments segments, LargeBodyIndex bodies, HeapCount heap) {
    this.heap = heap;
    this.segments = segments;
    this.bodies = bodies;
  }

  public void add(IndexUpdate.Enqueued update, long location, int frameBytes) {
    int count = update.placements().size();
    for (Placement placement : update.placements()) {
      Slot slot = placement.slot();
      long shareBytes = (frameBytes + count - 1L) / count;
      segments.addLive(location, shareBytes);
      bodies.retain(update.largeBodyId());
      free(
          occupy(slot)
              .put(
                  new IndexRow(
                      slot.dueMs(),
                      slot.position(),
                      location,
                      shareBytes,
                      update.messageBytes(),
                      update.expiresAtMs(),
                      update.largeBodyId(),
                      placement.deliveryCount(),
                      placement.spilled())));
    }
  }

  void remove(Slot slot) {
    LaneIndex lane = laneOf(slot);
    if (lane == null) return;
    free(lane.remove(slot));
    if (!lane.isEmpty()) return;
    @Nullable LaneIndex[] lanes = queues.get(slot.queueId());
    lanes[slot.lane()] = null;
    if (occupied(lanes) == 0) queues.remove(slot.queueId());
  }

  void setDeliveryCount(Slot slot, int deliveryCount) {
    IndexRow row = find(slot);
    if (row != null) occupy(slot).put(row.withDeliveryCount(deliveryCount));
  }

  void dropQueue(long queueId) {
    @Nullable LaneIndex[] lanes = queues.remove(queueId);
    if (lanes == null) return;
    for (LaneIndex lane : lanes) {
      if (lane == null) continue;
      lane.forEach(this::free);
      lane.release();
    }
  }

  /** Those of the placements whose entries are still stored at the location, as they are now. */
  List<Placement> stillAt(long location, List<Placement> placements) {
    List<Placement> left = new ArrayList<>();
    for (Placement placement : placements) {
      IndexRow row = find(placement.slot());
      if (row != null && row.location() == location) left.add(row.placement(placement.slot()));
    }
    return left;
  }

  public List<IndexRow> page(Page page) {
    LaneIndex lane = laneOf(page.after());
    return lane == null ? List.of() : lane.page(page);
  }

  public Map<Long, Integer> occupiedLanes() {
    Map<Long, Integer> byQueue = new HashMap<>();
    queues.forEach((queueId, lanes) -> byQueue.put(queueId, occupied(lanes)));
    return byQueue;
  }

  public Map<Long, Depth> census() {
    Map<Long, Depth> byQueue = new HashMap<>();
    queues.forEach((queueId, lanes) -> byQueue.put(queueId, depth(lanes)));
    return byQueue;
  }

  void shareWith(EntryIndex copy) {
    queues.forEach(
        (queueId, lanes) -> {
          for (int number = 0; number < lanes.length; number++) {
            LaneIndex lane = lanes[number];
            if (lane != null) lane.shareWith(copy.occupy(Slot.start(queueId, number)));
          }
        });
  }

  private static Depth depth(@Nullable LaneIndex[] lanes) {
    var sum =
        new Object() {
          long count;
          long scheduled;
          long bytes;
          long lastExpiryMs;
        };
    for (int number = 0; number < lanes.length; number++) {
      LaneIndex lane = lanes[number];
      if (lane == null) continue;
      int scheduled = number == Slot.SCHEDULED_LANE ? 1 : 0;
      lane.forEach(
          row -> {
            if (row.spilled()) return;
            sum.count++;
            sum.scheduled += scheduled;
            sum.bytes += row.messageBytes();
            sum.lastExpiryMs = Math.max(sum.lastExpiryMs, row.expiresAtMs());
          });
    }
    return new Depth(sum.count, sum.scheduled, sum.bytes, sum.lastExpiryMs);
  }

  private static int occupied(@Nullable LaneIndex[] lanes) {
    int bits = 0;
    for (int number = 0; number < lanes.length; number++) {
      if (lanes[number] != null) bits |= 1 << number;
    }
    return bits;
  }

  private @Nullable IndexRow find(Slot slot) {
    LaneIndex lane = laneOf(slot);
    return lane == null ? null : lane.find(slot);
  }

  private @Nullable LaneIndex laneOf(Slot slot) {
    @Nullable LaneIndex[] lanes = queues.get(slot.queueId());
    return lanes == null ? null : lanes[slot.lane()];
  }

  private LaneIndex occupy(Slot slot) {
    @Nullable LaneIndex[] lanes =
        queues.computeIfAbsent(slot.queueId(), unused -> new LaneIndex[Slot.LANE_COUNT]);
    LaneIndex lane = lanes[slot.lane()];
    if (lane == null) {
      lane = new LaneIndex(heap);
      lanes[slot.lane()] = lane;
    }
    return lane;
  }

  private void free(@Nullable IndexRow row) {
    if (row == null) return;
    segments.addLive(row.location(), -row.shareBytes());
    bodies.release(row.largeBodyId());
  }
}
