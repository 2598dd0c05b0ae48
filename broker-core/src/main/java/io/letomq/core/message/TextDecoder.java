package io.letomq.core.message;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;

/** Decodes a text piece by piece, wherever the pieces cut a character. */
final class TextDecoder {
  private final CharsetDecoder decoder;
  private ByteBuffer unfinished = ByteBuffer.allocate(0);
  private boolean damaged;

  TextDecoder(Charset charset) {
    decoder = charset.newDecoder();
  }

  String decode(ByteBuffer piece, boolean last) {
    ByteBuffer in = ByteBuffer.allocate(unfinished.remaining() + piece.remaining());
    in.put(unfinished).put(piece).flip();
    CharBuffer out =
        CharBuffer.allocate((int) Math.ceil(decoder.maxCharsPerByte()) * (in.remaining() + 1));
    CoderResult result = decoder.decode(in, out, last);
    for (; result.isError(); result = decoder.decode(in, out, last)) {
      damaged = true;
      in.position(in.position() + result.length());
      out.put(decoder.replacement());
    }
    if (last) decoder.flush(out);
    unfinished = in;
    return out.flip().toString();
  }

  /** Whether it had to replace bytes that are no character. */
  boolean isDamaged() {
    return damaged;
  }
}
