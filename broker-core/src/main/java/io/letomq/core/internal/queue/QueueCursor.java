package io.letomq.core.internal.queue;

import io.letomq.core.store.Slot;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Finds one consumer's next entry. */
abstract class QueueCursor {
  final Queue queue;
  final Predicate<QueueEntry> accepts;

  /**
   * After {@link #peek} gave null: whether the search goes on, in the store or in another round.
   */
  boolean searching;

  QueueCursor(Queue queue, Predicate<QueueEntry> accepts) {
    this.queue = queue;
    this.accepts = accepts;
  }

  /** The next entry, with its message, or null. It stays the next until it is taken. */
  abstract @Nullable QueueEntry peek();

  abstract void take(QueueEntry entry);

  /** An entry waits again at this slot. */
  void returned(Slot slot) {}

  /** The entry at this slot has left the queue. */
  void removed(Slot slot) {}

  /** What the consumer accepts has changed. */
  void rescan() {}

  /** It may now accept entries behind this slot, in its lane. */
  void rescanAfter(Slot slot) {}

  void close() {}
}
