package io.letomq.coreprotocol.internal;

import io.letomq.core.session.Scope;
import io.letomq.core.session.Session;
import io.letomq.core.session.Transaction;
import io.letomq.core.store.BranchId;
import io.letomq.coreprotocol.internal.wire.CoreRefusal;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Decides where a session's sends and acknowledgements take effect, and owns its transaction. */
final class TransactionScopes {
  private final Session session;
  private final boolean xa;
  private final boolean autoCommitSends;
  private final boolean autoCommitAcks;
  private @Nullable Transaction transaction;
  private @Nullable RuntimeException doom;
  private @Nullable BranchId branch;
  private boolean holdsAcknowledgements;

  TransactionScopes(Session session, SessionRequest request) {
    this.session = session;
    this.xa = request.xa();
    this.autoCommitSends = request.autoCommitSends();
    this.autoCommitAcks = request.autoCommitAcks();
  }

  boolean sendsAtOnce() {
    return xa ? branch == null : autoCommitSends;
  }

  /**
   * @throws BrokerException if no transaction can be begun
   */
  Scope forSends() {
    return xa ? session.xa() : autoCommitSends ? session : transaction();
  }

  /**
   * @throws BrokerException if no transaction can be begun
   */
  Scope forAcks() {
    if (xa) return session.xa();
    if (autoCommitAcks) return session;
    holdsAcknowledgements = true;
    return transaction();
  }

  boolean acknowledgesAtOnce() {
    return autoCommitAcks;
  }

  /** Whether the open local transaction has any. */
  boolean holdsAcknowledgements() {
    return holdsAcknowledgements;
  }

  /** Tells of the branch that the session now works in, if any. */
  void attachedTo(@Nullable BranchId id) {
    branch = id;
  }

  /** A send was refused before the broker saw it: its transaction must not commit without it. */
  void sendFailed(RuntimeException refusal) {
    if (xa || !autoCommitSends) doom(refusal);
  }

  void acknowledgementFailed(RuntimeException refusal) {
    if (xa || !autoCommitAcks) doom(refusal);
  }

  CompletableFuture<Void> commit() {
    RuntimeException refusal = doom;
    if (refusal != null) {
      CoreRefusal rolledBack =
          new CoreRefusal(
              CoreRefusal.ROLLED_BACK, "The transaction was rolled back. " + refusal.getMessage());
      return rollback().thenCompose(done -> CompletableFuture.failedFuture(rolledBack));
    }
    Transaction ending = takeTransaction();
    return ending == null ? session.sync() : ending.commit();
  }

  CompletableFuture<Void> rollback() {
    Transaction ending = takeTransaction();
    doom = null;
    return ending == null ? session.sync() : ending.rollback();
  }

  private void doom(RuntimeException refusal) {
    if (branch != null) session.xa().interrupted(branch);
    else if (!xa && doom == null) doom = refusal;
  }

  private Transaction transaction() {
    if (transaction == null) transaction = session.begin();
    return transaction;
  }

  private @Nullable Transaction takeTransaction() {
    Transaction ending = transaction;
    transaction = null;
    holdsAcknowledgements = false;
    return ending;
  }
}
