package io.letomq.core.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads what {@link BinaryWriter} wrote. Damage of any kind is a {@link MalformedMessageException}.
 */
public final class BinaryReader {
  private static final int MAX_DEPTH = 64;

  private final ByteBuffer in;

  /** Reads from the buffer's position, and moves it. */
  public BinaryReader(ByteBuffer in) {
    this.in = in;
  }

  public BinaryReader(byte[] bytes) {
    this(ByteBuffer.wrap(bytes));
  }

  public int position() {
    return in.position();
  }

  public boolean hasRemaining() {
    return in.hasRemaining();
  }

  public long number() {
    long value = 0;
    for (int shift = 0; shift < Long.SIZE && in.hasRemaining(); shift += 7) {
      byte next = in.get();
      value |= (next & 0x7FL) << shift;
      if (next >= 0) return value;
    }
    throw damaged("a number does not end");
  }

  /** A count of bytes or items, which cannot exceed the bytes that are left. */
  public int length() {
    long length = number();
    if (length < 0 || length > in.remaining()) throw damaged("a length runs past the end");
    return (int) length;
  }

  public boolean flag() {
    return number() != 0;
  }

  public byte[] bytes() {
    byte[] bytes = new byte[length()];
    in.get(bytes);
    return bytes;
  }

  public String text() {
    return new String(bytes(), UTF_8);
  }

  public @Nullable Object value() {
    return value(0);
  }

  /** A value that is text or null. */
  public @Nullable String optionalText() {
    Object value = value();
    if (value == null || value instanceof String) return (String) value;
    throw damaged("a text is of another type");
  }

  public Map<String, @Nullable Object> map() {
    return map(0);
  }

  /** A map without nulls. */
  public Map<String, Object> properties() {
    int size = length();
    if (size == 0) return Map.of();
    Map<String, Object> properties = new LinkedHashMap<>();
    for (int i = 0; i < size; i++) {
      String name = text();
      Object value = value();
      if (value != null) properties.put(name, value);
    }
    return properties;
  }

  public List<@Nullable Object> list() {
    return list(0);
  }

  /** A count, and then so many items. */
  public <T> List<T> listOf(Supplier<T> item) {
    List<T> items = new ArrayList<>();
    for (int left = length(); left > 0; left--) items.add(item.get());
    return items;
  }

  public UUID id() {
    return new UUID(number(), number());
  }

  public @Nullable UUID optionalId() {
    return flag() ? id() : null;
  }

  public Destination destination() {
    String name = text();
    long type = number();
    return new Destination(
        name, type == 0 ? null : type == 1 ? RoutingType.ANYCAST : RoutingType.MULTICAST, flag());
  }

  public Header header() {
    return new Header(
        destination(),
        flag(),
        (int) number(),
        number(),
        number(),
        optionalText(),
        (int) number(),
        optionalText(),
        properties());
  }

  public Message message(MessageFormats formats) {
    long id = number();
    long enqueuedAtMs = number();
    MessageFormat format = formats.named(text());
    Header header = header();
    LargeBody large = flag() ? new LargeBody(number(), number()) : null;
    return new Message(id, enqueuedAtMs, format, header, bytes(), large);
  }

  private @Nullable Object value(int depth) {
    if (depth > MAX_DEPTH) throw damaged("values nest deeper than " + MAX_DEPTH);
    return switch ((int) number()) {
      case BinaryWriter.NULL -> null;
      case BinaryWriter.FALSE -> false;
      case BinaryWriter.TRUE -> true;
      case BinaryWriter.BYTE -> (byte) number();
      case BinaryWriter.SHORT -> (short) number();
      case BinaryWriter.INT -> (int) number();
      case BinaryWriter.LONG -> number();
      case BinaryWriter.FLOAT -> Float.intBitsToFloat((int) number());
      case BinaryWriter.DOUBLE -> Double.longBitsToDouble(number());
      case BinaryWriter.CHAR -> (char) number();
      case BinaryWriter.TEXT -> text();
      case BinaryWriter.BYTES -> bytes();
      case BinaryWriter.MAP -> map(depth + 1);
      case BinaryWriter.LIST -> list(depth + 1);
      default -> throw damaged("a value has an unknown type");
    };
  }

  private Map<String, @Nullable Object> map(int depth) {
    Map<String, @Nullable Object> map = new LinkedHashMap<>();
    for (int left = length(); left > 0; left--) map.put(text(), value(depth));
    return map;
  }

  private List<@Nullable Object> list(int depth) {
    List<@Nullable Object> list = new ArrayList<>();
    for (int left = length(); left > 0; left--) list.add(value(depth));
    return list;
  }

  private MalformedMessageException damaged(String what) {
    return new MalformedMessageException("damaged at byte " + in.position() + ": " + what);
  }
}
