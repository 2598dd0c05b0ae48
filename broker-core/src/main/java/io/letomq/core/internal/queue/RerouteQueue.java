package io.letomq.core.internal.queue;

import io.letomq.core.loop.Loop;
import io.letomq.core.message.Message;
import java.util.ArrayDeque;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The dead and expired entries of all queues that wait for a transformer, or for claims to be
 * drained. Each stays held in its queue meanwhile. They take turns, so that they keep their order
 * and only one needs its message.
 */
public final class RerouteQueue {
  private final Loop loop;

  /** The first is under way. */
  private final ArrayDeque<Runnable> turns = new ArrayDeque<>();

  private @Nullable QueueEntry reading;

  public RerouteQueue(Loop loop) {
    this.loop = loop;
  }

  /**
   * @param ready completes on the loop, when the entry may leave
   * @param remove takes the entry out of its queue, unless it is gone already
   */
  void add(
      QueueEntry entry,
      CompletableFuture<?> ready,
      BooleanSupplier remove,
      Function<Message, PendingReroute> way) {
    entry.queue.rerouting++;
    Runnable read =
        () -> {
          reading = entry;
          skipIfGone();
          entry.queue.withMessage(entry, message -> transform(entry, remove, way.apply(message)));
        };
    enqueue(ready.isDone() ? read : () -> ready.thenRun(() -> loop.execute(read)));
  }

  /** Runs the task once those that wait now have left. */
  void afterAll(Runnable task) {
    enqueue(
        () -> {
          next();
          task.run();
        });
  }

  /** The message of an entry that was claimed, or deleted with its queue, never comes. */
  void skipIfGone() {
    if (reading == null || !reading.gone) return;
    reading.queue.rerouting--;
    reading.queue.dispatcher.request();

    reading = null;
    next();
  }

  private void transform(QueueEntry entry, BooleanSupplier remove, PendingReroute reroute) {
    reading = null;
    Queue queue = entry.queue;
    Runnable leave =
        () -> {
          queue.rerouting--;
          if (remove.getAsBoolean()) reroute.route();
          queue.dispatcher.request();
          next();
        };
    reroute.transform().thenRun(() -> loop.execute(leave));
  }

  private void enqueue(Runnable turn) {
    turns.add(turn);
    if (turns.size() == 1) loop.execute(turn);
  }

  private void next() {
    turns.remove();
    if (!turns.isEmpty()) loop.execute(turns.element());
  }
}
