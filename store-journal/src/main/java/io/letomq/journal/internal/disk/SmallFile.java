package io.letomq.journal.internal.disk;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * A file that is written and read whole: a checksum, a length, the content, and zeros to the end of
 * the block.
 */
public final class SmallFile {
  private static final int CHECKED_FROM = Integer.BYTES;
  private static final int HEADER_BYTES = 2 * Integer.BYTES;

  private SmallFile() {}

  public static void write(Disk.File file, byte[] content) throws IOException {
    ByteBuffer bytes =
        ByteBuffer.allocate(
            Math.toIntExact(Disk.wholeBlocks(HEADER_BYTES + (long) content.length)));
    bytes.putInt(0).putInt(content.length).put(content);
    bytes.putInt(0, checksum(bytes, content.length));
    file.write(bytes.clear(), 0);
  }

  /** The content, or null if it fails its checksum. */
  public static @Nullable ByteBuffer read(Disk disk, String name) throws IOException {
    try (Disk.File file = disk.open(name)) {
      ByteBuffer bytes = ByteBuffer.allocate(Math.toIntExact(Disk.wholeBlocks(file.size())));
      file.read(bytes, 0);
      if (bytes.position() < HEADER_BYTES) return null;
      int length = bytes.getInt(CHECKED_FROM);
      boolean intact =
          length >= 0
              && length <= bytes.position() - HEADER_BYTES
              && bytes.getInt(0) == checksum(bytes, length);
      return intact ? bytes.slice(HEADER_BYTES, length) : null;
    }
  }

  private static int checksum(ByteBuffer bytes, int contentLength) {
    var checksum = new CRC32C();
    checksum.update(bytes.slice(CHECKED_FROM, HEADER_BYTES - CHECKED_FROM + contentLength));
    return (int) checksum.getValue();
  }
}
