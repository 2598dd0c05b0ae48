package io.letomq.jdbc.internal.write;

import io.letomq.core.store.Gathering;
import io.letomq.jdbc.internal.database.StoreClock;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** The committer's threads, which a simulation replaces. Each runs its tasks in order. */
public interface CommitThreads {
  StoreClock clock();

  /** Sends groups, and blocks on the database. */
  Executor writer();

  /** Encodes the next group while the writer waits. */
  Executor encoder();

  /** A further thread that may block on the database. */
  Executor newSender();

  /** Gives the writer a task for later. */
  void afterNanos(long delayNanos, Runnable task);

  /** How the writer waits between groups. */
  Gathering gathering();

  /** Runs the task again and again, on a thread that the writer cannot hold up. */
  void every(long periodMs, Runnable task);

  /** Waits for the other threads to complete it, but no longer than that. */
  void await(CompletableFuture<?> done, long patienceMs);

  /** Drops the tasks that are given from now on. */
  void shutDown();
}
