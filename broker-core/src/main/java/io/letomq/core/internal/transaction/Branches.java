package io.letomq.core.internal.transaction;

import io.letomq.core.internal.access.Access;
import io.letomq.core.internal.access.Actor;
import io.letomq.core.internal.intake.BlockReason;
import io.letomq.core.loop.Loop;
import io.letomq.core.session.BrokerException;
import io.letomq.core.settings.Limit;
import io.letomq.core.store.BranchId;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import javax.transaction.xa.XAException;
import org.jspecify.annotations.Nullable;

/** The life of XA branches up to prepare, by the state tables of the XA specification. */
public final class Branches {
  /**
   * How long a branch that timed out or failed is remembered, so that its transaction manager hears
   * why.
   */
  private static final long TIMED_OUT_MEMORY_NANOS = TimeUnit.MINUTES.toNanos(10);

  /** A session's tie to a branch. */
  public static final class Attachment {
    private final Actor actor;
    private @Nullable Branch branch;

    public Attachment(Actor actor) {
      this.actor = actor;
    }

    /** Null if the session is in no branch. */
    public @Nullable PendingTransaction work() {
      return branch == null ? null : branch.work;
    }
  }

  private static final class Branch {
    final BranchId id;
    final String owner;
    final PendingTransaction work;
    final Set<Attachment> attached = new HashSet<>(2);
    boolean suspended;
    long seenAliveAtNanos;

    Branch(BranchId id, String owner, PendingTransaction work) {
      this.owner = owner;
      this.id = id;
      this.work = work;
    }

    boolean isEnded() {
      return attached.isEmpty() && !suspended;
    }

    void markRollbackOnly(String why) {
      work.markRollbackOnly(new BrokerException(BrokerException.Reason.CLOSED, why));
    }
  }

  private final Loop loop;
  private final Transactions transactions;
  private final PreparedBranches prepared;
  private final Access access;
  private final Map<BranchId, Branch> open = new LinkedHashMap<>();

  public Branches(Transactions transactions, PreparedBranches prepared, Access access) {
    this.access = access;
    this.loop = transactions.context().loop();
    this.transactions = transactions;
    this.prepared = prepared;
  }

  public void start(Attachment session, BranchId id, long timeoutMs) {
    checkDetached(session);
    if (open.containsKey(id) || isPastPrepare(id))
      throw refusal(XAException.XAER_DUPID, id, "exists already");
    attach(session, create(session, id, timeoutMs));
  }

  public void join(Attachment session, BranchId id, boolean resume) {
    Branch branch = find(id);
    if (session.branch != branch) checkDetached(session);
    if (branch.suspended != resume)
      throw refusal(
          XAException.XAER_PROTO,
          id,
          resume ? "is not suspended" : "is suspended, and must be resumed");
    branch.suspended = false;
    attach(session, branch);
  }

  public void suspend(Attachment session) {
    Branch branch = session.branch;
    if (branch == null)
      throw BrokerException.xa(
          XAException.XAER_PROTO, "The session is in no branch that could be suspended.");
    branch.suspended = true;
    detach(session);
  }

  public void end(Attachment session, BranchId id, boolean failed) {
    Branch branch = find(id);
    if (session.branch == branch) detach(session);
    else if (!branch.suspended)
      throw refusal(XAException.XAER_PROTO, id, "is neither this session's nor suspended");
    branch.suspended = false;
    if (branch.work.isTimedOut())
      throw refusal(XAException.XA_RBTIMEOUT, id, "timed out and was rolled back");
    if (failed) branch.markRollbackOnly("It was ended as failed.");
  }

  /** Why preparing or committing the branch must wait. */
  public BlockReason blockReason(BranchId id) {
    Branch branch = open.get(id);
    if (branch == null) return prepared.blockReason(id);
    return branch.isEnded() ? branch.work.blockReason() : BlockReason.NONE;
  }

  public void prepare(Attachment session, BranchId id) {
    checkMayFinish(session, id);
    if (prepared.isPrepared(id)) return;
    String owner = find(id).owner;
    complete(id, work -> prepared.prepare(id, work, owner));
  }

  public void commit(Attachment session, BranchId id, boolean onePhase) {
    checkMayFinish(session, id);
    checkNotHeuristic(id);
    if (prepared.resolve(id, true, session.actor.userName())) return;
    if (!onePhase) {
      // Its timer stopped when the commit arrived, and the branch stays open.
      find(id).work.startTimer();
      throw refusal(XAException.XAER_PROTO, id, "has not been prepared");
    }
    complete(id, PendingTransaction::commit);
  }

  public void rollBack(Attachment session, BranchId id) {
    checkMayFinish(session, id);
    checkNotHeuristic(id);
    if (prepared.resolve(id, false, "")) return;
    Branch branch = find(id);
    if (session.branch == branch || branch.suspended)
      throw refusal(XAException.XAER_PROTO, id, "has not been ended");
    // A transaction manager that has given up may roll back while another thread still works in the
    // branch.
    branch.markRollbackOnly("The branch was rolled back.");
    discard(branch);
  }

  public void forget(Attachment session, BranchId id) {
    checkMayFinish(session, id);
    if (!prepared.forget(id))
      throw refusal(XAException.XAER_NOTA, id, "was not finished by an operator");
  }

  public List<BranchId> recover() {
    return prepared.ids();
  }

  public void interrupted(Attachment session, BranchId id, long timeoutMs) {
    if (isPastPrepare(id) || !mayFinish(session, id)) return;
    detach(session);
    Branch branch = open.containsKey(id) ? find(id) : create(session, id, timeoutMs);
    branch.markRollbackOnly("Part of its work was lost in a failover.");
    branch.attached.forEach(lost -> lost.branch = null);
    branch.attached.clear();
    attach(session, branch);
  }

  /** The session is gone. A branch that it was still working in can only roll back. */
  public void abandon(Attachment session) {
    Branch branch = session.branch;
    if (branch == null) return;
    detach(session);
    branch.markRollbackOnly("Its session closed before it was ended.");
    discard(branch);
  }

  /** Rolls back the branches that take too long, and forgets those that did long ago. */
  public void checkTimeouts() {
    long nowNanos = loop.nanoTime();
    for (Branch branch : List.copyOf(open.values())) {
      branch.work.rollBackIfOverdue(nowNanos);
      if (!branch.work.isSpent() || !branch.attached.isEmpty()) branch.seenAliveAtNanos = nowNanos;
      else if (nowNanos - branch.seenAliveAtNanos > TIMED_OUT_MEMORY_NANOS) discard(branch);
    }
  }

  private void discard(Branch branch) {
    branch.work.rollBack();
    if (branch.attached.isEmpty()) open.remove(branch.id);
  }

  private void complete(BranchId id, Consumer<PendingTransaction> action) {
    Branch branch = find(id);
    if (!branch.isEnded()) throw refusal(XAException.XAER_PROTO, id, "has not been ended");
    open.remove(id);
    try {
      action.accept(branch.work);
    } catch (BrokerException rolledBack) {
      throw BrokerException.xa(
          branch.work.isTimedOut() ? XAException.XA_RBTIMEOUT : XAException.XA_RBROLLBACK,
          "Branch %s was rolled back. %s".formatted(id, rolledBack.getMessage()));
    }
  }

  /** An owner that is not known is nobody's reason to leave a branch in doubt. */
  private boolean mayFinish(Attachment session, BranchId id) {
    Branch branch = open.get(id);
    String owner = branch != null ? branch.owner : prepared.ownerOf(id);
    return owner == null || owner.equals(session.actor.userName()) || access.manages(session.actor);
  }

  /** After any other code, a transaction manager would take the branch for finished. */
  private void checkMayFinish(Attachment session, BranchId id) {
    if (mayFinish(session, id)) return;
    // Its timer stopped when the request arrived.
    if (open.containsKey(id)) find(id).work.startTimer();
    throw refusal(
        XAException.XAER_RMFAIL,
        id,
        "is another user's. Finish it as that user, or as one with the permission manage");
  }

  private Branch create(Attachment session, BranchId id, long timeoutMs) {
    Limit limit = transactions.limits().xaBranches();
    if (limit.isPassedBy(open.size() + 1L))
      throw BrokerException.xa(XAException.XAER_RMERR, limit.refusal());
    Branch branch = new Branch(id, session.actor.userName(), transactions.beginBranch(timeoutMs));
    branch.seenAliveAtNanos = loop.nanoTime();
    branch.work.startTimer();
    open.put(id, branch);
    return branch;
  }

  private Branch find(BranchId id) {
    Branch branch = open.get(id);
    if (branch == null)
      throw isPastPrepare(id)
          ? refusal(XAException.XAER_PROTO, id, "has been prepared")
          : refusal(XAException.XAER_NOTA, id, "is not known");
    return branch;
  }

  private boolean isPastPrepare(BranchId id) {
    return prepared.isPrepared(id) || prepared.heuristicOutcome(id) != null;
  }

  private void checkNotHeuristic(BranchId id) {
    Boolean committed = prepared.heuristicOutcome(id);
    if (committed != null)
      throw committed
          ? refusal(XAException.XA_HEURCOM, id, "was committed by an operator")
          : refusal(XAException.XA_HEURRB, id, "was rolled back by an operator");
  }

  private static void checkDetached(Attachment session) {
    if (session.branch != null)
      throw refusal(
          XAException.XAER_PROTO,
          session.branch.id,
          "is still this session's, and must be ended first");
  }

  private static void attach(Attachment session, Branch branch) {
    session.branch = branch;
    branch.attached.add(session);
  }

  private static void detach(Attachment session) {
    if (session.branch != null) session.branch.attached.remove(session);
    session.branch = null;
  }

  private static BrokerException refusal(int code, BranchId id, String state) {
    return BrokerException.xa(code, "Branch %s %s.".formatted(id, state));
  }
}
