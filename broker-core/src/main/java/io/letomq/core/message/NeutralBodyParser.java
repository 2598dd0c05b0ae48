package io.letomq.core.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.core.message.BodyVisitor.Shape;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Reads a large map or list of the {@link NeutralFormat}, as an import makes them. */
final class NeutralBodyParser extends NestedBodyParser {
  private @Nullable Shape unbegun;

  NeutralBodyParser(Shape shape, long offset, long length, BodyVisitor visitor) {
    super(offset, length, visitor);
    unbegun = shape;
  }

  @Override
  protected void step(ByteBuffer buffer) {
    BinaryReader in = new BinaryReader(buffer);
    endFinished();
    if (unbegun != null) begin(unbegun, in);
    else if (open.isEmpty()) skipRest();
    else readValue(open.element(), in, buffer);
    unbegun = null;
  }

  private void readValue(Compound within, BinaryReader in, ByteBuffer buffer) {
    within.valuesLeft--;
    if (within.isMap) visitor.name(in.text());
    int start = buffer.position();
    long type = in.number();
    if (type == BinaryWriter.MAP || type == BinaryWriter.LIST) {
      begin(type == BinaryWriter.MAP ? Shape.MAP : Shape.LIST, in);
      return;
    }
    long size = type == BinaryWriter.TEXT || type == BinaryWriter.BYTES ? in.number() : 0;
    if (size > MAX_SHORT_VALUE_BYTES) {
      longValue(type == BinaryWriter.TEXT ? Shape.TEXT : Shape.BYTES, UTF_8, size);
    } else {
      buffer.position(start);
      visitor.value(in.value());
    }
  }

  private void begin(Shape shape, BinaryReader in) {
    visitor.begin(shape);
    open.push(new Compound(shape == Shape.MAP, in.number()));
  }
}
