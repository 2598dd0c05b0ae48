package io.letomq.core.internal.queue;

import io.letomq.core.message.Message;
import io.letomq.core.store.Slot;

/** Follows what becomes of a queue's entries, on the loop. */
public interface QueueWatcher {
  void added(Slot slot, Message message);

  /** The queue's counters no longer counts it. */
  void removed(Slot slot);

  /** It was written to a consumer's socket, and has come back unacknowledged. */
  void returnedAfterSending(Slot slot);
}
