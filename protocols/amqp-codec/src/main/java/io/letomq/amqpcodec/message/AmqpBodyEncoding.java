package io.letomq.amqpcodec.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.amqpcodec.types.Codes;
import io.letomq.amqpcodec.types.Descriptor;
import io.letomq.amqpcodec.types.Encoder;
import io.letomq.core.message.BodyVisitor.Kind;
import io.letomq.transport.body.BodyEncoding;
import io.netty.buffer.ByteBuf;
import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;

/** Writes the section of a large body. */
final class AmqpBodyEncoding implements BodyEncoding.Structured {
  static final AmqpBodyEncoding INSTANCE = new AmqpBodyEncoding();

  private static final long SECTION_BYTES_MAX = 0xffff_ffffL;

  private AmqpBodyEncoding() {}

  static byte jmsType(Kind kind) {
    return switch (kind) {
      case TEXT -> Conventions.TEXT_MESSAGE;
      case BYTES -> Conventions.BYTES_MESSAGE;
      case SERIALIZED -> Conventions.OBJECT_MESSAGE;
      case MAP -> Conventions.MAP_MESSAGE;
      case LIST -> Conventions.STREAM_MESSAGE;
    };
  }

  static Descriptor section(Kind kind) {
    return switch (kind) {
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
  public long maxBytes(Kind kind) {
    return SECTION_BYTES_MAX;
  }

  @Override
  public void begin(ByteBuf out, Kind kind, @Nullable Kind within, long bytes, long values) {
    var encoder = new Encoder(out);
    if (within == null) encoder.descriptor(section(kind));
    if (kind.holdsValues()) {
      encoder.contentHeader(kind == Kind.MAP ? Codes.MAP_32 : Codes.LIST_32, Integer.BYTES + bytes);
      out.writeInt((int) (kind == Kind.MAP ? 2 * values : values));
    } else {
      encoder.contentHeader(kind == Kind.TEXT ? Codes.STRING_32 : Codes.BINARY_32, bytes);
    }
  }

  @Override
  public void name(ByteBuf out, String name) {
    new Encoder(out).value(name);
  }

  @Override
  public void value(ByteBuf out, Kind within, @Nullable Object value) {
    new Encoder(out).value(NeutralValues.toAmqp(value));
  }
}
