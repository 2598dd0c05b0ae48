package io.letomq.amqp.internal;

import static java.util.Objects.requireNonNull;

import io.letomq.amqpcodec.frame.AmqpError;
import io.letomq.amqpcodec.frame.DeliveryState;
import io.letomq.amqpcodec.frame.Performative;
import io.letomq.amqpcodec.frame.SenderSettleMode;
import io.letomq.amqpcodec.frame.SourceTerminus;
import io.letomq.amqpcodec.message.LinkEnvelope;
import io.letomq.amqpcodec.message.OutgoingBytes;
import io.letomq.amqpcodec.message.TransferWriter;
import io.letomq.core.message.MalformedMessageException;
import io.letomq.core.message.Message;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.Consumer;
import io.letomq.core.session.ConsumerSpec;
import io.letomq.core.session.Delivery;
import io.letomq.core.session.Receiver;
import io.letomq.transport.Failures;
import io.letomq.transport.body.ConvertedBody;
import java.util.ArrayDeque;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A link on which the broker sends: a consumer, its credit, and the deliveries that wait their
 * turn.
 */
final class OutgoingLink extends AmqpLink implements Receiver, TransferWriter.Link {

  private record Offer(Delivery delivery, Message message, @Nullable ConvertedBody body) {}

  private final ArrayDeque<Offer> waiting = new ArrayDeque<>(2);
  private @Nullable SourcePlan plan;
  private @Nullable Consumer consumer;
  private @Nullable TransferWriter current;
  private boolean converting;
  private int deliveryCount;
  private long credit;
  private long offered;
  private long flows;
  private boolean drainWanted;
  private boolean drained;
  private boolean recalling;

  OutgoingLink(AmqpSession session, Performative.Attach request) {
    super(session, request);
  }

  /** What a delivery that is settled without an outcome gets. */
  DeliveryState defaultOutcome() {
    return requireNonNull(requireNonNull(plan).source().defaultOutcome());
  }

  private long messageFormat() {
    return requireNonNull(plan).spec().source() instanceof ConsumerSpec.ForLink
        ? LinkEnvelope.MESSAGE_FORMAT
        : 0;
  }

  @Override
  CompletableFuture<Performative.Attach> open() {
    return plan(request.source()).thenCompose(this::consume);
  }

  private CompletableFuture<SourcePlan> plan(@Nullable SourceTerminus source) {
    if (source == null) return SourcePlan.resumed(session, request);
    if (!source.node().dynamic()) return SourcePlan.named(session, request, source);
    return createDynamicNode(source.capabilities())
        .thenApply(made -> SourcePlan.of(session, request, source, made));
  }

  private CompletableFuture<Performative.Attach> consume(SourcePlan chosen) {
    CompletableFuture<Consumer> starting = session.broker.consume(chosen.spec(), this);
    return starting.thenApply(
        started -> {
          plan = chosen;
          consumer = started;
          return answer(chosen.sourceFor(started.queue()), request.target());
        });
  }

  @Override
  CompletableFuture<Void> release(Ending ending) {
    if (consumer == null) return CompletableFuture.allOf();
    waiting.clear();
    current = null;
    session.unsettled.forget(this);
    CompletableFuture<Void> closed = consumer.close(ending == Ending.FAILED);
    String durableQueue = requireNonNull(plan).durableQueue();
    if (ending != Ending.CLOSED || durableQueue == null) return closed;
    return session.broker.deleteQueue(durableQueue);
  }

  @Override
  void onFlow(Performative.Flow flow) {
    if (flow.properties().containsKey("txn-id")) {
      fail(
          new AmqpError(
              AmqpError.NOT_IMPLEMENTED,
              "Transactional acquisition is not supported. Name the transaction in the disposition."));
      return;
    }
    credit = flow.creditLeft(deliveryCount, credit);
    drainWanted = flow.drain();
    drained = false;
    flows++;
    returnSurplus();
    ask();
    pump();
    if (flow.echo()) sayFlow(deliveryCount, credit, flow.drain());
  }

  @Override
  public void deliver(Delivery delivery, Message message) {
    if (isDetached()) return;
    offered++;
    if (recalling) {
      delivery.release();
      return;
    }
    waiting.addLast(new Offer(delivery, message, null));
    try {
      returnSurplus();
      pump();
    } catch (RuntimeException problem) {
      socket.fail(problem);
    }
  }

  @Override
  public void ended(BrokerException reason) {
    fail(reason);
  }

  @Override
  public boolean failsWhenLost() {
    SourceTerminus source = request.source();
    return source == null || source.defaultOutcome() != DeliveryState.Plain.RELEASED;
  }

  @Override
  public boolean mayTransfer() {
    return session.mayTransfer(this);
  }

  @Override
  public void writeAgainAfter(CompletableFuture<?> read) {
    socket.when(read, (piece, failure) -> pump());
  }

  @Override
  public void sent(Delivery delivery) {
    if (request.senderSettleMode() == SenderSettleMode.SETTLED && !browses())
      session.broker.acknowledge(delivery);
  }

  @Override
  public void aborted(int deliveryId, Delivery delivery) {
    session.unsettled.forget(deliveryId);
    delivery.release();
  }

  /** Writes transfers for as long as credit, the session's window and the socket allow. */
  void pump() {
    while (!isDetached() && !converting) {
      if (current != null) {
        if (!current.writeSome()) return;
        current = null;
      } else if (waiting.isEmpty() || credit == 0) {
        finishDrain();
        return;
      } else if (mayTransfer()) {
        start(waiting.removeFirst());
      } else {
        return;
      }
    }
  }

  private void start(Offer offer) {
    Delivery delivery = offer.delivery();
    OutgoingBytes outgoing;
    try {
      outgoing =
          messageFormat() == LinkEnvelope.MESSAGE_FORMAT
              ? LinkEnvelope.pack(delivery.ticket(), offer.message())
              : OutgoingBytes.of(
                  offer.message(),
                  offer.body(),
                  delivery.priorAttempts(),
                  System.currentTimeMillis());
    } catch (MalformedMessageException unconvertible) {
      pass(delivery, unconvertible);
      return;
    }
    if (outgoing == null) {
      startAfter(
          offer,
          OutgoingBytes.convert(delivery, offer.message())
              .thenApply(body -> new Offer(delivery, offer.message(), body)));
      return;
    }
    CompletableFuture<Void> room = delivery.reserveConversion(outgoing.head().capacity());
    if (!room.isDone()) {
      startAfter(offer, room.thenApply(reserved -> offer));
    } else if (request.maxMessageSize() > 0 && outgoing.size() > request.maxMessageSize()) {
      delivery.refuse(false);
      allow();
    } else {
      credit--;
      deliveryCount++;
      int id = session.takeDeliveryId();
      SenderSettleMode mode = request.senderSettleMode();
      boolean settled =
          mode == SenderSettleMode.SETTLED || (browses() && mode == SenderSettleMode.MIXED);
      // A browser's copy has no outcome.
      if (!settled && !browses()) session.unsettled.add(id, this, delivery);
      var whole = Performative.Transfer.of(request.handle(), id, messageFormat(), settled);
      current = new TransferWriter(session.frames, this, whole, delivery, outgoing);
    }
  }

  private void startAfter(Offer offer, CompletableFuture<Offer> readied) {
    converting = true;
    socket.when(
        readied,
        (ready, failure) -> {
          converting = false;
          if (isDetached()) return;
          if (ready == null) {
            pass(offer.delivery(), Failures.unwrap(requireNonNull(failure)));
          } else {
            waiting.addFirst(ready);
            returnSurplus();
          }
          pump();
        });
  }

  /**
   * Goes on without a delivery that cannot be sent, and that so used none of the client's credit.
   */
  private void pass(Delivery delivery, Throwable cause) {
    if (cause instanceof MalformedMessageException) {
      delivery.reject("it cannot be converted to AMQP: " + cause.getMessage());
    } else {
      delivery.release();
    }
    allow();
  }

  /**
   * The client may take credit back while deliveries are on their way here. Once one goes back, so
   * must all behind it, or new credit would let them overtake it.
   */
  private void returnSurplus() {
    // A browser's copy cannot go back, and keeps no other consumer waiting.
    if (waiting.size() <= credit || browses()) return;
    while (waiting.size() > credit) waiting.removeLast().delivery().release();
    if (!recalling) recall();
  }

  private void recall() {
    recalling = true;
    flows++;
    requireNonNull(consumer).allow(0, Consumer.UNLIMITED);
    socket.when(
        consumer.drain(false),
        (allArrived, failure) -> {
          recalling = false;
          if (!isDetached()) ask();
        });
  }

  /** Passes the latest flow on to the broker. */
  private void ask() {
    allow();
    if (!drainWanted || recalling) return;
    long thisFlow = flows;
    socket.when(
        requireNonNull(consumer).drain(true),
        (done, failure) -> {
          if (flows == thisFlow) {
            drained = true;
          } else if (!isDetached()) {
            allow(); // The drain may have taken away the credit of a later flow.
          }
          pump();
        });
  }

  private void allow() {
    if (!recalling) {
      requireNonNull(consumer)
          .allow(offered + credit - waiting.size() - (converting ? 1 : 0), Consumer.UNLIMITED);
    }
  }

  private void finishDrain() {
    if (drained) {
      drained = false;
      drainWanted = false;
      deliveryCount += (int) credit;
      credit = 0;
      allow();
      sayFlow(deliveryCount, credit, true);
    }
  }

  private boolean browses() {
    return requireNonNull(plan).spec().browse();
  }
}
