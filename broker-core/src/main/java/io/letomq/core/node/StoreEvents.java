package io.letomq.core.node;

import io.letomq.core.store.StoreException;
import io.letomq.core.store.StoreListener;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * Listens to the store of one term. It keeps what concerns the node, and the engine hears the rest.
 */
final class StoreEvents extends StoreRelay {
  private final Consumer<String> onStandingBy;
  private final Consumer<Boolean> onOpening;
  private final CompletableFuture<Throwable> loss = new CompletableFuture<>();
  private final CompletableFuture<Boolean> handOver = new CompletableFuture<>();

  StoreEvents(Consumer<String> onStandingBy, Consumer<Boolean> onOpening) {
    super(new StoreListener() {});
    this.onStandingBy = onStandingBy;
    this.onOpening = onOpening;
  }

  /** Completes with the reason why this node can no longer use the store. */
  CompletableFuture<Throwable> loss() {
    return loss;
  }

  CompletableFuture<Boolean> handOver() {
    return handOver;
  }

  @Override
  public synchronized void standingBy(String liveNode) {
    onStandingBy.accept(liveNode);
  }

  @Override
  public synchronized void opening(boolean reached) {
    onOpening.accept(reached);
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
