package io.letomq.core.internal.queue;

import io.letomq.core.store.Slot;
import org.jspecify.annotations.Nullable;

/** Finds one consumer's next entry. */
interface QueueCursor {
  /** The next entry, with its message, or null. It stays the next until it is taken. */
  @Nullable QueueEntry peek();

  /**
   * After {@link #peek} gave null: whether the search goes on, in the store or in another round.
   */
  boolean isSearching();

  void take(QueueEntry entry);

  /** An entry waits again at this slot. */
  default void returned(Slot slot) {}

  /** The entry at this slot has left the queue. */
  default void removed(Slot slot) {}

  /** What the consumer accepts has changed. */
  default void rescan() {}

  /** It may now accept entries behind this slot, in its lane. */
  default void rescanAfter(Slot slot) {}

  default void close() {}
}
