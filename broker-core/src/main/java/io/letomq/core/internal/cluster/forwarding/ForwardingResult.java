package io.letomq.core.internal.cluster.forwarding;

/** What became of a message that was taken out of a link. */
public enum ForwardingResult {
  ROUTED,

  /** A dead letter, since the neighbour may have it too. */
  IN_DOUBT,

  /** A dead letter, since one of its queues cannot be reached. */
  UNDELIVERABLE,

  /** All its queues were non-durable, and are gone. */
  ENDED
}
