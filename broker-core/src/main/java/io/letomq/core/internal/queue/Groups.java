package io.letomq.core.internal.queue;

import static java.util.Objects.requireNonNull;

import io.letomq.core.budget.MemoryUse;
import io.letomq.core.internal.commit.Digests;
import io.letomq.core.message.Header;
import io.letomq.core.message.Message;
import io.letomq.core.store.Slot;
import java.util.HashMap;
import java.util.Map;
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

  private static final int GROUP_BYTES = 200;

  private static final class Group {
    final QueueConsumer owner;

    /**
     * Where other consumers have passed over its messages: the lanes as bits, and the last
     * position.
     */
    int passedLanes;

    long lastPassed;

    Group(QueueConsumer owner) {
      this.owner = owner;
    }
  }

  private final Queue queue;
  private final Map<Object, Group> owners = new HashMap<>();
  private boolean overflowed;

  Groups(Queue queue) {
    this.queue = queue;
  }

  boolean permits(QueueConsumer consumer, QueueEntry entry) {
    Object key = key(entry.message().header());
    Group group = key == null ? null : owners.get(key);
    if (group == null || group.owner == consumer) return true;
    group.passedLanes |= 1 << entry.slot.lane();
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
      owners.put(key, new Group(consumer));
      charge(1);
      overflowed |=
          owners.size() >= MAX_TRACKED
              || (owners.size() >= OVERFLOW_BUCKETS
                  && !queue.context.budget().hasRoom(MemoryUse.INDEXES));
    }
    // A bucket also holds other groups, which one group's end must not set free.
    if (header.groupSequence() == -1 && !(key instanceof Integer))
      close(requireNonNull(owners.remove(key)), slot);
    String firstKey = queue.policy().groupFirstKey;
    return first && !firstKey.isEmpty()
        ? message.withHeader(header.plusNotes(Map.of(firstKey, true)))
        : message;
  }

  void free(QueueConsumer consumer) {
    int before = owners.size();
    if (owners.values().stream()
        .anyMatch(group -> group.owner == consumer && group.passedLanes != 0))
      queue.dispatcher.rescan();
    owners.values().removeIf(group -> group.owner == consumer);
    charge(owners.size() - before);
    overflowed &= !owners.isEmpty();
  }

  void freeAll() {
    charge(-owners.size());
    owners.clear();
    overflowed = false;
    queue.dispatcher.rescan();
  }

  /** Only what was passed over for this group's sake, and still waits, is looked at again. */
  private void close(Group group, Slot last) {
    charge(-1);
    if ((group.passedLanes & ~(1 << last.lane())) != 0) queue.dispatcher.rescan();
    else if (group.lastPassed > last.position()) queue.dispatcher.rescanAfter(last);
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
    return !overflowed || owners.containsKey(own)
        ? own
        : Integer.valueOf(Math.floorMod(id.hashCode(), OVERFLOW_BUCKETS));
  }
}
