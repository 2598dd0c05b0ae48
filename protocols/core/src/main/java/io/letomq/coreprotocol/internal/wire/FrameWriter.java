package io.letomq.coreprotocol.internal.wire;

import static java.util.Objects.requireNonNull;

import io.letomq.transport.memory.OutputMeter;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Gathers a connection's outgoing frames in one buffer, which is flushed once the event loop has
 * finished its burst of work. When memory is short a long body stays outside that buffer, and goes
 * a piece at a time while what follows it waits.
 */
public final class FrameWriter {
  /** Handing the buffer over at this size lets the channel say when it is full. */
  private static final int HAND_OVER_BYTES = 56 * 1024;

  private record Streamed(ByteBuffer rest, Runnable written) {}

  private final Channel channel;
  private final List<Runnable> atEndOfBurst = new ArrayList<>();
  private final Runnable flushTask = this::flush;
  private @Nullable ByteBuf pending;
  private @Nullable Streamed streamed;
  private int expectedBytes = 256;
  private int handOverBytes;
  private int frameStart;
  private boolean flushScheduled;

  public FrameWriter(Channel channel) {
    this.channel = channel;
  }

  /** Starts a frame. Write its payload to the result, and then call {@link #end}. */
  public ByteBuf begin(byte type, long channelId) {
    if (pending == null) {
      handOverBytes = pieceBytes(HAND_OVER_BYTES);
      pending = channel.alloc().ioBuffer(Math.min(expectedBytes, handOverBytes * 9 / 8 + 64));
    }
    frameStart = pending.writerIndex();
    return pending.writeInt(0).writeByte(type).writeLong(channelId);
  }

  /** Returns the size of the frame, as flow control counts it. */
  public int end() {
    ByteBuf buffer = requireNonNull(pending);
    int frameBytes = buffer.writerIndex() - frameStart;
    buffer.setInt(frameStart, frameBytes - Integer.BYTES);
    // Held back, replies would escape the limit for a client that asks and never reads.
    if (streamed != null && buffer.readableBytes() >= HAND_OVER_BYTES)
      writePiece(streamed, Integer.MAX_VALUE);
    if (buffer.readableBytes() >= handOverBytes) handOver();
    flushSoon();
    return frameBytes;
  }

  /**
   * Ends a frame whose body was left out at that index of the buffer. Only while {@link
   * #isWritable}.
   *
   * @param written runs once the socket has been given all of the body
   */
  public int endAround(int index, ByteBuffer body, Runnable written) {
    ByteBuf buffer = requireNonNull(pending);
    int frameBytes = buffer.writerIndex() - frameStart + body.remaining();
    buffer.setInt(frameStart, frameBytes - Integer.BYTES);
    channel.write(buffer.readBytes(index - buffer.readerIndex()), channel.voidPromise());
    streamed = new Streamed(body, written);
    resume();
    flushSoon();
    return frameBytes;
  }

  /** Goes on with a body, when the socket takes more or has closed. */
  public void resume() {
    if (streamed == null) return;
    while (streamed != null && channel.isWritable())
      writePiece(streamed, pieceBytes(Integer.MAX_VALUE));
    handOver();
  }

  public boolean isWritable() {
    return streamed == null && channel.isWritable();
  }

  /** How much of that many bytes one frame should carry, as memory is now. */
  public int pieceBytes(int wantedBytes) {
    return OutputMeter.pieceBytes(channel, wantedBytes);
  }

  /** Runs the action once, when it can add last frames to this burst. */
  public void atEndOfBurst(Runnable action) {
    atEndOfBurst.add(action);
    flushSoon();
  }

  private void flushSoon() {
    if (flushScheduled) return;
    flushScheduled = true;
    channel.eventLoop().execute(flushTask);
  }

  /** Gives the channel all that has been written, for the caller to flush. */
  public void finishBurst() {
    for (int i = 0; i < atEndOfBurst.size(); i++) atEndOfBurst.get(i).run();
    atEndOfBurst.clear();
    handOver();
  }

  private void flush() {
    finishBurst();
    flushScheduled = false;
    channel.flush();
  }

  private void writePiece(Streamed body, int maxBytes) {
    ByteBuffer rest = body.rest();
    int bytes = Math.min(maxBytes, rest.remaining());
    channel.write(
        Unpooled.wrappedBuffer(rest.slice(rest.position(), bytes)), channel.voidPromise());
    if (rest.position(rest.position() + bytes).hasRemaining()) return;
    streamed = null;
    body.written().run();
  }

  private void handOver() {
    ByteBuf buffer = pending;
    if (buffer == null || (streamed != null && channel.isActive())) return;
    streamed = null;
    pending = null;
    // The next burst is likely to resemble this one, and growing a buffer copies it.
    expectedBytes = Math.min(buffer.readableBytes(), HAND_OVER_BYTES) * 9 / 8 + 64;
    if (channel.isActive()) channel.write(buffer, channel.voidPromise());
    else buffer.release();
  }
}
