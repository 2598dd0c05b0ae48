package io.letomq.journal.internal.index;

import io.letomq.core.message.BinaryWriter;
import io.letomq.core.message.Message;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.zip.CRC32C;

/**
 * An update and its payload, ready to be written: the frame's length, its checksum, the update's
 * length, the update, the payload.
 *
 * @param head the frame's first bytes
 * @param tail the rest, which is a message's or a record's own array, so that it is copied only
 *     once
 */
public record Frame(IndexUpdate update, byte[] head, byte[] tail, int checksum) {
  public static final int CHECKSUM_AT = 4;
  public static final int FACT_LENGTH_AT = 8;
  public static final int HEADER_BYTES = 12;
  private static final byte[] NOTHING = {};

  public static Frame of(IndexUpdate update) {
    return of(update, NOTHING);
  }

  public static Frame of(IndexUpdate update, byte[] payload) {
    BinaryWriter head = begin(update, 48);
    return finish(update, head, head.length(), payload);
  }

  public static Frame of(IndexUpdate update, Message message) {
    BinaryWriter head = begin(update, 160);
    int updateEnd = head.length();
    return finish(update, head.messagePrefix(message), updateEnd, message.bytes());
  }

  private static BinaryWriter begin(IndexUpdate update, int expectedBytes) {
    var head = new BinaryWriter(expectedBytes).raw(new byte[HEADER_BYTES]);
    update.writeTo(head);
    return head;
  }

  private static Frame finish(
      IndexUpdate update, BinaryWriter written, int updateEnd, byte[] tail) {
    byte[] head = written.toByteArray();
    ByteBuffer.wrap(head)
        .putInt(0, Math.addExact(head.length, tail.length))
        .putInt(FACT_LENGTH_AT, updateEnd - HEADER_BYTES);
    var checksum = new CRC32C();
    checksum.update(head, FACT_LENGTH_AT, head.length - FACT_LENGTH_AT);
    checksum.update(tail, 0, tail.length);
    return new Frame(update, head, tail, (int) checksum.getValue());
  }

  /**
   * What a frame's checksum is XORed with on disk. It ties the frame to its place, and no sender
   * can know it.
   */
  public static int salt(long journalId, long location) {
    return Long.hashCode(journalId + location);
  }

  /** Fills in the checksum for that place, and returns the head. */
  public byte[] headAt(long journalId, long location) {
    ByteBuffer.wrap(head).putInt(CHECKSUM_AT, checksum ^ salt(journalId, location));
    return head;
  }

  public static long totalBytes(List<Frame> frames) {
    long bytes = 0;
    for (Frame frame : frames) bytes += frame.length();
    return bytes;
  }

  public int length() {
    return head.length + tail.length;
  }
}
