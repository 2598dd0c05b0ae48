package io.letomq.testkit.simulation;

import io.letomq.core.session.BrokerException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Keeps the trace of a history and its first fault, which the engine must not be able to swallow in
 * a callback.
 */
final class Referee {
  private static final int TRACE_LINES = Integer.getInteger("leto.trace", 40);

  private final Deque<String> trace = new ArrayDeque<>();
  private final Set<String> awaited = new LinkedHashSet<>();
  private Throwable fault;
  private long requestCount;

  void note(String line) {
    if (fault != null) return;
    trace.add(line);
    if (trace.size() > TRACE_LINES) trace.remove();
  }

  void complain(String what) {
    if (fault == null) fault = new AssertionError(what);
  }

  void watch(Runnable callback) {
    try {
      callback.run();
    } catch (AssertionError | RuntimeException found) {
      if (fault == null) fault = found;
    }
  }

  /** The request must succeed by the end of the round, unless the broker crashes. */
  <T> void expect(String what, CompletableFuture<T> answer, Consumer<T> then) {
    expect(what, answer, reason -> false, then);
  }

  <T> void expect(
      String what,
      CompletableFuture<T> answer,
      Predicate<BrokerException.Reason> excuses,
      Consumer<T> then) {
    await(
        what,
        answer,
        (value, failure) -> {
          if (failure == null) then.accept(value);
          else if (reasonOf(failure) != BrokerException.Reason.SHUTTING_DOWN
              && !excuses.test(reasonOf(failure)))
            throw new AssertionError(what + " failed: " + failure, failure);
        });
  }

  /** The request must be answered by the end of the round, unless the broker crashes. */
  <T> void await(String what, CompletableFuture<T> answer, BiConsumer<T, Throwable> then) {
    String request = what + " (request " + ++requestCount + ")";
    awaited.add(request);
    answer.whenComplete(
        (value, failure) -> {
          awaited.remove(request);
          watch(() -> then.accept(value, failure));
        });
  }

  static BrokerException.Reason reasonOf(Throwable failure) {
    Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
    return cause instanceof BrokerException refusal ? refusal.reason() : null;
  }

  void requireAllAnswered() {
    if (!awaited.isEmpty())
      throw new AssertionError("stuck: no answer to " + awaited.iterator().next());
  }

  void forgetRequests() {
    awaited.clear();
  }

  void raiseFault() {
    if (fault != null) throw new AssertionError(fault.getMessage(), fault);
  }

  String trace() {
    return String.join("\n", trace);
  }
}
