package io.letomq.core.internal.session;

import io.letomq.core.session.BrokerException;
import java.util.concurrent.CompletableFuture;

/** A step in a {@link SendLine} whose outcome a client waits for. */
abstract class Request implements SendLine.Step {
  final CompletableFuture<Void> outcome = new CompletableFuture<>();
  private final Wire wire;
  private final long reservedBytes;

  Request(Wire wire, long reservedBytes) {
    this.wire = wire;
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
  public final long bytes() {
    return reservedBytes;
  }

  @Override
  public final boolean perform() {
    try {
      if (!run()) return false;
      wire.answer(outcome, reservedBytes, null);
    } catch (BrokerException refusal) {
      refuse(refusal);
    }
    return true;
  }

  @Override
  public final void refuse(BrokerException cause) {
    abandon(cause);
    wire.answer(outcome, reservedBytes, cause);
  }
}
