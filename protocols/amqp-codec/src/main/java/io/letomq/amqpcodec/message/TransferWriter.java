package io.letomq.amqpcodec.message;

import static java.util.Objects.requireNonNull;

import io.letomq.amqpcodec.frame.Performative;
import io.letomq.amqpcodec.frame.SessionFrames;
import io.letomq.core.message.Message;
import io.letomq.core.session.Delivery;
import io.letomq.transport.body.PieceReader;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** Cuts one delivery into transfer frames. A large body is read one piece at a time. */
public final class TransferWriter {
  /** The link that the delivery goes over. */
  public interface Link {
    /** Whether the session's window and the socket take another frame. */
    boolean mayTransfer();

    /** Sees to another call of {@link #writeSome} once the store has answered. */
    void writeAgainAfter(CompletableFuture<?> read);

    /** The message went away, as by a purge, while its body was being sent. */
    void aborted(int deliveryId, Delivery delivery);

    default void sent(Delivery delivery) {}
  }

  private final SessionFrames session;
  private final Link link;
  private final Performative.Transfer whole;
  private final Delivery delivery;
  private final ByteBuf head;
  private final @Nullable PieceReader rest;
  private ByteBuffer piece;
  private long bytesLeft;

  public TransferWriter(
      SessionFrames session,
      Link link,
      Performative.Transfer whole,
      Delivery delivery,
      OutgoingBytes outgoing) {
    this.session = session;
    this.link = link;
    this.whole = whole;
    this.delivery = delivery;
    this.head = outgoing.head();
    this.bytesLeft = outgoing.size();
    Message message = outgoing.message();
    if (message.largeBody() == null) {
      piece = ByteBuffer.wrap(message.bytes(), (int) outgoing.offset(), (int) outgoing.length());
      rest = null;
    } else {
      piece = ByteBuffer.allocate(0);
      rest = new PieceReader(null, outgoing.rest(delivery), link::writeAgainAfter);
    }
  }

  /** Returns true once the last frame is written. */
  public boolean writeSome() {
    while (link.mayTransfer()) {
      int ready = head.readableBytes() + piece.remaining();
      if (ready > 0) {
        writeFrame(session.payloadBytes(ready));
        if (bytesLeft > 0) continue;
        delivery.sent();
        link.sent(delivery);
        return true;
      }
      try {
        ByteBuffer next = requireNonNull(rest).poll(Integer.MAX_VALUE);
        if (next == null) return false;
        piece = next;
      } catch (CompletionException gone) {
        session.transfer(whole.with(false, true), 0);
        link.aborted((int) whole.deliveryId(), delivery);
        return true;
      }
    }
    return false;
  }

  private void writeFrame(int payloadBytes) {
    bytesLeft -= payloadBytes;
    int fromHead = Math.min(head.readableBytes(), payloadBytes);
    int fromPiece = payloadBytes - fromHead;
    session
        .transfer(bytesLeft > 0 ? whole.with(true, false) : whole, payloadBytes)
        .writeBytes(head, fromHead)
        .writeBytes(piece.array(), piece.arrayOffset() + piece.position(), fromPiece);
    piece.position(piece.position() + fromPiece);
  }
}
