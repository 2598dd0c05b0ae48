package io.letomq.journal.internal.segment;

import io.letomq.journal.internal.disk.DamagedFileException;
import io.letomq.journal.internal.disk.Disk;
import io.letomq.journal.internal.disk.IdentityFile;
import io.letomq.journal.internal.disk.JournalFiles;
import io.letomq.journal.internal.disk.ReadWindow;
import io.letomq.journal.internal.index.Index;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * A journal as its files describe it. Reading it changes nothing.
 *
 * @param unsummarised the sealed segments that had to be read in full
 */
public record RecoveredJournal(
    long journalId, JournalFiles listing, Index index, List<Long> unsummarised) {
  public static RecoveredJournal read(Disk disk, ReadWindow window) throws IOException {
    JournalFiles listing = JournalFiles.of(disk);
    var recovery =
        new RecoveredJournal(
            IdentityFile.read(disk, listing), listing, new Index(), new ArrayList<>());
    requireNewestSegment(disk, listing);
    long floor = 0;
    for (long base : listing.segments()) {
      SegmentSummary summary = recovery.summarise(disk, window, base);
      summary.replayInto(recovery.index);
      floor = Math.max(floor, summary.floor());
    }
    requireOldestSegment(disk, listing, floor);
    recovery.index.bodies().endReplay();
    return recovery;
  }

  private SegmentSummary summarise(Disk disk, ReadWindow window, long base) throws IOException {
    Long next = listing.segments().higher(base);
    try (var segment = new SegmentScanner(disk, window, journalId, base)) {
      if (next == null) return SegmentSummary.ofHead(segment);
      long length = next - base;
      boolean usable = listing.summaries().contains(base) && segment.fileBytes() >= length;
      SegmentSummary stored = usable ? SegmentSummary.load(disk, journalId, base, length) : null;
      if (stored != null) return stored;
      unsummarised.add(base);
      return SegmentSummary.ofSealed(segment, length);
    }
  }

  /**
   * A segment is summarised only once its successor exists, and spare files are made only once the
   * first does.
   */
  public static void requireNewestSegment(Disk disk, JournalFiles listing)
      throws DamagedFileException {
    if (listing.segments().isEmpty()) {
      if (listing.summaries().isEmpty() && listing.spares().isEmpty()) return;
      throw new DamagedFileException(disk, "*.segment", 0, "every segment is missing");
    }
    long newest = listing.segments().last();
    if (listing.summaries().ceiling(newest) != null)
      throw new DamagedFileException(
          disk, JournalFiles.segmentName(newest), 0, "the segment after this one is missing");
  }

  public static void requireOldestSegment(Disk disk, JournalFiles listing, long floor)
      throws DamagedFileException {
    if (!listing.segments().isEmpty() && floor < listing.segments().first())
      throw new DamagedFileException(
          disk, JournalFiles.segmentName(floor), 0, "the file is missing");
  }
}
