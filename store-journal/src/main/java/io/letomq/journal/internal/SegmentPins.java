package io.letomq.journal.internal;

import io.letomq.core.store.StoreException;
import io.letomq.core.store.StoreSnapshot;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Keeps reclaimed segments on the disk while a snapshot may read them. Those that are newer than
 * the snapshot wait too, because segments must go oldest first. Owned by the reader's thread.
 */
final class SegmentPins {
  private final List<Runnable> removals = new ArrayList<>();
  private @Nullable JournalSnapshot holder;

  void pin(JournalSnapshot snapshot) {
    holder = snapshot;
  }

  void remove(Runnable removal) {
    if (holder == null) removal.run();
    else removals.add(removal);
  }

  /** The disk is full. */
  void giveWay() throws IOException {
    if (!removals.isEmpty()) release(StoreSnapshot.diskIsFull());
  }

  void release(StoreException cause) throws IOException {
    if (holder != null) holder.end(cause);
    holder = null;
    removals.forEach(Runnable::run);
    removals.clear();
  }
}
