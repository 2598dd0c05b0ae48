package io.letomq.amqpcodec.types;

/** The format codes of AMQP 1.0, part 1.6. The high four bits of a code give its value's width. */
public final class Codes {
  public static final int DESCRIBED = 0x00;
  public static final int NULL = 0x40;
  public static final int TRUE = 0x41;
  public static final int FALSE = 0x42;
  public static final int UINT_0 = 0x43;
  public static final int ULONG_0 = 0x44;
  public static final int LIST_0 = 0x45;
  public static final int UBYTE = 0x50;
  public static final int BYTE = 0x51;
  public static final int SMALL_UINT = 0x52;
  public static final int SMALL_ULONG = 0x53;
  public static final int SMALL_INT = 0x54;
  public static final int SMALL_LONG = 0x55;
  public static final int BOOLEAN = 0x56;
  public static final int USHORT = 0x60;
  public static final int SHORT = 0x61;
  public static final int UINT = 0x70;
  public static final int INT = 0x71;
  public static final int FLOAT = 0x72;
  public static final int CHAR = 0x73;
  public static final int DECIMAL_32 = 0x74;
  public static final int ULONG = 0x80;
  public static final int LONG = 0x81;
  public static final int DOUBLE = 0x82;
  public static final int TIMESTAMP = 0x83;
  public static final int DECIMAL_64 = 0x84;
  public static final int DECIMAL_128 = 0x94;
  public static final int UUID_128 = 0x98;
  public static final int BINARY_8 = 0xa0;
  public static final int STRING_8 = 0xa1;
  public static final int SYMBOL_8 = 0xa3;
  public static final int BINARY_32 = 0xb0;
  public static final int STRING_32 = 0xb1;
  public static final int SYMBOL_32 = 0xb3;
  public static final int LIST_8 = 0xc0;
  public static final int MAP_8 = 0xc1;
  public static final int LIST_32 = 0xd0;
  public static final int MAP_32 = 0xd1;
  public static final int ARRAY_8 = 0xe0;
  public static final int ARRAY_32 = 0xf0;

  /** The bit that distinguishes a four-byte size from a one-byte size. */
  static final int WIDE = 0x10;

  /** What {@link #fixedWidth} answers for a value that starts with its size. */
  static final int SIZED = -1;

  private Codes() {}

  public static boolean isBinary(int code) {
    return (code | WIDE) == BINARY_32;
  }

  public static boolean isString(int code) {
    return (code | WIDE) == STRING_32;
  }

  public static boolean isSymbol(int code) {
    return (code | WIDE) == SYMBOL_32;
  }

  public static boolean isList(int code) {
    return code == LIST_0 || (code | WIDE) == LIST_32;
  }

  public static boolean isMap(int code) {
    return (code | WIDE) == MAP_32;
  }

  public static boolean isArray(int code) {
    return (code | WIDE) == ARRAY_32;
  }

  /** The bytes that the value's size takes, and its count too if it has one. */
  public static int sizeWidth(int code) {
    return (code & WIDE) == 0 ? 1 : 4;
  }

  /** Whether the value holds other values. */
  public static boolean isCompound(int code) {
    return isList(code) || isMap(code) || isArray(code);
  }

  static int fixedWidth(int code) {
    return switch (code) {
      case NULL, TRUE, FALSE, UINT_0, ULONG_0, LIST_0 -> 0;
      case UBYTE, BYTE, SMALL_UINT, SMALL_ULONG, SMALL_INT, SMALL_LONG, BOOLEAN -> 1;
      case USHORT, SHORT -> 2;
      case UINT, INT, FLOAT, CHAR, DECIMAL_32 -> 4;
      case ULONG, LONG, DOUBLE, TIMESTAMP, DECIMAL_64 -> 8;
      case DECIMAL_128, UUID_128 -> 16;
      case BINARY_8, STRING_8, SYMBOL_8, BINARY_32, STRING_32, SYMBOL_32 -> SIZED;
      case LIST_8, MAP_8, LIST_32, MAP_32, ARRAY_8, ARRAY_32 -> SIZED;
      default -> throw new DecodeException("0x%02x is not an AMQP format code".formatted(code));
    };
  }
}
