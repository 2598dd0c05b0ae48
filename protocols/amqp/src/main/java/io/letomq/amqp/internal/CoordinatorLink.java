package io.letomq.amqp.internal;

import io.letomq.amqpcodec.frame.AmqpError;
import io.letomq.amqpcodec.frame.AmqpException;
import io.letomq.amqpcodec.frame.DeliveryState;
import io.letomq.amqpcodec.frame.Performative;
import io.letomq.amqpcodec.frame.TargetTerminus;
import io.letomq.amqpcodec.types.Binary;
import io.letomq.amqpcodec.types.DecodeException;
import io.letomq.amqpcodec.types.Decoder;
import io.letomq.amqpcodec.types.Descriptor;
import io.letomq.core.session.BrokerException;
import io.letomq.transport.LocalTransaction;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** A link to the transaction coordinator. Its transactions roll back when it ends. */
final class CoordinatorLink extends IncomingLink {
  private static final int COMMAND_BYTES_MAX = 4096;
  private static final TargetTerminus.Coordinator COORDINATOR =
      new TargetTerminus.Coordinator(
          List.of("amqp:local-transactions", "amqp:multi-txns-per-ssn", "amqp:multi-ssns-per-txn"));

  private final DeclaredTransactions transactions;
  private final Set<Binary> declared = new HashSet<>();
  private final ByteBuf command = Unpooled.buffer(0);

  CoordinatorLink(AmqpSession session, Performative.Attach request) {
    super(session, request);
    this.transactions = session.connection.transactions;
  }

  @Override
  CompletableFuture<Performative.Attach> open() {
    return CompletableFuture.completedFuture(answer(request.source(), COORDINATOR));
  }

  @Override
  CompletableFuture<Void> release(Ending ending) {
    for (Binary id : declared) transactions.remove(id).rollback();
    declared.clear();
    return CompletableFuture.allOf();
  }

  @Override
  void discardPartial() {
    command.clear();
  }

  @Override
  void onPayload(Incoming delivery, ByteBuf buffer, int from, int to, boolean last) {
    if (command.readableBytes() + to - from > COMMAND_BYTES_MAX) {
      fail(
          new AmqpError(
              AmqpError.MESSAGE_SIZE_EXCEEDED,
              "A coordinator's message may have " + COMMAND_BYTES_MAX + " bytes."));
      return;
    }
    command.writeBytes(buffer, from, to - from);
    if (!last) return;
    try {
      obey(
          delivery,
          new Decoder(command, 0, command.writerIndex(), socket.limits.nestingDepth().mostAsInt()));
    } catch (DecodeException | AmqpException | BrokerException problem) {
      refuse(delivery, problem);
    }
    command.clear();
  }

  private void obey(Incoming delivery, Decoder message) {
    if (delivery.settled()) {
      throw new AmqpException(
          AmqpError.ILLEGAL_STATE, "A declare or discharge must be sent unsettled.");
    }
    while (message.descriptor() != Descriptor.VALUE) message.skip();
    Descriptor kind = message.descriptor();
    Decoder fields = message.list();
    if (kind == Descriptor.DISCHARGE) {
      discharge(delivery, DeliveryState.transactionId(fields), fields.bool(false));
    } else if (kind != Descriptor.DECLARE) {
      throw new DecodeException("a coordinator takes only declare and discharge");
    } else if (fields.skipNull()) {
      Binary id = transactions.declare(session.broker);
      declared.add(id);
      answer(delivery, new DeliveryState.Declared(id));
    } else {
      throw new AmqpException(
          AmqpError.NOT_IMPLEMENTED,
          "Only local transactions are supported over AMQP. Declare without a global-id.");
    }
  }

  private void discharge(Incoming delivery, Binary id, boolean rollBack) {
    if (!declared.remove(id)) throw DeclaredTransactions.unknown();
    LocalTransaction transaction = transactions.remove(id);

    socket.when(
        rollBack ? transaction.rollback() : transaction.commit(),
        (discharged, failure) -> {
          if (failure != null && Errors.is(failure, BrokerException.Reason.SHUTTING_DOWN))
            socket.fail(failure);
          else if (rollBack || failure == null) answer(delivery, DeliveryState.Plain.ACCEPTED);
          else refuse(delivery, rolledBack(failure));
        });
  }

  /** JMS clients report a rollback for this condition alone, so a timeout gets it too. */
  private static AmqpException rolledBack(Throwable failure) {
    return new AmqpException(
        AmqpError.TRANSACTION_ROLLBACK,
        "The transaction was rolled back. " + Errors.of(failure).description());
  }
}
