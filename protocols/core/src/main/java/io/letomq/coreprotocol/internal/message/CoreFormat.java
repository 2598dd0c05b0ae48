package io.letomq.coreprotocol.internal.message;

import io.letomq.core.message.Body;
import io.letomq.core.message.BodyParser;
import io.letomq.core.message.BodyVisitor;
import io.letomq.core.message.Envelope;
import io.letomq.core.message.MalformedMessageException;
import io.letomq.core.message.Message;
import io.letomq.core.message.MessageEdit;
import io.letomq.core.message.MessageFormat;
import io.letomq.coreprotocol.internal.wire.ProtocolViolation;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import java.util.function.Function;

/**
 * The stored form of a Core message: a 4-byte count of header bytes, the sender's headers from the
 * user id on, and the body. The wire has the body first; here it comes last, so that a large
 * message has its envelope inline. The body is never compressed.
 */
public final class CoreFormat implements MessageFormat {
  static final String NAME = "core";
  static final CoreFormat INSTANCE = new CoreFormat();
  static final int HEADERS_OFFSET = Integer.BYTES;

  /** One copy: both parts go straight into the array that is stored. */
  static byte[] join(ByteBuf headers, ByteBuf body) {
    int headerBytes = headers.readableBytes();
    byte[] stored = new byte[HEADERS_OFFSET + headerBytes + body.readableBytes()];
    ByteBuffer.wrap(stored).putInt(headerBytes);
    headers.getBytes(headers.readerIndex(), stored, HEADERS_OFFSET, headerBytes);
    body.getBytes(body.readerIndex(), stored, HEADERS_OFFSET + headerBytes, body.readableBytes());
    return stored;
  }

  static boolean holds(Message message) {
    return message.format() instanceof CoreFormat;
  }

  /** Hands the reader the stored bytes, at the headers. The body follows them. */
  static <T> T read(Message message, Function<ByteBuf, T> reader) {
    try {
      return reader.apply(Unpooled.wrappedBuffer(message.bytes()).skipBytes(HEADERS_OFFSET));
    } catch (ProtocolViolation | IndexOutOfBoundsException damage) {
      throw unreadable(damage);
    }
  }

  static MalformedMessageException unreadable(RuntimeException damage) {
    return new MalformedMessageException(
        "it is not a sound Core message: " + damage.getMessage(), damage);
  }

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public Envelope envelope(Message message) {
    return read(
        message,
        in -> {
          Headers headers = Headers.read(in);
          long bodyBytes = message.size() - in.readerIndex();
          return Envelopes.fromCore(headers, Bodies.locate(bodyType(headers), in, bodyBytes));
        });
  }

  @Override
  public Body body(Message message) {
    return read(message, in -> Bodies.decode(bodyType(Headers.read(in)), in));
  }

  @Override
  public BodyParser parser(Message message, BodyVisitor visitor) {
    return read(
        message,
        in -> {
          boolean isMap = Headers.read(in).bodyType() == Bodies.MAP;
          return new CoreBodyParser(
              isMap, in.readerIndex(), message.size() - in.readerIndex(), visitor);
        });
  }

  @Override
  public Message edited(Message message, MessageEdit edit) {
    Body body = edit.body();
    return read(
        message,
        in -> {
          Headers headers = Headers.read(in);
          headers.properties().keySet().removeAll(edit.removed());
          headers.properties().putAll(edit.properties());
          ByteBuf newBody = body == null ? in : Unpooled.wrappedBuffer(Bodies.encode(body).bytes());
          return message.withContent(join(Unpooled.wrappedBuffer(headers.encode()), newBody), null);
        });
  }

  /** Clients write a management request's arguments as a text, but leave the message untyped. */
  private static byte bodyType(Headers headers) {
    boolean isRequest =
        headers.bodyType() == Bodies.PLAIN
            && headers.properties().containsKey(PropertyNames.MANAGED_RESOURCE);
    return isRequest ? Bodies.TEXT : headers.bodyType();
  }
}
