package io.letomq.testkit.simulation;

import io.letomq.core.store.BranchId;
import java.util.ArrayList;
import java.util.List;

/** A transaction's work so far. A prepared XA branch is also an item that the broker keeps. */
final class Branch extends Item {
  /** Null for a local transaction. */
  final BranchId id;

  final List<Sent> sends = new ArrayList<>();
  final List<Copy> acks = new ArrayList<>();
  boolean prepareConfirmed;
  boolean finished;
  boolean timedOut;

  /** Rounds that have ended since its first work or, in XA, its start. */
  int age;

  Branch(BranchId id) {
    this.id = id;
  }

  /** Its acknowledgements, less those whose queue was deleted meanwhile. */
  List<Copy> stillHeld() {
    return acks.stream().filter(copy -> copy.removedBy == null).toList();
  }

  /** At least what the broker charges for it. */
  long bytes() {
    return (id == null ? 0 : 500)
        + 64L * acks.size()
        + sends.stream().mapToLong(Sent::footprintBytes).sum();
  }

  @Override
  boolean isDurable() {
    return true;
  }

  @Override
  boolean surelyExisted() {
    return prepareConfirmed;
  }

  @Override
  public String toString() {
    return id == null ? "a transaction" : "branch " + id;
  }
}
