package io.letomq.coreprotocol.internal;

import io.letomq.coreprotocol.internal.wire.CorePacket;
import io.letomq.coreprotocol.internal.wire.CoreSettings;
import io.letomq.coreprotocol.internal.wire.ProtocolViolation;
import io.letomq.transport.Protocol;
import io.netty.buffer.ByteBuf;

/**
 * Cuts a connection's bytes into packets, and hands each over while it still lies in the buffer.
 */
final class FrameDecoder {
  /** Where the packets go. */
  interface Sink {
    /** The payload is valid only during the call. */
    void receive(byte type, long channelId, ByteBuf payload);
  }

  private final Greeting greeting;
  private final Sink sink;
  private boolean greeted;

  FrameDecoder(Greeting greeting, Sink sink) {
    this.greeting = greeting;
    this.sink = sink;
  }

  /**
   * Hands over the next packet. Returns false if more bytes must come first.
   *
   * @throws ProtocolViolation after which nothing more can be decoded
   */
  boolean next(ByteBuf in, long maxFrameBytes) {
    if (!greeted) {
      Protocol.Match match = greeting.match(in);
      if (match == Protocol.Match.NEED_MORE) return false;
      if (match == Protocol.Match.NO)
        throw new ProtocolViolation("it does not begin as a Core client does");
      greeting.skipIfPresent(in);
      greeted = true;
    }
    if (in.readableBytes() < Integer.BYTES) return false;
    long frameBytes = Integer.BYTES + in.getUnsignedInt(in.readerIndex());
    if (frameBytes < CorePacket.HEADER_BYTES)
      throw new ProtocolViolation("a packet is shorter than its header");
    if (frameBytes > maxFrameBytes) {
      throw new ProtocolViolation(
          "a packet has %d bytes, and the limit is %d; after login, lower the client's minLargeMessageSize or raise %s"
              .formatted(frameBytes, maxFrameBytes, CoreSettings.MAX_PACKET_SIZE));
    }
    if (in.readableBytes() < frameBytes) return false;
    in.skipBytes(Integer.BYTES);
    sink.receive(
        in.readByte(), in.readLong(), in.readSlice((int) frameBytes - CorePacket.HEADER_BYTES));
    return true;
  }
}
