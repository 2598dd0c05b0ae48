package io.letomq.amqp.internal;

import static java.util.Objects.requireNonNull;

import io.letomq.amqpcodec.frame.AmqpError;
import io.letomq.amqpcodec.frame.AmqpException;
import io.letomq.amqpcodec.frame.DeliveryState;
import io.letomq.amqpcodec.frame.Performative;
import io.letomq.amqpcodec.frame.TargetTerminus;
import io.letomq.amqpcodec.message.LinkMessageAssembler;
import io.letomq.core.message.Destination;
import io.letomq.core.message.Message;
import io.letomq.core.session.Ticket;
import io.netty.buffer.ByteBuf;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A link on which another Leto broker sends parcels. Its name picks its duplicate memory. */
final class InletLink extends IncomingLink {
  private @Nullable LinkMessageAssembler assembler;
  private int countedBytes;

  InletLink(AmqpSession session, Performative.Attach request) {
    super(session, request);
  }

  /** A distant sender needs a whole round trip's worth. Paused reading holds its bytes back. */
  @Override
  int allowance() {
    return Ticket.MAX_UNCONFIRMED;
  }

  @Override
  int lowCredit() {
    return Ticket.MAX_UNCONFIRMED * 3 / 4;
  }

  @Override
  CompletableFuture<Performative.Attach> open() {
    if (!(request.target() instanceof TargetTerminus.Messages wanted))
      throw new AmqpException(AmqpError.INVALID_FIELD, "A sender needs a target.");
    String address = wanted.node().address();
    Destination target = address == null ? null : socket.resolve(address, wanted.capabilities());
    return session
        .broker
        .openInlet(request.name(), target)
        .thenApply(
            inlet -> {
              assembler =
                  new LinkMessageAssembler(
                      session.broker,
                      inlet,
                      socket.limits,
                      lead -> CompletableFuture.completedFuture(addressed(lead, target)));
              return answer(request.source(), wanted);
            });
  }

  @Override
  void onPayload(Incoming delivery, ByteBuf buffer, int from, int to, boolean last) {
    // Its addressing never waits.
    requireNonNull(assembler).append(delivery.messageFormat(), buffer, from, to, last).join();
    if (last) answerWhen(assembler.send(), delivery, DeliveryState.Plain.ACCEPTED);
    if (!count(assembler.heldBytes())) {
      fail(
          new AmqpError(
              AmqpError.RESOURCE_LIMIT_EXCEEDED, socket.limits.unfinishedSize().refusal()));
    }
  }

  @Override
  void discardPartial() {
    if (assembler != null) {
      assembler.discard();
      count(0);
    }
  }

  private boolean count(int heldBytes) {
    int change = heldBytes - countedBytes;
    countedBytes = heldBytes;
    return session.connection.countUnfinished(change);
  }

  private static Message addressed(Message lead, @Nullable Destination target) {
    return target == null ? lead : lead.withHeader(lead.header().withDestination(target));
  }
}
