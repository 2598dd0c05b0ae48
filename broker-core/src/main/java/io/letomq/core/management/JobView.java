package io.letomq.core.management;

import org.jspecify.annotations.Nullable;

/**
 * How far a job has got.
 *
 * @param done the messages that it has acted on
 * @param skipped those that were chosen and had to stay
 * @param problem why the latest of those stayed or why the job stopped early; otherwise empty
 * @param total how many a replay has to do in all, once it has counted them
 * @param mark where the queue ended for this job; empty for a replay
 */
public record JobView(
    long id,
    JobSpec.Action action,
    String queue,
    String user,
    long startedAtMs,
    JobState state,
    long examined,
    long done,
    long skipped,
    String problem,
    @Nullable Long total,
    String mark) {
  /** Whether it goes on. */
  public enum JobState {
    RUNNING,
    FINISHED,
    STOPPED
  }
}
