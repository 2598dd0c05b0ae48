package io.letomq.core.internal.admin;

import io.letomq.core.internal.access.Destinations;
import io.letomq.core.internal.queue.Queue;
import io.letomq.core.internal.queue.QueueContext;
import io.letomq.core.management.JobSpec;
import io.letomq.core.management.JobView;
import io.letomq.core.message.Message;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.BrokerException.Reason;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The jobs that run, and the latest that have ended. */
final class Jobs {
  private static final int MAX_RUNNING = 100;
  private static final int MAX_KEPT = 200;

  private final QueueContext context;
  private final Destinations destinations;
  private final JobAction action;
  private final Map<Long, Job> byId = new LinkedHashMap<>();

  Jobs(QueueContext context, Destinations destinations, JobAction action) {
    this.context = context;
    this.destinations = destinations;
    this.action = action;
  }

  /** As {@link JobAction#intercept}, for the job that will resend it. */
  CompletableFuture<Message> intercept(JobSpec spec, Message edited, String user) {
    AdminChanges.checkSize(edited);
    return action.intercept(edited, targetOf(spec), user);
  }

  /**
   * @param edited takes the place of the message that has its id
   */
  JobView start(JobSpec spec, @Nullable Message edited, String user) {
    if (spec.action() == JobSpec.Action.REPLAY)
      throw new BrokerException(Reason.INVALID_ARGUMENT, "A replay is started with a ReplaySpec.");
    Queue queue = destinations.listedQueue(spec.queue());
    Queue target = targetOf(spec);
    if (target == queue)
      throw new BrokerException(
          Reason.INVALID_ARGUMENT, "The messages are in that queue already. Name another.");
    QueueJob job = add(() -> new QueueJob(spec, edited, user, queue, target, action, context));
    // What has been consumed in SQL must not be moved, and so be processed again.
    context.claims().drain().thenRun(job::proceed);

    return job.view();
  }

  /** Makes a job, if one more may run. */
  <J extends Job> J add(Supplier<J> maker) {
    if (byId.values().stream().filter(Job::isRunning).count() >= MAX_RUNNING)
      throw new BrokerException(
          Reason.LIMIT_EXCEEDED, MAX_RUNNING + " jobs are running. Wait for one, or cancel one.");
    J job = maker.get();
    byId.put(job.id, job);
    for (Iterator<Job> oldest = byId.values().iterator(); byId.size() > MAX_KEPT; ) {
      if (!oldest.next().isRunning()) oldest.remove();
    }
    return job;
  }

  @Nullable JobView running(long id) {
    Job job = byId.get(id);
    return job != null && job.isRunning() ? job.view() : null;
  }

  JobView stop(long id, String why) {
    Job job = existing(id);
    job.stop(why);
    return job.view();
  }

  List<JobView> list() {
    return byId.values().stream().map(Job::view).toList();
  }

  static String describe(JobSpec spec) {
    return spec.action().name().toLowerCase(Locale.ROOT).replace('_', '-')
        + (spec.ids().isEmpty() ? " messages" : " the messages " + spec.ids())
        + " of queue '"
        + spec.queue()
        + "'"
        + (spec.filter().isBlank() ? "" : " where " + spec.filter())
        + (spec.target().isEmpty() ? "" : " to '" + spec.target() + "'");
  }

  private @Nullable Queue targetOf(JobSpec spec) {
    return spec.action() == JobSpec.Action.MOVE ? destinations.listedQueue(spec.target()) : null;
  }

  Job existing(long id) {
    Job job = byId.get(id);
    if (job != null) return job;
    throw AdminChanges.notFound(
        "There is no job %d. Jobs end when their node stops; start it again for the rest."
            .formatted(id));
  }
}
