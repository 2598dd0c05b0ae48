package io.letomq.core.internal.queue;

import io.letomq.core.internal.commit.Digests;
import io.letomq.core.message.Header;
import io.letomq.core.message.Message;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Keeps each message group with one consumer. */
final class Groups {
  /**
   * Past this many groups, new ones share buckets: memory stays bounded, and each still has one
   * consumer.
   */
  private static final int MAX_TRACKED = 50_000;

  private static final int MAX_TRACKED_LENGTH = 64;
  private static final int OVERFLOW_BUCKETS = 1024;

  private final Queue queue;
  private final Map<Object, QueueConsumer> owners = new HashMap<>();
  private boolean overflowed;

  Groups(Queue queue) {
    this.queue = queue;
  }

  boolean permits(QueueConsumer consumer, Header header) {
    Object key = key(header);
    return key == null || owners.getOrDefault(key, consumer) == consumer;
  }

  /** Gives the message's group to this consumer, and returns the message as it should see it. */
  Message assign(QueueConsumer consumer, Message message) {
    Header header = message.header();
    Object key = key(header);
    if (key == null) return message;
    boolean first = owners.put(key, consumer) == null;
    overflowed |= owners.size() >= MAX_TRACKED;
    // A bucket also holds other groups, which one group's end must not set free.
    if (header.groupSequence() == -1 && !(key instanceof Integer)) {
      owners.remove(key);
      queue.dispatcher.rescan();
    }
    String firstKey = queue.policy().groupFirstKey;
    return first && !firstKey.isEmpty()
        ? message.withHeader(header.plusNotes(Map.of(firstKey, true)))
        : message;
  }

  void free(QueueConsumer consumer) {
    if (owners.values().removeIf(owner -> owner == consumer)) queue.dispatcher.rescan();
    overflowed &= !owners.isEmpty();
  }

  void freeAll() {
    owners.clear();
    overflowed = false;
    queue.dispatcher.rescan();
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
