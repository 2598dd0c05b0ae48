package io.letomq.core.node;

import io.letomq.core.loop.Loop;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** A loop on a real thread and the real clock. */
final class ThreadLoop implements Loop, AutoCloseable {
  private final ScheduledExecutorService thread =
      new ScheduledThreadPoolExecutor(1, new ThreadPoolExecutor.DiscardPolicy());

  @Override
  public void execute(Runnable task) {
    thread.execute(task);
  }

  @Override
  public Timer schedule(Runnable task, long delayMs) {
    Future<?> scheduled = thread.schedule(task, delayMs, TimeUnit.MILLISECONDS);
    return () -> scheduled.cancel(false);
  }

  @Override
  public long nanoTime() {
    return System.nanoTime();
  }

  @Override
  public long nowMs() {
    return System.currentTimeMillis();
  }

  @Override
  public void close() {
    thread.shutdownNow();
  }
}
