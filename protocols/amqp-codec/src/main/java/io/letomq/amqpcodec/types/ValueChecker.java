package io.letomq.amqpcodec.types;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;

/** Makes sure that an encoded value of any type is well formed, without building it. */
final class ValueChecker {
  private static final long HIGH_BITS = 0x8080808080808080L;

  private ValueChecker() {}

  static void check(Decoder in, int code) {
    if (code == Codes.DESCRIBED) {
      in.descend();
      check(in, in.rawCode());
      check(in, in.rawCode());
      in.ascend();
    } else if (Codes.isArray(code)) {
      checkArray(in.enter(code));
    } else if (Codes.isCompound(code)) {
      in.enter(code).checkRest();
    } else if (Codes.isString(code) || Codes.isSymbol(code)) {
      int size = in.size(code);
      requireUtf8(in.buffer(), in.take(size), size);
    } else {
      in.take(in.width(code));
    }
  }

  static void requireUtf8(ByteBuf buffer, int from, int size) {
    int end = from + size;
    int at = from;
    // Most text is ASCII, which can be passed eight bytes at a time.
    while (end - at >= Long.BYTES && (buffer.getLong(at) & HIGH_BITS) == 0) at += Long.BYTES;
    if (!ByteBufUtil.isText(buffer, at, end - at, UTF_8))
      throw new DecodeException("a string is not valid UTF-8");
  }

  private static void checkArray(Decoder in) {
    if (in.count() == 0 && in.isAtEnd()) return;
    int code = in.rawCode();
    for (; code == Codes.DESCRIBED; code = in.rawCode()) {
      in.descend();
      check(in, in.rawCode());
    }
    int width = Codes.fixedWidth(code);
    if (width == Codes.SIZED) {
      for (int i = 0; i < in.count(); i++) check(in, code);
    } else {
      in.take((long) width * in.count());
    }
    in.requireEnd();
  }
}
