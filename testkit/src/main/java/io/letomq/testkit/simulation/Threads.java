package io.letomq.testkit.simulation;

import io.letomq.core.loop.Loop;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.NavigableSet;
import java.util.Random;
import java.util.TreeSet;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * The broker's loop and the clients' executors as queues of tasks, with a clock that moves only
 * when told.
 */
final class Threads implements Loop {
  private record DueTask(long atMs, long number, Runnable task) {}

  private final Random random;
  private final Deque<Runnable> loop = new ArrayDeque<>();
  private final List<Deque<Runnable>> queues = new ArrayList<>(List.of(loop));
  private final NavigableSet<DueTask> timers =
      new TreeSet<>(Comparator.comparingLong(DueTask::atMs).thenComparingLong(DueTask::number));
  private long nowMs;
  private long timerCount;

  Threads(Random random, long nowMs) {
    this.random = random;
    this.nowMs = nowMs;
  }

  /** A client shares the broker's loop, as on a small machine, or has its own. */
  Executor newClientExecutor() {
    if (random.nextBoolean()) return this;
    Deque<Runnable> own = new ArrayDeque<>();
    queues.add(own);
    return own::add;
  }

  /** Runs one task of any thread; false if none has any. */
  boolean step() {
    int first = random.nextBoolean() ? 0 : random.nextInt(queues.size());
    for (int i = 0; i < queues.size(); i++) {
      Runnable task = queues.get((first + i) % queues.size()).poll();
      if (task == null) continue;
      task.run();
      return true;
    }
    return false;
  }

  void advanceTo(long timeMs) {
    nowMs = timeMs;
    while (!timers.isEmpty() && timers.first().atMs() <= nowMs) loop.add(timers.pollFirst().task());
  }

  @Override
  public void execute(Runnable task) {
    loop.add(task);
  }

  @Override
  public Timer schedule(Runnable task, long delayMs) {
    var cancelled = new AtomicBoolean();
    timers.add(
        new DueTask(
            nowMs + delayMs,
            timerCount++,
            () -> {
              if (!cancelled.get()) task.run();
            }));
    advanceTo(nowMs);
    return () -> cancelled.set(true);
  }

  @Override
  public long nanoTime() {
    return (nowMs - Rounds.startMs(0)) * 1_000_000;
  }

  @Override
  public long nowMs() {
    return nowMs;
  }
}
