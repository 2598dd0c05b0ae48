package io.letomq.coreprotocol.internal.consume;

import static java.nio.charset.StandardCharsets.UTF_16LE;

import io.letomq.core.message.Destination;
import io.letomq.coreprotocol.internal.message.LargeOutgoingMessage;
import io.letomq.coreprotocol.internal.message.OutgoingMessage;
import io.letomq.coreprotocol.internal.session.ClientNames;
import io.letomq.coreprotocol.internal.session.SessionChannel;
import io.letomq.coreprotocol.internal.session.SessionContext;
import io.letomq.coreprotocol.internal.wire.CorePacket;
import io.letomq.coreprotocol.internal.wire.CoreTypes;
import io.letomq.coreprotocol.internal.wire.FrameWriter;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Writes one consumer's deliveries. Each method returns the size of its frame. */
final class DeliveryFrames {
  private final SessionChannel channel;
  private final FrameWriter writer;
  private final long consumerId;
  private @Nullable Destination lastDestination;
  private byte[] lastAddress = new byte[0];

  DeliveryFrames(SessionContext context, long consumerId) {
    this.channel = context.channel();
    this.writer = context.writer();
    this.consumerId = consumerId;
  }

  int whole(
      long messageId,
      Destination destination,
      OutgoingMessage message,
      int deliveryCount,
      Runnable written) {
    boolean legacy = channel.version().isLegacy();
    ByteBuf out = channel.begin(CorePacket.DELIVER);
    int frameStart = out.writerIndex() - CorePacket.HEADER_BYTES;
    ByteBuffer body = message.body();
    out.writeInt(CorePacket.HEADER_BYTES + body.remaining() + (legacy ? Integer.BYTES : 0));
    if (writer.pieceBytes(body.remaining()) == body.remaining()) out.writeBytes(body);
    int endOfHeadersField = out.writerIndex();
    if (legacy) out.writeInt(0);
    writeHeaders(out, messageId, destination, message.headers());
    if (legacy) out.setInt(endOfHeadersField, out.writerIndex() - frameStart + body.remaining());
    out.writeLong(consumerId).writeInt(deliveryCount);
    if (body.hasRemaining()) return writer.endAround(endOfHeadersField, body, written);
    int frameBytes = channel.end();
    written.run();
    return frameBytes;
  }

  int startOfLarge(
      long messageId, Destination destination, LargeOutgoingMessage message, int deliveryCount) {
    ByteBuf out = channel.begin(CorePacket.DELIVER_LARGE);
    out.writeLong(consumerId).writeInt(deliveryCount).writeLong(message.bodyBytes());
    writeHeaders(out, messageId, destination, message.headers());
    return channel.end();
  }

  int chunk(ByteBuffer bytes, boolean moreFollows) {
    ByteBuf out = channel.begin(CorePacket.DELIVER_CONTINUATION);
    out.writeInt(bytes.remaining())
        .writeBytes(bytes)
        .writeBoolean(moreFollows)
        .writeLong(consumerId);
    return channel.end();
  }

  private void writeHeaders(ByteBuf out, long messageId, Destination destination, ByteBuffer rest) {
    if (!destination.equals(lastDestination)) {
      lastDestination = destination;
      lastAddress = ClientNames.toClient(destination, channel.version()).getBytes(UTF_16LE);
    }
    CoreTypes.writeBytes(out.writeLong(messageId).writeBoolean(true), lastAddress);
    out.writeBytes(rest);
  }
}
