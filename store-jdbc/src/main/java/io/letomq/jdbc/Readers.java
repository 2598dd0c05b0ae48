package io.letomq.jdbc;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs reads on a few threads and a pool. Each sees one snapshot that holds every commit so far,
 * and is tried until it does.
 */
final class Readers {
  private static final Logger LOG = LoggerFactory.getLogger(Readers.class);
  private static final int THREADS = 3;
  private static final int TIMEOUT_MS = 10_000;
  private static final int MOST_DOUBLINGS = 5;
  private static final long RETRY_MS = 100;

  private final Database database;
  private final Committer committer;
  private final ExecutorService threads =
      Executors.newFixedThreadPool(THREADS, job -> Futures.daemon("read", job));
  private final HikariDataSource pool;
  private final String currentCheck;

  Readers(Database database, Committer committer) {
    this.database = database;
    this.committer = committer;
    currentCheck =
        "select 1 from %1$s.store_owner where epoch = ? and owner_token = ? and exists (select 1 from %1$s.store_commits where n >= ?)"
            .formatted(database.dialect().schema().quoted());
    HikariConfig config = new HikariConfig();
    config.setDataSource(new DialectDataSource(database.dialect()));
    config.setPoolName("leto-jdbc");
    config.setMaximumPoolSize(THREADS);
    config.setMinimumIdle(0);
    // A session that works is worth keeping, since the next login may be refused.
    config.setMaxLifetime(0);
    config.setInitializationFailTimeout(-1);
    config.setConnectionTimeout(1000);
    config.setValidationTimeout(500);
    pool = new HikariDataSource(config);
  }

  Map<String, Long> readings() {
    var counts = pool.getHikariPoolMXBean();
    Map<String, Long> readings = new HashMap<>(committer.health().readings());
    readings.put("pool_active_connections", (long) counts.getActiveConnections());
    readings.put("pool_idle_connections", (long) counts.getIdleConnections());
    readings.put("pool_waiting_threads", (long) counts.getThreadsAwaitingConnection());
    return readings;
  }

  <T> CompletableFuture<T> read(LockSet tables, Database.Work<T> work) {
    return submit(tables, work, committer.health().watchRead());
  }

  /** For a read that no client waits for, so that its delay is no matter for the node's health. */
  <T> CompletableFuture<T> readInBackground(LockSet tables, Database.Work<T> work) {
    return submit(tables, work, null);
  }

  private <T> CompletableFuture<T> submit(
      LockSet tables, Database.Work<T> work, StoreHealth.@Nullable ReadWatch watch) {
    CompletableFuture<T> result = new CompletableFuture<>();
    try {
      threads.execute(() -> complete(result, tables, work, watch));
    } catch (RejectedExecutionException closed) {
      result.completeExceptionally(committer.ended().join());
    }
    return result;
  }

  /**
   * Starts a snapshot on a connection with auto-commit off, and says whether it is current. A page
   * from a server that lags would come back short, and move a cursor past messages.
   */
  boolean beginCurrentSnapshot(Connection connection, LockSet tables) throws SQLException {
    long expected = committer.lastCommit();
    connection.setAutoCommit(false);
    database.dialect().beginSnapshot(connection, tables);
    try (PreparedStatement check = connection.prepareStatement(currentCheck)) {
      check.setLong(1, committer.tenure().epoch());
      check.setLong(2, committer.tenure().token());
      check.setLong(3, expected);
      try (ResultSet row = check.executeQuery()) {
        return row.next();
      }
    }
  }

  /** Call it once the committer has ended. */
  void close() {
    threads.shutdown();
    pool.close();
  }

  private <T> void complete(
      CompletableFuture<T> result,
      LockSet tables,
      Database.Work<T> work,
      StoreHealth.@Nullable ReadWatch watch) {
    try {
      for (int doublings = 0; !committer.ended().isDone(); Thread.sleep(RETRY_MS)) {
        try {
          if (attempt(result, tables, work, TIMEOUT_MS << doublings)) {
            if (watch != null) watch.succeeded();
            return;
          }
          if (watch != null) watch.failed(new SQLException("it lacks this node's latest commit"));
          // The others lead to the same server.
          pool.getHikariPoolMXBean().softEvictConnections();
        } catch (SQLTransientConnectionException poolTimedOut) {
          if (watch != null)
            watch.failed(poolTimedOut.getCause() instanceof SQLException why ? why : poolTimedOut);
        } catch (SQLException error) {
          LOG.debug("A read failed", error);
          if (!database.mayPass(error)) committer.lose(database.explain(error));
          else if (watch != null) watch.failed(error);
          if (database.dialect().classify(error) == Dialect.Fault.TRANSIENT) {
            // Longer each time, so that a read that is only slow ends one day.
            doublings = Math.min(doublings + 1, MOST_DOUBLINGS);
            pool.getHikariPoolMXBean().softEvictConnections();
          }
        }
      }
    } catch (InterruptedException | RuntimeException | Error failure) {
      committer.lose(database.unreadable(failure));
    }
    result.completeExceptionally(committer.ended().join());
  }

  /** False if the server is behind. */
  private <T> boolean attempt(
      CompletableFuture<T> result, LockSet tables, Database.Work<T> work, int timeoutMs)
      throws SQLException {
    try (Connection connection = pool.getConnection()) {
      connection.setNetworkTimeout(Runnable::run, timeoutMs);
      if (!beginCurrentSnapshot(connection, tables)) return false;
      result.complete(database.finish(connection, work));
      return true;
    }
  }
}
