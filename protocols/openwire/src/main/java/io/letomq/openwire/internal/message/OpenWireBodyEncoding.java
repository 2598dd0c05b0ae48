package io.letomq.openwire.internal.message;

import io.letomq.core.message.BodyVisitor.Shape;
import io.letomq.core.message.Message;
import io.letomq.openwire.internal.wire.ModifiedUtf8;
import io.letomq.openwire.internal.wire.Primitives;
import io.letomq.transport.body.BodyEncoding;
import io.netty.buffer.ByteBuf;
import java.nio.charset.Charset;
import org.apache.activemq.util.MarshallingSupport;
import org.jspecify.annotations.Nullable;

/** Writes another protocol's large body as the content of an OpenWire message. */
final class OpenWireBodyEncoding implements BodyEncoding.Structured {
  static final OpenWireBodyEncoding INSTANCE = new OpenWireBodyEncoding();

  /** A frame's length is an int, and covers the headers too. */
  static final int MAX_CONTENT_BYTES = Integer.MAX_VALUE - 8 * Message.MAX_INLINE_BYTES;

  private OpenWireBodyEncoding() {}

  @Override
  public Charset charset() {
    return ModifiedUtf8.FOR_WRITING;
  }

  @Override
  public long maxBytes(Shape shape) {
    return MAX_CONTENT_BYTES;
  }

  @Override
  public void begin(ByteBuf out, Shape shape, @Nullable Shape within, long bytes, long values) {
    if (within != null) {
      out.writeByte(
          shape == Shape.TEXT
              ? MarshallingSupport.BIG_STRING_TYPE
              : MarshallingSupport.BYTE_ARRAY_TYPE);
    }
    if (shape == Shape.MAP) out.writeInt((int) values);
    else if (within != null || shape == Shape.TEXT) out.writeInt((int) bytes);
  }

  @Override
  public void name(ByteBuf out, String name) {
    Primitives.writeName(out, name);
  }

  @Override
  public void value(ByteBuf out, Shape within, @Nullable Object value) {
    Primitives.write(out, value);
  }
}
