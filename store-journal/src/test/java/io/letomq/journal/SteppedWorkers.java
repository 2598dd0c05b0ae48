package io.letomq.journal;

import io.letomq.core.store.Gathering;
import io.letomq.journal.internal.threads.Workers;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/** The journal's threads as queues of tasks, which run only when a test says so. */
final class SteppedWorkers implements Workers {
  private static final int MAX_STEPS_TO_REST = 1_000_000;

  private static final class Worker implements Executor {
    final Deque<Runnable> tasks = new ArrayDeque<>();
    boolean busy;

    @Override
    public void execute(Runnable task) {
      tasks.add(task);
    }

    boolean step() {
      if (busy || tasks.isEmpty()) return false;
      busy = true;
      try {
        tasks.remove().run();
      } finally {
        busy = false;
      }
      return true;
    }
  }

  private final Random random;
  private final Worker writer = new Worker();
  private final Worker reader = new Worker();
  private final Worker maintenance = new Worker();
  private final List<Worker> all = List.of(writer, reader, maintenance);

  /**
   * The journal reads a shared message again only if it has been collected. These keep their
   * answers alive, so that the garbage collector has no say in a history.
   */
  private final List<Runnable> reads = new ArrayList<>();

  private Runnable everySecond = () -> {};
  private boolean readAtOnce;

  SteppedWorkers(Random random) {
    this.random = random;
  }

  /** Runs one task of any worker that has one and is not in the middle of another. */
  boolean step() {
    int first = random.nextInt(all.size());
    for (int i = 0; i < all.size(); i++) {
      if (all.get((first + i) % all.size()).step()) return true;
    }
    return false;
  }

  /** Returns whether there was anything to do. */
  boolean runToRest() {
    int steps = 0;
    while (step()) {
      if (++steps > MAX_STEPS_TO_REST) throw new AssertionError("the journal never comes to rest");
    }
    return steps > 0;
  }

  void passSecond() {
    maintenance.execute(everySecond);
  }

  /** Within the action, a read is answered before its call returns. */
  <T> T readingAtOnce(Supplier<T> action) {
    readAtOnce = true;
    try {
      return action.get();
    } finally {
      readAtOnce = false;
    }
  }

  @Override
  public Executor writer() {
    return writer;
  }

  @Override
  public Gathering gathering() {
    return new Gathering(nanos -> {}, () -> 0);
  }

  @Override
  public Executor reader() {
    return task -> {
      reads.add(task);
      reader.execute(task);
      while (readAtOnce && reader.step()) {}
    };
  }

  @Override
  public Executor maintenance() {
    return maintenance;
  }

  @Override
  public void everySecond(Runnable task) {
    everySecond = task;
  }

  @Override
  public void shutDown() {
    for (Worker worker : all) {
      for (int left = worker.tasks.size(); left > 0; left--) worker.step();
    }
  }
}
