package io.letomq.jdbc.internal.write;

import io.letomq.core.store.Gathering;
import io.letomq.jdbc.internal.database.StoreClock;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** The committer's threads as queues of tasks. */
final class SteppedCommitThreads implements CommitThreads {
  private final Random random;
  private final StoreClock clock;
  private final Deque<Runnable> writer = new ArrayDeque<>();
  private final Deque<Runnable> encoder = new ArrayDeque<>();
  private Runnable periodic = () -> {};
  private long periodMs;
  private long dueMs;
  private boolean writing;

  SteppedCommitThreads(Random random, StoreClock clock) {
    this.random = random;
    this.clock = clock;
  }

  /** Runs one task, even from within the writer's; false if there is none. */
  boolean step() {
    if (clock.millis() >= dueMs) {
      dueMs = clock.millis() + periodMs;
      periodic.run();
    }
    boolean mayWrite = !writing && !writer.isEmpty();
    if (!encoder.isEmpty() && (!mayWrite || random.nextBoolean())) {
      encoder.remove().run();
      return true;
    }
    if (!mayWrite) return false;
    writing = true;
    writer.remove().run();
    writing = false;
    return true;
  }

  @Override
  public StoreClock clock() {
    return clock;
  }

  @Override
  public Executor writer() {
    return writer::add;
  }

  @Override
  public Executor encoder() {
    return encoder::add;
  }

  @Override
  public Gathering gathering() {
    return new Gathering(nanos -> {});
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
