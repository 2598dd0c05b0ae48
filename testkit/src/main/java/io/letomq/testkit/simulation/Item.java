package io.letomq.testkit.simulation;

/** Something that the broker keeps: a message in a queue, or a prepared branch. */
abstract class Item {
  /** Null once the round that added it has ended. */
  Effect addedBy;

  Effect removedBy;
  boolean delivered;

  /** The store held it at the latest restart. */
  boolean found;

  abstract boolean isDurable();

  /** A queue's policy may have dropped it in this round. */
  boolean mayBeDisplaced() {
    return false;
  }

  boolean surelyExisted() {
    return addedBy == null || delivered;
  }
}
