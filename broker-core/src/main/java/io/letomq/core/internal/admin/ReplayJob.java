package io.letomq.core.internal.admin;

import io.letomq.core.budget.MemoryUse;
import io.letomq.core.internal.history.FirstOrder;
import io.letomq.core.internal.history.HistoryScan;
import io.letomq.core.internal.history.KeptMessage;
import io.letomq.core.internal.queue.Queue;
import io.letomq.core.internal.queue.QueueContext;
import io.letomq.core.management.JobSpec;
import io.letomq.core.management.JobView;
import io.letomq.core.management.JobView.JobState;
import io.letomq.core.message.Header;
import io.letomq.core.message.Message;
import io.letomq.core.message.Notes;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Counts messages of a history, and then enqueues copies of them in their first order. */
final class ReplayJob extends Job {

  private static final int MESSAGES_PER_COMMIT = 1000;
  private static final long REST_MS = 100;

  private final ReplayProgress began;
  private final JobAction action;
  private final FirstOrder order;
  private final Consumer<ReplayProgress> save;
  private @Nullable Long total;
  private boolean dryRun;

  /**
   * @param save stores its progress in the current commit
   */
  ReplayJob(
      long id,
      String user,
      ReplayProgress began,
      HistoryScan scan,
      JobAction action,
      QueueContext context,
      Consumer<ReplayProgress> save) {
    super(id, user, began.countedAtMs(), context);
    this.began = began;
    this.action = action;
    this.save = save;
    done = began.done();
    skipped = began.skipped();
    order = new FirstOrder(scan, kept -> !isOwnCopy(kept.item().message()), began.passed());
  }

  void countOnly() {
    dryRun = true;
    count(() -> end(JobState.FINISHED));
  }

  void copyTo(Queue target) {
    save(JobState.RUNNING);
    count(() -> proceed(target));
  }

  @Override
  JobView view() {
    return view(
        dryRun ? JobSpec.Action.COUNT : JobSpec.Action.REPLAY,
        began.query().queue(),
        order.examined(),
        total,
        "");
  }

  @Override
  void ending(JobState outcome) {
    save(outcome);
    order.close();
  }

  private void count(Runnable then) {
    Runnable counted =
        () -> {
          total = done + skipped + order.counted();
          then.run();
        };
    if (began.state() == JobState.FINISHED) counted.run();
    else order.count(counted);
  }

  private void proceed(Queue target) {
    if (isEnding()) return;
    Runnable again = () -> proceed(target);
    Runnable inTurn = () -> context.budget().whenRoom(MemoryUse.COMMITS, again);
    int count = 0;
    boolean waits = false;
    for (KeptMessage next; count < MESSAGES_PER_COMMIT && (next = order.peek()) != null; count++) {
      if (target.isDeleted() || !target.isOpenToSenders()) {
        stop("Queue '%s' is deleted or takes no messages.".formatted(target.name()));
        return;
      }
      waits = !action.hasRoomFor(target);
      if (waits) break;
      copy(next, target);
      order.advance();
    }
    if (count > 0) save(JobState.RUNNING);
    if (waits) context.loop().schedule(again, REST_MS);
    else if (order.isAtEnd()) finish();
    else context.log().afterDurable(() -> order.fill(inTurn));
  }

  private void finish() {
    // What could not be read a second time has aged out.
    if (total != null && done + skipped < total)
      skip(total - done - skipped, "Their history aged out meanwhile.");
    end(JobState.FINISHED);
  }

  private void copy(KeptMessage kept, Queue target) {
    if (kept.isGone()) return;
    Message message = kept.item().message();
    Header header =
        message
            .header()
            .withDestination(action.destinationIn(target, message))
            .withDuplicateId(null)
            .plusNotes(Map.of(Notes.REPLAY, began.id(), Notes.REPLAY_OF, message.id()));
    // Or the copy would expire before anyone could have it.
    if (header.isExpiredAt(context.loop().nowMs())) header = header.withExpiresAtMs(0);
    Optional<String> refusal = action.enqueue(message.withHeader(header), target);
    if (refusal.isEmpty()) done++;
    else skip(1, refusal.get());
  }

  private boolean isOwnCopy(Message message) {
    return Long.valueOf(began.id()).equals(message.header().notes().get(Notes.REPLAY));
  }

  private void save(JobState state) {
    if (dryRun) return;
    save.accept(
        new ReplayProgress(
            began.id(),
            began.query(),
            began.target(),
            user,
            began.countedAtMs(),
            state,
            order.passed(),
            done,
            skipped));
  }
}
