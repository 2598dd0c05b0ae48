package io.letomq.journal.internal.disk;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Serves reads at any offset of one file from a buffer of whole blocks. It belongs to one thread.
 */
public final class ReadWindow {
  static final int BYTES = 512 * 1024;

  private final ByteBuffer buffer = Disk.alignedBuffer(BYTES);
  private Disk.@Nullable File file;
  private long start;
  private long readAheadTo;

  /**
   * Turns to a file and forgets what it held. A read that misses also fetches what follows, up to
   * the given offset.
   */
  public void aim(Disk.File target, long readAheadToOffset) {
    file = target;
    readAheadTo = readAheadToOffset;
    buffer.limit(0);
  }

  /** Those bytes, or fewer if the file ends first. They are valid until the next read. */
  public ByteBuffer read(long offset, int length) throws IOException {
    if (length > BYTES - Disk.BLOCK_BYTES) return readInPieces(offset, length);
    if (offset < start || offset + length > start + buffer.limit()) {
      start = offset & -Disk.BLOCK_BYTES;
      long wanted = Math.max(offset + length, readAheadTo) - start;
      buffer.clear().limit((int) Disk.wholeBlocks(Math.min(BYTES, wanted)));
      requireNonNull(file).read(buffer, start);
      buffer.flip();
    }
    int from = (int) Math.min(offset - start, buffer.limit());
    return buffer.slice(from, Math.min(length, buffer.limit() - from));
  }

  private ByteBuffer readInPieces(long offset, int length) throws IOException {
    ByteBuffer whole = ByteBuffer.allocate(length);
    while (whole.hasRemaining()) {
      ByteBuffer piece =
          read(offset + whole.position(), Math.min(whole.remaining(), BYTES - Disk.BLOCK_BYTES));
      if (!piece.hasRemaining()) break;
      whole.put(piece);
    }
    return whole.flip();
  }
}
