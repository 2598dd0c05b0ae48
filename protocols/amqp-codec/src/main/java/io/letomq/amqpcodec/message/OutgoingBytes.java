package io.letomq.amqpcodec.message;

import io.letomq.amqpcodec.types.DecodeException;
import io.letomq.amqpcodec.types.Descriptor;
import io.letomq.amqpcodec.types.Encoder;
import io.letomq.core.message.Header;
import io.letomq.core.message.Message;
import io.letomq.core.message.RoutingType;
import io.letomq.core.session.BodyPieces;
import io.letomq.core.session.BodyStream;
import io.letomq.core.session.Delivery;
import io.letomq.transport.body.ConvertedBody;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One delivery's bytes: {@code head}, written for this delivery, and then a run of the sender's
 * bytes, which may go on into the message's large body.
 *
 * @param converted takes the place of the sender's bytes
 */
public record OutgoingBytes(
    ByteBuf head, Message message, long offset, long length, @Nullable ConvertedBody converted) {
  private static final int HEAD_BYTES = 64;
  private static final long TTL_MAX_MS = 0xffff_ffffL;

  OutgoingBytes(ByteBuf head, Message message, long offset, long length) {
    this(head, message, offset, length, null);
  }

  /** Readies a large body for which {@link #of} has returned null. */
  public static CompletableFuture<ConvertedBody> convert(Delivery delivery, Message message) {
    return ConvertedBody.of(delivery, message, AmqpBodyEncoding.INSTANCE);
  }

  /**
   * Returns null for a large message that needs its body from {@link #convert}.
   *
   * @throws MalformedMessageException if AMQP cannot express the message
   */
  public static @Nullable OutgoingBytes of(
      Message message, @Nullable ConvertedBody body, int priorAttempts, long nowMs) {
    ByteBuf head = Unpooled.buffer(HEAD_BYTES);
    Header header = message.header();
    long ttlMs = header.expiresAtMs() == 0 ? -1 : Math.max(1, header.expiresAtMs() - nowMs);
    Encoder fields =
        new Encoder(head)
            .composite(Descriptor.HEADER)
            .bool(header.durable())
            .ubyte(header.priority());
    fields.uint(ttlMs > TTL_MAX_MS ? -1 : ttlMs).absent().uint(priorAttempts).end();
    if (!message.format().name().equals(AmqpFormat.NAME))
      return Conversion.convert(message, body, head);
    try {
      int offset = HeaderRewrite.write(new Sections(message.bytes()), header, head);
      return new OutgoingBytes(head, message, offset, message.size() - offset);
    } catch (DecodeException malformed) {
      throw AmqpFormat.unreadable(malformed);
    }
  }

  /**
   * As {@link #of}, for a broker of another make. That knows the message by the duplicate id, and
   * would route it by what its first sender said unless told the header's routing type.
   */
  public static @Nullable OutgoingBytes forBroker(
      Message message, @Nullable ConvertedBody body, String duplicateId, long nowMs) {
    Header header = message.header();
    byte type = (byte) (header.destination().routingType() == RoutingType.MULTICAST ? 0 : 1);
    Map<String, Object> notes =
        Map.of(Conventions.DUPLICATE_ID, duplicateId, Conventions.ROUTING_TYPE, type);
    return of(message.withHeader(header.plusNotes(notes)), body, 0, nowMs);
  }

  public long size() {
    return head.readableBytes() + length;
  }

  /** What follows the head. */
  public BodyPieces rest(Delivery delivery) {
    return converted != null ? converted : new BodyStream(delivery, message, offset, length);
  }
}
