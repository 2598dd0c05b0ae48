package io.letomq.core.node;

import io.letomq.core.store.StoreException;
import io.letomq.core.store.StoreListener;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * Listens to one opening of a store. The engine starts only after it, so what the store said
 * meanwhile is kept and passed on then.
 */
final class StoreEvents implements StoreListener {
  private final Consumer<String> onStandingBy;
  private final CompletableFuture<Throwable> loss = new CompletableFuture<>();
  private final CompletableFuture<Boolean> handOver = new CompletableFuture<>();
  private StoreListener engine = new StoreListener() {};
  private List<String> standbys = List.of();
  private boolean reachable = true;
  private boolean readable = true;
  private boolean full;

  StoreEvents(Consumer<String> onStandingBy) {
    this.onStandingBy = onStandingBy;
  }

  synchronized void forwardTo(StoreListener listener) {
    engine = listener;
    if (!reachable) engine.reachable(false);
    if (full) engine.full(true);
    engine.standbysChanged(standbys);
    engine.outboxChanged();
  }

  /** Completes with the reason why this node can no longer use the store. */
  CompletableFuture<Throwable> loss() {
    return loss;
  }

  CompletableFuture<Boolean> handOver() {
    return handOver;
  }

  /** Whether both commits and reads go through. */
  synchronized boolean isReachable() {
    return reachable && readable;
  }

  /** Whether the store has said why its commits wait. */
  synchronized boolean explainsDelay() {
    return !reachable || full;
  }

  @Override
  public void standingBy(String liveNode) {
    onStandingBy.accept(liveNode);
  }

  @Override
  public synchronized void reachable(boolean now) {
    reachable = now;
    engine.reachable(now);
  }

  @Override
  public synchronized void readable(boolean now) {
    readable = now;
  }

  @Override
  public synchronized void full(boolean now) {
    full = now;
    engine.full(now);
  }

  @Override
  public synchronized void standbysChanged(List<String> addresses) {
    standbys = List.copyOf(addresses);
    engine.standbysChanged(standbys);
  }

  @Override
  public synchronized void outboxChanged() {
    engine.outboxChanged();
  }

  @Override
  public synchronized void claimsChanged() {
    engine.claimsChanged();
  }

  @Override
  public void handOverRequested() {
    handOver.complete(true);
  }

  @Override
  public void lost(StoreException cause) {
    loss.complete(cause);
  }
}
