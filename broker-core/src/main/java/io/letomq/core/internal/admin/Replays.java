package io.letomq.core.internal.admin;

import io.letomq.core.internal.access.Destinations;
import io.letomq.core.internal.history.FirstPlace;
import io.letomq.core.internal.history.MessageHistory;
import io.letomq.core.internal.queue.Queue;
import io.letomq.core.internal.queue.QueueContext;
import io.letomq.core.management.HistoryOutcome;
import io.letomq.core.management.HistoryQuery;
import io.letomq.core.management.JobView;
import io.letomq.core.management.JobView.JobState;
import io.letomq.core.management.ReplaySpec;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.BrokerException.Reason;
import io.letomq.core.session.Lifetime;
import io.letomq.core.store.Change;
import io.letomq.core.store.RecordSpaces;
import io.letomq.core.store.Recovered;
import java.time.Instant;
import java.util.List;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Remembers each replay until its operator has seen it finish. Whoever dies meanwhile, the broker
 * or the command, asking for it again leads to the same replay and doubles nothing.
 */
final class Replays {

  private static final Logger LOG = LoggerFactory.getLogger(Replays.class);

  /** Each buffers a few pages. */
  private static final int MAX_RUNNING = 8;

  private static final int MAX_REMEMBERED = 100;
  private static final long MEMORY_MS = TimeUnit.DAYS.toMillis(7);

  private final QueueContext context;
  private final MessageHistory history;
  private final Destinations destinations;
  private final Jobs jobs;
  private final JobAction action;
  private final TreeMap<Long, ReplayProgress> remembered = new TreeMap<>();
  private int running;

  Replays(
      QueueContext context,
      MessageHistory history,
      Destinations destinations,
      Jobs jobs,
      JobAction action) {
    this.context = context;
    this.history = history;
    this.destinations = destinations;
    this.jobs = jobs;
    this.action = action;
  }

  CompletableFuture<?> load(Recovered recovered) {
    return context
        .log()
        .readSpace(
            recovered,
            RecordSpaces.REPLAYS,
            stored -> remembered.put(Long.valueOf(stored.key()), ReplayProgress.of(stored)));
  }

  /** Goes on with those that were running when the last broker on this store ended. */
  void resume() {
    for (ReplayProgress replay : List.copyOf(remembered.values())) {
      if (replay.state() != JobState.RUNNING) continue;
      String what = describe(replay.query(), replay.target());
      try {
        run(replay, replay.user(), false);
        LOG.info("Job {} goes on after {} messages: {}", replay.id(), replay.done(), what);
      } catch (BrokerException refusal) {
        LOG.warn("Job {} cannot go on: {}. {}", replay.id(), what, refusal.getMessage());
      }
    }
  }

  JobView start(ReplaySpec spec, String user) {
    ReplayProgress earlier = find(spec);
    JobView underWay = earlier == null ? null : jobs.running(earlier.id());
    if (underWay != null && spec.restart())
      throw new BrokerException(
          Reason.INVALID_ARGUMENT,
          "This replay is running as job %d. Wait for it, or cancel it.".formatted(underWay.id()));
    if (underWay != null && !spec.dryRun()) return underWay;
    // One that ended before its first copy must not hold a later one to its count.
    if (earlier != null && !spec.restart() && (underWay != null || earlier.done() > 0))
      return run(earlier, user, spec.dryRun());
    long nowMs = context.loop().nowMs();
    JobView started =
        run(
            new ReplayProgress(
                context.ids().next(),
                spec.query(),
                spec.target(),
                user,
                spec.countedAtMs() > 0 ? Math.min(nowMs, spec.countedAtMs()) : nowMs,
                JobState.RUNNING,
                FirstPlace.BEFORE_ALL,
                0,
                0),
            user,
            spec.dryRun());
    if (spec.dryRun()) return started;
    if (earlier != null) forget(earlier.id());
    for (ReplayProgress old : List.copyOf(remembered.values())) {
      if (jobs.running(old.id()) == null && (isStale(old) || remembered.size() > MAX_REMEMBERED))
        forget(old.id());
    }
    return started;
  }

  /** False if it was not remembered. */
  boolean forget(long id) {
    if (jobs.running(id) != null)
      throw new BrokerException(
          Reason.INVALID_ARGUMENT, "Job %d is running. Wait for it, or cancel it.".formatted(id));
    if (remembered.remove(id) == null) return false;
    context.log().add(new Change.DeleteRecord(RecordSpaces.REPLAYS, Long.toString(id)));
    return true;
  }

  static String describe(HistoryQuery query, String target) {
    HistoryOutcome outcome = query.outcome();
    return "replay the "
        + (outcome == null ? "" : outcome.word() + " ")
        + "messages that left queue '%s'".formatted(query.queue())
        + (query.fromMs() == 0 ? "" : " from " + Instant.ofEpochMilli(query.fromMs()))
        + (query.toMs() == Long.MAX_VALUE ? "" : " before " + Instant.ofEpochMilli(query.toMs()))
        + (query.filter().isBlank() ? "" : " where " + query.filter())
        + " into '%s'".formatted(target);
  }

  private @Nullable ReplayProgress find(ReplaySpec spec) {
    return remembered.values().stream()
        .filter(replay -> replay.query().equals(spec.query()))
        .filter(replay -> replay.target().equals(spec.target()))
        .filter(replay -> !isStale(replay))
        .findAny()
        .orElse(null);
  }

  private boolean isStale(ReplayProgress replay) {
    return replay.state() != JobState.RUNNING
        && context.loop().nowMs() - replay.countedAtMs() > MEMORY_MS;
  }

  private JobView run(ReplayProgress from, String user, boolean dryRun) {
    var scan = history.scan(from.query().upTo(from.countedAtMs()));
    Queue target = destinations.listedQueue(from.target());
    if (target.lifetime() != Lifetime.DURABLE)
      throw new BrokerException(
          Reason.INVALID_ARGUMENT,
          "Queue '%s' is not durable, and could lose the copies. Name one that is."
              .formatted(target.name()));
    if (running >= MAX_RUNNING)
      throw new BrokerException(
          Reason.LIMIT_EXCEEDED,
          MAX_RUNNING + " replays are running. Wait for one, or cancel one.");
    long id = dryRun ? context.ids().next() : from.id();
    ReplayJob job =
        jobs.add(() -> new ReplayJob(id, user, from, scan, action, context, this::save));
    running++;
    job.await(-1).thenRun(() -> running--);
    if (dryRun) job.countOnly();
    else job.copyTo(target);
    return job.view();
  }

  private void save(ReplayProgress progress) {
    remembered.put(progress.id(), progress);
    context.log().add(new Change.PutRecord(progress.toRecord()));
  }
}
