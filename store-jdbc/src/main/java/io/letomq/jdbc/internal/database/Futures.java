package io.letomq.jdbc.internal.database;

import io.letomq.core.store.StoreException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;

/** Waiting for the store's own futures. */
public final class Futures {
  private Futures() {}

  /**
   * Returns its value.
   *
   * @throws StoreException as the future failed with it
   */
  public static <T> T await(CompletableFuture<T> future) throws InterruptedException {
    try {
      return future.get();
    } catch (ExecutionException failure) {
      if (failure.getCause() instanceof StoreException cause) throw cause;
      throw new IllegalStateException(failure);
    }
  }

  public static Thread daemon(String name, Runnable job) {
    Thread thread = new Thread(job, "leto-jdbc-" + name);
    thread.setDaemon(true);
    return thread;
  }
}
