package io.letomq.amqpcodec.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.amqpcodec.types.Binary;
import io.letomq.amqpcodec.types.Codes;
import io.letomq.amqpcodec.types.Decoder;
import io.letomq.amqpcodec.types.Descriptor;
import io.letomq.core.message.Body;
import io.letomq.core.message.BodyParser;
import io.letomq.core.message.BodyVisitor;
import io.letomq.core.message.BodyVisitor.Shape;
import io.letomq.core.message.Payload;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads an AMQP body as the JMS mapping does: by its sections, its JMS type and its content type.
 */
final class BodyReader {
  private static final Pattern TEXTUAL =
      Pattern.compile(
          "(text/[^;]+|application/([^;]+\\+)?(json|xml))(\\s*;\\s*charset=\"?(utf-8|us-ascii)\"?)?",
          Pattern.CASE_INSENSITIVE);

  private final Sections sections;
  private final int jmsType;
  private final @Nullable String contentType;

  BodyReader(Sections sections, Map<String, Object> annotations, @Nullable String contentType) {
    this.sections = sections;
    this.jmsType =
        annotations.get(Conventions.JMS_MESSAGE_TYPE) instanceof Number type ? type.intValue() : -1;
    this.contentType = contentType;
  }

  /** Reads no more than the start of the first section, unless the message is all here. */
  Payload payload(long messageBytes) {
    Decoder in = sections.body();
    Descriptor section = in.hasNext() ? in.descriptor() : Descriptor.FOOTER;
    if (section == Descriptor.FOOTER || in.peek() == Codes.NULL) return Payload.NONE;
    int code = in.peek();
    if (!Codes.isString(code) && !Codes.isBinary(code)) return Payload.STRUCTURED;
    long length = in.contentSize();
    int offset = in.position();
    if (section == Descriptor.DATA
        && offset + length < messageBytes
        && !onlyFooterFrom(offset + length)) {
      return Payload.STRUCTURED;
    }
    Payload.Kind kind = Codes.isString(code) ? Payload.Kind.UTF8 : binaryKind();
    boolean falselyCalledText =
        kind == Payload.Kind.UTF8
            && !Codes.isString(code)
            && offset + length <= sections.bytes().length
            && !isUtf8(sections.bytes(), offset, (int) length);
    return new Payload(falselyCalledText ? Payload.Kind.BYTES : kind, offset, length);
  }

  Body body() {
    Decoder in = sections.body();
    Descriptor section = in.hasNext() ? in.descriptor() : Descriptor.FOOTER;
    if (section == Descriptor.FOOTER || in.peek() == Codes.NULL) return emptyBody();
    int code = in.peek();
    if (Codes.isBinary(code)) {
      var joined = new ByteArrayOutputStream();
      do {
        Binary part = in.binary();
        joined.writeBytes(part == null ? new byte[0] : part.bytes());
      } while (in.hasNext() && in.descriptor() == Descriptor.DATA);
      return binaryBody(joined.toByteArray());
    }
    if (Codes.isList(code)) {
      var joined = new ArrayList<@Nullable Object>();
      do {
        joined.addAll(NeutralValues.list(in.list()));
      } while (in.hasNext() && in.descriptor() == Descriptor.SEQUENCE);
      return new Body.Sequence(joined);
    }
    if (Codes.isMap(code)) return new Body.Named(NeutralValues.map(in.map()));
    Object value = NeutralValues.nested(in);
    if (value instanceof String text) return new Body.Text(text);
    var values = new ArrayList<@Nullable Object>();
    values.addAll(value instanceof List<?> elements ? elements : Collections.singletonList(value));
    return new Body.Sequence(values);
  }

  BodyParser parser(long messageBytes, BodyVisitor visitor) {
    Shape shape =
        switch (binaryKind()) {
          case UTF8 -> Shape.TEXT;
          case SERIALIZED -> Shape.SERIALIZED;
          default -> Shape.BYTES;
        };
    return new AmqpBodyParser(
        shape, sections.bodyStart(), messageBytes - sections.bodyStart(), visitor);
  }

  static boolean isUtf8(byte[] bytes, int offset, int length) {
    return ByteBufUtil.isText(Unpooled.wrappedBuffer(bytes), offset, length, UTF_8);
  }

  private boolean onlyFooterFrom(long position) {
    byte[] bytes = sections.bytes();
    return position + 1 < bytes.length
        && Decoder.of(bytes, (int) position, bytes.length).descriptor() == Descriptor.FOOTER;
  }

  private Payload.Kind binaryKind() {
    if (Conventions.SERIALIZED_CONTENT.equals(contentType)) return Payload.Kind.SERIALIZED;
    boolean text =
        jmsType == Conventions.TEXT_MESSAGE
            || (jmsType < 0 && contentType != null && TEXTUAL.matcher(contentType).matches());
    return text ? Payload.Kind.UTF8 : Payload.Kind.BYTES;
  }

  private Body binaryBody(byte[] bytes) {
    Payload.Kind kind = binaryKind();
    if (kind == Payload.Kind.UTF8 && isUtf8(bytes, 0, bytes.length))
      return new Body.Text(new String(bytes, UTF_8));
    return kind == Payload.Kind.SERIALIZED ? new Body.Serialized(bytes) : new Body.Bytes(bytes);
  }

  private Body emptyBody() {
    return switch (jmsType) {
      case Conventions.OBJECT_MESSAGE -> new Body.Serialized(new byte[0]);
      case Conventions.MAP_MESSAGE -> new Body.Named(Map.of());
      case Conventions.BYTES_MESSAGE -> new Body.Bytes(new byte[0]);
      case Conventions.STREAM_MESSAGE -> new Body.Sequence(List.of());
      case Conventions.TEXT_MESSAGE -> new Body.Text(null);
      default -> new Body.Empty();
    };
  }
}
