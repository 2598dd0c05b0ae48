package io.letomq.coreprotocol.internal.message;

import static java.nio.charset.StandardCharsets.UTF_16LE;

import io.letomq.core.message.BodyVisitor.Shape;
import io.letomq.coreprotocol.internal.wire.CoreTypes;
import io.letomq.coreprotocol.internal.wire.TypedValues;
import io.letomq.transport.body.BodyEncoding;
import io.netty.buffer.ByteBuf;
import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;

/** Writes a large body as {@link Bodies#encode} writes a small one. */
final class CoreBodyEncoding implements BodyEncoding.Structured {
  static final CoreBodyEncoding INSTANCE = new CoreBodyEncoding();

  private CoreBodyEncoding() {}

  static byte bodyType(Shape shape) {
    return switch (shape) {
      case TEXT -> Bodies.TEXT;
      case BYTES -> Bodies.BYTES;
      case SERIALIZED -> Bodies.OBJECT;
      case MAP -> Bodies.MAP;
      case LIST -> Bodies.STREAM;
    };
  }

  @Override
  public Charset charset() {
    return UTF_16LE;
  }

  @Override
  public long maxBytes(Shape shape) {
    return shape == Shape.BYTES ? Long.MAX_VALUE : Integer.MAX_VALUE;
  }

  @Override
  public void begin(ByteBuf out, Shape shape, @Nullable Shape within, long bytes, long values) {
    if (within != null) {
      out.writeByte(shape == Shape.TEXT ? TypedValues.STRING : TypedValues.BYTES);
      if (shape == Shape.TEXT && within == Shape.LIST)
        out.writeBoolean(true).writeInt((int) (bytes / Character.BYTES));
      out.writeInt((int) bytes);
    } else if (shape == Shape.MAP) out.writeBoolean(true).writeInt((int) values);
    else if (shape == Shape.TEXT) out.writeBoolean(true).writeInt((int) bytes);
    else if (shape == Shape.SERIALIZED) out.writeInt((int) bytes);
  }

  @Override
  public void name(ByteBuf out, String name) {
    CoreTypes.writeName(out, name);
  }

  @Override
  public void value(ByteBuf out, Shape within, @Nullable Object value) {
    if (within == Shape.LIST) TypedValues.writeItem(out, value);
    else TypedValues.write(out, value);
  }
}
