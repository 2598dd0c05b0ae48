package io.letomq.amqpcodec.frame;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.letomq.transport.memory.OutputMeter;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.Channel;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** Gathers a connection's outgoing frames into few buffers, so that a burst is one system call. */
public final class FrameOutput {
  private static final int FIRST_BUFFER_BYTES = 2 * 1024;
  private static final int BUFFER_BYTES = 64 * 1024;

  /** More than a transfer, flow or plain disposition takes without its payload. */
  static final int FRAME_OVERHEAD_BYTES = 64;

  /** What a frame that carries an error needs besides the error's description. */
  private static final int ERROR_OVERHEAD_BYTES = 200;

  private static final int BEATS_PER_TIMEOUT = 3;
  private static final long SHORTEST_BEAT_MS = 20;

  private final Channel channel;
  private @Nullable ByteBuf buffer;
  private int frameBytesMax = Frames.MIN_MAX_FRAME_SIZE;
  private @Nullable Future<?> heartbeat;
  private boolean wroteSinceBeat;
  private boolean ended;

  public FrameOutput(Channel channel) {
    this.channel = channel;
  }

  public void allowFramesOf(int bytes) {
    frameBytesMax = bytes;
  }

  /** How many of the bytes that are ready the next transfer may carry. */
  public int payloadBytes(int readyBytes) {
    return OutputMeter.pieceBytes(
        channel, Math.min(readyBytes, frameBytesMax - FRAME_OVERHEAD_BYTES));
  }

  public boolean takesMore() {
    return !ended && channel.isWritable();
  }

  /** Written on its own, since WebSocket clients expect it as one message. */
  public void protocolHeader(long header) {
    handOver();
    room(Long.BYTES).writeLong(header);
    handOver();
  }

  /** Throws {@link AmqpException} for a frame that is larger than the client accepts. */
  public void frame(int channelNumber, Performative performative) {
    if (ended) return;
    ByteBuf out = room(FRAME_OVERHEAD_BYTES);
    int start = out.writerIndex();
    Frames.write(out, channelNumber, performative);
    int size = out.writerIndex() - start;
    if (size > frameBytesMax) {
      out.writerIndex(start);
      throw new AmqpException(
          AmqpError.FRAME_SIZE_TOO_SMALL,
          "An answer needs a frame of %d bytes. Raise the client's max-frame-size."
              .formatted(size));
    }
  }

  /** Starts a frame, and returns the buffer to which its payload must be appended. */
  public ByteBuf transfer(int channelNumber, Performative.Transfer transfer, int payloadBytes) {
    ByteBuf out = room(FRAME_OVERHEAD_BYTES + payloadBytes);
    Frames.write(out, channelNumber, transfer, payloadBytes);
    return out;
  }

  /** Shortens an error's description until a frame can carry it. */
  public AmqpError fit(AmqpError error) {
    String description = error.description();
    int bytesMax = frameBytesMax - ERROR_OVERHEAD_BYTES;
    if (description == null || ByteBufUtil.utf8Bytes(description) <= bytesMax) return error;
    int charsMax = bytesMax / ByteBufUtil.utf8MaxBytes(1);
    return new AmqpError(error.condition(), description.substring(0, charsMax), error.info());
  }

  /** Until the end, sends empty frames so that the peer's idle timeout, unless 0, never passes. */
  public void keepAlive(long idleTimeoutMs) {
    if (idleTimeoutMs <= 0 || ended) return;
    long periodMs = Math.max(SHORTEST_BEAT_MS, idleTimeoutMs / BEATS_PER_TIMEOUT);
    heartbeat =
        channel.eventLoop().scheduleWithFixedDelay(this::beat, periodMs, periodMs, MILLISECONDS);
  }

  /** Sends an empty frame, unless something else was written since the last call. */
  private void beat() {
    if (!wroteSinceBeat && takesMore()) {
      Frames.writeEmpty(room(Frames.HEADER_BYTES));
      handOver();
      channel.flush();
    }
    wroteSinceBeat = false;
  }

  /** Gives the gathered frames to the channel, without flushing it. */
  public void handOver() {
    ByteBuf gathered = buffer;
    if (gathered != null) {
      buffer = null;
      channel.write(gathered, channel.voidPromise());
    }
  }

  /** Hands over what is gathered, and drops every later frame. */
  public void end() {
    ended = true;
    if (heartbeat != null) heartbeat.cancel(false);
    if (buffer != null && !channel.isActive()) {
      buffer.release();
      buffer = null;
    }
    handOver();
  }

  private ByteBuf room(int bytes) {
    wroteSinceBeat = true;
    if (buffer != null && buffer.writableBytes() >= bytes) return buffer;
    int usualBytes =
        buffer == null ? FIRST_BUFFER_BYTES : OutputMeter.pieceBytes(channel, BUFFER_BYTES);
    handOver();
    ByteBuf fresh = channel.alloc().ioBuffer(Math.max(bytes, usualBytes));
    buffer = fresh;
    return fresh;
  }
}
