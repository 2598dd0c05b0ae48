package io.letomq.core.internal.connection;

import static io.letomq.core.budget.MemoryUse.DELIVERIES;
import static java.util.Objects.requireNonNullElse;

import io.letomq.core.budget.MemoryBudget;
import io.letomq.core.internal.queue.QueueEntry;
import io.letomq.core.message.LargeBody;
import io.letomq.core.message.Message;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Charges the messages that consumers have been handed and have not yet written. Subscribers share
 * one copy, so it is charged once. Any thread may use it.
 */
final class UnsentMessages {
  /** Below this, finding out whether it is shared costs more than it could save. */
  private static final long SMALL_BYTES = 4 << 10;

  /** What a delivery weighs, which outlasts its message. */
  record UnsentSize(long messageId, long inlineBytes, int chunks) {
    static UnsentSize of(Message message) {
      LargeBody large = message.largeBody();
      return new UnsentSize(
          message.id(), QueueEntry.footprint(message), large == null ? 0 : large.chunkCount());
    }

    /** Each holder of a large body is writing one chunk of it. */
    private long bytesFor(int holders) {
      return holders == 0
          ? 0
          : inlineBytes
              + (long) holders * QueueEntry.OWN_BYTES
              + (long) Math.min(holders, chunks) * LargeBody.CHUNK_BYTES;
    }
  }

  private final MemoryBudget budget;
  private final ConcurrentHashMap<Long, Integer> holdersById = new ConcurrentHashMap<>();

  UnsentMessages(MemoryBudget budget) {
    this.budget = budget;
  }

  /** For a delivery that is handed over (1), or written or given up (-1). */
  void count(UnsentSize charge, int change) {
    if (charge.chunks == 0 && charge.inlineBytes < SMALL_BYTES) {
      budget.charge(DELIVERIES, change * charge.inlineBytes);
      return;
    }
    int holders =
        requireNonNullElse(
            holdersById.merge(
                charge.messageId, change, (some, more) -> some + more == 0 ? null : some + more),
            0);
    budget.charge(DELIVERIES, charge.bytesFor(holders) - charge.bytesFor(holders - change));
  }
}
