package io.letomq.core.internal.connection;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** Carries tasks from one thread to another in bursts, with one wake-up for each. */
final class TaskBatcher {
  private final Executor from;
  private final Consumer<List<Runnable>> handOver;
  private List<Runnable> burst = new ArrayList<>();

  TaskBatcher(Executor from, Consumer<List<Runnable>> handOver) {
    this.from = from;
    this.handOver = handOver;
  }

  /**
   * Call it on the sending thread. The burst leaves when that thread has finished what it is doing.
   */
  void post(Runnable task) {
    if (burst.isEmpty()) from.execute(this::flush);
    burst.add(task);
  }

  void flush() {
    if (burst.isEmpty()) return;
    List<Runnable> full = burst;
    burst = new ArrayList<>();
    handOver.accept(full);
  }
}
