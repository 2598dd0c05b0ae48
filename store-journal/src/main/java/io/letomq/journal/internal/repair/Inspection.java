package io.letomq.journal.internal.repair;

import static java.util.Objects.requireNonNull;

import io.letomq.core.message.BinaryWriter;
import io.letomq.journal.internal.disk.DamagedFileException;
import io.letomq.journal.internal.disk.Disk;
import io.letomq.journal.internal.disk.IdentityFile;
import io.letomq.journal.internal.disk.JournalFiles;
import io.letomq.journal.internal.disk.ReadWindow;
import io.letomq.journal.internal.segment.GroupHeader;
import io.letomq.journal.internal.segment.RecoveredJournal;
import io.letomq.journal.internal.segment.SegmentScanner;
import io.letomq.journal.internal.segment.SegmentSummary;
import io.letomq.journal.internal.segment.StoredFrame;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads a journal that may be damaged, noting each damage and going on behind it. */
public final class Inspection {
  private final Disk disk;
  private final JournalFiles listing;
  private final long journalId;
  private final ReadWindow window = new ReadWindow();
  private final Set<String> damage = new LinkedHashSet<>();
  private long floor;

  public Inspection(Disk disk) throws IOException {
    this.disk = disk;
    listing = JournalFiles.of(disk);
    journalId = identify();
  }

  public static List<String> check(Disk disk) throws IOException {
    var inspection = new Inspection(disk);
    for (long base : inspection.segments()) inspection.scan(base);
    inspection.checkEnds();
    return inspection.damage();
  }

  NavigableSet<Long> segments() {
    return listing.segments();
  }

  /** What has been found so far. */
  List<String> damage() {
    return List.copyOf(damage);
  }

  SegmentScanner open(long base, ReadWindow through) throws IOException {
    return new SegmentScanner(disk, through, journalId, base);
  }

  /**
   * All that can be known of a segment's updates. A stored summary still has those of damaged
   * frames.
   */
  SegmentSummary summarise(long base) throws IOException {
    Long next = segments().higher(base);
    SegmentSummary stored =
        next != null && listing.summaries().contains(base)
            ? SegmentSummary.load(disk, journalId, base, next - base)
            : null;
    if (stored == null) return scan(base);
    floor = Math.max(floor, stored.floor());
    return stored;
  }

  /** Looks for missing files at either end. Call it after the last segment was read. */
  void checkEnds() {
    note(() -> RecoveredJournal.requireOldestSegment(disk, listing, floor));
    note(() -> RecoveredJournal.requireNewestSegment(disk, listing));
  }

  private long identify() throws IOException {
    try {
      return IdentityFile.read(disk, listing);
    } catch (DamagedFileException lost) {
      damage.add(lost.description());
    }
    for (long base : segments()) {
      try (var segment = new SegmentScanner(disk, window, 0, base)) {
        GroupHeader first = segment.anyHeaderAt(0);
        if (first != null && first.location() == base) return first.journalId();
      }
    }
    return 0;
  }

  private SegmentSummary scan(long base) throws IOException {
    Long next = segments().higher(base);
    var updates = new BinaryWriter(64 * 1024);
    try (SegmentScanner segment = open(base, window)) {
      while (next == null || segment.groupOffset() < next - base) {
        long start = segment.groupOffset();
        DamagedFileException flaw = verifyGroup(segment);
        long end = flaw == null ? segment.groupOffset() : segment.findGroupAfter(start);
        if (flaw != null && end < 0 && next == null) {
          noteUnlessTorn(segment, flaw);
          break;
        }
        if (flaw != null) damage.add(flaw.description());
        if (end < 0) end = requireNonNull(next) - base;
        addIntactFrames(segment, start, end, updates);
        segment.skipTo(end);
      }
      return new SegmentSummary(
          base, segment.groupOffset(), floor, ByteBuffer.wrap(updates.toByteArray()));
    }
  }

  private @Nullable DamagedFileException verifyGroup(SegmentScanner segment) throws IOException {
    try {
      floor = Math.max(floor, segment.enterGroup().floor());
      while (segment.nextInGroup() != null) {}
      return null;
    } catch (DamagedFileException flaw) {
      return flaw;
    }
  }

  private void noteUnlessTorn(SegmentScanner segment, DamagedFileException flaw)
      throws IOException {
    try {
      SegmentSummary.requireTornTail(segment, flaw);
    } catch (DamagedFileException real) {
      damage.add(real.description());
    }
  }

  /**
   * Behind a damaged frame it tries each byte, which is safe because a checksum holds only at its
   * own place.
   */
  private static void addIntactFrames(
      SegmentScanner segment, long groupOffset, long nextGroupOffset, BinaryWriter updates)
      throws IOException {
    GroupHeader header = segment.headerAt(groupOffset);
    long first = groupOffset + GroupHeader.BYTES;
    // The headers of the groups that follow may be lost as well.
    boolean endIsKnown =
        header != null
            && groupOffset + GroupHeader.groupBytes(header.framesBytes()) == nextGroupOffset;
    long end =
        Math.min(
            segment.fileBytes(),
            endIsKnown ? first + requireNonNull(header).framesBytes() : nextGroupOffset);
    for (long offset = first; offset < end; ) {
      StoredFrame frame = segment.frameAt(offset, end);
      if (frame != null) SegmentSummary.add(frame, updates);
      offset += frame == null ? 1 : frame.length();
    }
  }

  private interface Check {
    void run() throws DamagedFileException;
  }

  private void note(Check check) {
    try {
      check.run();
    } catch (DamagedFileException found) {
      damage.add(found.description());
    }
  }
}
