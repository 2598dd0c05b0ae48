package io.letomq.journal.internal.write;

import io.letomq.journal.internal.disk.Disk;
import io.letomq.journal.internal.disk.JournalFiles;
import io.letomq.journal.internal.disk.JournalSizes;
import io.letomq.journal.internal.index.Frame;
import io.letomq.journal.internal.index.Index;
import io.letomq.journal.internal.index.Segments;
import io.letomq.journal.internal.segment.GroupHeader;
import io.letomq.journal.internal.segment.RecoveredJournal;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.zip.CRC32C;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The newest segment, to which the writer appends. A group is written only into blocks that the
 * file already has.
 */
public final class ActiveSegment implements Closeable {
  /** Who needs room, which decides how much of the reserve it may have on a full disk. */
  enum Claim {
    COMMIT(JournalSizes.RECLAIMING_SPARES, Disk.BLOCK_BYTES),
    COPY(1, Disk.BLOCK_BYTES),
    /** The group that lets old segments go. The others leave it a block. */
    RELEASE(1, 0);

    private final int leastSpares;
    private final int bytesLeftFree;

    Claim(int leastSpares, int bytesLeftFree) {
      this.leastSpares = leastSpares;
      this.bytesLeftFree = bytesLeftFree;
    }
  }

  private static final Logger LOG = LoggerFactory.getLogger(ActiveSegment.class);
  private static final int BUFFER_BYTES = 1024 * 1024;
  private static final long GROWTH_BYTES = 256 * 1024;

  private final Disk disk;
  private final Index index;
  private final SpareFiles reserve;
  private final FileMaintenance maintenance;
  private final long journalId;
  private final long segmentBytes;
  private final ByteBuffer buffer = Disk.alignedBuffer(BUFFER_BYTES);
  private final byte[] padding = new byte[Disk.BLOCK_BYTES];

  private Disk.File file;
  private long base;
  private long length;
  private long fileBytes;
  private long writeOffset;

  /** Goes on after the last intact group. */
  public ActiveSegment(
      Disk disk,
      RecoveredJournal recovery,
      SpareFiles reserve,
      FileMaintenance maintenance,
      long segmentBytes)
      throws IOException {
    this.disk = disk;
    this.index = recovery.index();
    this.reserve = reserve;
    this.maintenance = maintenance;
    this.journalId = recovery.journalId();
    this.segmentBytes = segmentBytes;
    boolean isFirst = index.segments().count() == 0;
    if (isFirst) index.segments().add(0);
    base = index.segments().head().base();
    length = index.segments().head().length();
    file =
        isFirst
            ? disk.create(JournalFiles.segmentName(base))
            : disk.open(JournalFiles.segmentName(base));
    try {
      fileBytes = file.size() & -Disk.BLOCK_BYTES;
      cutTail();
      // After a kill, what recovery has just read may be in the operating system's cache alone.
      file.sync();
      disk.syncNames();
    } catch (IOException failure) {
      file.close();
      throw failure;
    }
  }

  /** Erases the header of a torn group, so that no later write can complete it by chance. */
  private void cutTail() throws IOException {
    if (length < fileBytes) file.zero(length, length + Disk.BLOCK_BYTES);
  }

  /**
   * Makes room for a group with at least {@code leastBytes} of frames, in a new segment if need be.
   *
   * @return how many bytes of frames fit, which is {@code wantedBytes} if that is easy; -1 if the
   *     disk has no room
   */
  long makeRoom(Claim claim, long leastBytes, long wantedBytes) throws IOException {
    long needed = GroupHeader.groupBytes(leastBytes) + claim.bytesLeftFree;
    if (length + needed > fileBytes) {
      boolean belongsHere = length == 0 || length + needed <= segmentBytes;
      boolean found =
          belongsHere
              && grow(
                  length + needed,
                  length + GroupHeader.groupBytes(wantedBytes) + claim.bytesLeftFree);
      if (!found && !moveOn(claim, needed)) return -1;
    }
    return fileBytes - length - claim.bytesLeftFree - GroupHeader.BYTES;
  }

  /**
   * Finds the room in a new segment. One that is too small grows, at the cost of spare files if it
   * must.
   */
  private boolean moveOn(Claim claim, long needed) throws IOException {
    if (length > 0) {
      reserve.assess();
      if (!mayUseSpare(claim)) return false;
      roll();
    }
    while (needed > fileBytes && !grow(needed, needed)) {
      // Giving spares up in vain would only have the maintenance thread fill them again, for ever.
      long withinReach =
          disk.space().usableBytes() + (reserve.count() - claim.leastSpares + 1) * segmentBytes;
      String spare =
          needed - fileBytes <= withinReach && mayUseSpare(claim) ? reserve.take() : null;
      if (spare == null) return false;
      disk.deleteIfPresent(spare);
      reserve.assess();
    }
    return true;
  }

  private boolean mayUseSpare(Claim claim) {
    return !reserve.isLacking() || reserve.count() >= claim.leastSpares;
  }

  private boolean grow(long leastSize, long wantedSize) throws IOException {
    long size =
        Math.max(leastSize, Math.min(segmentBytes, Math.max(wantedSize, fileBytes + GROWTH_BYTES)));
    long largestSize = fileBytes + disk.space().usableBytes();
    if (leastSize > largestSize) return false;
    if (size > largestSize) size = leastSize;
    try {
      file.zero(fileBytes, size);
    } catch (IOException noRoom) {
      file.truncate(fileBytes);
      reserve.noteAllocation(noRoom);
      return false;
    }
    fileBytes = size;
    return true;
  }

  private void roll() throws IOException {
    var sealed = new Segments.Span(base, length);
    long sealedFileBytes = fileBytes;
    String name = JournalFiles.segmentName(sealed.end());
    String spare = reserve.take();
    if (spare != null) disk.rename(spare, name);
    file.close();
    file = spare == null ? disk.create(name) : disk.open(name);
    disk.syncNames();
    noteSealed(base);
    base = sealed.end();
    length = 0;
    fileBytes = file.size();
    synchronized (index) {
      index.segments().add(base);
    }
    reserve.assess();
    maintenance.sealed(sealed, sealedFileBytes);
  }

  /**
   * Until the maintenance thread writes the summary, an empty one tells a start that a segment must
   * follow.
   */
  private void noteSealed(long sealedBase) {
    try {
      disk.create(JournalFiles.summaryName(sealedBase)).close();
    } catch (IOException noRoom) {
      LOG.debug("A sealed segment waits for its summary", noRoom);
    }
  }

  /**
   * Writes the commits as one group, for which there must be room, syncs it, and applies it to the
   * index.
   */
  void append(List<List<Frame>> commits, long floor) throws IOException {
    GroupHeader header = headerOf(commits, floor);
    try {
      write(header, commits);
      file.sync();
    } catch (IOException failure) {
      disown(failure);
      throw failure;
    }
    long groupBytes = GroupHeader.groupBytes(header.framesBytes());
    length += groupBytes;
    synchronized (index) {
      index.segments().extendHead(groupBytes);
      long location = header.location() + GroupHeader.BYTES;
      for (List<Frame> commit : commits) location = index.apply(commit, location);
    }
  }

  /**
   * After a failed sync the cache may show a group that the disk lacks. A restart must not build on
   * it.
   */
  private void disown(IOException failure) {
    try {
      cutTail();
    } catch (IOException alsoFailed) {
      failure.addSuppressed(alsoFailed);
    }
  }

  private GroupHeader headerOf(List<List<Frame>> commits, long floor) {
    var checksum = new CRC32C();
    long framesBytes = 0;
    for (List<Frame> commit : commits) {
      for (Frame frame : commit) {
        GroupHeader.addFrameChecksum(checksum, frame.checksum());
        framesBytes += frame.length();
      }
    }
    return new GroupHeader(journalId, base + length, floor, framesBytes, (int) checksum.getValue());
  }

  private void write(GroupHeader header, List<List<Frame>> commits) throws IOException {
    writeOffset = length;
    header.writeTo(buffer.clear());
    long location = header.location() + GroupHeader.BYTES;
    for (List<Frame> commit : commits) {
      for (Frame frame : commit) {
        put(frame.headAt(journalId, location));
        put(frame.tail());
        location += frame.length();
      }
    }
    buffer.put(padding, 0, -buffer.position() & (Disk.BLOCK_BYTES - 1));
    flush();
  }

  private void put(byte[] bytes) throws IOException {
    for (int done = 0; done < bytes.length; ) {
      if (!buffer.hasRemaining()) flush();
      int count = Math.min(bytes.length - done, buffer.remaining());
      buffer.put(bytes, done, count);
      done += count;
    }
  }

  private void flush() throws IOException {
    int count = buffer.position();
    file.write(buffer.flip(), writeOffset);
    writeOffset += count;
    buffer.clear();
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
