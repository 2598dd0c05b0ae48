package io.letomq.core.internal.queue;

import static java.util.Objects.requireNonNull;

import io.letomq.core.budget.MemoryBudget;
import io.letomq.core.budget.MemoryUse;
import io.letomq.core.internal.commit.Digests;
import io.letomq.core.message.Header;
import io.letomq.core.message.Message;
import io.letomq.core.store.Slot;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Keeps each message group with one consumer. */
final class Groups {
  /**
   * Past this many groups, or sooner if memory is short, new ones share buckets: memory stays
   * bounded, and each still has one consumer.
   */
  private static final int MAX_TRACKED = 50_000;

  private static final int MAX_TRACKED_LENGTH = 64;
  private static final int OVERFLOW_BUCKETS = 1024;

  /** For a queue that finds the indexes far past their share, as when a topic has thousands. */
  private static final int SCARCE_GROUPS_PER_CONSUMER = 8;

  private static final long LEAST_SCARCE_BYTES = 8 << 20;
  private static final int GROUP_BYTES = 240;

  private static final class OwnedGroup {
    final QueueConsumer owner;

    /**
     * Where other consumers have passed over its messages: the lanes as bits, and the first and
     * last position.
     */
    int passedLanes;

    long firstPassed = Long.MAX_VALUE;
    long lastPassed;

    OwnedGroup(QueueConsumer owner) {
      this.owner = owner;
    }
  }

  private final Queue queue;
  private final Map<Object, OwnedGroup> owners = new HashMap<>();
  private final Map<QueueConsumer, Set<Object>> keysByOwner = new HashMap<>(0);

  /** 0 while each group is tracked. */
  private int overflowBuckets;

  Groups(Queue queue) {
    this.queue = queue;
  }

  boolean permits(QueueConsumer consumer, QueueEntry entry) {
    Object key = key(entry.message().header());
    OwnedGroup group = key == null ? null : owners.get(key);
    if (group == null || group.owner == consumer) return true;
    group.passedLanes |= 1 << entry.slot.lane();
    group.firstPassed = Math.min(group.firstPassed, entry.position());
    group.lastPassed = Math.max(group.lastPassed, entry.position());
    return false;
  }

  /** Gives the message's group to this consumer, and returns the message as it should see it. */
  Message assign(QueueConsumer consumer, Slot slot, Message message) {
    Header header = message.header();
    Object key = key(header);
    if (key == null) return message;
    boolean first = !owners.containsKey(key);
    if (first) {
      owners.put(key, new OwnedGroup(consumer));
      keysByOwner.computeIfAbsent(consumer, owner -> new HashSet<>()).add(key);
      charge(1);
      if (overflowBuckets == 0) overflowBuckets = bucketsNeeded();
    }
    // A bucket also holds other groups, which one group's end must not set free.
    if (header.groupSequence() == -1 && !(key instanceof Integer)) close(key, slot);
    String firstKey = queue.policy().groupFirstKey;
    return first && !firstKey.isEmpty()
        ? message.withHeader(header.plusNotes(Map.of(firstKey, true)))
        : message;
  }

  void free(QueueConsumer consumer) {
    Set<Object> keys = keysByOwner.remove(consumer);
    if (keys == null) return;
    int passedLanes = 0;
    for (Object key : keys) passedLanes |= requireNonNull(owners.remove(key)).passedLanes;
    if (passedLanes != 0) queue.dispatcher.rescan();
    charge(-keys.size());
    if (owners.isEmpty()) overflowBuckets = 0;
  }

  void freeAll() {
    charge(-owners.size());
    owners.clear();
    keysByOwner.clear();
    overflowBuckets = 0;
    queue.dispatcher.rescan();
  }

  /** Only what was passed over for this group's sake, and still waits, is looked at again. */
  private void close(Object key, Slot last) {
    OwnedGroup group = requireNonNull(owners.remove(key));
    requireNonNull(keysByOwner.get(group.owner)).remove(key);
    charge(-1);
    if (group.passedLanes == 0) return;
    // An owner that does not take every message may have left some before the last.
    boolean choosy =
        group.owner.selector() != null || queue.dispatcher.refusers.contains(group.owner);
    if ((group.passedLanes & ~(1 << last.lane())) != 0) queue.dispatcher.rescan();
    else if (choosy)
      queue.dispatcher.rescanAfter(queue.lane(last.lane()).slot(group.firstPassed - 1));
    else if (group.lastPassed > last.position()) queue.dispatcher.rescanAfter(last);
  }

  private int bucketsNeeded() {
    MemoryBudget budget = queue.context.budget();
    if (owners.size() >= MAX_TRACKED
        || (owners.size() >= OVERFLOW_BUCKETS && !budget.hasRoom(MemoryUse.INDEXES)))
      return OVERFLOW_BUCKETS;
    int few =
        Math.min(OVERFLOW_BUCKETS, SCARCE_GROUPS_PER_CONSUMER * queue.dispatcher.consumerCount());
    long scarceBytes = Math.max(LEAST_SCARCE_BYTES, budget.shareBytes(MemoryUse.INDEXES) / 2 * 3);
    return owners.size() >= few && budget.usedBytes(MemoryUse.INDEXES) > scarceBytes ? few : 0;
  }

  private void charge(int groups) {
    queue.context.budget().charge(MemoryUse.INDEXES, (long) groups * GROUP_BYTES);
  }

  private @Nullable Object key(Header header) {
    String id = header.groupId();
    int buckets = queue.policy().groupBuckets;
    if (id == null || buckets == 0) return null;
    if (buckets > 0) return Math.floorMod(id.hashCode(), buckets);
    Object own = id.length() <= MAX_TRACKED_LENGTH ? id : Digests.of(id);
    return overflowBuckets == 0 || owners.containsKey(own)
        ? own
        : Integer.valueOf(Math.floorMod(id.hashCode(), overflowBuckets));
  }
}
