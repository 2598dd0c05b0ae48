package io.letomq.core.internal.transaction;

import io.letomq.core.internal.intake.FlowControl;
import io.letomq.core.internal.intake.Intake;
import io.letomq.core.internal.queue.QueueContext;
import io.letomq.core.internal.routing.DuplicateIds;
import io.letomq.core.internal.topology.Topology;
import io.letomq.core.settings.BrokerSettings;
import io.letomq.core.settings.Limits;

/** The parts of the engine that transactions work with. */
public record Transactions(
    QueueContext context,
    Topology topology,
    Intake intake,
    FlowControl flow,
    DuplicateIds duplicateIds) {

  /** A local transaction, which lasts as long as its session wants. */
  public PendingTransaction begin() {
    return new PendingTransaction(this, 0);
  }

  /**
   * @param timeoutMs 0 for the configured one
   */
  PendingTransaction beginBranch(long timeoutMs) {
    return new PendingTransaction(
        this, timeoutMs > 0 ? timeoutMs : topology.rules().get(BrokerSettings.TRANSACTION_TIMEOUT));
  }

  Limits limits() {
    return topology.rules().limits();
  }
}
