package io.letomq.core.internal.admin;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.letomq.core.internal.commit.CommitBatcher;
import io.letomq.core.internal.queue.QueueContext;
import io.letomq.core.management.JobSpec;
import io.letomq.core.management.JobView;
import io.letomq.core.management.JobView.JobState;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** An operator's work on many messages: what it has done, and who waits for its end. */
abstract class Job {

  final long id;
  final String user;
  final QueueContext context;
  long done;
  long skipped;
  private final long startedAtMs;
  private final List<Runnable> waiters = new ArrayList<>();
  private JobState state = JobState.RUNNING;
  private boolean ending;
  private String problem = "";

  Job(long id, String user, long startedAtMs, QueueContext context) {
    this.id = id;
    this.user = user;
    this.startedAtMs = startedAtMs;
    this.context = context;
  }

  abstract JobView view();

  /** Called once, when it has done its last. */
  void ending(JobState outcome) {}

  /** Completes when it has ended or, unless it is negative, the time has passed. */
  final CompletableFuture<JobView> await(long waitMs) {
    if (!isRunning()) return completedFuture(view());
    CompletableFuture<JobView> answer = new CompletableFuture<>();
    Runnable waiter = () -> answer.complete(view());
    waiters.add(waiter);
    Runnable giveUp =
        () -> {
          if (waiters.remove(waiter)) waiter.run();
        };
    if (waitMs >= 0) context.loop().schedule(giveUp, waitMs);
    return answer;
  }

  final void stop(String why) {
    if (!ending) problem = why;
    end(JobState.STOPPED);
  }

  /** Until all that it did is durable. */
  final boolean isRunning() {
    return state == JobState.RUNNING;
  }

  final boolean isEnding() {
    return ending;
  }

  final void skip(long messages, String why) {
    skipped += messages;
    problem = why;
  }

  final void end(JobState outcome) {
    if (ending) return;
    ending = true;
    ending(outcome);
    CommitBatcher log = context.log();
    log.afterDurable(
        () -> {
          state = outcome;
          waiters.forEach(Runnable::run);
          waiters.clear();
        });
  }

  final JobView view(
      JobSpec.Action action, String queue, long examined, @Nullable Long total, String mark) {
    return new JobView(
        id, action, queue, user, startedAtMs, state, examined, done, skipped, problem, total, mark);
  }
}
