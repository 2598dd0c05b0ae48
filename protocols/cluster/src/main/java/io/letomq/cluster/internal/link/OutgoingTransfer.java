package io.letomq.cluster.internal.link;

import io.letomq.amqpcodec.frame.Performative;
import io.letomq.amqpcodec.message.OutgoingBytes;
import io.letomq.amqpcodec.message.TransferWriter;
import io.letomq.core.session.Delivery;
import io.netty.buffer.ByteBuf;
import java.util.concurrent.CompletableFuture;

/** One message on its way to another broker. */
final class OutgoingTransfer extends TransferWriter {
  private final SendingSession session;
  private final int id;
  private final long messageFormat;
  private final Delivery delivery;

  OutgoingTransfer(
      SendingSession session,
      int id,
      long messageFormat,
      Delivery delivery,
      OutgoingBytes outgoing) {
    super(session.far.output, delivery, outgoing);
    this.session = session;
    this.id = id;
    this.messageFormat = messageFormat;
    this.delivery = delivery;
  }

  @Override
  protected boolean mayTransfer() {
    return session.mayTransfer();
  }

  @Override
  protected void writeAgainAfter(CompletableFuture<?> read) {
    session.whenDone(read, (piece, failure) -> session.pump());
  }

  @Override
  protected void sent() {
    delivery.sent();
  }

  @Override
  protected void aborted() {
    session.onAborted(id);
  }

  @Override
  protected ByteBuf beginTransfer(boolean more, boolean aborted, int payloadBytes) {
    return session.transfer(
        new Performative.Transfer(
            LinkSession.HANDLE,
            Integer.toUnsignedLong(id),
            messageFormat,
            false,
            more,
            null,
            aborted),
        payloadBytes);
  }
}
