package io.letomq.core.internal.admin;

import io.letomq.core.internal.queue.Displacement;
import io.letomq.core.internal.queue.Queue;
import io.letomq.core.internal.queue.QueueContext;
import io.letomq.core.internal.queue.QueueEntry;
import io.letomq.core.internal.queue.QueueScan;
import io.letomq.core.internal.routing.Router;
import io.letomq.core.internal.rules.Selectors;
import io.letomq.core.loop.Loop;
import io.letomq.core.management.JobSpec;
import io.letomq.core.management.JobView;
import io.letomq.core.management.JobView.JobState;
import io.letomq.core.message.Message;
import io.letomq.core.selector.MessageFields;
import io.letomq.core.selector.Selector;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.BrokerException.Reason;
import io.letomq.core.store.Slot;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Works through a queue: chooses the messages, keeps the pace and counts what it did. */
final class QueueJob extends Job implements QueueScan.Visitor {
  private static final long SHORTEST_REST_MS = 50;

  private final JobSpec spec;
  private final Loop loop;
  private final Queue queue;
  private final @Nullable Queue target;
  private final JobAction action;
  private final @Nullable Selector selector;
  private final long limit;

  /**
   * What comes later is left alone, or a retried message that fails again would circle for ever.
   */
  private final long lastPosition;

  /** Takes the place of the message that has its id. */
  private @Nullable Message edited;

  private Slot cursor;
  private Router.@Nullable Transformation prepared;
  private long preparedId;
  private long nextDueNanos;
  private boolean resting;
  private boolean awaitsTransformer;
  private long examined;

  QueueJob(
      JobSpec spec,
      @Nullable Message edited,
      String user,
      Queue queue,
      @Nullable Queue target,
      JobAction action,
      QueueContext context) {
    // The store's ids are never reused, so nobody takes a job of the next live node for their own.
    super(context.ids().next(), user, context.loop().nowMs(), context);
    this.spec = spec;
    this.edited = edited;
    this.queue = queue;
    this.target = target;
    this.action = action;
    loop = context.loop();
    selector = Selectors.parse(spec.filter());

    if (spec.limit() < 0 || spec.perSecond() < 0)
      throw new BrokerException(
          Reason.INVALID_ARGUMENT, "A limit or a rate cannot be negative. Leave it out for none.");
    limit =
        Math.min(
            spec.limit() == 0 ? Long.MAX_VALUE : spec.limit(),
            spec.ids().isEmpty() ? Long.MAX_VALUE : spec.ids().size());
    nextDueNanos = loop.nanoTime();
    lastPosition = spec.mark().isEmpty() ? queue.lastPosition() : positionOf(spec.mark(), queue);
    cursor = QueueBrowser.head(queue);
  }

  void proceed() {
    resting = false;
    QueueScan.from(
        queue,
        cursor,
        this,
        () -> {
          if (queue.isDeleted()) stop("Its queue was deleted.");
          else if (!resting) end(JobState.FINISHED);
          else if (prepared != null && awaitsTransformer)
            prepared.done().thenRun(() -> loop.execute(this::proceed));
          else loop.schedule(this::proceed, restMs());
        });
  }

  private long restMs() {
    long dueMs = TimeUnit.NANOSECONDS.toMillis(nextDueNanos - loop.nanoTime()) + 1;
    return Math.max(SHORTEST_REST_MS, dueMs);
  }

  @Override
  public boolean visit(QueueEntry entry) {
    if (isEnding()) return false;
    Message message = entry.message();
    // Each occurrence moves a schedule back, which does not make it a later one.
    long displacement = queue.holdsSchedules() ? Displacement.of(message) : 0;
    if (entry.slot().position() - displacement <= lastPosition) {
      MessageFields fields =
          new MessageFields(edited != null && edited.id() == message.id() ? edited : message);
      boolean chosen =
          (spec.ids().isEmpty() || spec.ids().contains(message.id()))
              && (selector == null || selector.matches(fields));
      if (chosen && !(isPrepared(fields) && mayActNow())) return false;
      examined++;
      if (chosen) act(entry, fields);
    }
    cursor = entry.slot();
    return done < limit;
  }

  @Override
  JobView view() {
    return view(spec.action(), queue.name(), examined, null, queue.id() + "-" + lastPosition);
  }

  @Override
  void ending(JobState outcome) {
    // An ended job is kept for long.
    edited = null;
  }

  private boolean isPrepared(MessageFields fields) {
    if (preparedId != fields.message().id()) {
      preparedId = fields.message().id();
      prepared = action.prepare(spec.action(), fields);
      if (prepared != null) prepared.awaitBriefly();
    }
    awaitsTransformer = prepared != null && !prepared.done().isDone();
    resting = awaitsTransformer;
    return !resting;
  }

  private boolean mayActNow() {
    action.obstacle(spec.action(), target).ifPresent(this::stop);
    if (spec.perSecond() > 0) {
      long nowNanos = loop.nanoTime();
      resting = nextDueNanos - nowNanos > 0;
      // Time lost to a slow store is not made up for with a flood.
      long owedNanos =
          Math.min(nowNanos - nextDueNanos, TimeUnit.MILLISECONDS.toNanos(4 * SHORTEST_REST_MS));
      if (!resting)
        nextDueNanos = nowNanos - owedNanos + TimeUnit.SECONDS.toNanos(1) / spec.perSecond();
    }
    return !isEnding() && !resting;
  }

  private void act(QueueEntry entry, MessageFields fields) {
    Optional<String> whyItStays = action.apply(spec, user, entry, fields, target, prepared);
    prepared = null;
    preparedId = 0;
    if (whyItStays.isEmpty()) done++;
    else skip(1, whyItStays.get());
  }

  /** A mark names its queue by id, since a new queue of the same name uses the positions again. */
  private static long positionOf(String mark, Queue queue) {
    String prefix = queue.id() + "-";
    if (!mark.matches(prefix + "\\d{1,18}"))
      throw new BrokerException(
          Reason.INVALID_ARGUMENT, "The mark is not from a count of this queue. Count again.");
    return Math.min(queue.lastPosition(), Long.parseLong(mark.substring(prefix.length())));
  }
}
