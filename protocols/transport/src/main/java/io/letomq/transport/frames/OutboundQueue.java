package io.letomq.transport.frames;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.allOf;

import io.letomq.core.message.MalformedMessageException;
import io.letomq.transport.Failures;
import io.letomq.transport.body.FlatBody;
import io.letomq.transport.body.PieceReader;
import io.letomq.transport.memory.OutputMeter;
import io.letomq.transport.proxy.RemoteAddress;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What waits to be written to one socket. Messages go in order, and only while the socket takes
 * more; replies overtake them. Each frame is one write, unless its body is large or memory is
 * short.
 */
public final class OutboundQueue {
  private static final Logger LOG = LoggerFactory.getLogger(OutboundQueue.class);

  private static final int MAX_DELAYED_REPLIES = 200_000;

  /** A message on its way to the client. */
  public interface PendingMessage {
    /** Whether the protocol's flow control lets it go. Call {@link #pump} when that changes. */
    default boolean mayGo() {
      return true;
    }

    CompletableFuture<FlatBody> body();

    /** Commits to sending it, or returns null if it is no longer wanted. */
    @Nullable Frame frame(FlatBody body);

    /** Reading its body, or framing it, has failed. */
    void unconvertible(String reason);
  }

  /**
   * A body with what goes before and after it.
   *
   * @param cleared it is written only once this has completed, on the channel's loop
   */
  public record Frame(
      byte[] head, FlatBody body, byte[] tail, CompletableFuture<?> cleared, Runnable written) {}

  private final Channel channel;
  private final ArrayDeque<PendingMessage> messages = new ArrayDeque<>(0);
  private final ArrayDeque<Frame> frames = new ArrayDeque<>(0);
  private final ArrayDeque<byte[]> delayedReplies = new ArrayDeque<>(0);
  private @Nullable CompletableFuture<FlatBody> nextBody;
  private @Nullable Frame streaming;
  private @Nullable PieceReader streamedBody;
  private boolean awaitingClearance;

  private boolean pumping;
  private boolean closed;

  public OutboundQueue(Channel channel) {
    this.channel = channel;
  }

  /** Writes a frame at once, or right behind the large body that is being written. */
  public void reply(byte[] frame) {
    if (closed) return;
    if (delayedReplies.size() > MAX_DELAYED_REPLIES) {
      abandon("it keeps sending but does not read the replies");
    } else if (streaming != null) {
      delayedReplies.add(frame);
    } else {
      write(Unpooled.wrappedBuffer(frame));
    }
  }

  /** Writes the frame at this period, on the socket's own loop, which never waits for the store. */
  public void keepAlive(byte[] frame, long periodMs) {
    Runnable beat =
        () -> {
          if (!channel.isWritable()) return;
          reply(frame);
          channel.flush();
        };
    Future<?> beating =
        channel.eventLoop().scheduleWithFixedDelay(beat, periodMs, periodMs, TimeUnit.MILLISECONDS);
    channel.closeFuture().addListener(closed -> beating.cancel(false));
  }

  public void add(PendingMessage message) {
    if (closed) return;
    messages.add(message);
    pump();
  }

  /** Writes all that may go now. */
  public void pump() {
    if (pumping) return;
    pumping = true;
    try {
      boolean progress = true;
      while (progress && !closed && channel.isWritable()) {
        progress = streaming != null ? streamPiece(streaming) : (writeFrame() || frameNext());
      }
    } finally {
      pumping = false;
    }
  }

  /** For work outside a burst of reads or of the broker's, after which nobody else would flush. */
  public void pumpAndFlush() {
    pump();
    channel.flush();
  }

  /** Drops all that has not been written. */
  public void close() {
    closed = true;
    messages.clear();
    frames.clear();
    delayedReplies.clear();
  }

  private boolean frameNext() {
    PendingMessage message = messages.peek();
    if (message == null || !message.mayGo()) return false;
    if (nextBody == null) {
      nextBody = allOf().thenCompose(now -> message.body());
      if (!nextBody.isDone()) nextBody.whenComplete((body, failure) -> pump());
    }
    CompletableFuture<FlatBody> body = nextBody;
    if (!body.isDone()) return false;
    messages.remove();
    nextBody = null;
    try {
      Frame frame = message.frame(body.join());
      if (frame != null) frames.add(frame);
    } catch (CompletionException | MalformedMessageException failure) {
      message.unconvertible(String.valueOf(Failures.unwrap(failure).getMessage()));
    }
    return true;
  }

  private boolean writeFrame() {
    Frame frame = frames.peek();
    if (frame == null) return false;
    CompletableFuture<?> cleared = frame.cleared();
    if (!cleared.isDone()) {
      if (!awaitingClearance) cleared.whenComplete((done, failure) -> pump());
      awaitingClearance = true;
      return false;
    }
    frames.remove();
    awaitingClearance = false;
    ByteBuffer whole = frame.body().whole();
    if (cleared.isCompletedExceptionally()) {
      abandon("the state of a delivery could not be stored");
    } else if (whole == null
        || OutputMeter.pieceBytes(channel, whole.remaining()) < whole.remaining()) {
      streaming = frame;
      streamedBody = frame.body().reader(read -> read.whenComplete((piece, failure) -> pump()));
      write(Unpooled.wrappedBuffer(frame.head()));
    } else {
      int length = frame.head().length + whole.remaining() + frame.tail().length;
      write(
          channel
              .alloc()
              .ioBuffer(length)
              .writeBytes(frame.head())
              .writeBytes(whole)
              .writeBytes(frame.tail()));
      frame.written().run();
    }
    return true;
  }

  private boolean streamPiece(Frame frame) {
    PieceReader body = requireNonNull(streamedBody);
    if (body.hasNext() && !writePiece(body)) return false;
    // The client may answer a frame as soon as it has the last piece.
    if (body.hasNext()) return true;
    streaming = null;
    streamedBody = null;
    if (frame.tail().length > 0) write(Unpooled.wrappedBuffer(frame.tail()));
    while (!delayedReplies.isEmpty()) write(Unpooled.wrappedBuffer(delayedReplies.remove()));
    frame.written().run();
    return true;
  }

  private boolean writePiece(PieceReader body) {
    try {
      ByteBuffer piece = body.poll(OutputMeter.pieceBytes(channel, Integer.MAX_VALUE));
      if (piece != null) write(Unpooled.wrappedBuffer(piece));
      return piece != null;
    } catch (CompletionException gone) {
      // The frame's length has been announced, so nothing else can follow on this socket.
      abandon("a large message was taken away while it was being written");
      return false;
    }
  }

  private void write(ByteBuf bytes) {
    channel.write(bytes, channel.voidPromise());
  }

  private void abandon(String reason) {
    LOG.info("Closing the connection from {}: {}", RemoteAddress.of(channel), reason);
    close();
    channel.close();
  }
}
