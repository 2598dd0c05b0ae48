package io.letomq.cluster.internal.link;

import io.letomq.amqpcodec.frame.Performative;
import io.letomq.amqpcodec.message.OutgoingBytes;
import io.letomq.core.session.BodyPieces;
import io.letomq.core.session.Delivery;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;

/** One message on its way out, frame by frame. A large body is read one chunk at a time. */
final class OutgoingTransfer {
  private final SendingSession session;
  private final int id;
  private final long messageFormat;
  private final Delivery delivery;
  private final ByteBuf head;
  private final BodyPieces body;
  private ByteBuffer piece = ByteBuffer.allocate(0);
  private boolean fetching;
  private boolean lost;

  OutgoingTransfer(
      SendingSession session,
      int id,
      long messageFormat,
      Delivery delivery,
      OutgoingBytes departure) {
    this.session = session;
    this.id = id;
    this.messageFormat = messageFormat;
    this.delivery = delivery;
    head = departure.head();
    body = departure.rest(delivery);
  }

  /** Returns true once the last frame is written. */
  boolean writeSome() {
    while (!fetching && session.mayTransfer()) {
      if (lost) {
        session.transfer(transfer(false, true), 0);
        session.onAborted(id);
        return true;
      }
      if (!piece.hasRemaining() && body.hasNext()) {
        fetch();
      } else if (writeFrame()) {
        delivery.sent();
        return true;
      }
    }
    return false;
  }

  private boolean writeFrame() {
    int ready = head.readableBytes() + piece.remaining();
    int payloadBytes = Math.min(ready, session.far.output.payloadBytesMax());
    boolean last = payloadBytes == ready && !body.hasNext();
    int fromHead = Math.min(head.readableBytes(), payloadBytes);
    int fromPiece = payloadBytes - fromHead;
    session
        .transfer(transfer(!last, false), payloadBytes)
        .writeBytes(head, fromHead)
        .writeBytes(piece.slice(piece.position(), fromPiece));
    piece.position(piece.position() + fromPiece);
    return last;
  }

  private void fetch() {
    CompletableFuture<ByteBuffer> next = body.next();
    if (next.isDone()) {
      piece = next.join();
      return;
    }
    fetching = true;
    session.whenDone(
        next,
        (fetched, failure) -> {
          fetching = false;
          lost = failure != null;
          if (!lost) piece = fetched;
          session.pump();
        });
  }

  private Performative.Transfer transfer(boolean more, boolean aborted) {
    return new Performative.Transfer(
        LinkSession.HANDLE, Integer.toUnsignedLong(id), messageFormat, false, more, null, aborted);
  }
}
