package io.letomq.journal.internal.segment;

import io.letomq.core.message.BinaryReader;
import io.letomq.journal.internal.disk.ReadWindow;
import io.letomq.journal.internal.index.Frame;
import io.letomq.journal.internal.index.IndexUpdate;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Frame} as read back. Its bytes are valid only until its {@link ReadWindow} is read
 * again.
 */
public record StoredFrame(long offset, int checksum, ByteBuffer bytes) {
  /** The frame at the offset, or null unless an intact one ends by the limit. */
  public static @Nullable StoredFrame read(ReadWindow window, long offset, long limit, int salt)
      throws IOException {
    ByteBuffer header = window.read(offset, Frame.HEADER_BYTES);
    if (header.limit() < Frame.HEADER_BYTES) return null;
    int length = header.getInt(0);
    int updateLength = header.getInt(Frame.FACT_LENGTH_AT);
    if (updateLength <= 0
        || updateLength > (long) length - Frame.HEADER_BYTES
        || length > limit - offset) return null;
    ByteBuffer bytes = window.read(offset, length);
    if (bytes.limit() < length) return null;
    var checksum = new CRC32C();
    checksum.update(bytes.slice(Frame.FACT_LENGTH_AT, length - Frame.FACT_LENGTH_AT));
    int found = (int) checksum.getValue();
    return (found ^ salt) == bytes.getInt(Frame.CHECKSUM_AT)
        ? new StoredFrame(offset, found, bytes)
        : null;
  }

  public int length() {
    return bytes.limit();
  }

  public IndexUpdate update() {
    return IndexUpdate.read(new BinaryReader(bytes.slice(Frame.HEADER_BYTES, updateLength())));
  }

  byte[] updateBytes() {
    return copy(Frame.HEADER_BYTES, updateLength());
  }

  public BinaryReader payload() {
    return new BinaryReader(bytes.slice(payloadAt(), length() - payloadAt()));
  }

  public byte[] payloadBytes() {
    return copy(payloadAt(), length() - payloadAt());
  }

  private int updateLength() {
    return bytes.getInt(Frame.FACT_LENGTH_AT);
  }

  private int payloadAt() {
    return Frame.HEADER_BYTES + updateLength();
  }

  private byte[] copy(int from, int length) {
    byte[] copy = new byte[length];
    bytes.get(from, copy);
    return copy;
  }
}
