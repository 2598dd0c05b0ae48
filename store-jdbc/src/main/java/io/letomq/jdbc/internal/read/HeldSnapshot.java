package io.letomq.jdbc.internal.read;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.letomq.core.store.StoreException;
import io.letomq.core.store.StoreSnapshot;
import io.letomq.jdbc.internal.database.Database;
import io.letomq.jdbc.internal.database.Futures;
import io.letomq.jdbc.internal.database.LockSet;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jooq.DSLContext;

/**
 * One read-only transaction that answers many reads, on a connection of the pool. It cannot be
 * resumed, so any error ends it. It also ends as soon as another session waits for it.
 */
public final class HeldSnapshot implements Reads {
  private static final int TIMEOUT_MS = 60_000;

  /** Commits queue behind maintenance that waits for this transaction, so it looks often. */
  private static final long WATCH_MS = 500;

  private static final Database.Work<Boolean> WAKE_UP = (sql, connection) -> true;

  private final Database database;
  private final ReadPool pool;
  private final BooleanSupplier isDiskFull;
  private final BlockingQueue<Database.Work<?>> reads = new LinkedBlockingQueue<>();
  private final Set<Consumer<StoreException>> unanswered = ConcurrentHashMap.newKeySet();
  private final CompletableFuture<StoreException> ended = new CompletableFuture<>();

  public HeldSnapshot(Database database, ReadPool pool, BooleanSupplier isDiskFull) {
    this.database = database;
    this.pool = pool;
    this.isDiskFull = isDiskFull;
  }

  /** Connects at once, and takes the snapshot when the future completes. */
  public void begin(CompletableFuture<Void> point) {
    Futures.daemon("snapshot", () -> run(point)).start();
  }

  /** Every table is locked already. */
  @Override
  public <T> CompletableFuture<T> read(LockSet tables, Database.Work<T> work) {
    CompletableFuture<T> result = new CompletableFuture<>();
    Consumer<StoreException> abort = result::completeExceptionally;
    unanswered.add(abort);
    result.whenComplete((found, failure) -> unanswered.remove(abort));
    if (ended.isDone()) result.completeExceptionally(ended.join());
    else reads.add((sql, connection) -> result.complete(work.run(sql, connection)));
    return result;
  }

  /** Reads fail with the first cause. */
  public void end(StoreException cause) {
    ended.complete(cause);
    unanswered.forEach(abort -> abort.accept(ended.join()));
    reads.add(WAKE_UP);
  }

  private void run(CompletableFuture<Void> point) {
    try (Connection connection = pool.borrow()) {
      connection.setNetworkTimeout(Runnable::run, TIMEOUT_MS);
      Futures.await(point);
      if (!pool.beginCurrentSnapshot(connection, LockSet.CONTENTS))
        throw new SQLException("it lacks this node's latest commit");
      database.finish(connection, this::serve);
    } catch (SQLException error) {
      end(
          new StoreException(
              StoreException.Problem.FAILED,
              "The copy of %s broke off: %s Try again."
                  .formatted(database, database.errors().diagnose(error)),
              error));
    } catch (StoreException cause) {
      end(cause);
    } catch (InterruptedException | RuntimeException | Error failure) {
      end(database.errors().unreadable(failure));
    }
  }

  private boolean serve(DSLContext sql, Connection connection) throws SQLException {
    long watchedAtNanos = System.nanoTime();
    while (!ended.isDone()) {
      nextRead().run(sql, connection);
      if (System.nanoTime() - watchedAtNanos < MILLISECONDS.toNanos(WATCH_MS)) continue;
      watchedAtNanos = System.nanoTime();
      giveWayIfInTheWay(connection);
    }
    return true;
  }

  private Database.Work<?> nextRead() {
    try {
      return Optional.<Database.Work<?>>ofNullable(reads.poll(WATCH_MS, MILLISECONDS))
          .orElse(WAKE_UP);
    } catch (InterruptedException impossible) {
      throw new IllegalStateException(impossible);
    }
  }

  private void giveWayIfInTheWay(Connection connection) throws SQLException {
    if (isDiskFull.getAsBoolean()) end(StoreSnapshot.diskIsFull());
    Optional<String> waiter = database.dialect().locks().waiter(connection);
    if (waiter.isEmpty()) return;
    end(
        new StoreException(
            StoreException.Problem.FAILED,
            "The copy of %s gave way to %s, which was waiting for it. Try again when that maintenance has ended."
                .formatted(database, waiter.get())));
  }
}
