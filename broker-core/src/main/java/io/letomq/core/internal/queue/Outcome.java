package io.letomq.core.internal.queue;

/** Why an entry leaves its queue. */
public enum Outcome {
  ACKNOWLEDGED,
  EXPIRED,
  DEAD_LETTERED,
  /** An operator sent it to another queue. */
  MOVED,
  /** An operator removed it by its id. */
  DELETED,
  /** An operator purged its queue, or that keeps nothing without a consumer. */
  PURGED,
  /** A newer message has its last-value key. */
  REPLACED,
  /** It was the oldest of a full ring. */
  OVERWRITTEN,
  /** It takes another way through the cluster. */
  FORWARDED,
  /** It stays in the queue, at a new position. */
  RESCHEDULED
}
