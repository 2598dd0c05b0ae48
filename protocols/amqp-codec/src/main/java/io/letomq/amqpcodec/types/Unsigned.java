package io.letomq.amqpcodec.types;

/** A ubyte, ushort, uint or ulong, told apart by the format code of its full-width encoding. */
public record Unsigned(int code, long bits) implements Comparable<Unsigned> {

  public static Unsigned uint(long value) {
    return new Unsigned(Codes.UINT, value);
  }

  public static Unsigned ulong(long bits) {
    return new Unsigned(Codes.ULONG, bits);
  }

  @Override
  public int compareTo(Unsigned other) {
    return code == other.code ? Long.compareUnsigned(bits, other.bits) : code - other.code;
  }

  @Override
  public String toString() {
    return Long.toUnsignedString(bits);
  }
}
