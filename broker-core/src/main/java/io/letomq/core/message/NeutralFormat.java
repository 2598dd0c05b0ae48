package io.letomq.core.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.core.message.BodyVisitor.Shape;
import java.util.Arrays;
import java.util.Map;

/**
 * The format of messages that no protocol sent: notifications, the outbox, imports. The body comes
 * last, unframed.
 */
public final class NeutralFormat implements MessageFormat {
  public static final String NAME = "leto";
  public static final NeutralFormat INSTANCE = new NeutralFormat();

  private static final int EMPTY = 0,
      BYTES = 1,
      TEXT = 2,
      SERIALIZED = 3,
      NAMED = 4,
      SEQUENCE = 5,
      NULL_TEXT = 6;

  private NeutralFormat() {}

  /**
   * The envelope's payload is ignored. For a large message, give an empty body of the right kind
   * and add the payload as its large body.
   */
  public static Message message(Header header, Envelope envelope, Body body) {
    BinaryWriter out = new BinaryWriter(256);
    out.value(envelope.messageId()).value(envelope.correlationId());
    Destination replyTo = envelope.replyTo();
    out.flag(replyTo != null);
    if (replyTo != null) out.destination(replyTo);
    out.value(envelope.type())
        .value(envelope.contentType())
        .number(envelope.timestampMs())
        .map(envelope.properties())
        .map(envelope.annotations());
    write(body, out);
    return Message.of(INSTANCE, header, out.toByteArray());
  }

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public Envelope envelope(Message message) {
    return read(new BinaryReader(message.bytes()), message.size()).envelope();
  }

  @Override
  public Body body(Message message) {
    byte[] bytes = message.bytes();
    BinaryReader in = new BinaryReader(bytes);
    int kind = read(in, message.size()).bodyKind();
    int start = in.position();
    return switch (kind) {
      case BYTES -> new Body.Bytes(Arrays.copyOfRange(bytes, start, bytes.length));
      case SERIALIZED -> new Body.Serialized(Arrays.copyOfRange(bytes, start, bytes.length));
      case TEXT -> new Body.Text(new String(bytes, start, bytes.length - start, UTF_8));
      case NULL_TEXT -> new Body.Text(null);
      case NAMED -> new Body.Named(in.map());
      case SEQUENCE -> new Body.Sequence(in.list());
      default -> new Body.Empty();
    };
  }

  @Override
  public BodyParser parser(Message message, BodyVisitor visitor) {
    BinaryReader in = new BinaryReader(message.bytes());
    Shape shape = read(in, message.size()).bodyKind() == NAMED ? Shape.MAP : Shape.LIST;
    return new NeutralBodyParser(shape, in.position(), message.size() - in.position(), visitor);
  }

  private record Head(Envelope envelope, int bodyKind) {}

  private static Head read(BinaryReader in, long size) {
    String messageId = in.optionalText();
    Object correlationId = in.value();
    Destination replyTo = in.flag() ? in.destination() : null;
    String type = in.optionalText();
    String contentType = in.optionalText();
    long timestampMs = in.number();
    Map<String, Object> properties = in.properties();
    Map<String, Object> annotations = in.properties();
    int kind = (int) in.number();
    int start = in.position();
    Payload payload =
        switch (kind) {
          case BYTES -> new Payload(Payload.Kind.BYTES, start, size - start);
          case TEXT -> new Payload(Payload.Kind.UTF8, start, size - start);
          case SERIALIZED -> new Payload(Payload.Kind.SERIALIZED, start, size - start);
          case NAMED, SEQUENCE -> Payload.STRUCTURED;
          default -> Payload.NONE;
        };
    return new Head(
        new Envelope(
            messageId,
            correlationId,
            replyTo,
            type,
            contentType,
            timestampMs,
            properties,
            annotations,
            payload),
        kind);
  }

  private static void write(Body body, BinaryWriter out) {
    if (body instanceof Body.Bytes bytes) out.number(BYTES).raw(bytes.bytes());
    else if (body instanceof Body.Serialized object) out.number(SERIALIZED).raw(object.bytes());
    else if (body instanceof Body.Named named) out.number(NAMED).map(named.values());
    else if (body instanceof Body.Sequence sequence) out.number(SEQUENCE).list(sequence.values());
    else if (body instanceof Body.Text text) {
      String value = text.text();
      if (value == null) out.number(NULL_TEXT);
      else out.number(TEXT).raw(value.getBytes(UTF_8));
    } else out.number(EMPTY);
  }
}
