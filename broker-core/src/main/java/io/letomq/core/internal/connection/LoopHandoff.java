package io.letomq.core.internal.connection;

import io.letomq.core.budget.MemoryUse;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.Client;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The two directions between one client's thread and the loop. */
final class LoopHandoff {
  private static final Logger LOG = LoggerFactory.getLogger(LoopHandoff.class);

  /**
   * Bytes of one connection that may be on their way to the store, and what is left of that when
   * all together are too many. Each session that waits for room has a window, or senders that keep
   * to their credit would together stop the socket, and with it their connection's consumers.
   */
  private static final long WINDOW_BYTES = 4 << 20;

  private static final long CROWDED_WINDOW_BYTES = 32 << 10;

  /** The journal keeps a reserve on disk for what is under way when it fills up. */
  private static final long MAX_INPUT_BYTES = 24 << 20;

  private final Client client;
  private final Connections broker;
  private final TaskBatcher requests;
  private final TaskBatcher answers;

  // The client's side.
  private long unstoredBytes;
  // The loop's side.
  private int answersAwaitingStore;

  // Each is written by one side and read by the other.
  private volatile boolean paused;
  private final AtomicLong parkedBytes = new AtomicLong();
  private final AtomicInteger waitingSessions = new AtomicInteger();

  LoopHandoff(Client client, Connections broker) {
    this.client = client;
    this.broker = broker;
    requests =
        new TaskBatcher(
            client.executor(),
            burst ->
                broker.loop.execute(
                    () -> {
                      if (broker.isServing()) burst.forEach(Runnable::run);
                    }));
    answers =
        new TaskBatcher(
            broker.loop,
            burst -> Connections.answer(client, () -> burst.forEach(this::runGuarded)));
  }

  /** From the client's thread to the loop. */
  void post(Runnable request) {
    requests.post(request);
  }

  /** From the loop to the client's thread. */
  void tell(Runnable answer) {
    answers.post(answer);
  }

  /** Like {@link #tell}, once all changes so far are durable. */
  void tellWhenDurable(Runnable answer) {
    answersAwaitingStore++;
    broker.log.afterDurable(
        () -> {
          answersAwaitingStore--;
          tell(answer);
        });
  }

  /** The last word, which leaves even if the loop has halted. */
  void tellNow(Runnable answer) {
    answers.flush();
    Connections.answer(client, answer);
  }

  /**
   * Does something on the loop, and answers with its result or its refusal.
   *
   * @param turn runs it on the loop, at once or later
   */
  <T> CompletableFuture<T> call(Executor turn, Supplier<T> request) {
    CompletableFuture<T> future = new CompletableFuture<>();
    post(
        () ->
            turn.execute(
                () -> {
                  try {
                    T result = request.get();
                    tellWhenDurable(() -> future.complete(result));
                  } catch (BrokerException refusal) {
                    tellWhenDurable(() -> future.completeExceptionally(refusal));
                  }
                }));
    return future;
  }

  CompletableFuture<Void> run(Runnable request) {
    return run(Runnable::run, request);
  }

  CompletableFuture<Void> run(Executor turn, Runnable request) {
    CompletableFuture<Void> future = new CompletableFuture<>();
    post(() -> turn.execute(() -> answer(future, 0, attempt(request))));
    return future;
  }

  /** On the loop: answers, which also gives back the bytes that the request {@link #reserve}d. */
  void answer(
      CompletableFuture<Void> future, long reservedBytes, @Nullable BrokerException refusal) {
    tellWhenDurable(completion(future, reservedBytes, refusal));
  }

  /**
   * Like {@link #answer}, for a success that promises nothing durable. It waits for this client's
   * earlier answers, and not for other clients' commits.
   */
  void answerInTurn(CompletableFuture<Void> future, long reservedBytes) {
    Runnable completion = completion(future, reservedBytes, null);
    if (answersAwaitingStore == 0) tell(completion);
    else tellWhenDurable(completion);
  }

  private Runnable completion(
      CompletableFuture<Void> future, long reservedBytes, @Nullable BrokerException refusal) {
    return () -> {
      release(reservedBytes);
      if (refusal == null) complete(future);
      else future.completeExceptionally(refusal);
    };
  }

  /**
   * On the client's thread: counts bytes that are on their way to the store, and stops reading if
   * they are too many.
   */
  void reserve(long bytes) {
    unstoredBytes += bytes;
    broker.budget.charge(MemoryUse.INPUT, bytes);
    long windowBytes = windowBytes();
    if (!paused && unstoredBytes > windowBytes) {
      paused = true;
      client.pauseReading(true);
    }
  }

  /** On the loop: counts reserved bytes as they begin or cease to wait for room. */
  void parked(long change) {
    parkedBytes.addAndGet(change);
    broker.parkedBytes.addAndGet(change);
  }

  /** On the loop: a session has begun to wait for room. */
  void sessionWaits() {
    if (waitingSessions.incrementAndGet() > 1) tell(this::resumeIfRoom);
  }

  void sessionGoesOn() {
    waitingSessions.decrementAndGet();
  }

  boolean isPaused() {
    return paused;
  }

  @SuppressWarnings("NullAway") // Null is the only value of Void.
  static void complete(CompletableFuture<Void> future) {
    future.complete(null);
  }

  private void release(long bytes) {
    if (bytes == 0) return;
    unstoredBytes -= bytes;
    broker.budget.charge(MemoryUse.INPUT, -bytes);
    resumeIfRoom();
  }

  private void resumeIfRoom() {
    if (paused && unstoredBytes <= windowBytes() / 2) {
      paused = false;
      client.pauseReading(false);
    }
  }

  /** What waits for room crowds only the connections that wait too. */
  private long windowBytes() {
    if (broker.budget.isInputBackedUp()) return 0;
    long crowd =
        broker.budget.usedBytes(MemoryUse.INPUT)
            - (parkedBytes.get() > 0 ? 0 : broker.parkedBytes.get());
    return crowd > Math.min(MAX_INPUT_BYTES, broker.budget.shareBytes(MemoryUse.INPUT))
        ? CROWDED_WINDOW_BYTES
        : WINDOW_BYTES * Math.max(1, waitingSessions.get());
  }

  static @Nullable BrokerException attempt(Runnable request) {
    try {
      request.run();
      return null;
    } catch (BrokerException refusal) {
      return refusal;
    }
  }

  /**
   * A fault in a protocol costs that connection, not the broker, and must not leave a delivery in
   * limbo.
   */
  private void runGuarded(Runnable answer) {
    try {
      answer.run();
    } catch (RuntimeException fault) {
      LOG.error(
          "Closing the {} connection from {} after an internal error",
          client.protocol(),
          client.remoteAddress(),
          fault);
      client.disconnected(
          new BrokerException(
              BrokerException.Reason.CLOSED,
              "The broker failed on this connection; its log says why. Connect again."));
    }
  }
}
