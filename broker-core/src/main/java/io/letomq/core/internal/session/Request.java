package io.letomq.core.internal.session;

import io.letomq.core.internal.routing.Admission.Obstacle;
import io.letomq.core.session.BrokerException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A step in a {@link SendLine} whose outcome a client waits for. */
final class Request implements SendLine.Step {
  final CompletableFuture<Void> outcome = new CompletableFuture<>();
  private final Wire wire;
  private final long reservedBytes;
  private final Supplier<Obstacle> obstacle;
  private final Runnable action;
  private final @Nullable Runnable abandon;

  /**
   * @param abandon cleans up in place of the action; null if the step must not be refused
   */
  Request(
      Wire wire,
      long reservedBytes,
      Supplier<Obstacle> obstacle,
      Runnable action,
      @Nullable Runnable abandon) {
    this.wire = wire;
    this.reservedBytes = reservedBytes;
    this.obstacle = obstacle;
    this.action = action;
    this.abandon = abandon;
  }

  @Override
  public Obstacle obstacle() {
    return obstacle.get();
  }

  @Override
  public long bytes() {
    return reservedBytes;
  }

  @Override
  public void perform() {
    wire.answer(outcome, reservedBytes, Wire.attempt(action));
  }

  @Override
  public void refuse(BrokerException cause) {
    if (abandon != null) Wire.attempt(abandon);
    wire.answer(outcome, reservedBytes, cause);
  }

  @Override
  public boolean isRefusable() {
    return abandon != null;
  }
}
