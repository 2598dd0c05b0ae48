package io.letomq.core.internal.queue;

import io.letomq.core.message.Message;
import org.jspecify.annotations.Nullable;

/** What a queue needs of the broker around it. */
public interface QueueHost {
  /** False while this node must not deliver. */
  boolean mayDeliver();

  /** The way of a message that the queue gives up on. */
  PendingReroute deadLetter(Queue from, Message message, String reason);

  PendingReroute expired(Queue from, Message message);

  /** The way of a due schedule's occurrence, or null while that has no room. */
  @Nullable PendingReroute occurrence(QueueEntry schedule);

  /** Adds an entry to its queue's history, in the commit that removes it. */
  void keep(Queue from, RemovedEntry removed);

  /** Adds all that a deleted queue has in the store to its history. False if it is not kept. */
  boolean keepWhole(Queue deleted, @Nullable String user);

  /** A queue was made, changed or deleted, or a consumer came or went. */
  void changed(Queue queue);

  /** A message has left a queue, so a sender that waits may go on. */
  void roomFreed();
}
