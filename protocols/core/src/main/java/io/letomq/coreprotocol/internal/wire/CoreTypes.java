package io.letomq.coreprotocol.internal.wire;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;

import io.letomq.core.message.RoutingType;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufInputStream;
import io.netty.buffer.ByteBufOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/**
 * The primitive encodings. A <i>name</i> is the protocol's SimpleString, in UTF-16LE; a <i>text</i>
 * is its string, whose encoding depends on its length. An optional value follows a flag.
 *
 * <p>Readers throw {@link ProtocolViolation} or, past the end, {@link IndexOutOfBoundsException}.
 */
public final class CoreTypes {
  private static final int SHORT_TEXT_CHARS = 8;
  private static final int LONG_TEXT_CHARS = 4095;
  private static final byte MULTICAST = 0;
  private static final byte ANYCAST = 1;
  private static final byte UNSTATED = -1;

  private CoreTypes() {}

  /** A count of bytes or items, which cannot exceed the bytes that are left. */
  public static int readLength(ByteBuf in) {
    int length = in.readInt();
    if (length < 0 || length > in.readableBytes()) {
      throw new ProtocolViolation(
          "a length of %d stands where %d bytes are left".formatted(length, in.readableBytes()));
    }
    return length;
  }

  public static byte[] readBytes(ByteBuf in) {
    byte[] bytes = new byte[readLength(in)];
    in.readBytes(bytes);
    return bytes;
  }

  public static void writeBytes(ByteBuf out, byte[] bytes) {
    out.writeInt(bytes.length).writeBytes(bytes);
  }

  public static int readNameLength(ByteBuf in) {
    int length = readLength(in);
    if (length % 2 != 0) throw new ProtocolViolation("a UTF-16 string has an odd length");
    return length;
  }

  public static String readName(ByteBuf in) {
    return in.readCharSequence(readNameLength(in), UTF_16LE).toString();
  }

  public static void writeName(ByteBuf out, String name) {
    writeBytes(out, name.getBytes(UTF_16LE));
  }

  /** Whether the name whose characters lie there is this one. It allocates nothing. */
  public static boolean isName(ByteBuf in, int index, int lengthBytes, String name) {
    if (lengthBytes != 2 * name.length()) return false;
    for (int i = name.length() - 1; i >= 0; i--) {
      if (in.getUnsignedShortLE(index + 2 * i) != name.charAt(i)) return false;
    }
    return true;
  }

  public static @Nullable String readOptionalName(ByteBuf in) {
    return in.readBoolean() ? readName(in) : null;
  }

  public static void writeOptionalName(ByteBuf out, @Nullable String name) {
    out.writeBoolean(name != null);
    if (name != null) writeName(out, name);
  }

  public static String readText(ByteBuf in) {
    int chars = readLength(in);
    if (chars <= SHORT_TEXT_CHARS) return in.readCharSequence(2 * chars, UTF_16BE).toString();
    if (chars >= LONG_TEXT_CHARS) return readName(in);
    try {
      return new ByteBufInputStream(in).readUTF();
    } catch (IOException damaged) {
      throw new ProtocolViolation("a string is cut short or is not UTF-8");
    }
  }

  public static void writeText(ByteBuf out, String text) {
    out.writeInt(text.length());
    if (text.length() <= SHORT_TEXT_CHARS) out.writeCharSequence(text, UTF_16BE);
    else if (text.length() >= LONG_TEXT_CHARS) writeName(out, text);
    else {
      try {
        new ByteBufOutputStream(out).writeUTF(text);
      } catch (IOException impossible) {
        throw new UncheckedIOException(impossible);
      }
    }
  }

  public static @Nullable String readOptionalText(ByteBuf in) {
    return in.readBoolean() ? readText(in) : null;
  }

  public static void writeOptionalText(ByteBuf out, @Nullable String text) {
    out.writeBoolean(text != null);
    if (text != null) writeText(out, text);
  }

  public static @Nullable RoutingType routingType(int code) {
    return code == ANYCAST ? RoutingType.ANYCAST : code == MULTICAST ? RoutingType.MULTICAST : null;
  }

  public static byte code(@Nullable RoutingType type) {
    return type == null ? UNSTATED : type == RoutingType.ANYCAST ? ANYCAST : MULTICAST;
  }
}
