package io.letomq.amqpcodec.message;

import static java.util.Objects.requireNonNull;

import io.letomq.amqpcodec.types.Binary;
import io.letomq.amqpcodec.types.Codes;
import io.letomq.amqpcodec.types.Decoder;
import io.letomq.amqpcodec.types.Descriptor;
import io.letomq.amqpcodec.types.Encoder;
import io.letomq.core.message.Body;
import io.letomq.core.message.MessageEdit;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;

/** Writes an edit into an AMQP message, and copies the rest, whose types JMS may lack. */
final class EditedSections {
  private EditedSections() {}

  static byte[] of(byte[] bytes, MessageEdit edit) {
    var sections = new Sections(bytes);
    ByteBuf edited = Unpooled.buffer(bytes.length).writeBytes(bytes, 0, sections.propertiesEnd());
    var out = new Encoder(edited);

    HeaderRewrite.merge(
        bytes,
        sections.applicationProperties(),
        key -> edit.touches(String.valueOf(key)),
        NeutralValues.mapToAmqp(edit.properties()),
        out.descriptor(Descriptor.APPLICATION_PROPERTIES));
    int restAt = edit.body() == null ? sections.bodyStart() : replace(sections.body(), edit, out);
    return ByteBufUtil.getBytes(edited.writeBytes(bytes, restAt, bytes.length - restAt));
  }

  /** Writes the body in the form that the old one had, and returns where that one ends. */
  private static int replace(Decoder old, MessageEdit edit, Encoder out) {
    Descriptor section = Descriptor.VALUE;
    boolean binary = false;
    int end = old.position();
    while (old.hasNext()) {
      Descriptor next = old.descriptor();
      if (!Sections.isBody(next)) break;

      section = next;
      binary = Codes.isBinary(old.peek());
      old.skip();
      end = old.position();
    }
    out.descriptor(section)
        .value(
            !binary && edit.body() instanceof Body.Text text
                ? text.text()
                : new Binary(requireNonNull(edit.bodyBytes())));
    return end;
  }
}
