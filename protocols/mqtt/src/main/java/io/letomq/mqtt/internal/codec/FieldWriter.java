package io.letomq.mqtt.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.core.message.MalformedMessageException;
import it.unimi.dsi.fastutil.io.FastByteArrayOutputStream;
import java.util.Arrays;

/**
 * Writes MQTT's data types. A value that they cannot hold, which can only have come from another
 * protocol, is a {@link MalformedMessageException}.
 */
public final class FieldWriter {
  static final int MAX_VARIABLE = 268_435_455;
  private static final int MAX_FIELD_BYTES = 0xFFFF;

  private final FastByteArrayOutputStream out = new FastByteArrayOutputStream(64);

  public FieldWriter oneByte(int value) {
    out.write(value);
    return this;
  }

  FieldWriter twoBytes(int value) {
    return oneByte(value >> 8).oneByte(value);
  }

  FieldWriter fourBytes(long value) {
    return twoBytes((int) (value >> 16)).twoBytes((int) value);
  }

  FieldWriter variable(long value) {
    if (value > MAX_VARIABLE) {
      throw new MalformedMessageException(
          "it has %d bytes, and MQTT carries at most %d".formatted(value, MAX_VARIABLE));
    }
    long rest = value;
    for (; rest > 0x7F; rest >>= 7) oneByte((int) (rest | 0x80));
    return oneByte((int) rest);
  }

  public FieldWriter text(String text) {
    return binary(text.getBytes(UTF_8));
  }

  FieldWriter binary(byte[] bytes) {
    if (bytes.length > MAX_FIELD_BYTES) {
      throw new MalformedMessageException(
          "a property has %d bytes, and MQTT carries at most %d"
              .formatted(bytes.length, MAX_FIELD_BYTES));
    }
    return twoBytes(bytes.length).raw(bytes);
  }

  FieldWriter raw(byte[] bytes) {
    out.write(bytes, 0, bytes.length);
    return this;
  }

  int length() {
    return out.length;
  }

  public byte[] toBytes() {
    return Arrays.copyOf(out.array, out.length);
  }

  /** What was written, followed by these bytes. */
  public byte[] toBytes(byte[] last) {
    byte[] bytes = Arrays.copyOf(out.array, out.length + last.length);
    System.arraycopy(last, 0, bytes, out.length, last.length);
    return bytes;
  }
}
