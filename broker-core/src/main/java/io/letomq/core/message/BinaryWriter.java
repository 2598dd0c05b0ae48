package io.letomq.core.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import it.unimi.dsi.fastutil.io.FastByteArrayOutputStream;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Writes the broker's own binary forms; {@link BinaryReader} reads them. Stored data depends on
 * every byte.
 */
public final class BinaryWriter {
  static final int NULL = 0,
      FALSE = 1,
      TRUE = 2,
      BYTE = 3,
      SHORT = 4,
      INT = 5,
      LONG = 6,
      FLOAT = 7,
      DOUBLE = 8,
      CHAR = 9,
      TEXT = 10,
      BYTES = 11,
      MAP = 12,
      LIST = 13;

  private final FastByteArrayOutputStream out;

  public BinaryWriter(int expectedBytes) {
    out = new FastByteArrayOutputStream(expectedBytes);
  }

  /** Seven bits a byte, low bits first. A negative number takes ten bytes. */
  public BinaryWriter number(long value) {
    long rest = value;
    for (; (rest & ~0x7FL) != 0; rest >>>= 7) out.write((int) (rest | 0x80));
    out.write((int) rest);
    return this;
  }

  public BinaryWriter flag(boolean value) {
    return number(value ? 1 : 0);
  }

  /** The bytes alone, with no length. */
  public BinaryWriter raw(byte[] bytes) {
    out.write(bytes, 0, bytes.length);
    return this;
  }

  public BinaryWriter bytes(byte[] bytes) {
    return number(bytes.length).raw(bytes);
  }

  public BinaryWriter text(String text) {
    return bytes(text.getBytes(UTF_8));
  }

  /** A value of the neutral model, with its type. */
  public BinaryWriter value(@Nullable Object value) {
    if (value == null) return number(NULL);
    if (value instanceof String text) return number(TEXT).text(text);
    if (value instanceof Boolean flag) return number(flag ? TRUE : FALSE);
    if (value instanceof Byte number) return number(BYTE).number(number);
    if (value instanceof Short number) return number(SHORT).number(number);
    if (value instanceof Integer number) return number(INT).number(number);
    if (value instanceof Long number) return number(LONG).number(number);
    if (value instanceof Float number) return number(FLOAT).number(Float.floatToRawIntBits(number));
    if (value instanceof Double number)
      return number(DOUBLE).number(Double.doubleToRawLongBits(number));
    if (value instanceof Character character) return number(CHAR).number(character);
    if (value instanceof byte[] bytes) return number(BYTES).bytes(bytes);
    if (value instanceof Map<?, ?> map) return number(MAP).map(map);
    if (value instanceof List<?> list) return number(LIST).list(list);
    throw new IllegalArgumentException("a message cannot hold a " + value.getClass().getName());
  }

  /** In the order of the keys, so that equal maps give equal bytes. */
  public BinaryWriter map(Map<?, ?> map) {
    number(map.size());
    if (map.isEmpty()) return this;
    map.entrySet().stream()
        .sorted(Comparator.comparing(entry -> String.valueOf(entry.getKey())))
        .forEach(entry -> text(String.valueOf(entry.getKey())).value(entry.getValue()));
    return this;
  }

  public BinaryWriter list(List<?> list) {
    return listOf(list, this::value);
  }

  public BinaryWriter id(UUID id) {
    return number(id.getMostSignificantBits()).number(id.getLeastSignificantBits());
  }

  public BinaryWriter optionalId(@Nullable UUID id) {
    return id == null ? flag(false) : flag(true).id(id);
  }

  /** The count, and then each item as the writer puts it. */
  public <T> BinaryWriter listOf(List<T> items, Consumer<T> writer) {
    number(items.size());
    items.forEach(writer);
    return this;
  }

  public BinaryWriter destination(Destination destination) {
    RoutingType type = destination.routingType();
    return text(destination.name())
        .number(type == null ? 0 : type == RoutingType.ANYCAST ? 1 : 2)
        .flag(destination.temporary());
  }

  public BinaryWriter header(Header header) {
    return destination(header.destination())
        .flag(header.durable())
        .number(header.priority())
        .number(header.expiresAtMs())
        .number(header.deliverAtMs())
        .value(header.groupId())
        .number(header.groupSequence())
        .value(header.duplicateId())
        .map(header.notes());
  }

  /** All of a message up to its bytes, their length included: follow it with {@link #raw}. */
  public BinaryWriter messagePrefix(Message message) {
    number(message.id())
        .number(message.enqueuedAtMs())
        .text(message.format().name())
        .header(message.header());
    LargeBody large = message.largeBody();
    flag(large != null);
    if (large != null) number(large.id()).number(large.size());
    return number(message.bytes().length);
  }

  public BinaryWriter message(Message message) {
    return messagePrefix(message).raw(message.bytes());
  }

  public int length() {
    return out.length;
  }

  public byte[] toByteArray() {
    return Arrays.copyOf(out.array, out.length);
  }
}
