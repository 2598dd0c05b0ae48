package io.letomq.core.internal.queue;

import static io.letomq.core.budget.MemoryUse.QUEUES;

import io.letomq.core.budget.MemoryBudget;
import io.letomq.core.message.Message;
import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;

/**
 * What all queues keep at hand. A message is held and charged once, however many queues have it. A
 * queue that gets no memory still works, from the store.
 */
public final class QueueMemory {
  /** A few seconds of a fast consumer: keeping more at hand gains nothing. */
  private static final long QUEUE_CACHE_BYTES = 16 << 20;

  private static final long LARGEST_PAGE_BYTES = 1 << 20;
  private static final long SMALLEST_PAGE_BYTES = 2 << 10;

  /** What a consumer may leave unsettled whatever others hold. */
  private static final int LEAST_UNSETTLED = 20;

  /** A tiny budget must still allow a client's usual prefetch. */
  private static final long LEAST_LIMIT_FOR_UNSETTLED = 4 << 20;

  private static final class Resident {
    final Message message;
    int entries;

    Resident(Message message) {
      this.message = message;
    }
  }

  private final MemoryBudget budget;
  private final Long2ObjectMap<Resident> byId = new Long2ObjectOpenHashMap<>();

  public QueueMemory(MemoryBudget budget) {
    this.budget = budget;
  }

  /** Charges an entry, and lets it share its message with the other entries that have that. */
  void retain(QueueEntry entry) {
    long bytes = QueueEntry.OWN_BYTES;
    Message message = entry.message;
    if (message != null) {
      Resident resident = byId.get(message.id());
      if (resident == null) {
        resident = new Resident(message);
        byId.put(message.id(), resident);
        bytes += QueueEntry.footprint(message);
      }
      resident.entries++;
      entry.message = resident.message;
    }
    budget.charge(QUEUES, bytes);
  }

  /** The entry must have kept its message since {@link #retain}. */
  void release(QueueEntry entry) {
    long bytes = QueueEntry.OWN_BYTES;
    Message message = entry.message;
    if (message != null && --byId.get(message.id()).entries == 0) {
      byId.remove(message.id());
      bytes += QueueEntry.footprint(message);
    }
    budget.charge(QUEUES, -bytes);
  }

  /** Whether a delivered message should be dropped, and read again if it returns. */
  boolean isTight() {
    return usedBytes() >= budget.limitBytes() / 4;
  }

  /**
   * Whether a message that is in the store anyway is worth keeping. Queues that nobody reads must
   * not crowd out the others.
   */
  boolean mayCache(long queueBytes, boolean consumed) {
    long limit = budget.limitBytes();
    return queueBytes < Math.min(QUEUE_CACHE_BYTES, limit / 8)
        && usedBytes() < limit / (consumed ? 4 : 8)
        && budget.usedBytes() < limit;
  }

  /**
   * Whether a non-durable message may be kept without spilling it. It can never be dropped to make
   * room.
   */
  boolean mayPin(long queueBytes) {
    long limit = budget.limitBytes();
    return queueBytes < limit / 8 && usedBytes() < limit / 3 && budget.usedBytes() < limit;
  }

  /**
   * Whether a consumer holds too many entries to get more. Past half of the budget each may have a
   * part of what is left, so those that settle nothing stop first and cannot take it all.
   */
  boolean holdsTooMany(int unsettled) {
    long limit = Math.max(budget.limitBytes(), LEAST_LIMIT_FOR_UNSETTLED);
    return unsettled >= LEAST_UNSETTLED
        && usedBytes() >= limit / 2
        && 2L * unsettled * QueueEntry.OWN_BYTES >= limit / 4 * 3 - usedBytes();
  }

  /** For a page that stays at hand: a part of what is left, so that any number of queues fit. */
  long keptPageBytes() {
    long partOfRest = (budget.shareBytes(QUEUES) - usedBytes()) / 16;
    return Math.min(scanPageBytes(), Math.max(SMALLEST_PAGE_BYTES, partOfRest));
  }

  /** For a page that is looked at and dropped. */
  long scanPageBytes() {
    return Math.min(LARGEST_PAGE_BYTES, budget.limitBytes() / 16 + 1);
  }

  private long usedBytes() {
    return budget.usedBytes(QUEUES);
  }
}
