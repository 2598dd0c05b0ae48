package io.letomq.core.internal.queue;

import io.letomq.core.plugin.BrokerObserver.Settlement;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One delivery's hold on an entry, until it is settled. Settling twice does nothing. */
public final class UnsettledEntry {
  private final QueueConsumer subscriber;
  private final QueueEntry entry;
  private final int priorFailures;
  private boolean returned;
  private boolean enlisted;

  /** What its transaction's commit does instead of an acknowledgement. */
  private @Nullable Consumer<UnsettledEntry> deferred;

  private @Nullable Runnable keptOnRollback;
  private boolean committing;

  private volatile boolean sent;

  UnsettledEntry(QueueConsumer subscriber, QueueEntry entry) {
    this.subscriber = subscriber;
    this.entry = entry;
    this.priorFailures = entry.failures;
  }

  public int priorFailures() {
    return priorFailures;
  }

  /** Says who hears how the hold ends. A copy from a non-destructive queue is not held. */
  public void whenSettled(@Nullable Consumer<Settlement> listener) {
    if (subscriber.takes()) entry.holdListener = listener;
  }

  /** May be called from any thread. */
  public void markSent() {
    sent = true;
  }

  /** Whether the entry went back to its queue, where another consumer may get it. */
  public boolean wasReturned() {
    return returned;
  }

  /**
   * Settles it for a transaction, which then calls {@link #commit} or {@link #rollBack}. False if
   * it was settled before.
   */
  public boolean enlist() {
    if (!subscriber.settle(this)) return false;
    enlisted = true;
    subscriber.countInTransactions(1);
    return true;
  }

  /** Like {@link #enlist()}, with another of this class's outcomes for the commit. */
  public boolean enlist(Consumer<UnsettledEntry> outcome) {
    if (!enlist()) return false;
    deferred = outcome;
    return true;
  }

  /** Its transaction has ended or is prepared. */
  public void leaveTransaction() {
    if (enlisted) subscriber.countInTransactions(-1);
    enlisted = false;
  }

  /** The entry that a commit would remove, if any. */
  public @Nullable QueueEntry entry() {
    return subscriber.takes() ? entry : null;
  }

  public void commit() {
    leaveTransaction();
    committing = true;
    if (deferred == null) acknowledge();
    else deferred.accept(this);
  }

  public void rollBack() {
    rollBack(true);
  }

  public void rollBack(boolean countAsFailed) {
    leaveTransaction();
    if (!countAsFailed || !returnToConsumer()) giveBack(countAsFailed);
  }

  /** A rollback is to leave it with its consumer, and then run this. */
  public void keepOnRollback(Runnable kept) {
    keptOnRollback = kept;
  }

  public boolean isKeptOnRollback() {
    return keptOnRollback != null;
  }

  /** After a rollback. False if it must go back to its queue instead. */
  public boolean returnToConsumer() {
    if (keptOnRollback == null || !subscriber.unsettle(this)) return false;
    deferred = null;
    keptOnRollback.run();
    return true;
  }

  /** For a failed delivery after which the client has kept it. */
  public void countFailure() {
    if (subscriber.takes() && !returned) entry.queue.storeFailures(entry, ++entry.failures);
  }

  public void acknowledge() {
    if (settle() && subscriber.takes())
      entry.queue.remove(entry, Outcome.ACKNOWLEDGED, subscriber.user());
  }

  public void release() {
    if (settle()) giveBack(false);
  }

  public void fail() {
    if (settle()) giveBack(true);
  }

  public void refuse(boolean countAsFailed) {
    if (!settle() || !subscriber.takes()) return;
    if (!entry.gone) subscriber.refuse(entry.position());
    giveBack(countAsFailed);
    subscriber.reportRefusals();
  }

  public void reject(String reason) {
    Queue queue = entry.queue;
    if (queue.policy().redelivery.holdsDeadLetters(queue)) refuse(false);
    else if (settle() && subscriber.takes()) queue.deadLetter(entry, reason, subscriber.user());
  }

  public void expire() {
    if (settle() && subscriber.takes()) entry.queue.expire(entry, subscriber.user());
  }

  QueueConsumer consumer() {
    return subscriber;
  }

  /** Whether its transaction is carrying out the outcome that it gathered. */
  public boolean isCommitting() {
    return committing;
  }

  boolean wasSent() {
    return sent;
  }

  /** True once: for the first outcome, or for the one that waited for a commit. */
  private boolean settle() {
    if (!committing) return subscriber.settle(this);
    committing = false;
    return true;
  }

  private void giveBack(boolean failed) {
    Queue queue = entry.queue;
    if (subscriber.cursor instanceof BrowsingCursor copies) {
      copies.rewindTo(entry.slot);
      return;
    }
    returned = true;
    if (sent && !entry.gone && queue.watcher != null)
      queue.watcher.returnedAfterSending(entry.slot);
    if (failed) {
      queue.fail(entry);
      return;
    }
    if (queue.policy().countBeforeDelivery) queue.storeFailures(entry, entry.failures);
    queue.putBack(entry);
  }
}
