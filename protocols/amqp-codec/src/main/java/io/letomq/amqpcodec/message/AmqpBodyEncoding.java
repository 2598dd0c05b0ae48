package io.letomq.amqpcodec.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.amqpcodec.types.Codes;
import io.letomq.amqpcodec.types.Descriptor;
import io.letomq.amqpcodec.types.Encoder;
import io.letomq.core.message.BodyVisitor.Shape;
import io.letomq.transport.body.BodyEncoding;
import io.netty.buffer.ByteBuf;
import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;

/** Writes the section of a large body. */
final class AmqpBodyEncoding implements BodyEncoding.Structured {
  static final AmqpBodyEncoding INSTANCE = new AmqpBodyEncoding();

  private static final long SECTION_BYTES_MAX = 0xffff_ffffL;

  private AmqpBodyEncoding() {}

  static byte jmsType(Shape shape) {
    return switch (shape) {
      case TEXT -> Conventions.TEXT_MESSAGE;
      case BYTES -> Conventions.BYTES_MESSAGE;
      case SERIALIZED -> Conventions.OBJECT_MESSAGE;
      case MAP -> Conventions.MAP_MESSAGE;
      case LIST -> Conventions.STREAM_MESSAGE;
    };
  }

  static Descriptor section(Shape shape) {
    return switch (shape) {
      case TEXT, MAP -> Descriptor.VALUE;
      case BYTES, SERIALIZED -> Descriptor.DATA;
      case LIST -> Descriptor.SEQUENCE;
    };
  }

  @Override
  public Charset charset() {
    return UTF_8;
  }

  @Override
  public long maxBytes(Shape shape) {
    return SECTION_BYTES_MAX;
  }

  @Override
  public void begin(ByteBuf out, Shape shape, @Nullable Shape within, long bytes, long values) {
    var encoder = new Encoder(out);
    if (within == null) encoder.descriptor(section(shape));
    if (shape.holdsValues()) {
      encoder.contentHeader(
          shape == Shape.MAP ? Codes.MAP_32 : Codes.LIST_32, Integer.BYTES + bytes);
      out.writeInt((int) (shape == Shape.MAP ? 2 * values : values));
    } else {
      encoder.contentHeader(shape == Shape.TEXT ? Codes.STRING_32 : Codes.BINARY_32, bytes);
    }
  }

  @Override
  public void name(ByteBuf out, String name) {
    new Encoder(out).value(name);
  }

  @Override
  public void value(ByteBuf out, Shape within, @Nullable Object value) {
    new Encoder(out).value(NeutralValues.toAmqp(value));
  }
}
