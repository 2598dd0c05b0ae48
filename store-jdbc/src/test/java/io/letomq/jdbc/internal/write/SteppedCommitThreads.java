package io.letomq.jdbc.internal.write;

import io.letomq.core.store.Gathering;
import io.letomq.jdbc.internal.database.StoreClock;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** The committer's threads as queues of tasks. */
final class SteppedCommitThreads implements CommitThreads {
  private final Random random;
  private final StoreClock clock;
  private final List<Tasks> all = new ArrayList<>();
  private final Tasks writer = new Tasks();
  private final Tasks encoder = new Tasks();
  private final Tasks timers = new Tasks();
  private Runnable periodic = () -> {};
  private long periodMs;
  private long dueMs;

  private final class Tasks implements Executor {
    final Deque<Runnable> waiting = new ArrayDeque<>();
    boolean running;

    Tasks() {
      all.add(this);
    }

    @Override
    public void execute(Runnable task) {
      waiting.add(task);
    }
  }

  SteppedCommitThreads(Random random, StoreClock clock) {
    this.random = random;
    this.clock = clock;
  }

  /** Runs one task, even from within another thread's; false if there is none. */
  boolean step() {
    if (clock.millis() >= dueMs) {
      dueMs = clock.millis() + periodMs;
      periodic.run();
    }
    List<Tasks> ready =
        all.stream().filter(thread -> !thread.running && !thread.waiting.isEmpty()).toList();
    if (ready.isEmpty()) return false;
    Tasks thread = ready.get(random.nextInt(ready.size()));
    thread.running = true;
    thread.waiting.remove().run();
    thread.running = false;
    return true;
  }

  @Override
  public StoreClock clock() {
    return clock;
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
    return new Tasks();
  }

  @Override
  public void afterNanos(long delayNanos, Runnable task) {
    timers.execute(() -> writer.execute(task));
  }

  @Override
  public Gathering gathering() {
    return new Gathering(nanos -> {}, () -> 0);
  }

  @Override
  public void every(long millis, Runnable task) {
    periodMs = millis;
    periodic = task;
  }

  @Override
  public void await(CompletableFuture<?> done, long patienceMs) {
    long untilMs = clock.millis() + patienceMs;
    while (!done.isDone() && clock.millis() < untilMs && step()) {}
  }

  @Override
  public void shutDown() {
    periodic = () -> {};
  }
}
