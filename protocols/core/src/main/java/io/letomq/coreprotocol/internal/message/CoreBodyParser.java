package io.letomq.coreprotocol.internal.message;

import static java.nio.charset.StandardCharsets.UTF_16LE;

import io.letomq.core.message.BodyParser;
import io.letomq.core.message.BodyVisitor;
import io.letomq.core.message.BodyVisitor.Shape;
import io.letomq.coreprotocol.internal.wire.CoreTypes;
import io.letomq.coreprotocol.internal.wire.ProtocolViolation;
import io.letomq.coreprotocol.internal.wire.TypedValues;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;

/** Reads the body of a large map or stream message. */
final class CoreBodyParser extends BodyParser {
  private final boolean isMap;
  private boolean begun;
  private int entriesLeft;

  CoreBodyParser(boolean isMap, long offset, long length, BodyVisitor visitor) {
    super(offset, length, visitor);
    this.isMap = isMap;
  }

  @Override
  protected void step(ByteBuffer buffer) {
    ByteBuf in = Unpooled.wrappedBuffer(buffer);
    try {
      if (!begun) begin(in);
      else if (!isMap) readItem(in);
      else if (entriesLeft > 0) readEntry(in);
      else skipRest();
    } catch (ProtocolViolation | IndexOutOfBoundsException damage) {
      throw CoreFormat.unreadable(damage);
    }
    buffer.position(buffer.position() + in.readerIndex());
  }

  @Override
  protected void finish() {
    if (entriesLeft > 0) throw cutShort();
    visitor.end();
  }

  private void begin(ByteBuf in) {
    begun = true;
    visitor.begin(isMap ? Shape.MAP : Shape.LIST);
    entriesLeft = isMap && in.readBoolean() ? in.readInt() : 0;
  }

  private void readEntry(ByteBuf in) {
    entriesLeft--;
    visitor.name(CoreTypes.readName(in));
    if (isLong(in, TypedValues.STRING)) longValue(Shape.TEXT, UTF_16LE, in.skipBytes(1).readInt());
    else if (!readLongBytes(in)) visitor.value(TypedValues.read(in));
  }

  /** A long text has a flag, its length in characters, and then its length in bytes. */
  private void readItem(ByteBuf in) {
    int at = in.readerIndex();
    if (in.getByte(at) == TypedValues.STRING
        && in.getBoolean(at + 1)
        && in.getInt(at + 2) > MAX_SHORT_VALUE_BYTES / Character.BYTES) {
      longValue(Shape.TEXT, UTF_16LE, in.skipBytes(2 + Integer.BYTES).readUnsignedInt());
    } else if (!readLongBytes(in)) visitor.value(TypedValues.readItem(in));
  }

  private boolean readLongBytes(ByteBuf in) {
    if (!isLong(in, TypedValues.BYTES)) return false;
    longValue(Shape.BYTES, UTF_16LE, in.skipBytes(1).readInt());
    return true;
  }

  private static boolean isLong(ByteBuf in, byte type) {
    int at = in.readerIndex();
    return in.getByte(at) == type && in.getInt(at + 1) > MAX_SHORT_VALUE_BYTES;
  }
}
