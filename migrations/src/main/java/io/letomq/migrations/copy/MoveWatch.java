package io.letomq.migrations.copy;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.letomq.core.store.StoreException;
import io.letomq.core.store.StoreListener;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Does all of a live move's waiting, and ends it when there is a reason to give up. It listens to
 * the target. Any thread may give a reason; only the move's own waits.
 */
final class MoveWatch implements StoreListener {
  static final long FOREVER = Long.MAX_VALUE;

  private static final long LOOK_MS = 10;
  private static final long OPEN_PATIENCE_MS = 300_000;

  /** The copy and the verification work for this long, and then rest for as long as they worked. */
  private static final long WORK_SLICE_MS = 20;

  /** Work that heeds only an interrupt. */
  interface Opening<T> {
    T run() throws InterruptedException;
  }

  private final MoveClock clock;
  private BooleanSupplier isAbandoned = () -> false;
  private Runnable meanwhile = () -> {};
  private long workingSinceMs;

  // Guarded by this.
  private @Nullable String reason;
  private @Nullable Thread opening;
  private boolean decided;

  MoveWatch(MoveClock clock) {
    this.clock = clock;
  }

  long nowMs() {
    return clock.nowMs();
  }

  void giveUpWhen(BooleanSupplier nodeHasStopped) {
    isAbandoned = nodeHasStopped;
  }

  /** The task runs often during every later wait. It must not block. */
  void whileWaiting(Runnable task) {
    meanwhile = task;
  }

  /** False if it is too late for that. */
  synchronized boolean giveUp(String why) {
    if (decided) return false;
    if (reason == null) reason = why;
    if (opening != null) opening.interrupt();
    return true;
  }

  /** The last chance to give up. */
  synchronized void decide() {
    requireGoingOn();
    decided = true;
    meanwhile = () -> {};
  }

  synchronized boolean isDecided() {
    return decided;
  }

  <T> T await(CompletableFuture<T> answer) {
    awaitUntil(answer, FOREVER);
    return answer.join();
  }

  /**
   * Says whether the answer came in time.
   *
   * @throws CopyException if the move must give up
   */
  boolean awaitUntil(CompletableFuture<?> answer, long deadlineMs) {
    while (true) {
      requireGoingOn();
      meanwhile.run();
      if (answer.isDone()) break;
      if (clock.nowMs() >= deadlineMs) return false;
      clock.await(answer, LOOK_MS);
    }
    answer.join();
    return true;
  }

  void pause(long millis) {
    awaitUntil(new CompletableFuture<>(), clock.nowMs() + millis);
  }

  /** Leaves the machine and the stores to the clients for half of the time. */
  void yieldToClients() {
    long workedMs = clock.nowMs() - workingSinceMs;
    if (workedMs < WORK_SLICE_MS) return;
    pause(Math.min(workedMs, 10 * WORK_SLICE_MS));
    workingSinceMs = clock.nowMs();
  }

  <T> T interruptibly(Opening<T> work) {
    CompletableFuture<Boolean> inTime = new CompletableFuture<>();
    inTime
        .completeOnTimeout(false, OPEN_PATIENCE_MS, MILLISECONDS)
        .thenAccept(
            done -> {
              if (!done) giveUp("The target did not open within five minutes.");
            });
    try {
      synchronized (this) {
        requireGoingOn();
        opening = Thread.currentThread();
      }
      return work.run();
    } catch (InterruptedException | StoreException failure) {
      requireGoingOn();
      throw failure instanceof StoreException refusal
          ? refusal
          : new CopyException("The move was interrupted.", failure);
    } finally {
      inTime.complete(true);
      synchronized (this) {
        opening = null;
        Thread.interrupted();
      }
    }
  }

  /**
   * A store or a snapshot whose futures are complete when they are returned, because this watch has
   * waited for them. So the code that copies a store at rest also serves a move that may give up.
   *
   * @param afterEach runs after each such wait
   */
  <T> T awaiting(Class<T> type, T store, Runnable afterEach) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> {
              Object result;
              try {
                result = method.invoke(store, arguments);
              } catch (InvocationTargetException failure) {
                throw failure.getTargetException();
              }
              if (result instanceof CompletableFuture<?> answer) {
                awaitUntil(answer, FOREVER);
                afterEach.run();
              }
              return result;
            }));
  }

  private synchronized void requireGoingOn() {
    if (decided) return;
    if (isAbandoned.getAsBoolean()) throw new CopyException("The broker stopped serving.");
    if (reason != null) throw new CopyException(reason);
  }

  @Override
  public void standingBy(String liveNode) {
    giveUp("The target is in use by '%s'. Stop that first.".formatted(liveNode));
  }

  @Override
  public void reachable(boolean reachable) {
    if (!reachable) giveUp("The target takes no commits. The broker's log says why.");
  }

  @Override
  public void readable(boolean readable) {
    if (!readable) giveUp("The target cannot be read. The broker's log says why.");
  }

  @Override
  public void full(boolean full) {
    if (full) giveUp("The target is short of space. Make room there.");
  }

  @Override
  public void lost(StoreException cause) {
    giveUp("The target failed: " + cause.getMessage());
  }
}
