package io.letomq.core.node;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.letomq.core.node.CriticalSettings.StallPolicy;
import io.letomq.core.settings.Settings;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Notices a loop or a store that is stuck. It counts time in its own checks, so a process that was
 * frozen as a whole, or an outage that has just ended, starts from nothing.
 */
public final class CriticalAnalyzer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(CriticalAnalyzer.class);

  private static final class StallWatch {
    final String name;
    final LongSupplier stalledNanos;
    long seenStalledNanos;

    StallWatch(String name, LongSupplier stalledNanos) {
      this.name = name;
      this.stalledNanos = stalledNanos;
    }
  }

  private final boolean enabled;
  private final StallPolicy policy;
  private final Runnable halt;
  private final long timeoutNanos;
  private final long periodNanos;
  private final Consumer<String> shutDown;
  private final List<StallWatch> watches = new CopyOnWriteArrayList<>();
  private final Thread thread = new Thread(this::keepChecking, "leto-critical-analyzer");

  CriticalAnalyzer(Settings settings, Consumer<String> shutDown, Runnable halt) {
    this.halt = halt;
    this.shutDown = shutDown;
    enabled = settings.get(CriticalSettings.ENABLED);
    policy = settings.get(CriticalSettings.POLICY);
    timeoutNanos = MILLISECONDS.toNanos(settings.get(CriticalSettings.TIMEOUT));
    long periodMs = settings.get(CriticalSettings.CHECK_PERIOD);
    periodNanos = periodMs > 0 ? MILLISECONDS.toNanos(periodMs) : timeoutNanos / 10;
    thread.setDaemon(true);
  }

  /** Watches that an event loop gets round to new tasks, until the result is closed. */
  public AutoCloseable watchLoop(String name, Executor loop) {
    AtomicBoolean answered = new AtomicBoolean(true);
    return watch(
        name,
        () -> {
          if (!answered.getAndSet(false)) return Long.MAX_VALUE;
          try {
            loop.execute(() -> answered.set(true));
          } catch (RejectedExecutionException ended) {
            answered.set(true);
          }
          return 0;
        });
  }

  /** Watches something that can say how long it has been waiting, until the result is closed. */
  AutoCloseable watch(String name, LongSupplier stalledNanos) {
    StallWatch watch = new StallWatch(name, stalledNanos);
    watches.add(watch);
    return () -> watches.remove(watch);
  }

  void start() {
    if (enabled) thread.start();
  }

  /** One period has passed. Each stall is reported once. */
  void check() {
    for (StallWatch watch : watches) {
      long before = watch.seenStalledNanos;
      watch.seenStalledNanos = Math.min(watch.stalledNanos.getAsLong(), before + periodNanos);
      if (before < timeoutNanos && watch.seenStalledNanos >= timeoutNanos) trip(watch.name);
      // An orderly stop needs the loops, so it may be stuck too.
      if (policy == StallPolicy.SHUTDOWN && watch.seenStalledNanos >= 3 * timeoutNanos) halt.run();
    }
  }

  @Override
  public void close() {
    thread.interrupt();
  }

  private void keepChecking() {
    try {
      while (true) {
        NANOSECONDS.sleep(periodNanos);
        check();
      }
    } catch (InterruptedException closed) {
      Thread.currentThread().interrupt();
    }
  }

  private void trip(String name) {
    String problem =
        "%s has been stuck for %s ms (critical-analyzer-timeout), and the policy is %s"
            .formatted(name, NANOSECONDS.toMillis(timeoutNanos), policy);
    LOG.error("{}. The threads' stacks follow.", problem, threadDump());
    if (policy == StallPolicy.SHUTDOWN) shutDown.accept(problem);
    if (policy == StallPolicy.HALT) halt.run();
  }

  /** As an exception, which every logging library can lay out. */
  private static Throwable threadDump() {
    Throwable dump = new Throwable("Thread dump");
    dump.setStackTrace(new StackTraceElement[0]);
    Thread.getAllStackTraces()
        .forEach(
            (thread, frames) -> {
              Throwable stack = new Throwable(thread.getName() + " " + thread.getState());
              stack.setStackTrace(frames);
              dump.addSuppressed(stack);
            });
    return dump;
  }
}
