package io.letomq.coreprotocol.internal.message;

import io.letomq.core.message.Body;
import io.letomq.core.message.Envelope;
import io.letomq.core.message.Message;
import io.letomq.core.message.Payload;
import io.letomq.coreprotocol.internal.wire.Version;
import io.letomq.transport.body.ConvertedBody;
import io.letomq.transport.body.Texts;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A message as a consumer gets it in one packet.
 *
 * @param headers from the user id on
 */
public record OutgoingMessage(ByteBuffer headers, ByteBuffer body) {
  /**
   * A Core message that the broker has not changed goes out as it came in.
   *
   * @throws MalformedMessageException if Core cannot express it
   */
  public static OutgoingMessage of(Message message, Version version) {
    if (CoreFormat.holds(message))
      return CoreFormat.read(message, in -> ofCore(message, in, version));
    Envelope envelope = message.envelope();
    Payload payload = envelope.payload();
    if (payload.kind() == Payload.Kind.BYTES) {
      Headers headers = Envelopes.toCore(envelope, Bodies.BYTES, false);
      var bytes = ByteBuffer.wrap(message.bytes(), (int) payload.offset(), (int) payload.length());
      return new OutgoingMessage(encode(headers.overriddenBy(message.header()), version), bytes);
    }
    Body decoded = message.body();
    String json = Texts.jsonIfNested(decoded);
    Bodies.Encoded body = Bodies.encode(json == null ? decoded : new Body.Text(json));
    Headers headers =
        Envelopes.toCore(envelope, body.type(), json != null).overriddenBy(message.header());
    return new OutgoingMessage(encode(headers, version), ByteBuffer.wrap(body.bytes()));
  }

  /** How much of the sender's body {@link #of} must copy. */
  public static long copiedBytes(Message message) {
    if (CoreFormat.holds(message)) return 0;
    boolean shared = message.envelope().payload().kind() == Payload.Kind.BYTES;
    return shared ? 0 : ConvertedBody.sourceBytes(message);
  }

  /** The empty message which tells a consumer that nothing more is there for it now. */
  public static OutgoingMessage forcedDeliveryMarker(long sequence) {
    Map<String, @Nullable Object> properties = new HashMap<>();
    properties.put(PropertyNames.FORCED_DELIVERY, sequence);
    Headers headers = new Headers(null, Bodies.PLAIN, false, 0, 0, 0, properties);
    return new OutgoingMessage(ByteBuffer.wrap(headers.encode()), ByteBuffer.allocate(0));
  }

  static ByteBuffer encode(Headers headers, Version version) {
    return ByteBuffer.wrap(
        (version.isLegacy() ? LegacyHeaders.toClient(headers, version) : headers).encode());
  }

  private static OutgoingMessage ofCore(Message message, ByteBuf in, Version version) {
    byte[] stored = message.bytes();
    int start = in.readerIndex();
    boolean unchanged = new HeaderScan(in).agreesWith(message.header());
    int end = in.readerIndex();
    ByteBuffer body = ByteBuffer.wrap(stored, end, stored.length - end);
    if (unchanged && !version.isLegacy())
      return new OutgoingMessage(ByteBuffer.wrap(stored, start, end - start), body);
    Headers headers = Headers.read(in.readerIndex(start)).overriddenBy(message.header());
    headers
        .properties()
        .remove(version.isHornetQ() ? PropertyNames.SENDER : PropertyNames.HORNETQ_SENDER);
    return new OutgoingMessage(encode(headers, version), body);
  }
}
