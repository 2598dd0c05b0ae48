package io.letomq.core.internal.queue;

import io.letomq.core.store.Slot;

/**
 * Remembers a lane's first waiting entry, so that asking for its age reads the store only after it
 * has changed.
 */
final class OldestEntry {
  private static final int PEEKED_ENTRIES = 4;

  private final Lane lane;
  private long position = Long.MAX_VALUE;
  private long enqueuedAtMs;
  private boolean stale = true;
  private boolean reading;

  OldestEntry(Lane lane) {
    this.lane = lane;
  }

  /** An entry has come, gone or come back. */
  void changed(long changedPosition) {
    stale |= reading || changedPosition <= position;
  }

  /**
   * @param after a position up to which nothing waits
   */
  long enqueuedAtMs(long after) {
    if (stale && !reading) {
      stale = false;
      reading = true;
      find(lane.slot(after));
    }
    return enqueuedAtMs;
  }

  private void find(Slot after) {
    lane.peek(
        after,
        PEEKED_ENTRIES,
        0,
        stretch -> {
          if (stretch.entries().isEmpty() && !stretch.end()) {
            find(stretch.through());
            return;
          }
          QueueEntry first = stretch.entries().isEmpty() ? null : stretch.entries().get(0);
          position = first == null ? Long.MAX_VALUE : first.position();
          enqueuedAtMs = first == null ? 0 : first.message().enqueuedAtMs();
          reading = false;
        });
  }
}
