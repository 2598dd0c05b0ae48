package io.letomq.stomp.internal.message;

import io.letomq.core.message.Destination;
import io.letomq.core.message.Envelope;
import io.letomq.core.message.Header;
import io.letomq.core.message.Message;
import io.letomq.core.message.Payload;
import io.letomq.core.session.Delivery;
import io.letomq.stomp.internal.codec.StompFrameWriter;
import io.letomq.transport.body.FlatBody;
import io.letomq.transport.body.Texts;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A message of any protocol, as a STOMP subscriber is to see it. */
public final class OutgoingHeaders {
  private static final String PLAIN_TEXT = "text/plain;charset=utf-8";

  private final Message message;
  private final Map<String, Object> headers = new LinkedHashMap<>();
  private final Payload payload;
  private final @Nullable Envelope foreign;

  /**
   * Reads all but the body.
   *
   * @throws MalformedMessageException if that cannot be done
   */
  public OutgoingHeaders(Message message) {
    this.message = message;
    if (message.format().name().equals(StompFormat.NAME)) {
      StompFormat.Head head = StompFormat.head(message);
      foreign = null;
      payload = head.payload();
      headers.putAll(head.headers());
      headers.remove(StompFormat.RESOLVED_REPLY_TO);
    } else {
      foreign = message.envelope();
      payload = foreign.payload();
      convert(foreign);
    }
    headers.putAll(message.header().notes());
    long sentAtMs = foreign == null ? 0 : foreign.timestampMs();
    headers.putIfAbsent("timestamp", sentAtMs != 0 ? sentAtMs : message.enqueuedAtMs());
  }

  public CompletableFuture<FlatBody> body(Delivery delivery) {
    return FlatBody.read(delivery, message, payload);
  }

  /** Adds the headers that describe the message itself. */
  public StompFrameWriter describe(StompFrameWriter frame, FlatBody body) {
    Header header = message.header();
    frame
        .header("content-length", body.length())
        .header("persistent", header.durable())
        .header("priority", header.priority())
        .header("expires", header.expiresAtMs())
        .header("JMSXGroupID", header.groupId())
        .header("JMSXGroupSeq", header.groupSequence() == 0 ? null : header.groupSequence());
    if (foreign != null) convertContentType(body.contentType(foreign.contentType()), body);

    headers.forEach(frame::header);
    return frame;
  }

  private void convert(Envelope envelope) {
    headers.putAll(envelope.properties());
    headers.keySet().removeIf(StompFormat.RESERVED::contains);
    Object correlationId = envelope.correlationId();
    Destination replyTo = envelope.replyTo();
    put(
        StompFormat.CORRELATION_ID,
        correlationId == null ? null : Texts.ofCorrelationId(correlationId));
    put(StompFormat.REPLY_TO, replyTo == null ? null : DestinationHeaders.format(replyTo));
    put(StompFormat.TYPE, envelope.type());
    put("JMSMessageID", envelope.messageId());
  }

  /**
   * Other protocols take any text for a content type, and Spring's client fails on one that is
   * none.
   */
  private void convertContentType(@Nullable String declared, FlatBody body) {
    Object property = headers.remove(StompFormat.CONTENT_TYPE);
    String type = declared != null ? declared : property == null ? null : Texts.of(property);
    if (type != null)
      put(Texts.isMediaType(type) ? StompFormat.CONTENT_TYPE : "original-content-type", type);
    if (body.isText()) headers.putIfAbsent(StompFormat.CONTENT_TYPE, PLAIN_TEXT);
  }

  private void put(String name, @Nullable Object value) {
    if (value != null) headers.put(name, value);
  }
}
