package io.letomq.core.session;

import io.letomq.core.message.Message;

/**
 * One attempt to deliver a message. It is settled once: by {@link Scope#acknowledge} or by a method
 * here. Settling it again, or after its consumer has closed, does nothing.
 */
public interface Delivery extends BodySource {
  /** {@link Message#id()}. */
  long messageId();

  /** Only a consumer {@link ConsumerSpec.ForLink} may ask. */
  Ticket ticket();

  /** Failed deliveries before this one. */
  int priorAttempts();

  /**
   * Call it when the message has been written to the socket, and write only while the socket takes
   * more. The broker hands a consumer only so much that is neither sent nor settled, which stops it
   * from feeding one that does not read.
   */
  void sent();

  /**
   * For a client that redelivers by itself; call it before acknowledging in a transaction. If that
   * rolls back while the consumer is open, the delivery does not go back to its queue. It is
   * unsettled again, and the callback runs.
   */
  void keepOnRollback(Runnable kept);

  /** Counts a failed delivery, and leaves it unsettled: the client will try again by itself. */
  void countFailure();

  /** The application never saw it: back to its place, uncounted. */
  void release();

  /**
   * The application failed on it: counted, then redelivered, perhaps after a delay, or made a dead
   * letter.
   */
  void fail();

  /** Back to its place, and never again to this consumer. */
  void refuse(boolean countAsFailed);

  /** Makes it a dead letter at once. */
  void reject(String reason);

  /** It expired while the client held it. */
  void expire();
}
