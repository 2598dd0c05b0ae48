package io.letomq.openwire.internal.client;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.allOf;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.letomq.core.session.BrokerException;
import io.letomq.core.session.Scope;
import io.letomq.core.session.Session;
import io.letomq.core.session.XaSession;
import io.letomq.core.store.BranchId;
import io.letomq.openwire.internal.wire.ProtocolViolation;
import io.letomq.transport.Failures;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.apache.activemq.command.DataArrayResponse;
import org.apache.activemq.command.DataStructure;
import org.apache.activemq.command.IntegerResponse;
import org.apache.activemq.command.Response;
import org.apache.activemq.command.TransactionInfo;
import org.apache.activemq.command.XATransactionId;
import org.jspecify.annotations.Nullable;

/**
 * A connection's part in XA. A client says only that it begins or ends work in a branch, be that to
 * start, join, resume or suspend it, and after a failover it repeats all that it has said of each.
 */
final class XaBranches {
  private static final int MAX_IDLE_SESSIONS = 8;
  private static final int MAX_UNPREPARED = 1000;

  /** A branch in which the connection works, on a session that serves nothing else meanwhile. */
  private static final class Association implements OpenWireTransactions.Work {
    final Session session;
    int begins;
    boolean alreadyPrepared;
    boolean rollbackOnly;
    @Nullable BrokerException notBegun;

    Association(Session session) {
      this.session = session;
    }

    @Override
    public Session session() {
      return session;
    }

    /** A session outside a branch would do the work at once. */
    @Override
    public @Nullable Scope scope() {
      if (notBegun != null) throw notBegun;
      return alreadyPrepared ? null : session.xa();
    }

    @Override
    public void markRollbackOnly(BrokerException cause) {
      rollbackOnly = true;
    }
  }

  private final ClientContext context;
  private final Map<BranchId, Association> associations = new HashMap<>();
  private final ArrayDeque<Session> idle = new ArrayDeque<>(0);

  /** Those that a client that fails over has ended, and has not been seen to take further. */
  private final Set<BranchId> unprepared = new LinkedHashSet<>(0);

  XaBranches(ClientContext context) {
    this.context = context;
  }

  OpenWireTransactions.Work work(XATransactionId xid) {
    Association association = associations.get(idOf(xid));
    if (association == null) throw notAssociated();
    return association;
  }

  @Nullable CompletableFuture<?> run(TransactionInfo info) {
    if (info.getType() == TransactionInfo.RECOVER)
      return context.ownSession().xa().recover().thenApply(XaBranches::recovered);
    BranchId id = idOf((XATransactionId) ClientContext.required(info.getTransactionId()));
    return switch (info.getType()) {
      case TransactionInfo.BEGIN -> begin(id);
      case TransactionInfo.END -> end(id);
      case TransactionInfo.PREPARE ->
          finish(id, xa -> xa.prepare(id)).thenApply(done -> new IntegerResponse(XAResource.XA_OK));
      case TransactionInfo.COMMIT_ONE_PHASE -> finish(id, xa -> xa.commit(id, true));
      case TransactionInfo.COMMIT_TWO_PHASE -> finish(id, xa -> xa.commit(id, false));
      case TransactionInfo.ROLLBACK -> rollBack(id);
      case TransactionInfo.FORGET -> finish(id, xa -> xa.forget(id));
      default -> throw new ProtocolViolation("a transaction has no step " + info.getType());
    };
  }

  /**
   * The socket is lost, and the client will repeat these branches from their start. They roll back
   * as their sessions close.
   */
  void interruptUnprepared() {
    try {
      List.copyOf(unprepared).forEach(id -> takeSession().xa().interrupted(id));
    } catch (BrokerException noSession) {
      // The duplicate ids of the repeated sends then make the others roll back.
    }
  }

  /** Nobody waits for it, so a failure shows when the work ends. */
  private @Nullable CompletableFuture<?> begin(BranchId id) {
    Association known = associations.get(id);
    Association association = known != null ? known : new Association(takeSession());
    association.begins++;
    if (known != null) return null;
    associations.put(id, association);
    XaSession xa = association.session.xa();
    context.holdInputUntil(
        xa.start(id)
            .exceptionallyCompose(
                failure ->
                    hasCode(failure, XAException.XAER_DUPID) ? xa.join(id) : failedFuture(failure))
            .exceptionally(
                failure -> {
                  association.alreadyPrepared =
                      context.hasFailedOver && hasCode(failure, XAException.XAER_PROTO);
                  if (!association.alreadyPrepared)
                    association.notBegun = (BrokerException) Failures.unwrap(failure);
                  return null;
                }));
    return null;
  }

  private CompletableFuture<Void> end(BranchId id) {
    Association association = associations.get(id);
    if (association == null) throw notAssociated();
    Session session = association.session;
    if (--association.begins > 0) return session.sync();
    associations.remove(id);
    if (context.failsOver && unprepared.add(id) && unprepared.size() > MAX_UNPREPARED)
      unprepared.remove(unprepared.iterator().next());
    CompletableFuture<Void> ended =
        association.notBegun != null
            ? failedFuture(association.notBegun)
            : association.alreadyPrepared
                ? allOf()
                : session.xa().end(id, association.rollbackOnly);
    // A client that repeats itself does not wait before it begins or prepares the branch again.
    CompletableFuture<Void> done = giveBackAfter(ended, session);
    return context.hasFailedOver ? context.holdInputUntil(done) : done;
  }

  private CompletableFuture<Void> rollBack(BranchId id) {
    Association association = associations.get(id);
    if (association == null) return finish(id, xa -> xa.rollback(id));
    association.begins = 1;
    return end(id).exceptionally(failure -> null).thenCompose(ended -> rollBack(id));
  }

  /** On a session of its own, since one that waits for room must not hold up another. */
  private CompletableFuture<Void> finish(
      BranchId id, Function<XaSession, CompletableFuture<Void>> step) {
    Session session = takeSession();
    return giveBackAfter(step.apply(session.xa()).thenRun(() -> unprepared.remove(id)), session);
  }

  private Session takeSession() {
    return idle.isEmpty() ? context.connection.openSession() : idle.pop();
  }

  private CompletableFuture<Void> giveBackAfter(CompletableFuture<Void> step, Session session) {
    return step.whenComplete(
        (done, failure) -> {
          if (failure == null && idle.size() < MAX_IDLE_SESSIONS) idle.push(session);
          else session.close();
        });
  }

  private static boolean hasCode(Throwable failure, int xaCode) {
    return Failures.unwrap(failure) instanceof BrokerException refusal
        && refusal.xaCode() == xaCode;
  }

  private static BrokerException notAssociated() {
    return BrokerException.xa(
        XAException.XAER_NOTA, "This connection does not work in that branch.");
  }

  private static BranchId idOf(XATransactionId xid) {
    byte[] globalId = requireNonNullElse(xid.getGlobalTransactionId(), new byte[0]);
    byte[] qualifier = requireNonNullElse(xid.getBranchQualifier(), new byte[0]);
    return XaSession.branchId(xid.getFormatId(), globalId, qualifier);
  }

  /** A list's length is a short, so any more are for the next recovery. */
  private static Response recovered(List<BranchId> branches) {
    return new DataArrayResponse(
        branches.stream()
            .limit(Short.MAX_VALUE)
            .map(XaBranches::xidOf)
            .toArray(DataStructure[]::new));
  }

  private static XATransactionId xidOf(BranchId id) {
    XATransactionId xid = new XATransactionId();
    xid.setFormatId(id.formatId());
    xid.setGlobalTransactionId(HexFormat.of().parseHex(id.globalId()));
    xid.setBranchQualifier(HexFormat.of().parseHex(id.qualifier()));
    return xid;
  }
}
