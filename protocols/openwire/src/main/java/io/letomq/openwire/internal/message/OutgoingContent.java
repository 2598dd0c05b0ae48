package io.letomq.openwire.internal.message;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.letomq.core.message.Body;
import io.letomq.core.message.BodyVisitor.Shape;
import io.letomq.core.message.MalformedMessageException;
import io.letomq.core.message.Message;
import io.letomq.core.message.Payload;
import io.letomq.core.session.Delivery;
import io.letomq.openwire.internal.wire.ModifiedUtf8;
import io.letomq.openwire.internal.wire.Primitives;
import io.letomq.transport.body.ConvertedBody;
import io.letomq.transport.body.FlatBody;
import io.letomq.transport.body.Texts;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import org.apache.activemq.command.CommandTypes;
import org.jspecify.annotations.Nullable;

/**
 * The content of an OpenWire message, and the kind of message that it makes.
 *
 * @param isJson whether it is a text that stands for nested maps or lists
 */
record OutgoingContent(byte commandType, FlatBody bytes, boolean isJson) {
  /** Bytes that go as they are stored. */
  static CompletableFuture<OutgoingContent> unchanged(
      byte commandType, Delivery delivery, Message message, long offset, long length) {
    if (length > OpenWireBodyEncoding.MAX_CONTENT_BYTES)
      throw new MalformedMessageException(
          "its body is larger than 2 GiB; consume it with the protocol that sent it");
    return FlatBody.read(delivery, message, new Payload(Payload.Kind.BYTES, offset, length))
        .thenApply(bytes -> new OutgoingContent(commandType, bytes, false));
  }

  /** The body of another protocol's message. */
  static CompletableFuture<OutgoingContent> converted(
      Delivery delivery, Message message, Payload payload) {
    return switch (payload.kind()) {
      case NONE -> completedFuture(of(CommandTypes.ACTIVEMQ_MESSAGE, new byte[0]));
      case BYTES, SERIALIZED ->
          unchanged(
              typeOf(payload.kind() == Payload.Kind.BYTES ? Shape.BYTES : Shape.SERIALIZED),
              delivery,
              message,
              payload.offset(),
              payload.length());
      case UTF8, UTF16LE, STRUCTURED ->
          message.largeBody() == null
              ? delivery.reserveConversion(2 * message.size()).thenApply(room -> of(message.body()))
              : ConvertedBody.of(delivery, message, OpenWireBodyEncoding.INSTANCE)
                  .thenApply(
                      body ->
                          new OutgoingContent(
                              typeOf(body.shape()), FlatBody.streamed(body), body.isJson()));
    };
  }

  private static OutgoingContent of(Body body) {
    if (body instanceof Body.Text text) return ofText(text.text(), false);
    if (body instanceof Body.Bytes bytes) return of(typeOf(Shape.BYTES), bytes.bytes());
    if (body instanceof Body.Serialized object) return of(typeOf(Shape.SERIALIZED), object.bytes());
    String json = Texts.jsonIfNested(body);
    if (json != null) return ofText(json, true);
    if (body instanceof Body.Named map)
      return of(typeOf(Shape.MAP), Primitives.bytesOf(map.values()));
    if (body instanceof Body.Sequence list) {
      ByteBuf out = Unpooled.buffer();
      list.values().forEach(value -> Primitives.write(out, value));
      return of(typeOf(Shape.LIST), ByteBufUtil.getBytes(out));
    }
    return of(CommandTypes.ACTIVEMQ_MESSAGE, new byte[0]);
  }

  private static OutgoingContent ofText(@Nullable String text, boolean isJson) {
    if (text == null) return of(typeOf(Shape.TEXT), new byte[0]);
    byte[] bytes = ModifiedUtf8.bytesOf(text);
    byte[] content =
        ByteBuffer.allocate(Integer.BYTES + bytes.length).putInt(bytes.length).put(bytes).array();
    return new OutgoingContent(typeOf(Shape.TEXT), FlatBody.of(content), isJson);
  }

  private static OutgoingContent of(byte commandType, byte[] content) {
    return new OutgoingContent(commandType, FlatBody.of(content), false);
  }

  private static byte typeOf(Shape shape) {
    return switch (shape) {
      case TEXT -> CommandTypes.ACTIVEMQ_TEXT_MESSAGE;
      case BYTES -> CommandTypes.ACTIVEMQ_BYTES_MESSAGE;
      case SERIALIZED -> CommandTypes.ACTIVEMQ_OBJECT_MESSAGE;
      case MAP -> CommandTypes.ACTIVEMQ_MAP_MESSAGE;
      case LIST -> CommandTypes.ACTIVEMQ_STREAM_MESSAGE;
    };
  }
}
