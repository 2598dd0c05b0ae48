package io.letomq.core.internal.queue;

import io.letomq.core.message.Message;
import io.letomq.core.session.BrokerException;

/** Where a subscriber's deliveries go. */
public interface DeliverySink {
  /** Whether a delivery that a crash cuts short may be the message's fault. */
  boolean countsAttempts();

  /** Whose it is. */
  String user();

  /** After answering false, it asks the queue for a dispatch when it has room again. */
  boolean hasRoom();

  void deliver(UnsettledEntry claim, Message message);

  void ended(BrokerException reason);

  /** It has refused an entry, and so many that it refused are still in the queue. */
  void refused(int count);
}
