package io.letomq.amqp.internal;

import static java.util.Objects.requireNonNull;

import io.letomq.amqpcodec.frame.Performative;
import io.letomq.amqpcodec.message.OutgoingBytes;
import io.letomq.core.message.Message;
import io.letomq.core.session.BodyPieces;
import io.letomq.core.session.Delivery;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One delivery on its way out, frame by frame. A large body is read one chunk at a time. */
final class OutgoingDelivery {
  private final OutgoingLink link;
  private final AmqpSession session;
  private final Delivery delivery;
  private final ByteBuf head;
  private final int id;
  private final boolean settled;
  private final boolean copy;
  private final @Nullable BodyPieces rest;
  private ByteBuffer piece;
  private long bytesLeft;
  private boolean fetching;
  private boolean lost;

  /**
   * Takes a delivery id, so its first frame must be the session's next.
   *
   * @param copy whether it is a browser's, which has no outcome
   */
  OutgoingDelivery(
      OutgoingLink link, Delivery delivery, OutgoingBytes outgoing, boolean settled, boolean copy) {
    this.link = link;
    this.session = link.session;
    this.delivery = delivery;
    this.head = outgoing.head();
    this.id = session.takeDeliveryId();
    this.settled = settled;
    this.copy = copy;
    this.bytesLeft = outgoing.size();
    Message message = outgoing.message();
    if (message.largeBody() == null) {
      piece = ByteBuffer.wrap(message.bytes(), (int) outgoing.offset(), (int) outgoing.length());
      rest = null;
    } else {
      piece = ByteBuffer.allocate(0);
      rest = outgoing.rest(delivery);
    }
    if (!settled && !copy) {
      session.unsettled().add(id, link, delivery);
    }
  }

  /** Returns true once the last frame is written. Until then it has the link pumped again. */
  boolean writeSome() {
    while (!fetching && session.mayTransfer(link)) {
      if (lost) {
        abort();
        return true;
      }
      long ready = (long) head.readableBytes() + piece.remaining();
      if (ready == 0) {
        fetch();
      } else {
        writeFrame((int) Math.min(ready, link.socket.output().payloadBytesMax()));
      }
      if (bytesLeft == 0) {
        finish();
        return true;
      }
    }
    return false;
  }

  private void writeFrame(int payloadBytes) {
    bytesLeft -= payloadBytes;
    ByteBuf out = session.transfer(transfer(bytesLeft > 0, false), payloadBytes);
    int fromHead = Math.min(head.readableBytes(), payloadBytes);
    int fromPiece = payloadBytes - fromHead;
    out.writeBytes(head, fromHead)
        .writeBytes(piece.array(), piece.arrayOffset() + piece.position(), fromPiece);
    piece.position(piece.position() + fromPiece);
  }

  private void fetch() {
    CompletableFuture<ByteBuffer> next = requireNonNull(rest).next();
    if (next.isDone() && !next.isCompletedExceptionally()) {
      piece = next.join();
      return;
    }
    fetching = !next.isDone();
    lost = !fetching;
    if (fetching) {
      link.socket.when(
          next,
          (fetched, failure) -> {
            fetching = false;
            lost = fetched == null;
            piece = Objects.requireNonNullElse(fetched, piece);
            link.pump();
          });
    }
  }

  private void finish() {
    delivery.sent();
    if (settled && !copy) {
      session.broker().acknowledge(delivery);
    }
  }

  /** The message went away, as by a purge, while its body was being sent. */
  private void abort() {
    session.transfer(transfer(false, true), 0);
    session.unsettled().forget(id);
    delivery.release();
  }

  private Performative.Transfer transfer(boolean more, boolean aborted) {
    return new Performative.Transfer(
        link.request.handle(),
        Integer.toUnsignedLong(id),
        link.messageFormat(),
        settled,
        more,
        null,
        aborted);
  }
}
