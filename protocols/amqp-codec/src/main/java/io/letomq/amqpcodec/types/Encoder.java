package io.letomq.amqpcodec.types;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Appends encoded values to a buffer. {@link #composite} and {@link #map} return an encoder for the
 * inside, which must be {@linkplain #end ended} before its parent is used again.
 */
public final class Encoder {
  private static final int BYTE_MAX = 0xff;

  /** The types whose format code does not depend on the value. */
  private static final Map<Class<?>, Integer> CODES_BY_CLASS =
      Map.of(
          Byte.class, Codes.BYTE,
          Short.class, Codes.SHORT,
          Float.class, Codes.FLOAT,
          Double.class, Codes.DOUBLE,
          Instant.class, Codes.TIMESTAMP,
          UUID.class, Codes.UUID_128,
          Char.class, Codes.CHAR,
          ValueArray.class, Codes.ARRAY_32,
          Described.class, Codes.DESCRIBED);

  private final ByteBuf out;
  private final int sizeIndex;
  private final boolean dropsTrailingNulls;
  private int count;
  private int trailingNulls;

  public Encoder(ByteBuf out) {
    this(out, -1, false);
  }

  private Encoder(ByteBuf out, int sizeIndex, boolean dropsTrailingNulls) {
    this.out = out;
    this.sizeIndex = sizeIndex;
    this.dropsTrailingNulls = dropsTrailingNulls;
  }

  public Encoder absent() {
    out.writeByte(Codes.NULL);
    count++;
    trailingNulls++;
    return this;
  }

  public Encoder bool(boolean value) {
    return code(value ? Codes.TRUE : Codes.FALSE);
  }

  /** Writes a boolean field whose default is false. */
  public Encoder flag(boolean value) {
    return value ? code(Codes.TRUE) : absent();
  }

  public Encoder ubyte(int value) {
    code(Codes.UBYTE).out.writeByte(value);
    return this;
  }

  /** Writes a ushort, or null for a negative value. */
  public Encoder ushort(int value) {
    if (value < 0) return absent();
    code(Codes.USHORT).out.writeShort(value);
    return this;
  }

  /** Writes a uint, or null for a negative value. */
  public Encoder uint(long value) {
    if (value < 0) return absent();
    if (value == 0) {
      code(Codes.UINT_0);
    } else if (value <= BYTE_MAX) {
      code(Codes.SMALL_UINT).out.writeByte((int) value);
    } else {
      code(Codes.UINT).out.writeInt((int) value);
    }
    return this;
  }

  /** Writes a timestamp, or null for zero. */
  public Encoder timestampMillis(long value) {
    if (value == 0) return absent();
    code(Codes.TIMESTAMP).out.writeLong(value);
    return this;
  }

  /** Writes the four bytes of {@code value} as binary data. */
  public Encoder binaryOf(int value) {
    code(Codes.BINARY_8).out.writeByte(Integer.BYTES).writeInt(value);
    return this;
  }

  public Encoder symbol(@Nullable String name) {
    return name == null ? absent() : value(new Symbol(name));
  }

  /** Writes an array of symbols, or null for none. */
  public Encoder symbols(List<String> names) {
    return names.isEmpty()
        ? absent()
        : value(
            new ValueArray(List.of(), Codes.SYMBOL_32, names.stream().map(Symbol::new).toList()));
  }

  /** Writes a map with symbols for keys, or null for an empty one. */
  public Encoder symbolMap(Map<String, ? extends @Nullable Object> map) {
    if (map.isEmpty()) return absent();
    Encoder entries = map();
    map.forEach((key, value) -> entries.symbol(key).value(value));
    entries.end();
    return this;
  }

  /** Writes a value that knows its own encoding, or null. */
  public Encoder encodable(@Nullable Encodable value) {
    if (value == null) return absent();
    value.encode(this);
    return this;
  }

  /** Copies one value that is already encoded. */
  public Encoder encoded(byte[] bytes, int from, int to) {
    code(bytes[from]).out.writeBytes(bytes, from + 1, to - from - 1);
    return this;
  }

  /** Starts a binary or string value whose content the caller supplies. */
  public void contentHeader(int wideCode, long size) {
    code(wideCode).out.writeInt((int) size);
  }

  /** Describes the value that is written next. */
  public Encoder descriptor(Descriptor descriptor) {
    out.writeByte(Codes.DESCRIBED);
    if (descriptor.code() <= BYTE_MAX) {
      out.writeByte(Codes.SMALL_ULONG).writeByte((int) descriptor.code());
    } else {
      out.writeByte(Codes.ULONG).writeLong(descriptor.code());
    }
    return this;
  }

  /** Writes a composite type that has no fields. */
  public void emptyComposite(Descriptor descriptor) {
    descriptor(descriptor).code(Codes.LIST_0);
  }

  /** Starts a described list, from whose end null fields are left off. */
  public Encoder composite(Descriptor descriptor) {
    return descriptor(descriptor).code(Codes.LIST_32).inside(true);
  }

  public Encoder map() {
    return code(Codes.MAP_32).inside(false);
  }

  public void end() {
    if (dropsTrailingNulls) {
      out.writerIndex(out.writerIndex() - trailingNulls);
      count -= trailingNulls;
    }
    out.setInt(sizeIndex, out.writerIndex() - sizeIndex - Integer.BYTES);
    out.setInt(sizeIndex + Integer.BYTES, count);
  }

  /**
   * Writes null, a boxed boolean or number, a {@link String}, {@link UUID}, {@link Instant}, {@link
   * List}, {@link Map} or {@link Encodable}, or one of this package's value types.
   */
  public Encoder value(@Nullable Object value) {
    if (value == null) return absent();
    if (value instanceof Encodable encodable) return encodable(encodable);
    int code = codeFor(value);
    code(code).content(code, value);
    return this;
  }

  private Encoder code(int code) {
    out.writeByte(code);
    count++;
    trailingNulls = 0;
    return this;
  }

  private Encoder inside(boolean dropsNulls) {
    var inside = new Encoder(out, out.writerIndex(), dropsNulls);
    out.writeLong(0);
    return inside;
  }

  private static int codeFor(Object value) {
    if (value instanceof String text) {
      return sized(Codes.STRING_8, ByteBufUtil.utf8Bytes(text));
    } else if (value instanceof Symbol symbol) {
      return sized(Codes.SYMBOL_8, ByteBufUtil.utf8Bytes(symbol.name()));
    } else if (value instanceof Binary binary) {
      return sized(Codes.BINARY_8, binary.bytes().length);
    } else if (value instanceof Boolean flag) {
      return flag ? Codes.TRUE : Codes.FALSE;
    } else if (value instanceof Integer number) {
      return number.intValue() == number.byteValue() ? Codes.SMALL_INT : Codes.INT;
    } else if (value instanceof Long number) {
      return number.longValue() == number.byteValue() ? Codes.SMALL_LONG : Codes.LONG;
    } else if (value instanceof Unsigned unsigned) {
      return unsigned.code();

    } else if (value instanceof Decimal decimal) {
      return switch (decimal.bits().bytes().length) {
        case 4 -> Codes.DECIMAL_32;
        case 8 -> Codes.DECIMAL_64;
        default -> Codes.DECIMAL_128;
      };
    } else if (value instanceof List) {
      return Codes.LIST_32;
    } else if (value instanceof Map) {
      return Codes.MAP_32;
    }
    Integer code = CODES_BY_CLASS.get(value.getClass());
    if (code != null) return code;
    throw new IllegalArgumentException("AMQP has no type for " + value.getClass().getName());
  }

  private static int sized(int narrowCode, int size) {
    return size <= BYTE_MAX ? narrowCode : narrowCode | Codes.WIDE;
  }

  private void content(int code, Object value) {
    switch (code) {
      case Codes.TRUE, Codes.FALSE -> {}
      case Codes.DESCRIBED -> {
        var described = (Described) value;
        new Encoder(out).value(described.descriptor()).value(described.value());
      }
      case Codes.BOOLEAN -> out.writeBoolean((Boolean) value);
      case Codes.FLOAT -> out.writeFloat((Float) value);
      case Codes.DOUBLE -> out.writeDouble((Double) value);
      case Codes.CHAR -> out.writeInt(((Char) value).codePoint());
      case Codes.TIMESTAMP -> out.writeLong(((Instant) value).toEpochMilli());
      case Codes.UUID_128 -> {
        var uuid = (UUID) value;
        out.writeLong(uuid.getMostSignificantBits()).writeLong(uuid.getLeastSignificantBits());
      }
      case Codes.DECIMAL_32, Codes.DECIMAL_64, Codes.DECIMAL_128 ->
          out.writeBytes(((Decimal) value).bits().bytes());
      case Codes.BINARY_8, Codes.BINARY_32 -> sizedBytes(code, ((Binary) value).bytes());
      case Codes.STRING_8, Codes.STRING_32, Codes.SYMBOL_8, Codes.SYMBOL_32 ->
          sizedBytes(code, value.toString().getBytes(UTF_8));
      case Codes.LIST_32 -> {
        Encoder elements = inside(false);
        ((List<?>) value).forEach(elements::value);
        elements.end();
      }
      case Codes.MAP_32 -> {
        Encoder entries = inside(false);
        ((Map<?, ?>) value).forEach((key, mapped) -> entries.value(key).value(mapped));
        entries.end();
      }
      case Codes.ARRAY_32 -> inside(false).arrayElements((ValueArray) value);
      default ->
          bits(
              Codes.fixedWidth(code),
              value instanceof Unsigned unsigned ? unsigned.bits() : ((Number) value).longValue());
    }
  }

  private void arrayElements(ValueArray array) {
    for (Object descriptor : array.descriptors()) {
      out.writeByte(Codes.DESCRIBED);
      value(descriptor);
    }
    out.writeByte(array.code());
    if (Codes.fixedWidth(array.code()) != 0) {
      for (Object element : array.elements()) content(array.code(), requireNonNull(element));
    }
    count = array.elements().size();
    end();
  }

  private void sizedBytes(int code, byte[] bytes) {
    bits(Codes.sizeWidth(code), bytes.length);
    out.writeBytes(bytes);
  }

  private void bits(int width, long bits) {
    switch (width) {
      case 1 -> out.writeByte((int) bits);
      case 2 -> out.writeShort((int) bits);
      case 4 -> out.writeInt((int) bits);
      default -> out.writeLong(bits);
    }
  }
}
