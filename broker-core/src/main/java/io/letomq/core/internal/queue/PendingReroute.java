package io.letomq.core.internal.queue;

import java.util.concurrent.CompletableFuture;

/** The way of a dead or expired message out of its queue. Making one changes nothing. */
public interface PendingReroute {
  /** Whether a divert on the way has a transformer that gets this message. */
  boolean needsTransformer();

  /** Starts those transformers. Completes on any thread, and never fails. */
  CompletableFuture<?> transform();

  /** In the commit that removes it. */
  void route();
}
