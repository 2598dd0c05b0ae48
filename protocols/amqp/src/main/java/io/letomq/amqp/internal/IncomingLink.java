package io.letomq.amqp.internal;

import io.letomq.amqpcodec.frame.AmqpError;
import io.letomq.amqpcodec.frame.DeliveryState;
import io.letomq.amqpcodec.frame.Performative;
import io.letomq.amqpcodec.frame.Performative.Transfer;
import io.letomq.amqpcodec.types.Binary;
import io.letomq.core.session.BrokerException;
import io.netty.buffer.ByteBuf;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A link on which the client sends: its credit, and the frames that make up each delivery. */
abstract class IncomingLink extends AmqpLink {
  /**
   * One delivery, as its frames so far describe it.
   *
   * @param transactionId null outside a transaction
   */
  record Incoming(int id, boolean settled, @Nullable Binary transactionId, long messageFormat) {}

  private int deliveryCount;
  private int credit;
  private int unanswered;
  private @Nullable Incoming current;

  IncomingLink(AmqpSession session, Performative.Attach request) {
    super(session, request);
    this.deliveryCount = (int) Math.max(0, request.initialDeliveryCount());
  }

  /** Takes one frame's payload. After the last, it must see to one call of {@link #answer}. */
  abstract void onPayload(Incoming delivery, ByteBuf buffer, int from, int to, boolean last);

  /** Drops what has arrived of the current delivery. */
  abstract void discardPartial();

  /** The credit that the sender is given. */
  int allowance() {
    return socket.options.credits();
  }

  /** The credit at which that is renewed. */
  int lowCredit() {
    return socket.options.lowCredits();
  }

  @Override
  CompletableFuture<Void> release(Ending ending) {
    discardPartial();
    return CompletableFuture.allOf();
  }

  @Override
  final void opened() {
    renewCredit();
  }

  @Override
  final void onFlow(Performative.Flow flow) {
    if (flow.deliveryCount() != Performative.ABSENT && current == null) {
      // A sender gives credit back by advancing its count.
      int forfeited = (int) flow.deliveryCount() - deliveryCount;
      if (forfeited > 0) {
        deliveryCount += forfeited;
        credit = Math.max(0, credit - forfeited);
      }
    }
    if (flow.echo()) sayFlow(deliveryCount, credit, false);
    renewCredit();
  }

  @Override
  final void onTransfer(Transfer transfer, ByteBuf buffer, int from, int to) {
    AmqpError flaw = flawOf(transfer);
    if (flaw != null) {
      fail(flaw);
      return;
    }
    Incoming delivery = deliveryOf(transfer);
    boolean last = transfer.aborted() || !transfer.more();
    current = last ? null : delivery;
    if (last) {
      credit--;
      deliveryCount++;
    }
    if (transfer.aborted()) {
      discardPartial();
    } else {
      unanswered += last ? 1 : 0;
      onPayload(delivery, buffer, from, to, last);
    }
    renewCredit();
  }

  /** Gives the client the delivery's outcome, if it wants one. */
  final void answer(Incoming delivery, DeliveryState outcome) {
    unanswered--;
    if (!delivery.settled() && !isDetached()) session.settle(delivery.id(), outcome);
    renewCredit();
  }

  /** Answers with this outcome once the message is stored, or with the refusal. */
  final void answerWhen(CompletableFuture<Void> stored, Incoming delivery, DeliveryState outcome) {
    socket.when(
        stored,
        (done, failure) -> {
          if (failure == null) answer(delivery, outcome);
          else refuse(delivery, failure);
        });
  }

  /** A settled delivery can have no outcome, so its refusal closes the link instead. */
  final void refuse(Incoming delivery, Throwable cause) {
    if (delivery.settled() || Errors.is(cause, BrokerException.Reason.SHUTTING_DOWN)) {
      fail(cause);
      return;
    }
    var rejected = new DeliveryState.Rejected(socket.output.fit(Errors.of(cause)));
    Binary id = delivery.transactionId();
    if (id == null || session.connection.transactions.find(id) == null) answer(delivery, rejected);
    else answer(delivery, new DeliveryState.Transactional(id, rejected));
  }

  private @Nullable AmqpError flawOf(Transfer transfer) {
    boolean hasId = transfer.deliveryId() != Performative.ABSENT;
    if (current == null && credit <= 0)
      return new AmqpError(
          AmqpError.TRANSFER_LIMIT_EXCEEDED, "A message was sent without credit. Wait for a flow.");
    if (current == null && !hasId)
      return new AmqpError(
          AmqpError.INVALID_FIELD, "A delivery's first transfer needs a delivery-id.");
    if (current != null && hasId && (int) transfer.deliveryId() != current.id())
      return new AmqpError(
          AmqpError.INVALID_FIELD,
          "A delivery began before the one before it had its last transfer.");
    return null;
  }

  private Incoming deliveryOf(Transfer transfer) {
    Binary named =
        transfer.state() instanceof DeliveryState.Transactional state
            ? state.transactionId()
            : null;
    if (current == null)
      return new Incoming(
          (int) transfer.deliveryId(), transfer.settled(), named, transfer.messageFormat());
    return new Incoming(
        current.id(),
        current.settled() || transfer.settled(),
        named != null ? named : current.transactionId(),
        current.messageFormat());
  }

  /** Credit stops while a whole allowance of messages waits, as for room in a full address. */
  private void renewCredit() {
    if (credit <= lowCredit() && unanswered < allowance() && !isDetached()) {
      credit = allowance();
      sayFlow(deliveryCount, credit, false);
    }
  }
}
