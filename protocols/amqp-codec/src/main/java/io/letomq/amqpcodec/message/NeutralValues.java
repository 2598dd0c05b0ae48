package io.letomq.amqpcodec.message;

import io.letomq.amqpcodec.types.Binary;
import io.letomq.amqpcodec.types.Char;
import io.letomq.amqpcodec.types.Codes;
import io.letomq.amqpcodec.types.Decimal;
import io.letomq.amqpcodec.types.Decoder;
import io.letomq.amqpcodec.types.Described;
import io.letomq.amqpcodec.types.Symbol;
import io.letomq.amqpcodec.types.Unsigned;
import io.letomq.amqpcodec.types.ValueArray;
import io.letomq.core.message.MalformedMessageException;
import io.letomq.transport.body.Texts;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Maps values between AMQP's types and those of the neutral model. */
final class NeutralValues {
  private NeutralValues() {}

  /** The nearest neutral value, or null for null and for whatever holds other values. */
  static @Nullable Object simple(@Nullable Object value) {
    if (value instanceof String || value instanceof Number || value instanceof Boolean) {
      return value;
    } else if (value instanceof Binary binary) {
      return binary.bytes();
    } else if (value instanceof Unsigned unsigned) {
      return widened(unsigned);
    } else if (value instanceof Symbol || value instanceof UUID) {
      return value.toString();
    } else if (value instanceof Instant instant) {
      return instant.toEpochMilli();
    } else if (value instanceof Decimal decimal) {
      return decimal.bits().bytes();
    } else if (value instanceof Char character) {
      return character(character.codePoint());
    } else if (value instanceof Described described) {
      return simple(described.value());
    }
    return null;
  }

  /** Reads a map's simple values. */
  static Map<String, Object> simpleValues(Decoder entries) {
    var values = new LinkedHashMap<String, Object>();
    while (entries.hasNext()) {
      String key = String.valueOf(entries.value());
      if (Codes.isCompound(entries.peek()) || entries.peek() == Codes.DESCRIBED) {
        entries.skip();
        continue;
      }
      Object value = simple(entries.value());
      if (value != null) values.put(key, value);
    }
    return values;
  }

  /** Reads a value of a map or list body. */
  static @Nullable Object nested(Decoder in) {
    int code = in.peek();
    if (Codes.isMap(code)) return map(in.map());
    return Codes.isList(code) ? list(in.list()) : fromValue(in.value());
  }

  static Map<String, @Nullable Object> map(Decoder entries) {
    var map = new LinkedHashMap<String, @Nullable Object>();
    while (entries.hasNext()) map.put(name(entries.value()), nested(entries));
    return map;
  }

  static List<@Nullable Object> list(Decoder elements) {
    var list = new ArrayList<@Nullable Object>();
    while (elements.hasNext()) list.add(nested(elements));
    return list;
  }

  /** The AMQP value for a neutral one. */
  static @Nullable Object toAmqp(@Nullable Object value) {
    if (value instanceof byte[] bytes) {
      return new Binary(bytes);
    } else if (value instanceof Character character) {
      return new Char(character);
    } else if (value instanceof List<?> list) {
      return list.stream().map(NeutralValues::toAmqp).toList();
    } else if (value instanceof Map<?, ?> map) {
      return mapToAmqp(map);
    }
    return value;
  }

  /** A copy that the caller may add to. */
  static Map<Object, @Nullable Object> mapToAmqp(Map<?, ?> map) {
    var converted = new LinkedHashMap<Object, @Nullable Object>();
    map.forEach((key, mapped) -> converted.put(key, toAmqp(mapped)));
    return converted;
  }

  private static @Nullable Object fromValue(@Nullable Object value) {
    // A few bytes can stand for billions of elements that take no room.
    if (value instanceof ValueArray array && array.code() > Codes.LIST_0)
      return array.elements().stream().map(NeutralValues::fromValue).toList();
    if (value instanceof Described described) {
      return fromValue(described.value());
    } else if (value instanceof List<?> list) {
      return list.stream().map(NeutralValues::fromValue).toList();
    } else if (value instanceof Map<?, ?> entries) {
      var map = new LinkedHashMap<String, @Nullable Object>();
      entries.forEach((key, mapped) -> map.put(name(key), fromValue(mapped)));
      return map;
    }
    Object simple = simple(value);
    if (simple == null && value != null) throw inexpressible();
    return simple;
  }

  static MalformedMessageException inexpressible() {
    return new MalformedMessageException("its body holds an AMQP type that other protocols lack");
  }

  /** A map's key, which other protocols know only as text. */
  static String name(@Nullable Object key) {
    Object simple = simple(key);
    if (simple == null) {
      throw new MalformedMessageException(
          "its body is a map with a key that is not a simple value");
    }
    return Texts.of(simple);
  }

  private static Object widened(Unsigned unsigned) {
    long bits = unsigned.bits();
    return switch (unsigned.code()) {
      case Codes.UBYTE -> Short.valueOf((short) bits);
      case Codes.USHORT -> Integer.valueOf((int) bits);
      default -> bits < 0 ? (Object) unsigned.toString() : (Object) bits;
    };
  }

  private static Object character(int codePoint) {
    if (Character.isBmpCodePoint(codePoint)) return (char) codePoint;
    return Character.isValidCodePoint(codePoint)
        ? (Object) Character.toString(codePoint)
        : (Object) codePoint;
  }
}
