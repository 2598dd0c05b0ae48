package io.letomq.core.internal.connection;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.letomq.core.budget.MemoryBudget;
import io.letomq.core.budget.MemoryUse;
import io.letomq.core.loop.Loop;

/**
 * Decides when sends that wait for full addresses must be refused, so that other senders can be
 * read. It is the last resort, since a sender that asked for no confirmation loses its message: not
 * while consumers make room, however slowly the line moves. Owned by the loop.
 */
final class StarvedSenders {
  private static final long PATIENCE_NANOS = SECONDS.toNanos(10);

  /** The turns that a refusal brings about are no sign that consumers have come back. */
  private static final long AFTERMATH_NANOS = SECONDS.toNanos(3);

  private final Loop loop;
  private final MemoryBudget budget;
  private long turnsSeen = -1;
  private long movedAtNanos;
  private long refusedAtNanos;

  StarvedSenders(Loop loop, MemoryBudget budget) {
    this.loop = loop;
    this.budget = budget;
    refusedAtNanos = loop.nanoTime() - AFTERMATH_NANOS;
  }

  /** Asked again and again for each session that stands still. */
  boolean callForRefusal() {
    if (!isInputHeldByAddresses()) return false;
    long nowNanos = loop.nanoTime();
    long turns = budget.turnsGiven(MemoryUse.ARRIVING);
    if (turns != turnsSeen) movedAtNanos = nowNanos;
    turnsSeen = turns;
    if (nowNanos - movedAtNanos < PATIENCE_NANOS && nowNanos - refusedAtNanos >= AFTERMATH_NANOS)
      return false;
    refusedAtNanos = nowNanos;
    return true;
  }

  /** The store keeps up, so the input that fills its share is waiting for something else. */
  private boolean isInputHeldByAddresses() {
    return budget.isInputBackedUp()
        && budget.waiting(MemoryUse.ARRIVING) > 0
        && budget.usedBytes(MemoryUse.COMMITS) < budget.usedBytes(MemoryUse.INPUT) / 8
        && !budget.mustWait(MemoryUse.COMMITS);
  }
}
