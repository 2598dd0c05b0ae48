package io.letomq.stomp.internal.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.core.message.BinaryReader;
import io.letomq.core.message.BinaryWriter;
import io.letomq.core.message.Body;
import io.letomq.core.message.BodyParser;
import io.letomq.core.message.BodyVisitor;
import io.letomq.core.message.Envelope;
import io.letomq.core.message.Header;
import io.letomq.core.message.MalformedMessageException;
import io.letomq.core.message.Message;
import io.letomq.core.message.MessageFormat;
import io.letomq.core.message.Payload;
import io.letomq.stomp.internal.codec.Input;
import io.letomq.transport.body.Texts;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/**
 * A message that a STOMP client sent: the kind of its body, the headers that travel with it in
 * their order, and the body. Those that routing needs are in the header instead.
 */
public final class StompFormat implements MessageFormat {
  static final String NAME = "stomp";
  static final String CONTENT_TYPE = "content-type";
  static final String CORRELATION_ID = "correlation-id";
  static final String REPLY_TO = "reply-to";
  static final String TYPE = "type";

  /**
   * Stored beside a reply-to that has an acceptor's prefix, which no reader of the message knows.
   */
  static final String RESOLVED_REPLY_TO = "resolved-reply-to";

  /** Headers that belong to a frame or a delivery, so that no message may bring its own. */
  static final Set<String> RESERVED =
      Set.of(
          "destination",
          "destination-type",
          RESOLVED_REPLY_TO,
          "receipt",
          "transaction",
          "content-length",
          "message-id",
          "subscription",
          "ack",
          "redelivered",
          "persistent",
          "priority",
          "expires",
          "JMSXGroupID",
          "JMSXGroupSeq",
          "JMSXDeliveryCount",
          "AMQ_SCHEDULED_TIME",
          "AMQ_SCHEDULED_DELAY");

  private static final StompFormat INSTANCE = new StompFormat();
  private static final int BYTES = 0;
  private static final int TEXT = 1;
  private static final int OTHER_CHARSET = 2;

  /** All of a stored message but its body. The payload is the body as it was sent. */
  record Head(int kind, Map<String, String> headers, Payload payload) {}

  /** The message for a SEND, or the start of it if its body continues. */
  public static Message message(Input.Frame send, DestinationHeaders destinations, long nowMs) {
    BinaryWriter out = new BinaryWriter(send.body().length + 128).number(kindOf(send));
    send.headers()
        .forEach(
            (name, value) -> {
              if (!RESERVED.contains(name)) out.text(name).text(value);
            });
    String replyTo = send.header(REPLY_TO);
    if (replyTo != null) {
      String resolved = DestinationHeaders.format(destinations.resolve(replyTo));
      if (!resolved.equals(replyTo)) out.text(RESOLVED_REPLY_TO).text(resolved);
    }
    long delayMs = Math.min(send.number("AMQ_SCHEDULED_DELAY", 0), Long.MAX_VALUE - nowMs);
    Header header =
        new Header(
            destinations.of(send, "destination-type"),
            send.flag("persistent"),
            send.smallNumber("priority", Header.DEFAULT_PRIORITY),
            send.number("expires", 0),
            send.number("AMQ_SCHEDULED_TIME", delayMs > 0 ? nowMs + delayMs : 0),
            send.header("JMSXGroupID"),
            send.smallNumber("JMSXGroupSeq", 0),
            send.header("_AMQ_DUPL_ID"),
            Map.of());
    // No header has an empty name, so one ends them.
    return Message.of(INSTANCE, header, out.text("").raw(send.body()).toByteArray());
  }

  private static int kindOf(Input.Frame send) {
    Charset charset = Texts.charsetOf(send.header(CONTENT_TYPE));
    if (charset != null && !charset.equals(UTF_8)) return OTHER_CHARSET;
    boolean meantAsText = charset != null || send.header("content-length") == null;
    return meantAsText && Texts.isUtf8(send.body(), send.continues()) ? TEXT : BYTES;
  }

  static Head head(Message message) {
    BinaryReader in = new BinaryReader(message.bytes());
    int kind = (int) in.number();
    Map<String, String> headers = new LinkedHashMap<>();
    for (String name = in.text(); !name.isEmpty(); name = in.text()) headers.put(name, in.text());
    Payload payload =
        new Payload(
            kind == TEXT ? Payload.Kind.UTF8 : Payload.Kind.BYTES,
            in.position(),
            message.size() - in.position());
    return new Head(kind, headers, payload);
  }

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public Envelope envelope(Message message) {
    Head head = head(message);
    Map<String, String> headers = head.headers();
    String correlationId = headers.remove(CORRELATION_ID);
    String replyTo = headers.remove(REPLY_TO);
    if (headers.containsKey(RESOLVED_REPLY_TO)) replyTo = headers.remove(RESOLVED_REPLY_TO);
    String type = headers.remove(TYPE);
    String contentType = headers.remove(CONTENT_TYPE);
    boolean recoded = head.kind() == OTHER_CHARSET;
    return new Envelope(
        null,
        correlationId == null ? null : Texts.correlationIdOf(correlationId),
        replyTo == null || replyTo.isEmpty() ? null : DestinationHeaders.parse(replyTo),
        type,
        recoded && contentType != null ? Texts.withoutCharset(contentType) : contentType,
        message.enqueuedAtMs(),
        Collections.unmodifiableMap(headers),
        Map.of(),
        recoded ? Payload.STRUCTURED : head.payload());
  }

  @Override
  public Body body(Message message) {
    Head head = head(message);
    byte[] bytes =
        Arrays.copyOfRange(message.bytes(), (int) head.payload().offset(), message.bytes().length);
    Charset charset =
        head.kind() == TEXT
            ? UTF_8
            : head.kind() == BYTES ? null : Texts.charsetOf(head.headers().get(CONTENT_TYPE));
    return charset == null ? new Body.Bytes(bytes) : new Body.Text(new String(bytes, charset));
  }

  @Override
  public BodyParser parser(Message message, BodyVisitor visitor) {
    Head head = head(message);
    Charset charset = Texts.charsetOf(head.headers().get(CONTENT_TYPE));
    if (charset == null) throw new MalformedMessageException("its charset is unknown to this Java");
    return BodyParser.ofText(head.payload(), charset, visitor);
  }
}
