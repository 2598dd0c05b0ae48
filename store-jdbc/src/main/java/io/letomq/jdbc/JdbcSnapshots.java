package io.letomq.jdbc;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.letomq.core.message.MessageFormats;
import io.letomq.core.store.Depth;
import io.letomq.core.store.Recovered;
import io.letomq.core.store.StoreException;
import io.letomq.core.store.StoreSnapshot;
import io.letomq.jdbc.internal.database.Database;
import io.letomq.jdbc.internal.database.LockSet;
import io.letomq.jdbc.internal.lease.LeaseTerm;
import io.letomq.jdbc.internal.read.HeldSnapshot;
import io.letomq.jdbc.internal.read.ReadPool;
import io.letomq.jdbc.internal.read.Recovery;
import io.letomq.jdbc.internal.write.Committer;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Takes the store's snapshots, one at a time, each between two commits. */
final class JdbcSnapshots {
  /** How long later commits may wait for a snapshot, once the earlier ones are durable. */
  private static final long MAX_HOLD_MS = 1500;

  private final Database database;
  private final Committer committer;
  private final CommitGate gate;
  private final ReadPool readers;
  private final Recovery recovery;
  private final MessageFormats formats;
  private final AtomicReference<@Nullable HeldSnapshot> current = new AtomicReference<>();

  JdbcSnapshots(
      Database database,
      Committer committer,
      CommitGate gate,
      ReadPool readers,
      Recovery recovery,
      MessageFormats formats) {
    this.database = database;
    this.committer = committer;
    this.gate = gate;
    this.readers = readers;
    this.recovery = recovery;
    this.formats = formats;
    committer.ended().thenAccept(this::end);
  }

  CompletableFuture<StoreSnapshot> take(BooleanSupplier isDiskFull) {
    if (committer.ended().isDone()) return CompletableFuture.failedFuture(committer.ended().join());
    HeldSnapshot held = new HeldSnapshot(database, readers, isDiskFull);
    if (!current.compareAndSet(null, held))
      return CompletableFuture.failedFuture(StoreSnapshot.anotherIsOpen());
    CompletableFuture<Void> drained = gate.close();
    CompletableFuture<LeaseTerm> taken =
        held.read(LockSet.LEASE, (sql, unused) -> committer.term().frozen());
    drained.thenRunAsync(
        () -> {
          if (!taken.isDone()) held.end(tooSlow());
        },
        CompletableFuture.delayedExecutor(MAX_HOLD_MS, MILLISECONDS, Runnable::run));
    CompletableFuture<StoreSnapshot> snapshot =
        taken
            .whenComplete((term, failure) -> gate.open())
            .thenCompose(
                term ->
                    held.<StoreSnapshot>read(
                        LockSet.CONTENTS,
                        (sql, unused) -> new Open(held, term, recovery.read(sql, true))))
            .whenComplete(
                (open, failure) -> {
                  if (failure != null) current.compareAndSet(held, null);
                });
    held.begin(drained);
    return snapshot;
  }

  /** Also lets the commits go on that wait for it. */
  void end(StoreException cause) {
    HeldSnapshot held = current.get();
    if (held != null) held.end(cause);
  }

  private StoreException tooSlow() {
    return new StoreException(
        StoreException.Problem.FAILED,
        "No snapshot of %s could be had within %d ms, and clients must not wait longer. Try again when the database is less busy."
            .formatted(database, MAX_HOLD_MS));
  }

  private final class Open extends TableReader implements StoreSnapshot {
    private final HeldSnapshot held;
    private final Set<Long> stagedBodies;
    private final Recovered summary;

    Open(HeldSnapshot held, LeaseTerm term, Recovered summary) {
      super(database, held, term, formats);
      this.held = held;
      this.summary = summary;
      stagedBodies = term.stagedBodies();
    }

    @Override
    public Recovered summary() {
      return summary;
    }

    @Override
    public CompletableFuture<Map<Long, Depth>> census() {
      return held.read(LockSet.ENTRIES, (sql, unused) -> recovery.count(sql));
    }

    @Override
    public Set<Long> stagedBodies() {
      return stagedBodies;
    }

    @Override
    public void close() {
      held.end(StoreSnapshot.closed());
      current.compareAndSet(held, null);
    }
  }
}
