package io.letomq.jdbc;

import io.letomq.core.store.Change;
import io.letomq.jdbc.internal.write.Committer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Passes commits on, and keeps them back for the moment in which a snapshot is taken. */
final class CommitGate {
  private final Committer committer;
  private final List<Runnable> held = new ArrayList<>();
  private volatile boolean closed;

  CommitGate(Committer committer) {
    this.committer = committer;
  }

  CompletableFuture<Void> commit(List<Change> changes) {
    return closed ? hold(changes) : committer.commit(changes);
  }

  /** Completes when all earlier commits are durable. */
  CompletableFuture<Void> close() {
    closed = true;
    return committer.submit(group -> {});
  }

  synchronized void open() {
    held.forEach(Runnable::run);
    held.clear();
    closed = false;
  }

  private synchronized CompletableFuture<Void> hold(List<Change> changes) {
    if (!closed) return committer.commit(changes);
    CompletableFuture<Void> turn = new CompletableFuture<>();
    held.add(() -> turn.complete(null));
    return turn.thenCompose(come -> committer.commit(changes));
  }
}
