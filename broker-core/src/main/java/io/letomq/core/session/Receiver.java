package io.letomq.core.session;

import io.letomq.core.message.Message;

/** The protocol's end of a consumer. */
public interface Receiver {
  /**
   * Keep the delivery until it is settled, but let go of the message once it is written: the broker
   * can read it again.
   */
  void deliver(Delivery delivery, Message message);

  /** The broker has closed the consumer, as when its queue is deleted. */
  void ended(BrokerException reason);

  /**
   * Whether what it holds counts as failed when it ends badly. Asked on the broker's thread, so the
   * answer must not change.
   */
  default boolean failsWhenLost() {
    return true;
  }

  /** Whether its protocol can end it only by closing the connection. Asked on that thread too. */
  default boolean endsWithConnection() {
    return false;
  }
}
