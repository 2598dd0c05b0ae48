package io.letomq.core.internal.admin;

import io.letomq.core.internal.commit.CommitBatcher;
import io.letomq.core.management.JobSpec;
import io.letomq.core.management.JobView;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** An operator's work on many messages: what it has done, and who waits for its end. */
abstract class Job {

  final long id;
  final String user;
  final List<Consumer<JobView>> waiters = new ArrayList<>();
  long done;
  long skipped;
  private final long startedAtMs;
  private final CommitBatcher log;
  private JobView.State state = JobView.State.RUNNING;
  private boolean ending;
  private String problem = "";

  Job(long id, String user, long startedAtMs, CommitBatcher log) {
    this.id = id;
    this.user = user;
    this.startedAtMs = startedAtMs;
    this.log = log;
  }

  abstract JobView view();

  /** Called once, when it has done its last. */
  void ending(JobView.State outcome) {}

  final void stop(String why) {
    if (!ending) problem = why;
    end(JobView.State.STOPPED);
  }

  /** Until all that it did is durable. */
  final boolean isRunning() {
    return state == JobView.State.RUNNING;
  }

  final boolean isEnding() {
    return ending;
  }

  final void skip(long messages, String why) {
    skipped += messages;
    problem = why;
  }

  final void end(JobView.State outcome) {
    if (ending) return;
    ending = true;
    ending(outcome);
    log.afterDurable(
        () -> {
          state = outcome;
          waiters.forEach(waiter -> waiter.accept(view()));
          waiters.clear();
        });
  }

  final JobView view(
      JobSpec.Action action, String queue, long examined, @Nullable Long total, String mark) {
    return new JobView(
        id, action, queue, user, startedAtMs, state, examined, done, skipped, problem, total, mark);
  }
}
