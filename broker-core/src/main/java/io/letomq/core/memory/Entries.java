package io.letomq.core.memory;

import io.letomq.core.message.Message;
import io.letomq.core.store.Depth;
import io.letomq.core.store.Entry;
import io.letomq.core.store.Page;
import io.letomq.core.store.Placement;
import io.letomq.core.store.Slot;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The waiting messages of all queues, in slot order. */
final class Entries {
  /** Estimates of the objects around the bytes, so that empty messages count too. */
  private static final int MESSAGE_OVERHEAD_BYTES = 256;

  private static final int ENTRY_OVERHEAD_BYTES = 160;

  private static final class Shared {
    final Message message;
    int entryCount;

    Shared(Message message) {
      this.message = message;
    }
  }

  private record Placed(Placement placement, Shared shared) {}

  private final NavigableMap<Slot, Placed> all = new TreeMap<>();
  private final NavigableMap<Slot, Placed> expiring = new TreeMap<>();
  private final LargeBodies bodies;
  private long messageBytes;

  Entries(LargeBodies bodies) {
    this.bodies = bodies;
  }

  void add(Message message, List<Placement> placements) {
    if (placements.isEmpty()) return;
    Shared shared = new Shared(message);
    shared.entryCount = placements.size();
    messageBytes += MESSAGE_OVERHEAD_BYTES + message.bytes().length;
    bodies.retain(message);
    for (Placement placement : placements) put(new Placed(placement, shared));
  }

  void remove(Slot slot) {
    Placed placed = all.remove(slot);
    if (placed == null) return;
    expiring.remove(slot);
    if (--placed.shared().entryCount > 0) return;
    Message message = placed.shared().message;
    messageBytes -= MESSAGE_OVERHEAD_BYTES + message.bytes().length;
    bodies.release(message);
  }

  void setDeliveryCount(Slot slot, int deliveryCount) {
    Placed placed = all.get(slot);
    if (placed == null) return;
    put(
        new Placed(
            new Placement(slot, deliveryCount, placed.placement().spilled()), placed.shared()));
  }

  void removeQueue(long queueId) {
    List.copyOf(all.subMap(Slot.start(queueId, 0), Slot.start(queueId, Slot.LANE_COUNT)).keySet())
        .forEach(this::remove);
  }

  void dropSpilled() {
    all.values().stream()
        .map(Placed::placement)
        .filter(Placement::spilled)
        .map(Placement::slot)
        .toList()
        .forEach(this::remove);
  }

  List<Entry> read(Page page) {
    Slot after = page.after();
    boolean expiredOnly = page.expiredByMs() != 0;
    Slot nextLane = Slot.start(after.queueId(), after.lane() + 1);
    List<Entry> entries = new ArrayList<>();
    long bytes = 0;
    for (Placed placed :
        (expiredOnly ? expiring : all).subMap(after, false, nextLane, false).values()) {
      Message message = placed.shared().message;
      if (expiredOnly && !message.header().isExpiredAt(page.expiredByMs())) continue;
      entries.add(new Entry(placed.placement(), message));
      bytes += message.bytes().length;
      if (entries.size() >= page.maxCount() || bytes >= page.maxBytes()) break;
    }
    return entries;
  }

  Map<Long, Integer> occupiedLanes() {
    Map<Long, Integer> lanes = new HashMap<>();
    for (Slot slot : all.keySet()) lanes.merge(slot.queueId(), 1 << slot.lane(), (a, b) -> a | b);
    return lanes;
  }

  Map<Long, Depth> census() {
    Map<Long, Depth> depths = new HashMap<>();
    all.forEach(
        (slot, placed) -> {
          if (placed.placement().spilled()) return;
          Depth before = depths.getOrDefault(slot.queueId(), Depth.EMPTY);
          Message message = placed.shared().message;
          depths.put(
              slot.queueId(),
              new Depth(
                  before.count() + 1,
                  before.scheduledCount() + (slot.lane() == Slot.SCHEDULED_LANE ? 1 : 0),
                  before.bytes() + message.size(),
                  Math.max(before.lastExpiryMs(), message.header().expiresAtMs())));
        });
    return depths;
  }

  /** Only to be read. */
  Entries copy() {
    Entries copy = new Entries(bodies);
    copy.all.putAll(all);
    copy.expiring.putAll(expiring);
    return copy;
  }

  long heapBytes() {
    return messageBytes + (long) ENTRY_OVERHEAD_BYTES * all.size();
  }

  private void put(Placed placed) {
    Slot slot = placed.placement().slot();
    all.put(slot, placed);
    if (placed.shared().message.header().expiresAtMs() != 0) expiring.put(slot, placed);
  }
}
