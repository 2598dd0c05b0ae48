package io.letomq.coreprotocol.internal;

import io.letomq.coreprotocol.internal.wire.CorePacket;
import io.letomq.coreprotocol.internal.wire.CoreSettings;
import io.letomq.coreprotocol.internal.wire.ProtocolViolation;
import io.letomq.transport.Protocol;
import io.letomq.transport.frames.FrameInput;
import io.netty.buffer.ByteBuf;
import java.util.Set;

/**
 * Cuts a connection's bytes into packets, and hands each over while it still lies in the buffer.
 */
final class FrameDecoder implements FrameInput.Reader {
  /** Where the packets go. */
  interface Sink {
    long maxFrameBytes();

    /** The payload is valid only during the call. */
    void receive(byte type, long channelId, ByteBuf payload);

    /** The input makes no sense, and nothing more of it is read. */
    void abandon(String reason);

    void writable();

    void socketClosed();
  }

  private final Set<Greeting> greetings;
  private final Sink sink;
  private boolean opened;
  private boolean abandoned;

  FrameDecoder(Set<Greeting> greetings, Sink sink) {
    this.greetings = greetings;
    this.sink = sink;
  }

  @Override
  public boolean read(ByteBuf in) {
    int start = in.readerIndex();
    try {
      if (abandoned) in.skipBytes(in.readableBytes());
      else if (!opened) open(in);
      else if (in.readableBytes() >= Integer.BYTES) readFrame(in);
    } catch (ProtocolViolation | IndexOutOfBoundsException violation) {
      abandoned = true;
      in.skipBytes(in.readableBytes());
      sink.abandon(
          violation instanceof ProtocolViolation
              ? String.valueOf(violation.getMessage())
              : "a packet ends before its last field");
    }
    return in.readerIndex() > start;
  }

  @Override
  public void writable() {
    sink.writable();
  }

  @Override
  public void socketClosed() {
    sink.socketClosed();
  }

  private void open(ByteBuf in) {
    boolean undecided = false;
    for (Greeting greeting : greetings) {
      Protocol.Match match = greeting.match(in);
      if (match == Protocol.Match.YES) {
        opened = true;
        in.skipBytes(greeting.bytesBeforeFirstFrame());
        if (in.readableBytes() >= Integer.BYTES) readFrame(in);
        return;
      }
      undecided |= match == Protocol.Match.NEED_MORE;
    }
    if (!undecided) throw new ProtocolViolation("it does not begin as a Core client does");
  }

  private void readFrame(ByteBuf in) {
    long frameBytes = Integer.BYTES + in.getUnsignedInt(in.readerIndex());
    if (frameBytes < CorePacket.HEADER_BYTES)
      throw new ProtocolViolation("a packet is shorter than its header");
    if (frameBytes > sink.maxFrameBytes()) {
      throw new ProtocolViolation(
          "a packet has %d bytes, and the limit is %d; after login, lower the client's minLargeMessageSize or raise %s"
              .formatted(frameBytes, sink.maxFrameBytes(), CoreSettings.MAX_PACKET_SIZE));
    }
    if (in.readableBytes() < frameBytes) return;
    in.skipBytes(Integer.BYTES);
    sink.receive(
        in.readByte(), in.readLong(), in.readSlice((int) frameBytes - CorePacket.HEADER_BYTES));
  }
}
