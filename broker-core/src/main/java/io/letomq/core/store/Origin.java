package io.letomq.core.store;

/** Why an address or a queue exists, which decides what may delete it. */
public enum Origin {
  CONFIGURED,
  ON_DEMAND,
  EXPLICIT,
  /** An address that was made for a subscription, and goes with its last queue. */
  SUBSCRIPTION,
  /** A hidden queue that holds a part of another queue's history. Nothing is routed to it. */
  HISTORY
}
