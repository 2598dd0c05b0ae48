package io.letomq.core.session;

import io.letomq.core.store.BranchId;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import javax.transaction.xa.XAException;
import javax.transaction.xa.Xid;

/**
 * A session's part in XA. As a {@link Scope} it is the branch that the session is attached to; with
 * none, work takes effect at once. Failures have the reason XA and an {@link
 * BrokerException#xaCode()}. A branch can be prepared, finished or forgotten by any session of the
 * user who began it, or of one who may manage the broker.
 */
public interface XaSession extends Scope {
  /** Refuses an xid that is too long. */
  static BranchId branchId(int formatId, byte[] globalId, byte[] qualifier) {
    if (globalId.length > Xid.MAXGTRIDSIZE || qualifier.length > Xid.MAXBQUALSIZE)
      throw BrokerException.xa(XAException.XAER_INVAL, "Each part of an xid is at most 64 bytes.");
    return BranchId.of(formatId, globalId, qualifier);
  }

  CompletableFuture<Void> start(BranchId id);

  CompletableFuture<Void> join(BranchId id);

  CompletableFuture<Void> resume(BranchId id);

  CompletableFuture<Void> suspend();

  CompletableFuture<Void> end(BranchId id, boolean failed);

  CompletableFuture<Void> prepare(BranchId id);

  CompletableFuture<Void> commit(BranchId id, boolean onePhase);

  CompletableFuture<Void> rollback(BranchId id);

  CompletableFuture<Void> forget(BranchId id);

  /** The branches that are prepared, or that an operator has finished. */
  CompletableFuture<List<BranchId>> recover();

  /**
   * The client lost this branch's work in a failover: unless it is prepared, attaches to it as one
   * that can only roll back.
   */
  void interrupted(BranchId id);

  /** For branches started from now on; 0 restores the default. */
  void setTimeoutSeconds(int seconds);

  int timeoutSeconds();
}
