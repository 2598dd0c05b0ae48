package io.letomq.coreprotocol.internal;

import io.letomq.core.message.Destination;
import io.letomq.core.message.MalformedMessageException;
import io.letomq.core.message.Message;
import io.letomq.core.session.Delivery;
import io.letomq.coreprotocol.internal.message.LargeOutgoingMessage;
import io.letomq.transport.Failures;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** A large message on its way to a consumer. It holds one piece of the body at a time. */
final class LargeDelivery {
  /** What its consumer must know. */
  interface Events {
    /** The store has answered. */
    void readyToWrite();

    /** The client has been told of the message. */
    void begun();

    void inexpressible(Throwable cause);
  }

  private final SessionContext context;
  private final DeliveryFrames frames;
  private final ConsumerCredit credit;
  private final Delivery delivery;
  private final Destination destination;
  private final Events events;
  private final CompletableFuture<LargeOutgoingMessage> opening;
  private final CompletableFuture<Void> over = new CompletableFuture<>();
  private @Nullable CompletableFuture<ByteBuffer> piece;
  private @Nullable Runnable settlement;
  private boolean hurried;

  LargeDelivery(
      SessionContext context,
      DeliveryFrames frames,
      ConsumerCredit credit,
      Delivery delivery,
      Message message,
      Events events) {
    this.context = context;
    this.frames = frames;
    this.credit = credit;
    this.delivery = delivery;
    this.destination = message.header().destination();
    this.events = events;
    this.opening = awaited(LargeOutgoingMessage.of(delivery, message, context.version()));
  }

  Delivery delivery() {
    return delivery;
  }

  boolean carries(Delivery other) {
    return delivery.equals(other);
  }

  boolean hasBegun() {
    return piece != null;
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
    events.readyToWrite();
    return over;
  }

  void cancel() {
    over.complete(null);
  }

  /** Returns false if it has to wait, for the store or for credit. */
  boolean writeNext() {
    try {
      if (piece == null) return opening.isDone() && writeHeaders(opening.join());
      return piece.isDone()
          && (hurried || credit.isPositive())
          && writeChunk(piece.join(), opening.join());
    } catch (CompletionException failure) {
      fail(Failures.unwrap(failure));
      return true;
    }
  }

  private boolean writeHeaders(LargeOutgoingMessage message) {
    credit.spent(
        frames.startOfLarge(
            delivery.messageId(), destination, message, delivery.priorAttempts() + 1));
    piece = awaited(message.next());
    events.begun();
    return true;
  }

  private boolean writeChunk(ByteBuffer bytes, LargeOutgoingMessage message) {
    boolean moreFollows = message.hasNext();
    if (bytes.hasRemaining() || !moreFollows) credit.spent(frames.chunk(bytes, moreFollows));
    if (moreFollows) piece = awaited(message.next());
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
      context
          .loop()
          .execute(
              () ->
                  context
                      .connection()
                      .abandon(
                          "a large message could not be read to its end: " + cause.getMessage()));
    } else if (cause instanceof MalformedMessageException) events.inexpressible(cause);
    else delivery.release();
  }

  private <T> CompletableFuture<T> awaited(CompletableFuture<T> future) {
    if (!future.isDone()) future.whenComplete((result, failure) -> events.readyToWrite());
    return future;
  }
}
