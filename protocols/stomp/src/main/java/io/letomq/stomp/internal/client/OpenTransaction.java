package io.letomq.stomp.internal.client;

import io.letomq.core.session.Transaction;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/**
 * A transaction between BEGIN and its end. Acknowledgements wait here until COMMIT, because ABORT
 * must leave their messages with the client, unacknowledged, and not return them to the queue.
 */
final class OpenTransaction {
  final Transaction transaction;
  private final List<StompSubscription.Unacknowledged> acknowledged = new ArrayList<>();
  private final List<StompSubscription.Unacknowledged> refused = new ArrayList<>();

  OpenTransaction(Transaction transaction) {
    this.transaction = transaction;
  }

  void settle(StompSubscription.Unacknowledged message, boolean consumed) {
    (consumed ? acknowledged : refused).add(message);
  }

  /** Keeps the acknowledgements of a subscription that is about to end and return its messages. */
  void secure(StompSubscription leaving) {
    acknowledged.stream()
        .filter(message -> message.owner().equals(leaving))
        .forEach(message -> transaction.acknowledge(message.delivery()));
    acknowledged.removeIf(message -> message.owner().equals(leaving));
  }

  CompletableFuture<Void> commit() {
    acknowledged.forEach(message -> transaction.acknowledge(message.delivery()));
    refused.forEach(message -> message.delivery().fail());
    return transaction.commit();
  }

  CompletableFuture<Void> abort() {
    Stream.concat(acknowledged.stream(), refused.stream())
        .forEach(message -> message.owner().restore(message));
    return transaction.rollback();
  }
}
