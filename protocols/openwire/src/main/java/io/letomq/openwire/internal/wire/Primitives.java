package io.letomq.openwire.internal.wire;

import static org.apache.activemq.util.MarshallingSupport.BIG_STRING_TYPE;
import static org.apache.activemq.util.MarshallingSupport.BOOLEAN_TYPE;
import static org.apache.activemq.util.MarshallingSupport.BYTE_ARRAY_TYPE;
import static org.apache.activemq.util.MarshallingSupport.BYTE_TYPE;
import static org.apache.activemq.util.MarshallingSupport.CHAR_TYPE;
import static org.apache.activemq.util.MarshallingSupport.DOUBLE_TYPE;
import static org.apache.activemq.util.MarshallingSupport.FLOAT_TYPE;
import static org.apache.activemq.util.MarshallingSupport.INTEGER_TYPE;
import static org.apache.activemq.util.MarshallingSupport.LIST_TYPE;
import static org.apache.activemq.util.MarshallingSupport.LONG_TYPE;
import static org.apache.activemq.util.MarshallingSupport.MAP_TYPE;
import static org.apache.activemq.util.MarshallingSupport.NULL;
import static org.apache.activemq.util.MarshallingSupport.SHORT_TYPE;
import static org.apache.activemq.util.MarshallingSupport.STRING_TYPE;

import io.letomq.core.message.MalformedMessageException;
import io.letomq.transport.body.Texts;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufOutputStream;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.activemq.util.MarshallingSupport;
import org.jspecify.annotations.Nullable;

/**
 * The typed values of properties, maps and streams. ActiveMQ's own reader would damage every
 * character beyond U+FFFF, so only the writing is the library's. A reader throws {@link
 * MalformedMessageException}, or {@link IndexOutOfBoundsException} at an early end.
 */
public final class Primitives {
  public static final int MAX_DEPTH = 64;

  private Primitives() {}

  /** In the neutral model: without nulls, and with a map or a list as JSON. */
  public static Map<String, Object> readProperties(ByteBuf in) {
    Map<String, Object> properties = new LinkedHashMap<>();
    try {
      for (int left = in.isReadable() ? in.readInt() : 0; left > 0; left--) {
        String name = readName(in);
        Object value = read(in);
        if (value != null) properties.put(name, Texts.isNested(value) ? Texts.json(value) : value);
      }
    } catch (IndexOutOfBoundsException cutShort) {
      throw new MalformedMessageException("its properties end in the middle of a value", cutShort);
    }
    return properties;
  }

  public static String readName(ByteBuf in) {
    return ModifiedUtf8.read(in, in.readUnsignedShort());
  }

  public static @Nullable Object read(ByteBuf in) {
    return read(in, 0);
  }

  public static Map<String, @Nullable Object> readMap(ByteBuf in) {
    return readMap(in, 0);
  }

  public static void writeName(ByteBuf out, String name) {
    byte[] bytes = ModifiedUtf8.bytesOf(name);
    if (bytes.length > Character.MAX_VALUE)
      throw new MalformedMessageException("a name in it is longer than 64 KiB");
    out.writeShort(bytes.length).writeBytes(bytes);
  }

  public static void write(ByteBuf out, @Nullable Object value) {
    try {
      MarshallingSupport.marshalPrimitive(
          new DataOutputStream(new ByteBufOutputStream(out)), value);
    } catch (IOException unknownType) {
      throw new MalformedMessageException("a value in it has no type in OpenWire", unknownType);
    }
  }

  public static byte[] bytesOf(Map<String, ? extends @Nullable Object> values) {
    ByteBuf out = Unpooled.buffer().writeInt(values.size());
    values.forEach(
        (name, value) -> {
          writeName(out, name);
          write(out, value);
        });
    return ByteBufUtil.getBytes(out);
  }

  public static MalformedMessageException tooDeep() {
    return new MalformedMessageException("its maps and lists nest deeper than " + MAX_DEPTH);
  }

  private static @Nullable Object read(ByteBuf in, int depth) {
    if (depth > MAX_DEPTH) throw tooDeep();
    return switch (in.readByte()) {
      case NULL -> null;
      case BOOLEAN_TYPE -> in.readBoolean();
      case BYTE_TYPE -> in.readByte();
      case CHAR_TYPE -> in.readChar();
      case SHORT_TYPE -> in.readShort();
      case INTEGER_TYPE -> in.readInt();
      case LONG_TYPE -> in.readLong();
      case FLOAT_TYPE -> in.readFloat();
      case DOUBLE_TYPE -> in.readDouble();
      case STRING_TYPE -> readName(in);
      case BIG_STRING_TYPE -> ModifiedUtf8.read(in, readLength(in));
      case BYTE_ARRAY_TYPE -> ByteBufUtil.getBytes(in.readSlice(readLength(in)));
      case MAP_TYPE -> readMap(in, depth + 1);
      case LIST_TYPE -> readList(in, depth + 1);
      default -> throw new MalformedMessageException("a value in it has an unknown type");
    };
  }

  private static Map<String, @Nullable Object> readMap(ByteBuf in, int depth) {
    Map<String, @Nullable Object> map = new LinkedHashMap<>();
    for (int left = in.readInt(); left > 0; left--) map.put(readName(in), read(in, depth));
    return map;
  }

  private static List<@Nullable Object> readList(ByteBuf in, int depth) {
    List<@Nullable Object> list = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) list.add(read(in, depth));
    return list;
  }

  private static int readLength(ByteBuf in) {
    int length = in.readInt();
    if (length < 0) throw new MalformedMessageException("a value in it has a negative length");
    return length;
  }
}
