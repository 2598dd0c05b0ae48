package io.letomq.journal.internal.segment;

import io.letomq.journal.internal.disk.Disk;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * What starts a group: the frames that one sync made durable, all or none.
 *
 * @param location where it stands in the journal, so that what is left in a reused file cannot pass
 *     for a group
 * @param floor the journal needs no segment below this location
 * @param framesChecksum of the frames' checksums, which ties them to this group
 */
public record GroupHeader(
    long journalId, long location, long floor, long framesBytes, int framesChecksum) {
  public static final int BYTES = 44;
  private static final int MAGIC = 0x4C65746F; // "Leto"
  private static final int CHECKED_BYTES = BYTES - Integer.BYTES;

  /** The room that a group takes. */
  public static long groupBytes(long framesBytes) {
    return Disk.wholeBlocks(BYTES + framesBytes);
  }

  /** The header at the start of the bytes, or null if there is no intact one. */
  static @Nullable GroupHeader parse(ByteBuffer bytes) {
    if (bytes.limit() < BYTES
        || bytes.getInt(0) != MAGIC
        || bytes.getInt(CHECKED_BYTES) != checksum(bytes)) return null;
    ByteBuffer in = bytes.duplicate().position(Integer.BYTES);
    return new GroupHeader(in.getLong(), in.getLong(), in.getLong(), in.getLong(), in.getInt());
  }

  public static void addFrameChecksum(CRC32C framesChecksum, int frameChecksum) {
    for (int shift = 24; shift >= 0; shift -= Byte.SIZE)
      framesChecksum.update(frameChecksum >>> shift);
  }

  /** Writes it at the start of a cleared buffer. */
  public void writeTo(ByteBuffer out) {
    out.putInt(MAGIC)
        .putLong(journalId)
        .putLong(location)
        .putLong(floor)
        .putLong(framesBytes)
        .putInt(framesChecksum);
    out.putInt(checksum(out));
  }

  private static int checksum(ByteBuffer header) {
    var checksum = new CRC32C();
    checksum.update(header.slice(0, CHECKED_BYTES));
    return (int) checksum.getValue();
  }
}
