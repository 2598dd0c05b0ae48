package io.letomq.transport.frames;

import io.letomq.core.message.Message;
import io.letomq.transport.Endpoint;
import io.letomq.transport.memory.InputMeter;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.ByteToMessageDecoder;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A protocol's handler on its socket. It gathers the bytes that arrive, feeds them to the
 * protocol's reader, keeps them back while the protocol waits, and flushes after each burst.
 */
public final class FrameInput extends ChannelInboundHandlerAdapter {
  /** A reader takes this much of a long message at once, and streams the rest. */
  public static final int MAX_WHOLE_BYTES = Message.MAX_INLINE_BYTES / 2;

  private static final int SPARE_BYTES = 1024;

  /** The protocol's end. */
  public interface Reader {
    /** Handles the next frame, or piece of one. Returns false if more bytes must come first. */
    boolean read(ByteBuf in);

    /** What it has read of an unfinished frame, and keeps. */
    default int keptBytes() {
      return 0;
    }

    /** The socket takes more again. A flush follows. */
    void writable();

    /** The last moment to write what should leave with this burst. */
    default void endOfBurst() {}

    /** Nothing more can be written. Held frames are still read, unless input is now ignored. */
    void socketClosed();

    /** The socket has closed, and all that arrived before has been read. */
    default void inputEnded() {}
  }

  private final Channel channel;
  private final Consumer<Boolean> pauseSocket;
  private final Reader reader;
  private ByteBuf unread = Unpooled.EMPTY_BUFFER;
  private int holds;
  private boolean reading;
  private boolean paused;
  private boolean ignoring;
  private @Nullable ChannelHandlerContext unreportedClose;

  public FrameInput(Endpoint endpoint, Reader reader) {
    this(endpoint.channel(), endpoint::holdReading, reader);
  }

  /** For a socket that no acceptor made. */
  public FrameInput(Channel channel, Consumer<Boolean> pauseSocket, Reader reader) {
    this.channel = channel;
    this.pauseSocket = pauseSocket;
    this.reader = reader;
  }

  /**
   * Keeps back later frames until each call has had its {@link #resume}. That includes the end of
   * the stream: a script may write everything behind its login and leave without reading a byte.
   */
  public void hold() {
    holds++;
  }

  public void resume() {
    if (--holds == 0) goOn();
  }

  /** Discards whatever else the client sends. */
  public void ignore() {
    boolean wasHeld = isHeld();
    ignoring = true;
    if (wasHeld) goOn();
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object bytes) {
    InputMeter.decoded(channel);
    unread =
        ByteToMessageDecoder.MERGE_CUMULATOR.cumulate(context.alloc(), unread, (ByteBuf) bytes);
    // Most holds end before more arrives, and so never cost the system calls of a pause.
    if (isHeld()) pause(true);
    readFrames();
  }

  @Override
  public void channelReadComplete(ChannelHandlerContext context) {
    // A few bytes must not keep the whole buffer of a read until their frame goes on.
    if (!reading && unread.capacity() > 4L * unread.readableBytes() + SPARE_BYTES) {
      ByteBuf spacious = unread;
      unread = context.alloc().ioBuffer(spacious.readableBytes()).writeBytes(spacious);
      spacious.release();
    }
    flush();
    context.fireChannelReadComplete();
  }

  @Override
  public void channelWritabilityChanged(ChannelHandlerContext context) {
    // This may be called from within a flush, which would ignore another.
    if (channel.isWritable()) context.executor().execute(this::writeMore);
    context.fireChannelWritabilityChanged();
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    reader.socketClosed();
    unreportedClose = context;
    readFrames();
  }

  private boolean isHeld() {
    return holds > 0 && !ignoring;
  }

  private void goOn() {
    if (reading) return;
    readFrames();
    if (!isHeld()) pause(false);
    flush();
  }

  private void pause(boolean wanted) {
    if (paused == wanted) return;
    paused = wanted;
    pauseSocket.accept(wanted);
  }

  private void writeMore() {
    reader.writable();
    flush();
  }

  private void flush() {
    reader.endOfBurst();
    channel.flush();
  }

  private void readFrames() {
    if (reading) return;
    reading = true;
    try {
      boolean progress = true;
      while (progress && holds == 0 && !ignoring && unread.isReadable())
        progress = reader.read(unread);
    } catch (RuntimeException fault) {
      ignoring = true;
      channel.pipeline().fireExceptionCaught(fault);
    } finally {
      reading = false;
    }
    ChannelHandlerContext closed = isHeld() ? null : unreportedClose;
    if (ignoring || closed != null || !unread.isReadable()) {
      unread.release();
      unread = Unpooled.EMPTY_BUFFER;
    } else if (unread.refCnt() == 1) {
      unread.discardSomeReadBytes();
    }
    InputMeter.unread(channel, unread.readableBytes() + reader.keptBytes());
    if (closed != null) {
      unreportedClose = null;
      reader.inputEnded();
      closed.fireChannelInactive();
    }
  }
}
