package io.letomq.core.internal.queue;

import io.letomq.core.management.HistoryOutcome;
import org.jspecify.annotations.Nullable;

/** Why an entry leaves its queue. */
public enum Outcome {
  ACKNOWLEDGED(HistoryOutcome.ACKNOWLEDGED),
  EXPIRED(HistoryOutcome.EXPIRED),
  DEAD_LETTERED(HistoryOutcome.DEAD_LETTERED),
  /** An operator sent it to another queue. */
  MOVED(HistoryOutcome.MOVED),
  /** An operator removed it by its id. */
  DELETED(HistoryOutcome.DELETED),
  /** An operator purged its queue, or that keeps nothing without a consumer. */
  PURGED(HistoryOutcome.PURGED),
  /** A newer message has its last-value key. */
  REPLACED(HistoryOutcome.DELETED),
  /** It was the oldest of a full ring. */
  OVERWRITTEN(HistoryOutcome.DELETED),
  /** It takes another way through the cluster. */
  FORWARDED(HistoryOutcome.MOVED),
  /** It stays in the queue, at a new position. */
  RESCHEDULED(null);

  /** What a queue's history calls it, or null if that does not keep it. */
  final @Nullable HistoryOutcome inHistory;

  Outcome(@Nullable HistoryOutcome inHistory) {
    this.inHistory = inHistory;
  }
}
