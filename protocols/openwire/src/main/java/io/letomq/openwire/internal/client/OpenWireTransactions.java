package io.letomq.openwire.internal.client;

import io.letomq.core.session.BrokerException;
import io.letomq.core.session.BrokerException.Reason;
import io.letomq.core.session.Scope;
import io.letomq.core.session.Session;
import io.letomq.openwire.internal.wire.ProtocolViolation;
import io.letomq.transport.LocalTransaction;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.activemq.command.LocalTransactionId;
import org.apache.activemq.command.TransactionId;
import org.apache.activemq.command.TransactionInfo;
import org.apache.activemq.command.XATransactionId;
import org.jspecify.annotations.Nullable;

/** A connection's transactions. OpenWire ties none of them to a session. */
final class OpenWireTransactions {
  /** Where a send or an acknowledgement takes effect. */
  interface Work {
    /** The session that its uploads belong to. */
    Session session();

    /**
     * Null if the work has been done before, and is to be dropped.
     *
     * @throws BrokerException if it takes no work
     */
    @Nullable Scope scope();

    /** Fails its commit, if it has one. */
    default void markRollbackOnly(BrokerException cause) {}
  }

  private record AtOnce(Session session) implements Work {
    @Override
    public Scope scope() {
      return session;
    }
  }

  private record Local(Session session, LocalTransaction transaction) implements Work {
    @Override
    public Scope scope() {
      return transaction.open();
    }

    @Override
    public void markRollbackOnly(BrokerException cause) {
      transaction.markRollbackOnly(cause);
    }
  }

  private final ClientContext context;
  private final XaBranches branches;

  /** By their numbers. One is null from its beginning until its first work shows its session. */
  private final Map<Long, @Nullable Local> open = new HashMap<>();

  OpenWireTransactions(ClientContext context) {
    this.context = context;
    branches = new XaBranches(context);
  }

  /**
   * @param session the number of the session that does the work
   * @throws BrokerException if the transaction is not open
   */
  Work work(@Nullable TransactionId id, long session) {
    if (id == null) return new AtOnce(context.session(session));
    if (id instanceof XATransactionId xid) return branches.work(xid);
    long number = ((LocalTransactionId) id).getValue();
    Local local = open.get(number);
    if (local != null) return local;
    if (!open.containsKey(number)) throw notOpen();
    // If no session can be had, the commit must not find the transaction either.
    open.remove(number);
    Session owner = context.session(session);
    local = new Local(owner, new LocalTransaction(owner));
    open.put(number, local);
    return local;
  }

  @Nullable CompletableFuture<?> run(TransactionInfo info) {
    if (!(info.getTransactionId() instanceof LocalTransactionId id)) return branches.run(info);
    if (info.getType() == TransactionInfo.BEGIN) {
      BrokerException.requireWithin(context.endpoint.limits().transactions(), open.size() + 1L);
      open.putIfAbsent(id.getValue(), null);
      return null;
    }
    boolean commit = info.getType() == TransactionInfo.COMMIT_ONE_PHASE;
    if (!commit && info.getType() != TransactionInfo.ROLLBACK)
      throw new ProtocolViolation("a local transaction can only commit or roll back");
    if (commit && !open.containsKey(id.getValue())) throw notOpen();
    Local ending = open.remove(id.getValue());
    if (ending == null) return null;
    return commit ? ending.transaction().commit() : ending.transaction().rollback();
  }

  void socketLost() {
    branches.interruptUnprepared();
  }

  private static BrokerException notOpen() {
    return new BrokerException(
        Reason.CLOSED, "The transaction is not open here, so none of it took effect. Do it again.");
  }
}
