package io.letomq.core.node;

import io.letomq.core.store.StoreException;
import io.letomq.core.store.StoreListener;
import java.util.concurrent.CompletableFuture;

/**
 * Listens to the store of one term. It keeps what concerns the node, and the engine hears the rest.
 */
final class StoreEvents extends StoreRelay {
  /** Completes with the reason why this node can no longer use the store. */
  final CompletableFuture<Throwable> loss = new CompletableFuture<>();

  final CompletableFuture<Boolean> handOver = new CompletableFuture<>();

  /** The listener hears what the store says until the engine takes its place. */
  StoreEvents(StoreListener whileOpening) {
    super(whileOpening);
  }

  @Override
  public synchronized void handOverRequested() {
    handOver.complete(true);
  }

  @Override
  public synchronized void lost(StoreException cause) {
    loss.complete(cause);
  }
}
