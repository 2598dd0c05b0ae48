package io.letomq.core.internal.connection;

import io.letomq.core.internal.intake.BlockReason;
import io.letomq.core.internal.queue.UnsettledEntry;
import io.letomq.core.internal.transaction.Branches;
import io.letomq.core.internal.transaction.PendingTransaction;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.Delivery;
import io.letomq.core.session.XaSession;
import io.letomq.core.settings.BrokerSettings;
import io.letomq.core.store.BranchId;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A session's part in XA. All of it goes through the session's line, so that work always meets the
 * branch that it was meant for.
 */
final class ClientXaSession extends ClientScope implements XaSession {
  private final ClientSession session;
  private final Branches branches;

  // The client's side.
  private int timeoutSeconds;

  ClientXaSession(ClientSession session) {
    this.session = session;
    branches = session.services.branches();
  }

  @Override
  ClientSession session() {
    return session;
  }

  @Override
  @Nullable PendingTransaction work() {
    return session.branch.work();
  }

  @Override
  public void acknowledge(Delivery delivery) {
    UnsettledEntry claim = ((ClientDelivery) delivery).settled();
    session.handoff.post(() -> acknowledgeInLine(claim));
  }

  /** Enlists at once, or the consumer's close could return it while it waits behind a send. */
  private void acknowledgeInLine(UnsettledEntry claim) {
    boolean enlisted = claim.enlist();
    session.joinLine(
        new SendOrder.SendStep() {

          @Override
          public boolean perform() {
            PendingTransaction work = work();
            if (work != null) work.acknowledge(claim, enlisted);
            else if (enlisted) claim.commit();
            return true;
          }

          @Override
          public void refuse(BrokerException cause) {
            if (enlisted) claim.rollBack();
          }
        });
  }

  @Override
  public CompletableFuture<Void> start(BranchId id) {
    long timeoutMs = timeoutSeconds * 1000L;
    return beforePrepare(() -> branches.start(session.branch, id, timeoutMs));
  }

  @Override
  public CompletableFuture<Void> join(BranchId id) {
    return beforePrepare(() -> branches.join(session.branch, id, false));
  }

  @Override
  public CompletableFuture<Void> resume(BranchId id) {
    return beforePrepare(() -> branches.join(session.branch, id, true));
  }

  @Override
  public CompletableFuture<Void> suspend() {
    return detaching(() -> branches.suspend(session.branch));
  }

  @Override
  public CompletableFuture<Void> end(BranchId id, boolean failed) {
    return detaching(() -> branches.end(session.branch, id, failed));
  }

  @Override
  public CompletableFuture<Void> prepare(BranchId id) {
    return session.inLine(
        0, () -> branches.blockReason(id), () -> branches.prepare(session.branch, id));
  }

  @Override
  public CompletableFuture<Void> commit(BranchId id, boolean onePhase) {
    return session.inLine(
        0, () -> branches.blockReason(id), () -> branches.commit(session.branch, id, onePhase));
  }

  @Override
  public CompletableFuture<Void> rollback(BranchId id) {
    return inLine(() -> branches.rollBack(session.branch, id));
  }

  @Override
  public CompletableFuture<Void> forget(BranchId id) {
    return inLine(() -> branches.forget(session.branch, id));
  }

  @Override
  public CompletableFuture<List<BranchId>> recover() {
    return session.handoff.call(Runnable::run, branches::recover);
  }

  @Override
  public void interrupted(BranchId id) {
    long timeoutMs = timeoutSeconds * 1000L;
    inLine(() -> branches.interrupted(session.branch, id, timeoutMs));
  }

  @Override
  public void setTimeoutSeconds(int seconds) {
    timeoutSeconds = Math.max(0, seconds);
  }

  @Override
  public int timeoutSeconds() {
    if (timeoutSeconds > 0) return timeoutSeconds;
    long defaultMs = session.connection.settings.get(BrokerSettings.TRANSACTION_TIMEOUT);
    return (int) Math.min(Integer.MAX_VALUE, Math.max(0, defaultMs / 1000));
  }

  private CompletableFuture<Void> detaching(Runnable request) {
    return beforePrepare(
        () -> {
          PendingTransaction work = work();
          if (work != null) session.connection.remember(work);
          request.run();
        });
  }

  /** The store knows nothing of a branch yet, so such a step need not wait for it. */
  private CompletableFuture<Void> beforePrepare(Runnable request) {
    return session.inLine(
        new OrderedRequest(session.handoff, 0) {

          @Override
          public boolean writes() {
            return false;
          }

          @Override
          boolean run() {
            request.run();
            return true;
          }
        });
  }

  private CompletableFuture<Void> inLine(Runnable request) {
    return session.inLine(0, () -> BlockReason.NONE, request);
  }
}
