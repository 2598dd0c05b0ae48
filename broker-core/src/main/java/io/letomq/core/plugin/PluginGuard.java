package io.letomq.core.plugin;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The only way in which the broker calls a plug-in. Calls run off the broker's threads, and by
 * default one at a time and in order. Whatever a call throws, a null, or a missed deadline fails
 * that call alone with a {@link PluginException}. A late call is interrupted and abandoned, and the
 * next goes on.
 *
 * <p>Keep one guard for each plug-in, since it bounds the threads that the plug-in can hold. Any
 * thread may use it. Its futures complete on its own threads, so hop back to yours.
 */
public final class PluginGuard {
  private static final Logger LOG = LoggerFactory.getLogger(PluginGuard.class);

  /** For making a plug-in and for starting it. */
  public static final Duration START_DEADLINE = Duration.ofSeconds(30);

  /** While so many abandoned calls for each worker have not returned, new ones fail at once. */
  static final int MAX_ABANDONED = 4;

  private static final Executor THREADS =
      Executors.newCachedThreadPool(
          task -> {
            Thread thread = new Thread(task, "leto-plug-in");
            thread.setDaemon(true);
            thread.setContextClassLoader(Plugin.class.getClassLoader());
            return thread;
          });

  private record Call<T>(Callable<T> work, CompletableFuture<T> result) {}

  private final String name;
  private final long deadlineMs;
  private final int maxWorkers;

  // Guarded by this.
  private final Queue<Call<?>> waiting = new ArrayDeque<>();
  private final Set<Call<?>> running = new HashSet<>();
  private int workers;
  private int abandoned;

  /**
   * @param name begins a sentence, such as "The transformer com.example.Redact"
   */
  public PluginGuard(String name, Duration deadline) {
    this(name, deadline, 1);
  }

  /** For calls that need no order, so that one which hangs does not hold up the others. */
  public PluginGuard(String name, Duration deadline, int maxWorkers) {
    this.maxWorkers = maxWorkers;
    this.name = name;
    this.deadlineMs = deadline.toMillis();
  }

  /**
   * Runs the work in its turn; its deadline starts when it does. Check the answer within the work,
   * and throw if it is wrong. The caller bounds how many calls wait.
   */
  public synchronized <T> CompletableFuture<T> call(Callable<T> work) {
    Call<T> call = new Call<>(work, new CompletableFuture<>());
    waiting.add(call);
    if (workers < maxWorkers) {
      THREADS.execute(this::work);
      workers++;
    }
    return call.result();
  }

  /** The same for a thread that may block. It throws the {@link PluginException}. */
  public <T> T await(Callable<T> work) {
    try {
      return call(work).join();
    } catch (CompletionException failure) {
      throw named(failure);
    }
  }

  /** For a plug-in that answers with a future. The deadline starts now, and covers the answer. */
  public <T> CompletableFuture<T> ask(Supplier<CompletableFuture<T>> question) {
    CompletableFuture<CompletableFuture<T>> asked = call(question::get);
    return asked
        .thenCompose(answer -> answer)
        .orTimeout(deadlineMs, MILLISECONDS)
        .handle(
            (answer, failure) -> {
              asked.cancel(false);
              if (failure != null) throw named(failure);
              if (answer == null) throw problem("answered null");
              return answer;
            });
  }

  private void work() {
    for (Call<?> call = next(); call != null; call = next()) if (!run(call)) return;
  }

  private synchronized @Nullable Call<?> next() {
    Call<?> call = waiting.poll();
    while (call != null && call.result().isDone()) call = waiting.poll();
    if (call == null) workers--;
    else running.add(call);
    return call;
  }

  /** Returns false if the call was abandoned, so that another thread has taken over. */
  private <T> boolean run(Call<T> call) {
    Thread thread = Thread.currentThread();
    CompletableFuture<Boolean> returned = new CompletableFuture<>();
    returned
        .completeOnTimeout(false, deadlineMs, MILLISECONDS)
        .thenAccept(
            inTime -> {
              if (!inTime) abandon(call, thread);
            });
    Runnable answer = attempt(call);
    returned.complete(true);
    if (!finish(call)) return false;
    answer.run();
    return true;
  }

  /** Returns what completes the call, which runs the caller's code and so is not timed. */
  private <T> Runnable attempt(Call<T> call) {
    try {
      if (isStuck()) throw problem("is not called, because too many earlier calls still hang");
      T answer = call.work().call();
      if (answer == null) throw problem("answered null");
      return () -> call.result().complete(answer);
    } catch (Throwable failure) {
      return () -> call.result().completeExceptionally(named(failure));
    }
  }

  private synchronized boolean isStuck() {
    return abandoned >= MAX_ABANDONED * maxWorkers;
  }

  private synchronized boolean finish(Call<?> call) {
    Thread.interrupted();
    boolean inTime = running.remove(call);
    if (!inTime) abandoned--;
    return inTime;
  }

  private void abandon(Call<?> call, Thread thread) {
    PluginException late = named(new TimeoutException());
    synchronized (this) {
      if (!running.remove(call)) return;
      abandoned++;
      late.setStackTrace(thread.getStackTrace());
      thread.interrupt();
    }
    THREADS.execute(
        () -> {
          LOG.warn("A call of a plug-in was abandoned here", late);
          call.result().completeExceptionally(late);
          work();
        });
  }

  private PluginException named(Throwable failure) {
    if (failure instanceof CompletionException && failure.getCause() != null)
      return named(failure.getCause());
    if (failure instanceof PluginException known) return known;
    return failure instanceof TimeoutException && failure.getMessage() == null
        ? problem("did not answer within " + deadlineMs + " ms")
        : new PluginException(name + " failed: " + failure, failure);
  }

  private PluginException problem(String what) {
    return new PluginException(name + " " + what, null);
  }
}
