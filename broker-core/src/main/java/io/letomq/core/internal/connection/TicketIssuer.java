package io.letomq.core.internal.connection;

import io.letomq.core.internal.commit.CommitBatcher;
import io.letomq.core.internal.queue.QueueConsumer;
import io.letomq.core.message.Message;
import io.letomq.core.session.Ticket;

/**
 * Gives tickets to the deliveries of a link's consumer, and keeps those that a crash would repeat
 * within what the far end remembers. Owned by the loop.
 */
final class TicketIssuer {
  /** Acknowledgements ride with other commits, unless this many wait to be known as durable. */
  private static final int SETTLED_PER_SYNC = 64;

  private final CommitBatcher log;
  private final QueueConsumer subscriber;
  private long durablySettled;
  private boolean syncing;

  TicketIssuer(CommitBatcher log, QueueConsumer subscriber) {
    this.log = log;
    this.subscriber = subscriber;
  }

  boolean hasRoom() {
    long settled = subscriber.settledCount();
    if (!syncing && settled - durablySettled >= SETTLED_PER_SYNC) {
      syncing = true;
      log.afterDurable(
          () -> {
            syncing = false;
            durablySettled = settled;
            subscriber.queue().dispatcher().request();
          });
    }
    return unconfirmed() < Ticket.MAX_UNCONFIRMED;
  }

  /** For the message that has just been counted as delivered. */
  Ticket issue(Message message) {
    return new Ticket(
        message.header().priority(),
        // A copy into another store keeps only these bits of an id.
        Integer.toUnsignedLong((int) message.id()),
        message.enqueuedAtMs(),
        unconfirmed());
  }

  private int unconfirmed() {
    return (int) (subscriber.deliveredCount() - durablySettled);
  }
}
