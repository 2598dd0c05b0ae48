package io.letomq.core.internal.transaction;

import io.letomq.core.budget.MemoryBudget;
import io.letomq.core.internal.commit.CommitBatcher;
import io.letomq.core.internal.intake.FlowControl;
import io.letomq.core.internal.intake.Intake;
import io.letomq.core.internal.routing.DuplicateIds;
import io.letomq.core.internal.rules.Rules;
import io.letomq.core.loop.Loop;
import io.letomq.core.settings.BrokerSettings;
import io.letomq.core.settings.Limits;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/** Begins transactions, and rolls back the XA branches that take too long. */
public final class Transactions {
  final Set<PendingTransaction> timed = new LinkedHashSet<>();
  final Loop loop;
  final CommitBatcher log;
  final MemoryBudget memory;
  private final Supplier<Rules> rules;
  final Intake intake;
  final FlowControl flow;
  final DuplicateIds duplicateIds;

  public Transactions(
      Loop loop,
      CommitBatcher log,
      MemoryBudget memory,
      Supplier<Rules> rules,
      Intake intake,
      FlowControl flow,
      DuplicateIds duplicateIds) {
    this.loop = loop;
    this.log = log;
    this.memory = memory;
    this.rules = rules;
    this.intake = intake;
    this.flow = flow;
    this.duplicateIds = duplicateIds;
  }

  /** A local transaction, which lasts as long as its session wants. */
  public PendingTransaction begin() {
    return new PendingTransaction(this, 0);
  }

  /**
   * @param timeoutMs 0 for the configured one
   */
  PendingTransaction beginBranch(long timeoutMs) {
    return new PendingTransaction(
        this, timeoutMs > 0 ? timeoutMs : rules.get().get(BrokerSettings.TRANSACTION_TIMEOUT));
  }

  Limits limits() {
    return rules.get().limits();
  }

  public void rollBackOverdue() {
    long nowNanos = loop.nanoTime();
    List.copyOf(timed).forEach(work -> work.rollBackIfOverdue(nowNanos));
  }
}
