package io.letomq.core.message;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A message: its sender's bytes, their format, and a header. It is immutable and shared between
 * threads, so nobody may write to the array.
 *
 * <p>The sender's bytes are {@link #bytes()} followed, in a large message, by {@link #largeBody()}.
 * The first part always holds all that {@link MessageFormat#envelope} reads.
 *
 * @param id unique within a store. A message gets a new one whenever it is moved
 */
public record Message(
    long id,
    long enqueuedAtMs,
    MessageFormat format,
    Header header,
    byte[] bytes,
    @Nullable LargeBody largeBody) {
  /** A protocol hands over a longer message in pieces, as an upload. */
  public static final int MAX_INLINE_BYTES = 1024 * 1024;

  /** A message as it arrives: the broker gives it an id and a time. */
  public static Message of(MessageFormat format, Header header, byte[] bytes) {
    return new Message(0, 0, format, header, bytes, null);
  }

  /** The length of the sender's bytes, the large body included. */
  public long size() {
    return bytes.length + (largeBody == null ? 0 : largeBody.size());
  }

  /** Decodes on each call. */
  public Envelope envelope() {
    return format.envelope(this);
  }

  /** Decodes on each call. A large message must be assembled first. */
  public Body body() {
    if (largeBody != null)
      throw new MalformedMessageException(
          "the body is " + largeBody.size() + " bytes and can only be streamed");
    return format.body(this);
  }

  public Message withHeader(Header value) {
    return new Message(id, enqueuedAtMs, format, value, bytes, largeBody);
  }

  public Message withIdentity(long newId, long atMs) {
    return new Message(newId, atMs, format, header, bytes, largeBody);
  }

  public Message withContent(byte[] newBytes, @Nullable LargeBody newLargeBody) {
    return new Message(id, enqueuedAtMs, format, header, newBytes, newLargeBody);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Message that
        && id == that.id
        && enqueuedAtMs == that.enqueuedAtMs
        && format.name().equals(that.format.name())
        && header.equals(that.header)
        && Arrays.equals(bytes, that.bytes)
        && Objects.equals(largeBody, that.largeBody);
  }

  @Override
  public int hashCode() {
    return Long.hashCode(id);
  }

  @Override
  public String toString() {
    return "%s message %d of %d bytes".formatted(format.name(), id, size());
  }
}
