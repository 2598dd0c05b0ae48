package io.letomq.jdbc.internal.write;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.letomq.core.store.Gathering;
import io.letomq.jdbc.internal.database.Futures;
import io.letomq.jdbc.internal.database.StoreClock;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;

/**
 * Each is started by its first task. None is ever interrupted, since that would close H2's file.
 */
public final class RealCommitThreads implements CommitThreads {
  private final ScheduledExecutorService writer = single("commit");
  private final ScheduledExecutorService encoder = single("encode");
  private final ScheduledExecutorService watchdog = single("watchdog");
  private final List<ExecutorService> senders = new ArrayList<>();

  private static ScheduledExecutorService single(String name) {
    return new ScheduledThreadPoolExecutor(
        1, job -> Futures.daemon(name, job), new ThreadPoolExecutor.DiscardPolicy());
  }

  @Override
  public StoreClock clock() {
    return StoreClock.SYSTEM;
  }

  @Override
  public Executor writer() {
    return writer;
  }

  @Override
  public Executor encoder() {
    return encoder;
  }

  @Override
  public Executor newSender() {
    ExecutorService sender = single("send-" + (senders.size() + 1));
    senders.add(sender);
    return sender;
  }

  @Override
  public void afterNanos(long delayNanos, Runnable task) {
    writer.schedule(task, delayNanos, NANOSECONDS);
  }

  @Override
  public Gathering gathering() {
    return Gathering.real();
  }

  @Override
  public void every(long periodMs, Runnable task) {
    watchdog.scheduleWithFixedDelay(task, periodMs, periodMs, MILLISECONDS);
  }

  /** An interrupt must not cut the last commits short. */
  @Override
  public void await(CompletableFuture<?> done, long patienceMs) {
    done.copy().completeOnTimeout(null, patienceMs, MILLISECONDS).join();
  }

  @Override
  public void shutDown() {
    List.of(writer, encoder, watchdog).forEach(ExecutorService::shutdown);
    senders.forEach(ExecutorService::shutdown);
  }
}
