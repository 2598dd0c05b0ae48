package io.letomq.journal.internal.threads;

import io.letomq.core.store.Gathering;
import java.util.concurrent.Executor;

/**
 * The journal's three threads. Each runs its tasks one at a time, in order, and may block on the
 * disk.
 */
public interface Workers {
  /** Appends groups. */
  Executor writer();

  /** How the writer waits between groups. */
  Gathering gathering();

  /** Answers reads. */
  Executor reader();

  /** Prepares spare files, writes summaries and removes reclaimed segments. */
  Executor maintenance();

  /** Runs the task on the maintenance thread about once a second. */
  void everySecond(Runnable task);

  /** Waits, for a bounded time, for the tasks already given, and drops later ones. */
  void shutDown();
}
