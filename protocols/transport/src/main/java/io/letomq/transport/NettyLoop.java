package io.letomq.transport;

import io.letomq.core.loop.Loop;
import io.netty.util.concurrent.EventExecutor;
import io.netty.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A Netty event loop as the broker sees it. */
public record NettyLoop(EventExecutor executor) implements Loop {
  private static final Logger LOG = LoggerFactory.getLogger(NettyLoop.class);

  @Override
  public void execute(Runnable task) {
    try {
      executor.execute(task);
    } catch (RejectedExecutionException stopped) {
      // A store or a login may answer after the node has stopped, when nobody waits any more.
      LOG.debug("Dropped a task that came after its loop had stopped");
    }
  }

  @Override
  public Timer schedule(Runnable task, long delayMs) {
    Future<?> scheduled = executor.schedule(task, delayMs, TimeUnit.MILLISECONDS);
    scheduled.addListener(
        done -> {
          if (!done.isSuccess() && !done.isCancelled()) {
            LOG.error("A timer's task failed", done.cause());
          }
        });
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
}
