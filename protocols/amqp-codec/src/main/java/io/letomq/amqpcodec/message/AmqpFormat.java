package io.letomq.amqpcodec.message;

import io.letomq.amqpcodec.types.DecodeException;
import io.letomq.amqpcodec.types.Decoder;
import io.letomq.core.message.Body;
import io.letomq.core.message.BodyParser;
import io.letomq.core.message.BodyVisitor;
import io.letomq.core.message.Envelope;
import io.letomq.core.message.MalformedMessageException;
import io.letomq.core.message.Message;
import io.letomq.core.message.MessageEdit;
import io.letomq.core.message.MessageFormat;
import java.util.Map;

/** Reads the bytes of an AMQP message, as its sender encoded them, into the neutral model. */
public final class AmqpFormat implements MessageFormat {
  static final String NAME = "amqp";

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public Envelope envelope(Message message) {
    try {
      var sections = new Sections(message.bytes());
      Map<String, Object> annotations = NeutralValues.simpleValues(sections.annotations());
      Decoder fields = sections.properties();
      String messageId = MessageIds.messageIdForJms(fields.value());
      fields.skip(); // user-id
      fields.skip(); // to
      String subject = fields.text();
      String replyTo = fields.text();
      Object correlationId = MessageIds.correlationIdForJms(fields.value());
      String contentType = fields.text();
      fields.skip(); // content-encoding
      fields.skip(); // absolute-expiry-time
      return new Envelope(
          messageId,
          correlationId,
          replyTo == null
              ? null
              : Conventions.destination(replyTo, annotations.get(Conventions.JMS_REPLY_TO)),
          subject,
          contentType,
          fields.timestampMillis(0),
          NeutralValues.simpleValues(sections.applicationProperties()),
          annotations,
          new BodyReader(sections, annotations, contentType).payload(message.size()));
    } catch (DecodeException malformed) {
      throw unreadable(malformed);
    }
  }

  @Override
  public Body body(Message message) {
    try {
      return bodyReader(message).body();
    } catch (DecodeException malformed) {
      throw unreadable(malformed);
    }
  }

  @Override
  public BodyParser parser(Message message, BodyVisitor visitor) {
    return bodyReader(message).parser(message.size(), visitor);
  }

  @Override
  public Message edited(Message message, MessageEdit edit) {
    try {
      return message.withContent(EditedSections.of(message.bytes(), edit), null);
    } catch (DecodeException malformed) {
      throw unreadable(malformed);
    }
  }

  private BodyReader bodyReader(Message message) {
    Envelope envelope = envelope(message);
    return new BodyReader(
        new Sections(message.bytes()), envelope.annotations(), envelope.contentType());
  }

  static MalformedMessageException unreadable(DecodeException cause) {
    return new MalformedMessageException("it is not valid AMQP: " + cause.getMessage(), cause);
  }
}
