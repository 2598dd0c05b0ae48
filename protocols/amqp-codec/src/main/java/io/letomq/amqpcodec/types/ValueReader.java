package io.letomq.amqpcodec.types;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Builds the Java object for an encoded value of any type. */
final class ValueReader {
  /** Keys of mixed types have no order, so those whose hashes collide take quadratic time. */
  private static final int MAP_ENTRIES_MAX = 1000;

  private ValueReader() {}

  static @Nullable Object read(Decoder in, int code) {
    return switch (code) {
      case Codes.DESCRIBED -> described(in);
      case Codes.NULL -> null;
      case Codes.TRUE -> true;
      case Codes.FALSE -> false;
      case Codes.BOOLEAN -> in.bits(1) != 0;
      case Codes.UBYTE, Codes.USHORT -> new Unsigned(code, in.bits(Codes.fixedWidth(code)));
      case Codes.UINT_0, Codes.SMALL_UINT, Codes.UINT ->
          Unsigned.uint(in.bits(Codes.fixedWidth(code)));
      case Codes.ULONG_0, Codes.SMALL_ULONG, Codes.ULONG ->
          Unsigned.ulong(in.bits(Codes.fixedWidth(code)));
      case Codes.BYTE -> (byte) in.bits(1);
      case Codes.SHORT -> (short) in.bits(2);
      case Codes.SMALL_INT -> (int) (byte) in.bits(1);
      case Codes.INT -> (int) in.bits(4);
      case Codes.SMALL_LONG -> (long) (byte) in.bits(1);
      case Codes.LONG -> in.bits(8);
      case Codes.FLOAT -> Float.intBitsToFloat((int) in.bits(4));
      case Codes.DOUBLE -> Double.longBitsToDouble(in.bits(8));
      case Codes.DECIMAL_32, Codes.DECIMAL_64, Codes.DECIMAL_128 ->
          new Decimal(new Binary(in.bytes(Codes.fixedWidth(code))));
      case Codes.CHAR -> new Char((int) in.bits(4));
      case Codes.TIMESTAMP -> Instant.ofEpochMilli(in.bits(8));
      case Codes.UUID_128 -> new UUID(in.bits(8), in.bits(8));
      case Codes.BINARY_8, Codes.BINARY_32 -> new Binary(in.bytes(in.size(code)));
      case Codes.STRING_8, Codes.STRING_32 -> in.text(code);
      case Codes.SYMBOL_8, Codes.SYMBOL_32 -> new Symbol(in.text(code));
      case Codes.LIST_0, Codes.LIST_8, Codes.LIST_32 -> list(in.enter(code));
      case Codes.MAP_8, Codes.MAP_32 -> map(in.enter(code));
      case Codes.ARRAY_8, Codes.ARRAY_32 -> array(in.enter(code));
      default -> throw new DecodeException("0x%02x is not an AMQP format code".formatted(code));
    };
  }

  private static Described described(Decoder in) {
    in.descend();
    var described = new Described(read(in, in.rawCode()), read(in, in.rawCode()));
    in.ascend();
    return described;
  }

  private static List<@Nullable Object> list(Decoder elements) {
    var list = new ArrayList<@Nullable Object>();
    while (elements.hasNext()) list.add(elements.value());
    elements.requireEnd();
    return list;
  }

  private static Map<@Nullable Object, @Nullable Object> map(Decoder entries) {
    if (entries.count() / 2 > MAP_ENTRIES_MAX) {
      throw new DecodeException(
          "a map that the broker must read has more than " + MAP_ENTRIES_MAX + " entries");
    }
    var map = new LinkedHashMap<@Nullable Object, @Nullable Object>();
    while (entries.hasNext()) map.put(entries.value(), entries.value());
    entries.requireEnd();
    return map;
  }

  private static ValueArray array(Decoder in) {
    if (in.count() == 0 && in.isAtEnd()) return new ValueArray(List.of(), Codes.NULL, List.of());
    var descriptors = new ArrayList<@Nullable Object>();
    int code = in.rawCode();
    for (; code == Codes.DESCRIBED; code = in.rawCode()) {
      in.descend();
      descriptors.add(read(in, in.rawCode()));
    }
    List<@Nullable Object> elements = new ArrayList<>();
    if (Codes.fixedWidth(code) == 0) {
      // A few bytes can announce two billion of these.
      elements = Collections.<@Nullable Object>nCopies(in.count(), read(in, code));
    } else {
      while (elements.size() < in.count()) elements.add(read(in, code));
    }
    in.requireEnd();
    return new ValueArray(descriptors, code >= Codes.LIST_8 ? code | Codes.WIDE : code, elements);
  }
}
