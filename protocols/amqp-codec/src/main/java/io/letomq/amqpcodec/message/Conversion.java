package io.letomq.amqpcodec.message;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.letomq.amqpcodec.types.Descriptor;
import io.letomq.amqpcodec.types.Encoder;
import io.letomq.amqpcodec.types.Symbol;
import io.letomq.core.message.Body;
import io.letomq.core.message.BodyVisitor.Shape;
import io.letomq.core.message.Destination;
import io.letomq.core.message.Envelope;
import io.letomq.core.message.Header;
import io.letomq.core.message.MalformedMessageException;
import io.letomq.core.message.Message;
import io.letomq.core.message.Payload;
import io.letomq.transport.body.ConvertedBody;
import io.netty.buffer.ByteBuf;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes a message of another format as a JMS client over AMQP would have sent it. */
final class Conversion {

  /** The end of the year 9999, after which the dates of .NET and Python cannot go on. */
  private static final long LAST_DATE_MS = 253_402_300_799_000L;

  private final Message message;
  private final Envelope envelope;
  private final ByteBuf head;
  private final Encoder out;

  private Conversion(Message message, ByteBuf head) {
    this.message = message;
    this.envelope = message.envelope();
    this.head = head;
    this.out = new Encoder(head);
  }

  /** Appends to {@code head}. Returns null for a large body that has yet to be converted. */
  static @Nullable OutgoingBytes convert(
      Message message, @Nullable ConvertedBody body, ByteBuf head) {
    var conversion = new Conversion(message, head);
    if (body != null) {
      conversion.writeSections(body.shape());
      return new OutgoingBytes(head, message, 0, body.length(), body);
    }
    Payload payload = conversion.envelope.payload();
    boolean large = message.largeBody() != null;
    return switch (payload.kind()) {
      case NONE -> conversion.decoded(message.withContent(message.bytes(), null).body());
      case BYTES -> conversion.unchanged(Shape.BYTES, payload);
      // A large one must be read to its end to know: clients fail on a string that is not UTF-8.
      case UTF8 ->
          large
              ? null
              : conversion.unchanged(
                  conversion.isValidText(payload) ? Shape.TEXT : Shape.BYTES, payload);
      case SERIALIZED ->
          payload.length() == 0
              ? conversion.decoded(message.body())
              : conversion.unchanged(Shape.SERIALIZED, payload);
      case UTF16LE, STRUCTURED -> large ? null : conversion.decoded(message.body());
    };
  }

  private boolean isValidText(Payload payload) {
    return BodyReader.isUtf8(message.bytes(), (int) payload.offset(), (int) payload.length());
  }

  private OutgoingBytes unchanged(Shape shape, Payload payload) {
    if (payload.length() > AmqpBodyEncoding.INSTANCE.maxBytes(shape)) {
      throw new MalformedMessageException(
          "its body has " + payload.length() + " bytes, more than an AMQP section holds");
    }
    writeSections(shape);
    AmqpBodyEncoding.INSTANCE.begin(head, shape, null, payload.length(), 0);
    return new OutgoingBytes(head, message, payload.offset(), payload.length());
  }

  private OutgoingBytes decoded(Body body) {
    if (body instanceof Body.Text text) write(Shape.TEXT, text.text());
    else if (body instanceof Body.Bytes bytes) write(Shape.BYTES, bytes.bytes());
    else if (body instanceof Body.Named named) write(Shape.MAP, named.values());
    else if (body instanceof Body.Sequence sequence) write(Shape.LIST, sequence.values());
    else if (!(body instanceof Body.Serialized object)) writeNull(Conventions.PLAIN_MESSAGE);
    else if (object.bytes().length == 0) writeNull(Conventions.OBJECT_MESSAGE);
    else write(Shape.SERIALIZED, object.bytes());
    return new OutgoingBytes(head, message, 0, 0);
  }

  private void write(Shape shape, @Nullable Object value) {
    writeSections(shape);
    out.descriptor(AmqpBodyEncoding.section(shape)).value(NeutralValues.toAmqp(value));
  }

  private void writeNull(byte jmsType) {
    writeSections(jmsType, false);
    out.descriptor(Descriptor.VALUE).absent();
  }

  private void writeSections(Shape shape) {
    writeSections(AmqpBodyEncoding.jmsType(shape), shape == Shape.SERIALIZED);
  }

  private void writeSections(byte jmsType, boolean serialized) {
    writeAnnotations(jmsType);
    writeProperties(serialized ? Conventions.SERIALIZED_CONTENT : envelope.contentType());
    Map<Object, @Nullable Object> properties = NeutralValues.mapToAmqp(envelope.properties());
    properties.putAll(HeaderRewrite.properties(message.header()));
    if (!properties.isEmpty()) out.descriptor(Descriptor.APPLICATION_PROPERTIES).value(properties);
  }

  private void writeAnnotations(byte jmsType) {
    Header header = message.header();
    var annotations = new LinkedHashMap<Object, @Nullable Object>();
    for (var given : envelope.annotations().entrySet()) {
      // AMQP reserves every other name.
      if (given.getKey().startsWith("x-"))
        annotations.put(new Symbol(given.getKey()), NeutralValues.toAmqp(given.getValue()));
    }
    annotations.putAll(HeaderRewrite.annotations(header));
    annotations.put(new Symbol(Conventions.JMS_MESSAGE_TYPE), jmsType);
    if (header.destination().routingType() != null) {
      annotations.put(
          new Symbol(Conventions.JMS_DESTINATION), Conventions.jmsKind(header.destination()));
    }
    Destination replyTo = envelope.replyTo();
    if (replyTo != null && replyTo.routingType() != null)
      annotations.put(new Symbol(Conventions.JMS_REPLY_TO), Conventions.jmsKind(replyTo));
    if (header.deliverAtMs() != 0)
      annotations.put(new Symbol(Conventions.DELIVERY_TIME), header.deliverAtMs());
    out.descriptor(Descriptor.MESSAGE_ANNOTATIONS).value(annotations);
  }

  private void writeProperties(@Nullable String contentType) {
    Header header = message.header();
    Destination replyTo = envelope.replyTo();
    out.composite(Descriptor.PROPERTIES)
        .value(MessageIds.toAmqp(envelope.messageId()))
        .absent()
        .value(header.address())
        .value(envelope.type())
        .value(replyTo == null ? null : replyTo.name())
        .value(MessageIds.toAmqp(envelope.correlationId()))
        .symbol(
            contentType != null && US_ASCII.newEncoder().canEncode(contentType)
                ? contentType
                : null)
        .absent()
        .timestampMillis(withinCalendar(header.expiresAtMs()))
        .timestampMillis(withinCalendar(envelope.timestampMs()))
        .value(header.groupId())
        .uint(header.groupSequence() == 0 ? -1 : Integer.toUnsignedLong(header.groupSequence()))
        .end();
  }

  private static long withinCalendar(long epochMs) {
    return Math.max(0, Math.min(epochMs, LAST_DATE_MS));
  }
}
