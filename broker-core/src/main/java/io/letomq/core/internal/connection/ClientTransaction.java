package io.letomq.core.internal.connection;

import io.letomq.core.internal.intake.BlockReason;
import io.letomq.core.internal.queue.UnsettledEntry;
import io.letomq.core.internal.transaction.PendingTransaction;
import io.letomq.core.message.BinaryWriter;
import io.letomq.core.message.Message;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.Delivery;
import io.letomq.core.session.Transaction;
import io.letomq.core.store.Change;
import io.letomq.core.store.StoredRecord;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A local transaction. */
final class ClientTransaction extends ClientScope implements Transaction {
  private final ClientSession session;

  // The client's side.
  private boolean ending;

  // The loop's side.
  private @Nullable PendingTransaction work;
  private Change.@Nullable PutRecord copy;
  private boolean ended;

  ClientTransaction(ClientSession session) {
    this.session = session;
  }

  @Override
  ClientSession session() {
    return session;
  }

  @Override
  PendingTransaction work() {
    session.checkUnfinished();
    if (ended) throw ClientConnection.closed("transaction");
    if (work == null) {
      work = session.services.transactions().begin();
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
    ((ClientDelivery) delivery).settle(UnsettledEntry::acknowledge);
  }

  @Override
  public void enlist(Delivery delivery) {
    ((ClientDelivery) delivery).transaction = this;
  }

  /** On the loop. */
  void gather(UnsettledEntry claim, Consumer<UnsettledEntry> outcome) {
    try {
      work().acknowledge(claim, claim.enlist(outcome));
    } catch (BrokerException tooLate) {
      claim.fail();
    }
  }

  @Override
  public void write(Change.ToRecord change) {
    session.handoff.post(
        () -> {
          try {
            ClientSession.checkStorable(change);
            work().write(change);
          } catch (BrokerException refusal) {
            // If it has ended, there is no commit left to fail.
            LoopHandoff.attempt(() -> work().markRollbackOnly(refusal));
          }
        });
  }

  @Override
  public void writeCopy(Change.PutRecord copy) {
    write(copy);
    session.handoff.post(() -> this.copy = copy);
  }

  @Override
  public CompletableFuture<Void> commit(Runnable tookEffect) {
    leaveQuota();
    return session.inLine(
        new OrderedRequest(session.handoff, 0) {
          @Override
          public BlockReason blockReason() {
            return work == null ? BlockReason.NONE : work.blockReason();
          }

          @Override
          boolean run() {
            session.checkNotStopped();
            if (copy != null) addNotesTo(copy);
            end().commit();
            tookEffect.run();
            return true;
          }

          @Override
          void abandon(BrokerException cause) {
            LoopHandoff.attempt(() -> end().rollBack());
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
    return session.inTurn(() -> end().rollBack());
  }

  private void addNotesTo(Change.PutRecord bare) {
    List<Message> sent = work().messages();
    if (sent.isEmpty() || sent.get(0).header().notes().isEmpty()) return;
    StoredRecord record = bare.record();
    byte[] value =
        new BinaryWriter(record.value().length + 64)
            .raw(record.value())
            .map(sent.get(0).header().notes())
            .toByteArray();
    var noted = new Change.PutRecord(record.space(), record.key(), value);
    ClientSession.checkStorable(noted);
    work().replace(bare, noted);
  }

  private PendingTransaction end() {
    PendingTransaction finished = work();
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
