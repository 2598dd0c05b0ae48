package io.letomq.coreprotocol.internal.wire;

import io.letomq.core.message.MalformedMessageException;
import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Values that carry their type: properties, and the bodies of map and stream messages. */
public final class TypedValues {
  private static final byte NULL = 0;
  private static final byte BOOLEAN = 2;
  private static final byte BYTE = 3;
  public static final byte BYTES = 4;
  private static final byte SHORT = 5;
  private static final byte INT = 6;
  private static final byte LONG = 7;
  private static final byte FLOAT = 8;
  private static final byte DOUBLE = 9;
  public static final byte STRING = 10;
  private static final byte CHAR = 11;

  private TypedValues() {}

  /** Reads the start of a map, and returns the number of entries that follow. */
  public static int readMapSize(ByteBuf in) {
    return in.readBoolean() ? CoreTypes.readLength(in) : 0;
  }

  public static Map<String, @Nullable Object> readMap(ByteBuf in) {
    Map<String, @Nullable Object> map = new LinkedHashMap<>();
    for (int left = readMapSize(in); left > 0; left--) map.put(CoreTypes.readName(in), read(in));
    return map;
  }

  public static void writeMap(ByteBuf out, Map<String, @Nullable Object> map) {
    out.writeBoolean(!map.isEmpty());
    if (map.isEmpty()) return;
    out.writeInt(map.size());
    map.forEach(
        (name, value) -> {
          CoreTypes.writeName(out, name);
          write(out, value);
        });
  }

  /** Reads to the end. */
  public static List<@Nullable Object> readStream(ByteBuf in) {
    List<@Nullable Object> items = new ArrayList<>();
    while (in.isReadable()) items.add(readItem(in));
    return items;
  }

  /** In a stream a string is an optional text, which also stands for null. */
  public static @Nullable Object readItem(ByteBuf in) {
    boolean isString = in.getByte(in.readerIndex()) == STRING;
    return isString ? CoreTypes.readOptionalText(in.skipBytes(1)) : read(in);
  }

  public static void writeItem(ByteBuf out, @Nullable Object item) {
    if (item == null || item instanceof String)
      CoreTypes.writeOptionalText(out.writeByte(STRING), (String) item);
    else write(out, item);
  }

  public static @Nullable Object read(ByteBuf in) {
    byte type = in.readByte();
    return switch (type) {
      case NULL -> null;
      case BOOLEAN -> in.readBoolean();
      case BYTE -> in.readByte();
      case BYTES -> CoreTypes.readBytes(in);
      case SHORT -> in.readShort();
      case INT -> in.readInt();
      case LONG -> in.readLong();
      case FLOAT -> in.readFloat();
      case DOUBLE -> in.readDouble();
      case STRING -> CoreTypes.readName(in);
      case CHAR -> in.readChar();
      default -> throw unknown(type);
    };
  }

  /** Passes over a value, checking all that {@link #read} checks. */
  public static void skip(ByteBuf in) {
    byte type = in.readByte();
    in.skipBytes(
        switch (type) {
          case NULL -> 0;
          case BOOLEAN, BYTE -> 1;
          case SHORT, CHAR -> 2;
          case INT, FLOAT -> 4;
          case LONG, DOUBLE -> 8;
          case BYTES -> CoreTypes.readLength(in);
          case STRING -> CoreTypes.readNameLength(in);
          default -> throw unknown(type);
        });
  }

  public static void write(ByteBuf out, @Nullable Object value) {
    if (value == null) out.writeByte(NULL);
    else if (value instanceof String text) CoreTypes.writeName(out.writeByte(STRING), text);
    else if (value instanceof Boolean flag) out.writeByte(BOOLEAN).writeBoolean(flag);
    else if (value instanceof Byte number) out.writeByte(BYTE).writeByte(number);
    else if (value instanceof Short number) out.writeByte(SHORT).writeShort(number);
    else if (value instanceof Integer number) out.writeByte(INT).writeInt(number);
    else if (value instanceof Long number) out.writeByte(LONG).writeLong(number);
    else if (value instanceof Float number) out.writeByte(FLOAT).writeFloat(number);
    else if (value instanceof Double number) out.writeByte(DOUBLE).writeDouble(number);
    else if (value instanceof Character character) out.writeByte(CHAR).writeChar(character);
    else if (value instanceof byte[] bytes) CoreTypes.writeBytes(out.writeByte(BYTES), bytes);
    else
      throw new MalformedMessageException(
          "Core has no type for a " + value.getClass().getSimpleName());
  }

  private static ProtocolViolation unknown(byte type) {
    return new ProtocolViolation("a value has the unknown type " + type);
  }
}
