package io.letomq.coreprotocol.internal.session;

import io.letomq.core.session.Scope;
import io.letomq.core.session.Session;
import io.letomq.core.store.BranchId;
import io.letomq.coreprotocol.internal.request.SessionRequest;
import io.letomq.coreprotocol.internal.wire.CoreRefusal;
import io.letomq.transport.LocalTransaction;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Decides where a session's sends and acknowledgements take effect, and owns its transaction. */
public final class TransactionScopes {
  private final Session session;
  private final SessionRequest request;
  private final LocalTransaction local;
  private @Nullable BranchId branch;
  private boolean holdsAcknowledgements;

  public TransactionScopes(Session session, SessionRequest request) {
    this.session = session;
    this.local = new LocalTransaction(session);
    this.request = request;
  }

  public boolean sendsAtOnce() {
    return request.xa() ? branch == null : request.autoCommitSends();
  }

  /** Throws {@link BrokerException} if no transaction can be begun. */
  public Scope forSends() {
    if (request.xa()) return session.xa();
    return request.autoCommitSends() ? session : local.open();
  }

  /** Throws {@link BrokerException} if no transaction can be begun. */
  public Scope forAcks() {
    if (request.xa()) return session.xa();
    if (request.autoCommitAcks()) return session;
    holdsAcknowledgements = true;
    return local.open();
  }

  public boolean acknowledgesAtOnce() {
    return request.autoCommitAcks();
  }

  /** Whether the open local transaction has any. */
  public boolean holdsAcknowledgements() {
    return holdsAcknowledgements;
  }

  /** Tells of the branch that the session now works in, if any. */
  public void attachedTo(@Nullable BranchId id) {
    branch = id;
  }

  /** A send was refused before the broker saw it: its transaction must not commit without it. */
  public void sendFailed(RuntimeException refusal) {
    if (request.xa() || !request.autoCommitSends()) markRollbackOnly(refusal);
  }

  public void acknowledgementFailed(RuntimeException refusal) {
    if (request.xa() || !request.autoCommitAcks()) markRollbackOnly(refusal);
  }

  public CompletableFuture<Void> commit() {
    holdsAcknowledgements = false;
    return local.commit();
  }

  public CompletableFuture<Void> rollback() {
    holdsAcknowledgements = false;
    return local.rollback();
  }

  private void markRollbackOnly(RuntimeException refusal) {
    if (branch != null) session.xa().interrupted(branch);
    else if (!request.xa())
      local.markRollbackOnly(
          new CoreRefusal(
              CoreRefusal.ROLLED_BACK, "The transaction was rolled back. " + refusal.getMessage()));
  }
}
