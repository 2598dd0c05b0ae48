package io.letomq.transport.frames;

import io.letomq.core.message.Message;
import io.letomq.transport.Endpoint;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.ByteToMessageDecoder;
import org.jspecify.annotations.Nullable;

/** A protocol's handler on its socket: feeds its reader, and drives its {@link OutboundQueue}. */
public final class FrameInput extends ChannelInboundHandlerAdapter {
  /** A reader takes this much of a long message at once, and streams the rest. */
  public static final int MAX_WHOLE_BYTES = Message.MAX_INLINE_BYTES / 2;

  /** The protocol's end. */
  public interface Reader {
    /** Handles the next frame, or piece of one. Returns false if more bytes must come first. */
    boolean read(ByteBuf in);

    /** The socket has closed, and all that arrived before has been read: close the connection. */
    void closed();
  }

  private final Endpoint endpoint;
  private final Channel channel;
  private final Reader reader;
  private final OutboundQueue outbound;
  private ByteBuf unread = Unpooled.EMPTY_BUFFER;
  private boolean reading;
  private boolean held;
  private boolean deaf;
  private @Nullable ChannelHandlerContext unreportedClose;

  public FrameInput(Endpoint endpoint, Reader reader) {
    this.endpoint = endpoint;
    this.channel = endpoint.channel();
    this.reader = reader;
    this.outbound = new OutboundQueue(channel);
  }

  public OutboundQueue output() {
    return outbound;
  }

  /**
   * Keeps back what follows a login until {@link #resume}, the end of the stream included: a script
   * may write everything and leave without reading a byte.
   */
  public void hold() {
    held = true;
    endpoint.holdReading(true);
  }

  public void resume() {
    if (!held) return;
    held = false;
    endpoint.holdReading(false);
    readFrames();
    channel.flush();
  }

  /** Discards whatever else the client sends. */
  public void ignoreInput() {
    deaf = true;
    resume();
  }

  /**
   * Closes the socket once the replies so far are out, or soon if the client does not take them.
   */
  public void close() {
    outbound.close();
    ignoreInput();
    if (channel.isActive()) endpoint.closeAfterWrites();
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object bytes) {
    unread =
        ByteToMessageDecoder.MERGE_CUMULATOR.cumulate(context.alloc(), unread, (ByteBuf) bytes);
    readFrames();
  }

  @Override
  public void channelReadComplete(ChannelHandlerContext context) {
    channel.flush();
    context.fireChannelReadComplete();
  }

  @Override
  public void channelWritabilityChanged(ChannelHandlerContext context) {
    // This may be called from within a flush, which would ignore another.
    if (channel.isWritable()) context.executor().execute(outbound::pumpAndFlush);
    context.fireChannelWritabilityChanged();
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    outbound.close();
    unreportedClose = context;
    readFrames();
  }

  private void readFrames() {
    if (reading) return;
    reading = true;
    try {
      boolean progress = true;
      while (progress && !held && !deaf && unread.isReadable()) progress = reader.read(unread);
    } catch (RuntimeException fault) {
      deaf = true;
      channel.pipeline().fireExceptionCaught(fault);
    } finally {
      reading = false;
    }
    ChannelHandlerContext closed = held ? null : unreportedClose;
    if (deaf || closed != null || !unread.isReadable()) {
      unread.release();
      unread = Unpooled.EMPTY_BUFFER;
    } else if (unread.refCnt() == 1) {
      unread.discardSomeReadBytes();
    }
    if (closed != null) {
      unreportedClose = null;
      reader.closed();
      closed.fireChannelInactive();
    }
  }
}
