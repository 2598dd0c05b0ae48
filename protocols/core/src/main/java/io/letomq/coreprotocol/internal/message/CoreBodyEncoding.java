package io.letomq.coreprotocol.internal.message;

import static java.nio.charset.StandardCharsets.UTF_16LE;

import io.letomq.core.message.BodyVisitor.Kind;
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

  static byte bodyType(Kind kind) {
    return switch (kind) {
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
  public long maxBytes(Kind kind) {
    return kind == Kind.BYTES ? Long.MAX_VALUE : Integer.MAX_VALUE;
  }

  @Override
  public void begin(ByteBuf out, Kind kind, @Nullable Kind within, long bytes, long values) {
    if (within != null) {
      out.writeByte(kind == Kind.TEXT ? TypedValues.STRING : TypedValues.BYTES);
      if (kind == Kind.TEXT && within == Kind.LIST)
        out.writeBoolean(true).writeInt((int) (bytes / Character.BYTES));
      out.writeInt((int) bytes);
    } else if (kind == Kind.MAP) out.writeBoolean(true).writeInt((int) values);
    else if (kind == Kind.TEXT) out.writeBoolean(true).writeInt((int) bytes);
    else if (kind == Kind.SERIALIZED) out.writeInt((int) bytes);
  }

  @Override
  public void name(ByteBuf out, String name) {
    CoreTypes.writeName(out, name);
  }

  @Override
  public void value(ByteBuf out, Kind within, @Nullable Object value) {
    if (within == Kind.LIST) TypedValues.writeItem(out, value);
    else TypedValues.write(out, value);
  }
}
