package io.letomq.core.internal.connection;

import io.letomq.core.session.BrokerException;
import java.util.concurrent.CompletableFuture;

/** A step in a {@link SendOrder} whose outcome a client waits for. */
abstract class OrderedRequest implements SendOrder.SendStep {
  final CompletableFuture<Void> outcome = new CompletableFuture<>();
  private final LoopHandoff handoff;
  private final long reservedBytes;

  OrderedRequest(LoopHandoff handoff, long reservedBytes) {
    this.handoff = handoff;
    this.reservedBytes = reservedBytes;
  }

  /**
   * As {@link #perform}.
   *
   * @throws BrokerException to refuse it
   */
  abstract boolean run();

  /** Cleans up after a refusal, its own or the line's. */
  void abandon(BrokerException cause) {}

  @Override
  public boolean writes() {
    return true;
  }

  @Override
  public final long bytes() {
    return reservedBytes;
  }

  @Override
  public final boolean perform() {
    try {
      boolean writes = writes();
      if (!run()) return false;
      if (writes) handoff.answer(outcome, reservedBytes, null);
      else handoff.answerInTurn(outcome, reservedBytes);

    } catch (BrokerException refusal) {
      refuse(refusal);
    }
    return true;
  }

  @Override
  public final void refuse(BrokerException cause) {
    abandon(cause);
    handoff.answer(outcome, reservedBytes, cause);
  }
}
