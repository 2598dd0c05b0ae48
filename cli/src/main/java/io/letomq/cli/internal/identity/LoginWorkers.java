package io.letomq.cli.internal.identity;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.letomq.core.security.LoginAnswer;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.Supplier;

/** Runs checks that may block, away from the event loops. Every check is answered in time. */
public final class LoginWorkers implements AutoCloseable {
  private static final int MAX_WAITING = 10_000;

  /** Within an acceptor's default handshake-timeout, so that the client hears why. */
  private static final int DEADLINE_SECONDS = 8;

  private static final LoginAnswer LATE =
      new LoginAnswer.Unavailable("there was no answer in " + DEADLINE_SECONDS + " seconds");

  private final ThreadPoolExecutor threads;

  public LoginWorkers(String name, int count) {
    threads =
        new ThreadPoolExecutor(
            count,
            count,
            0,
            SECONDS,
            new LinkedBlockingQueue<>(MAX_WAITING),
            new DefaultThreadFactory(name, true));
  }

  /** Runs the check, unless its time is up before its turn comes. */
  public CompletableFuture<LoginAnswer> ask(Supplier<LoginAnswer> check) {
    try {
      return CompletableFuture.supplyAsync(check, threads)
          .completeOnTimeout(LATE, DEADLINE_SECONDS, SECONDS);
    } catch (RejectedExecutionException full) {
      return CompletableFuture.completedFuture(
          new LoginAnswer.Unavailable(MAX_WAITING + " logins are waiting to be checked"));
    }
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }
}
