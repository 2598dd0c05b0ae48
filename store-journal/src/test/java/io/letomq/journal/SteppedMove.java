package io.letomq.journal;

import io.letomq.migrations.copy.MoveClock;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;

/**
 * The thread of a live move, which runs only while the simulation waits for it: from one of its
 * waits to the next. So a seed still decides everything.
 */
final class SteppedMove implements MoveClock {
  /** Unwinds the thread of a process that has ended. */
  private static final class Killed extends Error {
    private static final long serialVersionUID = 1L;
  }

  private final Semaphore movesTurn = new Semaphore(0);
  private final Semaphore simulationsTurn = new Semaphore(0);
  private CompletableFuture<?> awaited = CompletableFuture.allOf();
  private long nowMs;
  private boolean killed;
  private boolean ended;
  private Throwable failure;

  void start(Runnable move) {
    Thread thread =
        new Thread(
            () -> {
              try {
                await(awaited, 0);
                move.run();
              } catch (Killed expected) {
                // The stores are all that is left of it.
              } catch (RuntimeException | Error thrown) {
                failure = thrown;
              }
              ended = true;
              simulationsTurn.release();
            });
    thread.setDaemon(true);
    thread.start();
    simulationsTurn.acquireUninterruptibly();
  }

  boolean hasItsAnswer() {
    return awaited.isDone();
  }

  void step(long passedMs) {
    nowMs += passedMs;
    movesTurn.release();
    simulationsTurn.acquireUninterruptibly();
  }

  void kill() {
    killed = true;
    if (!ended) step(0);
  }

  boolean hasEnded() {
    return ended;
  }

  /** What it ended with, or null. */
  Throwable failure() {
    return failure;
  }

  @Override
  public long nowMs() {
    return nowMs;
  }

  @Override
  public void await(CompletableFuture<?> answer, long mostMs) {
    if (!killed) {
      awaited = answer;
      simulationsTurn.release();
      movesTurn.acquireUninterruptibly();
    }
    if (killed) throw new Killed();
  }
}
