package io.letomq.journal.internal.segment;

import static java.util.Objects.requireNonNull;

import io.letomq.journal.internal.disk.DamagedFileException;
import io.letomq.journal.internal.disk.Disk;
import io.letomq.journal.internal.disk.JournalFiles;
import io.letomq.journal.internal.disk.ReadWindow;
import io.letomq.journal.internal.index.Frame;
import java.io.Closeable;
import java.io.IOException;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Walks through one segment's groups and frames, verifying every checksum. */
public final class SegmentScanner implements Closeable {
  private final Disk disk;
  private final Disk.File file;
  private final ReadWindow window;
  private final long journalId;
  private final long base;
  private final long fileBytes;
  private final CRC32C framesChecksum = new CRC32C();

  private @Nullable GroupHeader group;
  private long groupOffset;
  private long frameOffset;

  public SegmentScanner(Disk disk, ReadWindow window, long journalId, long base)
      throws IOException {
    this.disk = disk;
    this.window = window;
    this.journalId = journalId;
    this.base = base;
    file = disk.open(JournalFiles.segmentName(base));
    fileBytes = file.size();
    window.aim(file, fileBytes);
  }

  public long base() {
    return base;
  }

  public long fileBytes() {
    return fileBytes;
  }

  /** Where the group being read starts or, between groups, the next one. */
  public long groupOffset() {
    return groupOffset;
  }

  /** Leaves the group being read, to go on with the one at the offset. */
  public void skipTo(long offset) {
    group = null;
    groupOffset = offset;
  }

  /** Starts on the next group. */
  public GroupHeader enterGroup() throws IOException {
    GroupHeader header = headerAt(groupOffset);
    if (header == null) {
      throw damage(
          groupOffset,
          groupOffset < fileBytes
              ? "a group's header is unreadable"
              : "the file ends here, so it was cut short or the next segment is missing");
    }
    group = header;
    frameOffset = groupOffset + GroupHeader.BYTES;
    framesChecksum.reset();
    return header;
  }

  /** The group's next frame, or null once the whole group has proved intact. */
  public @Nullable StoredFrame nextInGroup() throws IOException {
    GroupHeader header = requireNonNull(group);
    long framesEnd = groupOffset + GroupHeader.BYTES + header.framesBytes();
    if (frameOffset == framesEnd) {
      if ((int) framesChecksum.getValue() != header.framesChecksum())
        throw damage(groupOffset, "a group fails its checksum");
      skipTo(groupOffset + GroupHeader.groupBytes(header.framesBytes()));
      return null;
    }
    StoredFrame frame = frameAt(frameOffset, framesEnd);
    if (frame == null) throw damage(frameOffset, "a record fails its checksum");
    GroupHeader.addFrameChecksum(framesChecksum, frame.checksum());
    frameOffset += frame.length();
    return frame;
  }

  /** The next frame, whatever its group, or null at the end of a segment of that length. */
  public @Nullable StoredFrame next(long segmentLength) throws IOException {
    while (groupOffset < segmentLength) {
      if (group == null) enterGroup();
      StoredFrame frame = nextInGroup();
      if (frame != null) return frame;
    }
    return null;
  }

  public @Nullable StoredFrame frameAt(long offset, long limit) throws IOException {
    return StoredFrame.read(window, offset, limit, Frame.salt(journalId, base + offset));
  }

  /** The header at the offset, if it was written for that very place. */
  public @Nullable GroupHeader headerAt(long offset) throws IOException {
    GroupHeader header = anyHeaderAt(offset);
    return header != null && header.journalId() == journalId && header.location() == base + offset
        ? header
        : null;
  }

  /** The header at the offset, whichever journal and place it was written for. */
  public @Nullable GroupHeader anyHeaderAt(long offset) throws IOException {
    return GroupHeader.parse(window.read(offset, GroupHeader.BYTES));
  }

  /** The offset of the first group that starts after the given one, or -1. */
  public long findGroupAfter(long offset) throws IOException {
    for (long at = offset + Disk.BLOCK_BYTES; at < fileBytes; at += Disk.BLOCK_BYTES) {
      if (headerAt(at) != null) return at;
    }
    return -1;
  }

  public DamagedFileException damage(long offset, String what) {
    return new DamagedFileException(disk, JournalFiles.segmentName(base), offset, what);
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
