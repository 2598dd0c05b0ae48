package io.letomq.core.internal.session;

import io.letomq.core.internal.queue.Claim;
import io.letomq.core.internal.routing.BlockReason;
import io.letomq.core.internal.transaction.Transactions;
import io.letomq.core.internal.transaction.Work;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.Delivery;
import io.letomq.core.session.Transaction;
import io.letomq.core.store.Change;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A local transaction. */
final class ClientTransaction extends ClientScope implements Transaction {
  private final ClientSession session;
  private final Transactions transactions;

  // The client's side.
  private boolean ending;

  // The loop's side.
  private @Nullable Work work;
  private boolean ended;

  ClientTransaction(ClientSession session, Transactions transactions) {
    this.transactions = transactions;
    this.session = session;
  }

  @Override
  ClientSession session() {
    return session;
  }

  @Override
  Work work() {
    session.checkOpen();
    if (ended) throw ClientConnection.closed("transaction");
    if (work == null) {
      work = transactions.begin();
      session.transactions.add(work);
    }
    return work;
  }

  @Override
  boolean isGathering() {
    return true;
  }

  @Override
  public void acknowledge(Delivery delivery) {
    enlist(delivery);
    ((ClientDelivery) delivery).settle(Claim::acknowledge);
  }

  @Override
  public void enlist(Delivery delivery) {
    ((ClientDelivery) delivery).transaction = this;
  }

  /** On the loop. */
  void gather(Claim claim, Consumer<Claim> outcome) {
    try {
      work().acknowledge(claim, claim.enlist(outcome));
    } catch (BrokerException tooLate) {
      claim.fail();
    }
  }

  @Override
  public void write(Change.ToRecord change) {
    session.wire.post(
        () -> {
          try {
            ClientSession.checkStorable(change);
            work().write(change);
          } catch (BrokerException refusal) {
            doom(refusal);
          }
        });
  }

  @Override
  public CompletableFuture<Void> commit(Runnable tookEffect) {
    leaveQuota();
    return session.inLine(
        new Request(session.wire, 0) {
          @Override
          public BlockReason blockReason() {
            return work == null ? BlockReason.NONE : work.blockReason();
          }

          @Override
          boolean run() {
            end().commit();
            tookEffect.run();
            return true;
          }

          @Override
          void abandon(BrokerException cause) {
            Wire.attempt(() -> end().rollBack());
          }

          @Override
          public boolean isRefusable() {
            return true;
          }
        });
  }

  @Override
  public CompletableFuture<Void> rollback() {
    leaveQuota();
    return session.wire.run(() -> end().rollBack());
  }

  private void doom(BrokerException refusal) {
    try {
      work().doom(refusal);
    } catch (BrokerException alreadyEnded) {
      // There is no commit left to fail.
    }
  }

  private Work end() {
    Work finished = work();
    ended = true;
    session.transactions.remove(finished);
    return finished;
  }

  private void leaveQuota() {
    if (ending || session.openTransactions == 0) return;
    ending = true;
    session.openTransactions--;
    session.connection.transactionQuota.giveBack(1);
  }
}
