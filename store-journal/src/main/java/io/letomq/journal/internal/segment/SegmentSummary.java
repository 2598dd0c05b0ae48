package io.letomq.journal.internal.segment;

import io.letomq.core.message.BinaryReader;
import io.letomq.core.message.BinaryWriter;
import io.letomq.journal.internal.disk.DamagedFileException;
import io.letomq.journal.internal.disk.Disk;
import io.letomq.journal.internal.disk.JournalFiles;
import io.letomq.journal.internal.disk.SmallFile;
import io.letomq.journal.internal.index.Index;
import io.letomq.journal.internal.index.IndexUpdate;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A segment's updates without their payloads: all that recovery needs of it.
 *
 * @param length the bytes that the segment's groups take
 * @param floor that of its last group
 * @param updates for each frame its offset, its length and its update
 */
public record SegmentSummary(long base, long length, long floor, ByteBuffer updates) {
  private static final Logger LOG = LoggerFactory.getLogger(SegmentSummary.class);

  /** Is shown each update, with its frame's place in the segment. */
  public interface Visitor {
    void visit(IndexUpdate update, long offset, int frameBytes) throws IOException;
  }

  /** Reads a segment that has a successor, and whose length is therefore known. */
  public static SegmentSummary ofSealed(SegmentScanner segment, long length) throws IOException {
    var updates = new BinaryWriter(64 * 1024);
    long floor = 0;
    while (segment.groupOffset() < length) floor = addGroup(segment, updates);
    return new SegmentSummary(
        segment.base(), length, floor, ByteBuffer.wrap(updates.toByteArray()));
  }

  /** Reads the newest segment up to its last intact group. */
  static SegmentSummary ofHead(SegmentScanner segment) throws IOException {
    var updates = new BinaryWriter(64 * 1024);
    long floor = 0;
    while (true) {
      int intactBytes = updates.length();
      try {
        floor = addGroup(segment, updates);
      } catch (DamagedFileException flaw) {
        requireTornTail(segment, flaw);
        return new SegmentSummary(
            segment.base(),
            segment.groupOffset(),
            floor,
            ByteBuffer.wrap(updates.toByteArray(), 0, intactBytes));
      }
    }
  }

  /**
   * A group is written only once the one before it is synced, so a flaw that a group follows is no
   * torn write.
   */
  public static void requireTornTail(SegmentScanner segment, DamagedFileException flaw)
      throws IOException {
    long end = segment.groupOffset();
    if (segment.findGroupAfter(end) >= 0) throw flaw;
    if (segment.headerAt(end) != null) {
      LOG.warn(
          "The journal's last write is incomplete, as after a power cut, and is left out: {}.",
          flaw.getMessage());
    } else if (end == 0) {
      // A reused file starts with a group from an earlier location.
      GroupHeader first = segment.anyHeaderAt(0);
      if (first != null && first.location() >= segment.base())
        throw segment.damage(0, "the file belongs to another journal, or was renamed");
    }
  }

  private static long addGroup(SegmentScanner segment, BinaryWriter updates) throws IOException {
    GroupHeader header = segment.enterGroup();
    for (StoredFrame frame = segment.nextInGroup(); frame != null; frame = segment.nextInGroup()) {
      add(frame, updates);
    }
    return header.floor();
  }

  public static void add(StoredFrame frame, BinaryWriter updates) {
    updates.number(frame.offset()).number(frame.length()).raw(frame.updateBytes());
  }

  /** The stored summary of that segment, or null if it is torn or describes another. */
  public static @Nullable SegmentSummary load(Disk disk, long journalId, long base, long length)
      throws IOException {
    ByteBuffer content = SmallFile.read(disk, JournalFiles.summaryName(base));
    if (content == null) return null;
    var in = new BinaryReader(content);
    if (in.number() != journalId || in.number() != base || in.number() != length) return null;
    long floor = in.number();
    return new SegmentSummary(base, length, floor, content.slice());
  }

  /** Writes it without a sync: one that is lost is rebuilt. */
  public void store(Disk disk, long journalId) throws IOException {
    byte[] bytes = new byte[updates.remaining()];
    updates.duplicate().get(bytes);
    try (Disk.File file = disk.create(JournalFiles.summaryName(base))) {
      SmallFile.write(
          file,
          new BinaryWriter(bytes.length + 40)
              .number(journalId)
              .number(base)
              .number(length)
              .number(floor)
              .raw(bytes)
              .toByteArray());
    }
  }

  public void replayInto(Index index) throws IOException {
    index.segments().add(base);
    index.segments().extendHead(length);
    forEach((update, offset, frameBytes) -> index.replay(update, base + offset, frameBytes));
  }

  public void forEach(Visitor visitor) throws IOException {
    var in = new BinaryReader(updates.duplicate());
    while (in.hasRemaining()) {
      long offset = in.number();
      int frameBytes = (int) in.number();
      visitor.visit(IndexUpdate.read(in), offset, frameBytes);
    }
  }
}
