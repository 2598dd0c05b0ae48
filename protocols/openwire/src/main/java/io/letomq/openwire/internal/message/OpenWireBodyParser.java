package io.letomq.openwire.internal.message;

import io.letomq.core.message.BodyParser;
import io.letomq.core.message.BodyVisitor;
import io.letomq.core.message.BodyVisitor.Shape;
import io.letomq.core.message.NestedBodyParser;
import io.letomq.openwire.internal.wire.ModifiedUtf8;
import io.letomq.openwire.internal.wire.Primitives;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import org.apache.activemq.util.MarshallingSupport;

/** Reads the content of a large map or stream message. */
final class OpenWireBodyParser extends NestedBodyParser {
  private final boolean isMap;
  private boolean begun;

  private OpenWireBodyParser(boolean isMap, long offset, long length, BodyVisitor visitor) {
    super(offset, length, visitor);
    this.isMap = isMap;
  }

  /** Returned as its base class, so that loading the format does not load this one. */
  static BodyParser of(boolean isMap, long offset, long length, BodyVisitor visitor) {
    return new OpenWireBodyParser(isMap, offset, length, visitor);
  }

  @Override
  protected void step(ByteBuffer buffer) {
    ByteBuf in = Unpooled.wrappedBuffer(buffer);
    endFinished();
    try {
      if (!begun) begin(isMap, isMap ? in.readInt() : Long.MAX_VALUE);
      else if (open.isEmpty()) skipRest();
      else readValue(open.element(), in);
    } catch (IndexOutOfBoundsException early) {
      throw cutShort();
    }
    buffer.position(buffer.position() + in.readerIndex());
  }

  @Override
  protected void finish() {
    // A stream has no count, and ends with the content.
    if (!isMap && !open.isEmpty()) open.getLast().valuesLeft = 0;
    super.finish();
  }

  private void readValue(Compound within, ByteBuf in) {
    within.valuesLeft--;
    if (within.isMap) visitor.name(Primitives.readName(in));
    byte type = in.getByte(in.readerIndex());
    boolean isText = type == MarshallingSupport.BIG_STRING_TYPE;
    if (type == MarshallingSupport.MAP_TYPE || type == MarshallingSupport.LIST_TYPE)
      begin(type == MarshallingSupport.MAP_TYPE, in.skipBytes(1).readInt());
    else if ((isText || type == MarshallingSupport.BYTE_ARRAY_TYPE)
        && in.getInt(in.readerIndex() + 1) > MAX_SHORT_VALUE_BYTES)
      longValue(isText ? Shape.TEXT : Shape.BYTES, ModifiedUtf8.CHARSET, in.skipBytes(1).readInt());
    else visitor.value(Primitives.read(in));
  }

  private void begin(boolean map, long values) {
    if (open.size() > Primitives.MAX_DEPTH) throw Primitives.tooDeep();
    begun = true;
    visitor.begin(map ? Shape.MAP : Shape.LIST);
    open.push(new Compound(map, Math.max(0, values)));
  }
}
