package io.letomq.amqpcodec.message;

import static java.util.Objects.requireNonNull;

import io.letomq.amqpcodec.frame.FrameOutput;
import io.letomq.core.message.Message;
import io.letomq.core.session.Delivery;
import io.letomq.transport.body.PieceReader;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** Cuts one delivery into transfer frames. A large body is read one piece at a time. */
public abstract class TransferWriter {
  private final FrameOutput output;
  private final ByteBuf head;
  private final @Nullable PieceReader rest;
  private ByteBuffer piece;
  private long bytesLeft;

  protected TransferWriter(FrameOutput output, Delivery delivery, OutgoingBytes outgoing) {
    this.output = output;
    this.head = outgoing.head();
    this.bytesLeft = outgoing.size();
    Message message = outgoing.message();
    if (message.largeBody() == null) {
      piece = ByteBuffer.wrap(message.bytes(), (int) outgoing.offset(), (int) outgoing.length());
      rest = null;
    } else {
      piece = ByteBuffer.allocate(0);
      rest = new PieceReader(outgoing.rest(delivery), this::writeAgainAfter);
    }
  }

  /** Whether the session's window and the socket take another frame. */
  protected abstract boolean mayTransfer();

  /** Starts a frame, and returns the buffer to which its payload must be appended. */
  protected abstract ByteBuf beginTransfer(boolean more, boolean aborted, int payloadBytes);

  /** Sees to another call of {@link #writeSome} once the store has answered. */
  protected abstract void writeAgainAfter(CompletableFuture<?> read);

  protected abstract void sent();

  /** The message went away, as by a purge, while its body was being sent. */
  protected abstract void aborted();

  /** Returns true once the last frame is written. */
  public final boolean writeSome() {
    while (mayTransfer()) {
      int ready = head.readableBytes() + piece.remaining();
      if (ready > 0) {
        writeFrame(output.payloadBytes(ready));
        if (bytesLeft > 0) continue;
        sent();
        return true;
      }
      try {
        ByteBuffer next = requireNonNull(rest).poll(Integer.MAX_VALUE);
        if (next == null) return false;
        piece = next;
      } catch (CompletionException gone) {
        beginTransfer(false, true, 0);
        aborted();
        return true;
      }
    }
    return false;
  }

  private void writeFrame(int payloadBytes) {
    bytesLeft -= payloadBytes;
    int fromHead = Math.min(head.readableBytes(), payloadBytes);
    int fromPiece = payloadBytes - fromHead;
    beginTransfer(bytesLeft > 0, false, payloadBytes)
        .writeBytes(head, fromHead)
        .writeBytes(piece.array(), piece.arrayOffset() + piece.position(), fromPiece);
    piece.position(piece.position() + fromPiece);
  }
}
