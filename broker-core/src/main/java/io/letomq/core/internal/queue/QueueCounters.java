package io.letomq.core.internal.queue;

import io.letomq.core.store.Depth;
import io.letomq.core.store.Slot;
import org.jspecify.annotations.Nullable;

/**
 * A queue's counts, kept in memory. Until the store's census arrives, they lack what it held at the
 * start.
 */
@SuppressWarnings("EnumOrdinal") // The index never leaves this class.
public final class QueueCounters {
  private static final long SMALL_MESSAGE_BYTES = 4 << 10;

  /** Its address's, which it keeps in step. */
  @Nullable AddressTotals totals;

  boolean subscription;
  private final long sinceNanos;
  private boolean complete;
  private boolean spilled;
  private long count;
  private long scheduled;
  private long unpublished;
  private long bytes;
  private long sent;
  private final long[] removals = new long[Outcome.values().length];

  QueueCounters(boolean complete, long sinceNanos) {
    this.complete = complete;
    this.sinceNanos = sinceNanos;
  }

  public boolean isComplete() {
    return complete;
  }

  /** All its messages, delivered and scheduled ones included. */
  public long count() {
    return Math.max(0, count);
  }

  public long scheduled() {
    return Math.max(0, scheduled);
  }

  public long bytes() {
    return Math.max(0, bytes);
  }

  /** When the totals below began. */
  public long sinceNanos() {
    return sinceNanos;
  }

  public long sent() {
    return sent;
  }

  public long removed(Outcome why) {
    return removals[why.ordinal()];
  }

  /** Whether its consumers need so little memory that they need not wait behind others. */
  public boolean hasSmallMessages() {
    return bytes() <= count() * SMALL_MESSAGE_BYTES;
  }

  boolean isSurelyEmpty() {
    return complete && count == 0;
  }

  boolean hasSpilled() {
    return spilled;
  }

  /** Those in the priorities' lanes, held or not. */
  long published() {
    return count - scheduled - unpublished;
  }

  void countSend() {
    sent++;
  }

  void countRemoval(Outcome why) {
    removals[why.ordinal()]++;
  }

  void reserve(QueueEntry entry) {
    add(entry.slot, 1, entry.size);
    if (entry.slot.lane() != Slot.SCHEDULED_LANE) unpublished++;
    spilled |= entry.storage == QueueEntry.Storage.SPILLED;
  }

  void publish(Slot slot) {
    if (slot.lane() != Slot.SCHEDULED_LANE) unpublished--;
  }

  void add(Slot slot, int entries, long size) {
    add(entries, size);
    if (slot.lane() == Slot.SCHEDULED_LANE) scheduled += entries;
  }

  void addRecovered(Depth depth) {
    add(depth.count(), depth.bytes());
    scheduled += depth.scheduledCount();
    complete = true;
  }

  private void add(long entries, long size) {
    long countBefore = count();
    long bytesBefore = bytes();
    count += entries;
    bytes += size;
    if (totals == null) return;
    totals.messages.changed(subscription, countBefore, count());
    totals.bytes.changed(subscription, bytesBefore, bytes());
  }
}
