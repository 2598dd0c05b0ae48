package io.letomq.journal.internal.index;

import io.letomq.core.store.Placement;
import java.util.List;

/**
 * Where in the journal everything that is still live can be found. Only the writer changes it, and
 * does so holding its monitor; other threads hold that while they look, and never across disk work.
 */
public final class Index {
  private final HeapCount heap = new HeapCount();
  private final Segments segments = new Segments();
  private final LargeBodyIndex bodies = new LargeBodyIndex(segments);
  private final EntryIndex entries = new EntryIndex(segments, bodies, heap);
  private final ValueIndex values = new ValueIndex(segments, bodies, heap);

  private volatile boolean hasFrozenCopy;

  /** What its entries and keys take, with those of a frozen copy. For the writer. */
  public long heapBytes() {
    return heap.bytes + (hasFrozenCopy ? heap.frozenBytes : 0);
  }

  /**
   * A copy that is only to be read, and that later commits leave as it is. It shares the blocks of
   * entries until they change. For the writer.
   */
  public Index freeze() {
    hasFrozenCopy = true;
    Index copy = new Index();
    segments.copyTo(copy.segments);
    bodies.copyTo(copy.bodies);
    entries.shareWith(copy.entries);
    heap.frozenBytes = values.copyTo(copy.values);
    return copy;
  }

  /** The frozen copy is no longer in use. From any thread. */
  public void thaw() {
    hasFrozenCopy = false;
  }

  public Segments segments() {
    return segments;
  }

  public LargeBodyIndex bodies() {
    return bodies;
  }

  public EntryIndex entries() {
    return entries;
  }

  public ValueIndex values() {
    return values;
  }

  /** Applies one commit, whose frames start at the location, and returns where they end. */
  public long apply(List<Frame> commit, long location) {
    long next = location;
    for (Frame frame : commit) {
      frame.update().applyTo(this, next, frame.length());
      next += frame.length();
    }
    bodies.endCommit();
    return next;
  }

  /**
   * Applies an update from before the restart, less its spilled entries. No large body is dropped
   * until {@link LargeBodyIndex#endReplay}, since the entry that needs it may have been copied
   * further on.
   */
  public void replay(IndexUpdate update, long location, int frameBytes) {
    if (update instanceof IndexUpdate.Enqueued enqueued)
      enqueued.placements().removeIf(Placement::spilled);
    update.applyTo(this, location, frameBytes);
  }
}
