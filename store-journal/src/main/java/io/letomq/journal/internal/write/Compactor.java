package io.letomq.journal.internal.write;

import io.letomq.journal.internal.disk.Disk;
import io.letomq.journal.internal.disk.JournalFiles;
import io.letomq.journal.internal.disk.ReadWindow;
import io.letomq.journal.internal.index.Frame;
import io.letomq.journal.internal.index.Index;
import io.letomq.journal.internal.index.IndexUpdate;
import io.letomq.journal.internal.index.Segments;
import io.letomq.journal.internal.segment.RecoveredJournal;
import io.letomq.journal.internal.segment.SegmentScanner;
import io.letomq.journal.internal.segment.StoredFrame;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds what is still live in the oldest segment, so that the writer can copy it forward. Only the
 * oldest can go: dropping a newer one's acknowledgements would revive older messages.
 */
public final class Compactor implements Closeable {
  private final Disk disk;
  private final Index index;
  private final SpareFiles reserve;
  private final long journalId;
  private final long segmentBytes;
  private final ReadWindow window = new ReadWindow();

  private @Nullable SegmentScanner scanner;

  /**
   * A live frame that has not fitted yet. It is judged again each time, since a commit may have
   * removed it.
   */
  private @Nullable StoredFrame held;

  public Compactor(Disk disk, RecoveredJournal recovery, SpareFiles reserve, long segmentBytes) {
    this.disk = disk;
    this.index = recovery.index();
    this.reserve = reserve;
    this.journalId = recovery.journalId();
    this.segmentBytes = segmentBytes;
  }

  /**
   * With room to spare, it waits until copying a byte frees another; the less room, the less it
   * waits.
   */
  boolean isDue() {
    Segments segments = index.segments();
    if (segments.count() == 1) return false;
    if (reserve.isExhausted()) return segments.garbageBytes() > segmentBytes / 4;
    long toleratedBytes =
        reserve.isFull()
            ? segments.liveBytes() / 8 + segmentBytes
            : segments.liveBytes() + 3 * segmentBytes;
    return segments.garbageBytes() > toleratedBytes;
  }

  /**
   * Reads on for about {@code scanBytes}, and returns the copies for which the active segment has
   * made room.
   */
  List<Frame> nextCopies(ActiveSegment active, long scanBytes) throws IOException {
    Segments.Span oldest = index.segments().oldest();
    SegmentScanner segment = scannerFor(oldest);
    List<Frame> copies = new ArrayList<>();
    long roomBytes = 0;
    for (long scanned = 0; scanned < scanBytes; ) {
      StoredFrame frame = held != null ? held : segment.next(oldest.length());
      if (frame == null) {
        if (copies.isEmpty() && index.segments().floor() == oldest.base())
          throw new IllegalStateException(
              "the index refers to records that "
                  + JournalFiles.segmentName(oldest.base())
                  + " does not hold");
        break;
      }
      held = frame;
      IndexUpdate survivor = frame.update().survivor(index, oldest.base() + frame.offset());
      if (survivor != null) {
        Frame copy = Frame.of(survivor, frame.payloadBytes());
        if (copies.isEmpty())
          roomBytes = active.makeRoom(ActiveSegment.Claim.COPY, copy.length(), scanBytes);
        if (copy.length() > roomBytes) break;
        roomBytes -= copy.length();
        copies.add(copy);
      }
      held = null;
      scanned += frame.length();
    }
    return copies;
  }

  /** The last step ended on a frame for which it had no room. */
  boolean holdsFrame() {
    return held != null;
  }

  private SegmentScanner scannerFor(Segments.Span segment) throws IOException {
    if (scanner == null) scanner = new SegmentScanner(disk, window, journalId, segment.base());
    return scanner;
  }

  /** Leaves the segment that it was reading; the next step starts on the oldest. */
  @Override
  public void close() throws IOException {
    SegmentScanner finished = scanner;
    scanner = null;
    held = null;
    if (finished != null) finished.close();
  }
}
