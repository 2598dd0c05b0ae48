package io.letomq.coreprotocol.internal.message;

import io.letomq.core.message.Destination;
import io.letomq.core.message.Header;
import io.letomq.core.message.Message;
import io.letomq.core.settings.Limit;
import io.letomq.core.settings.Limits;
import io.letomq.coreprotocol.internal.wire.Version;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import org.jspecify.annotations.Nullable;

/**
 * The headers of a message that a client is sending, checked and in their stored form.
 *
 * @param isCompressed whether the body that follows is a zlib stream
 * @param passedLimit the limit for which the message must be refused, if any
 */
public record IncomingMessage(
    ByteBuf headers, HeaderScan scan, boolean isCompressed, @Nullable Limit passedLimit) {
  /** How much of a large body must stay with the headers, so that its payload can be found. */
  public static final int INLINE_BODY_BYTES = Bodies.MAX_FRAMING_BYTES;

  /** Reads from the user id on. The result shares the buffer's memory until it is detached. */
  public static IncomingMessage read(ByteBuf in, Version version, Limits limits) {
    int start = in.readerIndex();
    HeaderScan scan = new HeaderScan(in);
    ByteBuf headers = in.slice(start, in.readerIndex() - start);
    if (limits.headerSize().isPassedBy(headers.readableBytes()))
      return new IncomingMessage(Unpooled.EMPTY_BUFFER, scan, false, limits.headerSize());
    if (limits.properties().isPassedBy(scan.propertyCount()))
      return new IncomingMessage(Unpooled.EMPTY_BUFFER, scan, false, limits.properties());
    if (!version.isLegacy() && !scan.describesOneHop())
      return new IncomingMessage(headers, scan, false, null);

    Headers decoded = Headers.read(headers);
    if (version.isLegacy()) decoded = LegacyHeaders.fromClient(decoded);
    boolean compressed = Boolean.TRUE.equals(decoded.properties().get(PropertyNames.COMPRESSED));
    PropertyNames.OF_ONE_HOP.forEach(decoded.properties()::remove);
    ByteBuf rewritten = Unpooled.wrappedBuffer(decoded.encode());
    return new IncomingMessage(rewritten, new HeaderScan(rewritten.duplicate()), compressed, null);
  }

  /** A copy that outlives the frame. */
  public IncomingMessage detached() {
    return new IncomingMessage(
        Unpooled.wrappedBuffer(ByteBufUtil.getBytes(headers)), scan, isCompressed, passedLimit);
  }

  public int headerBytes() {
    return headers.readableBytes();
  }

  /** The most that the body of an ordinary message with these headers may hold. */
  public int roomForBodyBytes() {
    return Message.MAX_INLINE_BYTES - CoreFormat.HEADERS_OFFSET - headerBytes();
  }

  public Header header(Destination destination) {
    return scan.header(destination);
  }

  /** The message with this body, or with this start of a large one. */
  public Message toMessage(Header header, ByteBuf body) {
    return Message.of(CoreFormat.INSTANCE, header, CoreFormat.join(headers, body));
  }
}
