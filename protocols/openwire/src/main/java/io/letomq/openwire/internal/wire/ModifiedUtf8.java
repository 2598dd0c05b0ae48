package io.letomq.openwire.internal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CharsetEncoder;
import java.nio.charset.CoderResult;

/**
 * The encoding of OpenWire's texts, which is that of {@link java.io.DataInput}: UTF-8 with NUL in
 * two bytes, and each half of a surrogate pair in three.
 */
public final class ModifiedUtf8 extends Charset {
  public static final Charset CHARSET = new ModifiedUtf8();

  /** Differs only in writing NUL as one byte, which every client reads as well. */
  public static final Charset FOR_WRITING = Charset.forName("CESU-8");

  private ModifiedUtf8() {
    super("x-modified-utf-8", new String[0]);
  }

  public static String read(ByteBuf in, int length) {
    byte[] bytes = ByteBufUtil.getBytes(in.readSlice(length));
    return new String(bytes, isAlsoUtf8(ByteBuffer.wrap(bytes)) ? UTF_8 : CHARSET);
  }

  public static byte[] bytesOf(String text) {
    return text.getBytes(FOR_WRITING);
  }

  /** Whether this text, or piece of one, reads the same as UTF-8. In doubt it does not. */
  public static boolean isAlsoUtf8(ByteBuffer text) {
    for (int at = text.position(), end = text.limit(); at < end; at++) {
      byte next = text.get(at);
      if (next >= 0) continue;
      boolean surrogate = next == (byte) 0xED && (at + 1 == end || text.get(at + 1) >= (byte) 0xA0);
      if (surrogate || next == (byte) 0xC0 || next >= (byte) 0xF0) return false;
    }
    return true;
  }

  @Override
  public boolean contains(Charset other) {
    return true;
  }

  @Override
  public CharsetEncoder newEncoder() {
    return FOR_WRITING.newEncoder();
  }

  @Override
  public CharsetDecoder newDecoder() {
    return new CharsetDecoder(this, 1, 1) {
      @Override
      protected CoderResult decodeLoop(ByteBuffer in, CharBuffer out) {
        while (in.hasRemaining()) {
          int at = in.position();
          int first = in.get(at) & 0xFF;
          int length = first < 0x80 ? 1 : first < 0xE0 ? 2 : 3;
          if ((first & 0xC0) == 0x80 || first >= 0xF0) return CoderResult.malformedForLength(1);
          if (in.remaining() < length) break;
          int value = length == 1 ? first : first & (0xFF >> (length + 1));
          for (int i = 1; i < length; i++) {
            if ((in.get(at + i) & 0xC0) != 0x80) return CoderResult.malformedForLength(i);
            value = value << 6 | (in.get(at + i) & 0x3F);
          }
          // A piece of text must not end between the halves of a pair.
          if (Character.isHighSurrogate((char) value) && in.remaining() < 2 * length) break;
          if (!out.hasRemaining()) return CoderResult.OVERFLOW;
          out.put((char) value);
          in.position(at + length);
        }
        return CoderResult.UNDERFLOW;
      }
    };
  }
}
