package io.letomq.core.internal.transaction;

import io.letomq.core.budget.MemoryBudget;
import io.letomq.core.budget.MemoryUse;
import io.letomq.core.internal.commit.CommitBatcher;
import io.letomq.core.internal.intake.Admitted;
import io.letomq.core.internal.intake.BlockReason;
import io.letomq.core.internal.intake.FlowControl;
import io.letomq.core.internal.queue.CloseForecast;
import io.letomq.core.internal.queue.QueueEntry;
import io.letomq.core.internal.queue.UnsettledEntry;
import io.letomq.core.internal.routing.DuplicateIds;
import io.letomq.core.message.LargeBody;
import io.letomq.core.message.Message;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.BrokerException.Reason;
import io.letomq.core.settings.Limit;
import io.letomq.core.store.Change;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What a transaction has gathered. It is all in memory, within the transactions' share of the
 * budget.
 */
public final class PendingTransaction {
  static final int ACK_BYTES = 64;
  private static final long LEAST_COMMIT_BYTES = 2 << 20;

  private final Transactions transactions;
  private final FlowControl flow;
  private final MemoryBudget memory;
  private final DuplicateIds.Lookup idLookup;
  final List<Admitted> sends = new ArrayList<>();
  final List<UnsettledEntry> acks = new ArrayList<>();
  private final List<Change.ToRecord> records = new ArrayList<>(0);
  private final Set<String> addressesWithRoom = new HashSet<>(0);
  private final long timeoutMs;

  private long bytes;

  /** What its entries will take when it commits, which is all at once. */
  private long commitBytes;

  private long beganAtNanos;
  private boolean timed;
  private boolean excused;
  private @Nullable BrokerException rollbackCause;

  PendingTransaction(Transactions transactions, long timeoutMs) {
    this.transactions = transactions;
    this.flow = transactions.flow();
    this.memory = transactions.context().budget();
    this.idLookup = transactions.duplicateIds().new Lookup();
    this.timeoutMs = timeoutMs;
  }

  /**
   * Gathers a send.
   *
   * @throws BrokerException if the transaction cannot commit any more, or is too large
   */
  public void send(Admitted admitted) {
    if (rollbackCause != null) throw rollbackCause;
    commitBytes += (long) CommitBatcher.CHANGE_BYTES * flow.fanOut(admitted.message());
    if (isTooLargeToCommit()) throw tooLargeToCommit();
    reserve(QueueEntry.footprint(admitted.message()));
    sends.add(admitted);
  }

  /** Its session had reserved room on this address, so the commit does not wait for it. */
  public void hasRoomOn(String address) {
    addressesWithRoom.add(address);
  }

  /** For a claim that was enlisted earlier, with that result. */
  public void acknowledge(UnsettledEntry claim, boolean enlisted) {
    if (enlisted) {
      acks.add(claim);
      charge(ACK_BYTES);
      Limit limit = transactions.limits().acknowledgements();
      if (rollbackCause == null && limit.isPassedBy(acks.size()))
        markRollbackOnly(BrokerException.past(limit));
      // Holding more would end the broker, and giving it no more would stall it for ever.
      commitBytes += QueueEntry.OWN_BYTES;
      if (isTooLargeToCommit()) revoke(tooLargeToCommit());
    } else if (claim.wasReturned()) {
      // Committing the rest would confirm work on a message that another consumer will do again.
      markRollbackOnly(
          new BrokerException(
              Reason.CLOSED,
              "A message acknowledged in this transaction had gone back to its queue, so the transaction was rolled back. Try it again."));
    }
  }

  public void write(Change.ToRecord change) {
    reserve(
        change instanceof Change.PutRecord put
            ? put.record().value().length + (long) ACK_BYTES
            : ACK_BYTES);
    records.add(change);
  }

  public void replace(Change.ToRecord written, Change.ToRecord change) {
    records.remove(written);
    write(change);
  }

  /** From now on it can only roll back. */
  public void markRollbackOnly(BrokerException cause) {
    if (rollbackCause == null) rollbackCause = cause;
    dropSends();
  }

  /** Why its commit must wait. It does not wait for an address that it makes room in itself. */
  public BlockReason blockReason() {
    timed = false;
    List<Message> messages = messages();
    if (!idLookup.isAtHand(messages)) return BlockReason.READING_IDS;
    BlockReason found = BlockReason.NONE;
    Set<String> consumedFrom = flow.mayBlock() ? consumedFrom() : Set.of();
    for (Message message : messages) {
      BlockReason obstacle = flow.blockReason(message, consumedFrom);
      if (obstacle == BlockReason.BROKER_NOT_READY) return obstacle;
      if (obstacle.isFullAddress() && addressesWithRoom.contains(message.header().address()))
        continue;
      if (obstacle.compareTo(found) > 0) found = obstacle;
    }
    return found;
  }

  /**
   * Makes everything take effect in the current commit.
   *
   * @throws BrokerException after rolling back
   */
  public void commit() {
    checkCommittable();
    sends.forEach(transactions.intake()::route);
    acks.forEach(UnsettledEntry::commit);
    records.forEach(transactions.context().log()::add);
    finish();
  }

  public void rollBack() {
    dropSends();
    acks.forEach(claim -> claim.rollBack(!excused));
    finish();
  }

  public List<Message> messages() {
    return sends.stream().map(Admitted::message).toList();
  }

  /** The entries that a commit would remove. */
  public List<QueueEntry> acknowledged() {
    return acks.stream().map(UnsettledEntry::entry).filter(Objects::nonNull).toList();
  }

  public void forecastRollback(CloseForecast forecast) {
    acks.forEach(forecast::rollsBack);
  }

  /** From now on its rollback counts as no failed delivery. */
  public void excuse() {
    excused = true;
  }

  /** Rolls it back for a reason that is not its messages' fault. */
  public void revoke(BrokerException cause) {
    excuse();
    markRollbackOnly(cause);
    rollBack();
  }

  public boolean isEmpty() {
    return sends.isEmpty() && acks.isEmpty();
  }

  /** Rolls back, and throws, if a commit would fail. */
  void checkCommittable() {
    if (rollbackCause == null && transactions.duplicateIds().anyIn(messages())) {
      rollbackCause =
          new BrokerException(
              Reason.DUPLICATE_ID,
              "A message in this transaction has a duplicate id that was seen before, so the whole transaction was rolled back. If this was a resend, the first attempt had succeeded.");
    }
    try {
      flow.checkRoomFor(messages(), this::consumedFrom);
    } catch (BrokerException full) {
      markRollbackOnly(full);
    }
    BrokerException cause = rollbackCause;
    if (cause == null) return;
    rollBack();
    throw cause;
  }

  /** Lets go of everything, which has been committed, rolled back or prepared. */
  void finish() {
    timed = false;
    idLookup.close();
    sends.clear();
    acks.forEach(UnsettledEntry::leaveTransaction);
    acks.clear();
    records.clear();
    memory.charge(MemoryUse.TRANSACTIONS, -bytes);
    bytes = 0;
    commitBytes = 0;
  }

  boolean isTimedOut() {
    return rollbackCause != null && rollbackCause.reason() == Reason.TRANSACTION_TIMED_OUT;
  }

  /** Whether it can only roll back, and has nothing left to give back. */
  boolean isSpent() {
    return rollbackCause != null && acks.isEmpty();
  }

  void startTimer() {
    if (timed || timeoutMs <= 0) return;
    timed = true;
    beganAtNanos = transactions.context().loop().nanoTime();
  }

  void rollBackIfOverdue(long nowNanos) {
    if (!timed || TimeUnit.NANOSECONDS.toMillis(nowNanos - beganAtNanos) < timeoutMs) return;
    markRollbackOnly(
        new BrokerException(
            Reason.TRANSACTION_TIMED_OUT,
            "The transaction was rolled back after %d ms without a commit. Commit sooner, or raise transaction-timeout."
                .formatted(timeoutMs)));
    rollBack();
  }

  private Set<String> consumedFrom() {
    return acknowledged().stream()
        .map(entry -> entry.queue().definition().address())
        .collect(Collectors.toSet());
  }

  private void reserve(long more) {
    if (memory.usedBytes(MemoryUse.TRANSACTIONS) + more > memory.shareBytes(MemoryUse.TRANSACTIONS))
      throw new BrokerException(
          Reason.LIMIT_EXCEEDED,
          "Open transactions may hold %d bytes together, and this one has %d. Commit more often, or raise global-max-size, of which they get half."
              .formatted(memory.shareBytes(MemoryUse.TRANSACTIONS), bytes + more));
    charge(more);
  }

  private boolean isTooLargeToCommit() {
    return commitBytes > Math.max(LEAST_COMMIT_BYTES, memory.shareBytes(MemoryUse.TRANSACTIONS));
  }

  private static BrokerException tooLargeToCommit() {
    return new BrokerException(
        Reason.LIMIT_EXCEEDED,
        "This transaction acknowledges so many messages, or sends to so many subscriptions, that its commit would take over half of global-max-size. Commit more often, or raise that.");
  }

  private void charge(long more) {
    startTimer();
    bytes += more;
    memory.charge(MemoryUse.TRANSACTIONS, more);
  }

  private void dropSends() {
    long freed = 0;
    for (Message message : messages()) {
      freed += QueueEntry.footprint(message);

      LargeBody large = message.largeBody();
      if (large != null) transactions.context().log().add(new Change.DropChunks(large.id()));
    }
    sends.clear();
    bytes -= freed;
    memory.charge(MemoryUse.TRANSACTIONS, -freed);
  }
}
