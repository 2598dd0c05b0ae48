package io.letomq.coreprotocol.internal.consume;

import io.letomq.core.message.Destination;
import io.letomq.core.message.MalformedMessageException;
import io.letomq.core.message.Message;
import io.letomq.core.session.Delivery;
import io.letomq.coreprotocol.internal.message.LargeOutgoingMessage;
import io.letomq.coreprotocol.internal.session.SessionContext;
import io.letomq.transport.Failures;
import io.letomq.transport.body.PieceReader;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** A large message on its way to a consumer. It holds one piece of the body at a time. */
final class LargeDelivery {

  private final SessionContext context;
  private final DeliveryFrames frames;
  private final ConsumerCredit credit;
  private final Delivery delivery;
  private final Destination destination;
  private final CoreConsumer consumer;
  private final CompletableFuture<LargeOutgoingMessage> opening;
  private final CompletableFuture<Void> over = new CompletableFuture<>();
  private @Nullable PieceReader body;
  private @Nullable Runnable settlement;
  private boolean hurried;

  LargeDelivery(
      SessionContext context,
      DeliveryFrames frames,
      ConsumerCredit credit,
      Delivery delivery,
      Message message,
      CoreConsumer consumer) {
    this.context = context;
    this.frames = frames;
    this.credit = credit;
    this.delivery = delivery;
    this.destination = message.header().destination();
    this.consumer = consumer;
    this.opening = LargeOutgoingMessage.of(delivery, message, context.version());
    if (!opening.isDone()) writeAgainAfter(opening);
  }

  Delivery delivery() {
    return delivery;
  }

  boolean carries(Delivery other) {
    return delivery.equals(other);
  }

  boolean hasBegun() {
    return body != null;
  }

  boolean isOver() {
    return over.isDone();
  }

  /** Clients settle a message as soon as they have its headers, but that would delete the body. */
  void settleAtEnd(Runnable action) {
    settlement = action;
  }

  boolean settlesAtEnd() {
    return settlement != null;
  }

  void settleNow() {
    Runnable action = settlement;
    settlement = null;
    if (action != null) action.run();
  }

  /**
   * The client is waiting in a call and grants no credit. Completes when the body has been written.
   */
  CompletableFuture<Void> hurry() {
    hurried = true;
    consumer.pump();
    return over;
  }

  void cancel() {
    over.complete(null);
  }

  /** Returns false if it has to wait, for the store or for credit. */
  boolean writeNext() {
    try {
      if (body == null) return opening.isDone() && writeHeaders(opening.join());
      return (hurried || credit.isPositive()) && writeChunk(body);
    } catch (CompletionException failure) {
      fail(Failures.unwrap(failure));
      return true;
    }
  }

  private boolean writeHeaders(LargeOutgoingMessage message) {
    credit.spent(
        frames.startOfLarge(
            delivery.messageId(), destination, message, delivery.priorAttempts() + 1));
    body =
        new PieceReader(ByteBuffer.wrap(message.framing()), message.rest(), this::writeAgainAfter);
    consumer.announced(this);
    return true;
  }

  private boolean writeChunk(PieceReader from) {
    ByteBuffer bytes = from.poll(context.writer().pieceBytes(Integer.MAX_VALUE));
    if (bytes == null) return false;
    boolean moreFollows = from.hasNext();
    if (bytes.hasRemaining() || !moreFollows) credit.spent(frames.chunk(bytes, moreFollows));
    if (moreFollows) from.prefetch();
    else {
      delivery.sent();
      settleNow();
      over.complete(null);
    }
    return true;
  }

  private void fail(Throwable cause) {
    over.complete(null);
    if (hasBegun()) {
      // The protocol cannot take a message back, and ending its body early would pass for the
      // whole.
      String reason = "a large message could not be read to its end: " + cause.getMessage();
      context.loop().execute(() -> context.connection().abandon().accept(reason));
    } else if (cause instanceof MalformedMessageException) consumer.reject(delivery, cause);
    else delivery.release();
  }

  private void writeAgainAfter(CompletableFuture<?> read) {
    read.whenComplete((result, failure) -> consumer.pump());
  }
}
