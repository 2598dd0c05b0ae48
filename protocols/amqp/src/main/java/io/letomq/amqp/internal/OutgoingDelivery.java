package io.letomq.amqp.internal;

import io.letomq.amqpcodec.frame.Performative;
import io.letomq.amqpcodec.message.OutgoingBytes;
import io.letomq.amqpcodec.message.TransferWriter;
import io.letomq.core.session.Delivery;
import io.netty.buffer.ByteBuf;
import java.util.concurrent.CompletableFuture;

/** One delivery on its way to a client. */
final class OutgoingDelivery extends TransferWriter {
  private final OutgoingLink link;
  private final AmqpSession session;
  private final Delivery delivery;

  private final int id;
  private final boolean settled;
  private final boolean copy;

  /**
   * Takes a delivery id, so its first frame must be the session's next.
   *
   * @param copy whether it is a browser's, which has no outcome
   */
  OutgoingDelivery(
      OutgoingLink link, Delivery delivery, OutgoingBytes outgoing, boolean settled, boolean copy) {
    super(link.socket.output(), delivery, outgoing);
    this.link = link;
    this.session = link.session;
    this.delivery = delivery;

    this.id = session.takeDeliveryId();
    this.settled = settled;
    this.copy = copy;

    if (!settled && !copy) {
      session.unsettled().add(id, link, delivery);
    }
  }

  @Override
  protected boolean mayTransfer() {
    return session.mayTransfer(link);
  }

  @Override
  protected void writeAgainAfter(CompletableFuture<?> read) {
    link.socket.when(read, (piece, failure) -> link.pump());
  }

  @Override
  protected void sent() {
    delivery.sent();
    if (settled && !copy) {
      session.broker().acknowledge(delivery);
    }
  }

  @Override
  protected void aborted() {
    session.unsettled().forget(id);
    delivery.release();
  }

  @Override
  protected ByteBuf beginTransfer(boolean more, boolean aborted, int payloadBytes) {
    return session.transfer(
        new Performative.Transfer(
            link.request.handle(),
            Integer.toUnsignedLong(id),
            link.messageFormat(),
            settled,
            more,
            null,
            aborted),
        payloadBytes);
  }
}
