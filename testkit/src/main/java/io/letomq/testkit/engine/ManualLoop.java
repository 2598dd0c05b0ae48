package io.letomq.testkit.engine;

import static java.util.Objects.requireNonNull;

import io.letomq.core.loop.Loop;
import java.util.Comparator;
import java.util.Queue;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;

/** A loop that runs only when told to, on the test's thread. */
public final class ManualLoop implements Loop {
  private static final long EPOCH_MS = 1_800_000_000_000L;

  private record Timed(long dueMs, long order, Runnable task) {}

  /** Plug-ins answer from threads of their own. */
  private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();

  private final TreeSet<Timed> timers =
      new TreeSet<>(Comparator.comparingLong(Timed::dueMs).thenComparingLong(Timed::order));
  private long elapsedMs;
  private long scheduled;

  @Override
  public void execute(Runnable task) {
    tasks.add(task);
  }

  @Override
  public Timer schedule(Runnable task, long delayMs) {
    Timed timed = new Timed(elapsedMs + Math.max(0, delayMs), scheduled++, task);
    timers.add(timed);
    return () -> timers.remove(timed);
  }

  @Override
  public long nanoTime() {
    return TimeUnit.MILLISECONDS.toNanos(elapsedMs);
  }

  @Override
  public long nowMs() {
    return EPOCH_MS + elapsedMs;
  }

  /** Runs one task or due timer; false if there is none. */
  public boolean runOne() {
    Runnable task = tasks.poll();
    if (task == null && !timers.isEmpty() && timers.first().dueMs() <= elapsedMs)
      task = requireNonNull(timers.pollFirst()).task();
    if (task != null) task.run();
    return task != null;
  }

  public void runUntilIdle() {
    boolean ran = true;
    while (ran) ran = runOne();
  }

  /** Moves the clock, running everything on the way at its own time. */
  public void advance(long ms) {
    long end = elapsedMs + ms;
    runUntilIdle();
    while (!timers.isEmpty() && timers.first().dueMs() <= end) {
      elapsedMs = timers.first().dueMs();
      runUntilIdle();
    }
    elapsedMs = end;
  }

  /** Moves the clock and runs nothing, for a test that goes task by task. */
  public void pass(long ms) {
    elapsedMs += ms;
  }

  /** Forgets all tasks and timers, as a crash does. */
  public void clear() {
    tasks.clear();
    timers.clear();
  }
}
