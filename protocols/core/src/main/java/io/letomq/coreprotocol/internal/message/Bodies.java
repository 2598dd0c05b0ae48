package io.letomq.coreprotocol.internal.message;

import static java.nio.charset.StandardCharsets.UTF_16LE;

import io.letomq.core.message.Body;
import io.letomq.core.message.Payload;
import io.letomq.coreprotocol.internal.wire.CoreTypes;
import io.letomq.coreprotocol.internal.wire.TypedValues;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.Map;

/** Core's body types, and what each holds. */
final class Bodies {
  static final byte PLAIN = 0;
  static final byte OBJECT = 2;
  static final byte TEXT = 3;
  static final byte BYTES = 4;
  static final byte MAP = 5;
  static final byte STREAM = 6;

  /** A text follows a flag and its length, and no other body has more before its payload. */
  static final int MAX_FRAMING_BYTES = 5;

  /** A body as it goes on the wire. */
  record Encoded(byte type, byte[] bytes) {}

  private Bodies() {}

  /**
   * Finds the payload. The Core API lets a sender put any bytes under any type, so a body that does
   * not fit its type counts as raw bytes.
   *
   * @param in at the start of the body, with at least its framing
   */
  static Payload locate(byte type, ByteBuf in, long bodyBytes) {
    int start = in.readerIndex();
    Payload raw = new Payload(Payload.Kind.BYTES, start, bodyBytes);
    return switch (type) {
      case BYTES -> raw;
      case MAP, STREAM -> Payload.STRUCTURED;
      case TEXT -> {
        if (bodyBytes == 0 || (bodyBytes == 1 && !in.getBoolean(start))) yield Payload.NONE;
        long length = bodyBytes - MAX_FRAMING_BYTES;
        boolean fits =
            length >= 0
                && length % 2 == 0
                && in.getBoolean(start)
                && in.getInt(start + 1) == length;
        yield fits
            ? new Payload(Payload.Kind.UTF16LE, (long) start + MAX_FRAMING_BYTES, length)
            : raw;
      }
      case OBJECT -> {
        if (bodyBytes == 0) yield new Payload(Payload.Kind.SERIALIZED, start, 0);
        long length = bodyBytes - Integer.BYTES;
        boolean fits = length >= 0 && in.getInt(start) == length;
        yield fits
            ? new Payload(Payload.Kind.SERIALIZED, (long) start + Integer.BYTES, length)
            : raw;
      }
      default -> bodyBytes == 0 ? Payload.NONE : raw;
    };
  }

  /** Reads a whole body. */
  static Body decode(byte type, ByteBuf in) {
    Payload payload = locate(type, in, in.readableBytes());
    int start = (int) payload.offset();
    int length = (int) payload.length();
    return switch (payload.kind()) {
      case NONE -> type == TEXT ? new Body.Text(null) : new Body.Empty();
      case UTF16LE -> new Body.Text(in.toString(start, length, UTF_16LE));
      case SERIALIZED -> new Body.Serialized(ByteBufUtil.getBytes(in, start, length));
      case BYTES, UTF8 -> new Body.Bytes(ByteBufUtil.getBytes(in, start, length));
      case STRUCTURED ->
          type == STREAM
              ? new Body.Sequence(TypedValues.readStream(in))
              : new Body.Named(in.isReadable() ? TypedValues.readMap(in) : Map.of());
    };
  }

  static Encoded encode(Body body) {
    if (body instanceof Body.Bytes bytes) return new Encoded(BYTES, bytes.bytes());
    ByteBuf out = Unpooled.buffer();
    byte type = PLAIN;
    if (body instanceof Body.Text text) {
      type = TEXT;
      CoreTypes.writeOptionalName(out, text.text());
    } else if (body instanceof Body.Serialized object) {
      type = OBJECT;
      if (object.bytes().length > 0) CoreTypes.writeBytes(out, object.bytes());
    } else if (body instanceof Body.Named named) {
      type = MAP;
      TypedValues.writeMap(out, named.values());
    } else if (body instanceof Body.Sequence sequence) {
      type = STREAM;
      sequence.values().forEach(item -> TypedValues.writeItem(out, item));
    }
    return new Encoded(type, ByteBufUtil.getBytes(out));
  }
}
