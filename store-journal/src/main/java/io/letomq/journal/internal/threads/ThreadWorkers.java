package io.letomq.journal.internal.threads;

import io.letomq.core.store.Gathering;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Real threads, each started by its first task. None is ever interrupted, since that would close
 * its files.
 */
public final class ThreadWorkers implements Workers {
  private static final Logger LOG = LoggerFactory.getLogger(ThreadWorkers.class);
  private static final long SHUT_DOWN_SECONDS = 10;

  private final ExecutorService writer = single("journal-writer");
  private final ExecutorService reader = single("journal-reader");
  private final ScheduledThreadPoolExecutor maintenance =
      new ScheduledThreadPoolExecutor(
          1, named("journal-maintenance"), new ThreadPoolExecutor.DiscardPolicy());

  private static ExecutorService single(String name) {
    return new ThreadPoolExecutor(
        1,
        1,
        0,
        TimeUnit.SECONDS,
        new LinkedBlockingQueue<>(),
        named(name),
        new ThreadPoolExecutor.DiscardPolicy());
  }

  private static ThreadFactory named(String name) {
    return task -> {
      var thread = new Thread(task, name);
      thread.setDaemon(true);
      return thread;
    };
  }

  @Override
  public Executor writer() {
    return writer;
  }

  @Override
  public Gathering gathering() {
    return Gathering.real();
  }

  @Override
  public Executor reader() {
    return reader;
  }

  @Override
  public Executor maintenance() {
    return maintenance;
  }

  @Override
  public void everySecond(Runnable task) {
    maintenance.scheduleWithFixedDelay(task, 1, 1, TimeUnit.SECONDS);
  }

  @Override
  public void shutDown() {
    // The files are closed next, so a pending interrupt must not cut the wait short.
    boolean interrupted = Thread.interrupted();
    for (ExecutorService worker : List.of(writer, reader, maintenance)) {
      worker.shutdown();
      try {
        if (!worker.awaitTermination(SHUT_DOWN_SECONDS, TimeUnit.SECONDS)) {
          LOG.warn(
              "The journal's disk has not answered for {} s; closing without it.",
              SHUT_DOWN_SECONDS);
        }
      } catch (InterruptedException stopWaiting) {
        interrupted = true;
      }
    }
    if (interrupted) Thread.currentThread().interrupt();
  }
}
