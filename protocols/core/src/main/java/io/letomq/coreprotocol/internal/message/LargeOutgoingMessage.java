package io.letomq.coreprotocol.internal.message;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.letomq.core.message.BodyVisitor.Shape;
import io.letomq.core.message.Envelope;
import io.letomq.core.message.MalformedMessageException;
import io.letomq.core.message.Message;
import io.letomq.core.message.Payload;
import io.letomq.core.session.BodyPieces;
import io.letomq.core.session.BodyStream;
import io.letomq.core.session.Delivery;
import io.letomq.coreprotocol.internal.wire.Version;
import io.letomq.transport.body.ConvertedBody;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;

/**
 * A large message as a consumer gets it: its headers, and then its body a piece at a time.
 *
 * @param headers from the user id on
 * @param framing the start of the body, which the rest follows
 */
public record LargeOutgoingMessage(
    ByteBuffer headers, long bodyBytes, byte[] framing, BodyPieces rest) {
  private static LargeOutgoingMessage of(
      Headers sent,
      Message message,
      Version version,
      byte[] framing,
      BodyPieces rest,
      long restBytes) {
    long bodyBytes = framing.length + restBytes;
    Headers overridden = sent.overriddenBy(message.header());
    overridden.properties().put(PropertyNames.LARGE_SIZE, bodyBytes);
    return new LargeOutgoingMessage(
        OutgoingMessage.encode(overridden, version), bodyBytes, framing, rest);
  }

  /** Fails with {@link MalformedMessageException} if Core cannot express the message. */
  public static CompletableFuture<LargeOutgoingMessage> of(
      Delivery delivery, Message message, Version version) {
    try {
      if (!CoreFormat.holds(message)) return converted(delivery, message, version);
      return completedFuture(
          CoreFormat.read(message, in -> ofCore(delivery, message, in, version)));
    } catch (MalformedMessageException unreadable) {
      return CompletableFuture.failedFuture(unreadable);
    }
  }

  private static LargeOutgoingMessage ofCore(
      Delivery delivery, Message message, ByteBuf in, Version version) {
    Headers headers = Headers.read(in);
    long bodyBytes = message.size() - in.readerIndex();
    BodyStream body = new BodyStream(delivery, message, in.readerIndex(), bodyBytes);
    return of(headers, message, version, new byte[0], body, bodyBytes);
  }

  private static CompletableFuture<LargeOutgoingMessage> converted(
      Delivery delivery, Message message, Version version) {
    Envelope envelope = message.envelope();
    Payload payload = envelope.payload();
    return switch (payload.kind()) {
      case NONE, BYTES, SERIALIZED ->
          completedFuture(unchanged(delivery, message, envelope, version));
      case UTF8, UTF16LE, STRUCTURED ->
          ConvertedBody.of(delivery, message, CoreBodyEncoding.INSTANCE)
              .thenApply(
                  body -> {
                    Headers headers =
                        Envelopes.toCore(
                            envelope, CoreBodyEncoding.bodyType(body.shape()), body.isJson());
                    return of(headers, message, version, new byte[0], body, body.length());
                  });
    };
  }

  /** For a payload that needs no conversion. */
  private static LargeOutgoingMessage unchanged(
      Delivery delivery, Message message, Envelope envelope, Version version) {
    Payload payload = envelope.payload();
    Shape shape = payload.kind() == Payload.Kind.SERIALIZED ? Shape.SERIALIZED : Shape.BYTES;
    if (payload.length() > CoreBodyEncoding.INSTANCE.maxBytes(shape)) {
      throw new MalformedMessageException(
          "its body has %d bytes, and in Core an object ends at 2 GiB; consume it with the protocol that sent it"
              .formatted(payload.length()));
    }
    ByteBuf framing = Unpooled.buffer(Bodies.MAX_FRAMING_BYTES);
    CoreBodyEncoding.INSTANCE.begin(framing, shape, null, payload.length(), 0);
    Headers headers = Envelopes.toCore(envelope, CoreBodyEncoding.bodyType(shape), false);
    BodyStream body = new BodyStream(delivery, message, payload.offset(), payload.length());
    return of(headers, message, version, ByteBufUtil.getBytes(framing), body, payload.length());
  }
}
