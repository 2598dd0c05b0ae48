package io.letomq.jdbc.internal.read;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import io.letomq.jdbc.internal.database.Database;
import io.letomq.jdbc.internal.database.Futures;
import io.letomq.jdbc.internal.database.LockSet;
import io.letomq.jdbc.internal.lease.LeaseTerm;
import io.letomq.jdbc.internal.write.Committer;
import io.letomq.jdbc.internal.write.StoreHealth;
import io.letomq.jdbc.spi.Dialect;
import io.letomq.jdbc.spi.DialectDataSource;
import io.letomq.migrations.schema.Sql;
import java.sql.Connection;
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
public final class ReadPool implements Reads {
  private static final Logger LOG = LoggerFactory.getLogger(ReadPool.class);
  private static final int TIMEOUT_MS = 10_000;
  private static final int MOST_DOUBLINGS = 5;
  private static final long RETRY_MS = 100;

  private final Database database;
  private final Committer committer;
  private final ExecutorService threads;
  private final HikariDataSource pool;
  private final String currentCheck;

  public ReadPool(Database database, Committer committer, int connections) {
    this.database = database;
    this.committer = committer;
    threads = Executors.newFixedThreadPool(connections, job -> Futures.daemon("read", job));
    currentCheck =
        "select 1 from %1$s.store_owner where epoch = ? and owner_token = ? and exists (select 1 from %1$s.store_commits where n >= ?)"
            .formatted(database.dialect().schema().quoted());
    HikariConfig config = new HikariConfig();
    config.setDataSource(new DialectDataSource(database.dialect()));
    config.setPoolName("leto-jdbc");
    config.setMaximumPoolSize(connections);
    config.setMinimumIdle(0);
    // A session that works is worth keeping, since the next login may be refused.
    config.setMaxLifetime(0);
    config.setInitializationFailTimeout(-1);
    config.setConnectionTimeout(1000);
    config.setValidationTimeout(500);
    pool = new HikariDataSource(config);
  }

  public Map<String, Long> readings() {
    var counts = pool.getHikariPoolMXBean();
    Map<String, Long> readings = new HashMap<>(committer.health().readings());
    readings.put("pool_active_connections", (long) counts.getActiveConnections());
    readings.put("pool_idle_connections", (long) counts.getIdleConnections());
    readings.put("pool_waiting_threads", (long) counts.getThreadsAwaitingConnection());
    return readings;
  }

  @Override
  public <T> CompletableFuture<T> read(LockSet tables, Database.Work<T> work) {
    return new Read<>(tables, work, committer.health().watchRead()).enqueue();
  }

  /** For a read that no client waits for, so that its delay is no matter for the node's health. */
  public <T> CompletableFuture<T> readInBackground(LockSet tables, Database.Work<T> work) {
    return new Read<>(tables, work, null).enqueue();
  }

  /**
   * Starts a snapshot on a connection with auto-commit off, and says whether it is current. A page
   * from a server that lags would come back short, and move a cursor past messages.
   */
  boolean beginCurrentSnapshot(Connection connection, LockSet tables) throws SQLException {
    LeaseTerm term = committer.term();
    long expected = committer.lastCommit();
    connection.setAutoCommit(false);
    database.dialect().beginSnapshot(connection, tables.in(database.dialect(), term.hasClaims()));
    return !Sql.query(connection, currentCheck, row -> true, term.epoch(), term.token(), expected)
        .isEmpty();
  }

  /** The other reads do without it until it is closed. */
  Connection borrow() throws SQLException {
    return pool.getConnection();
  }

  /** Call it once the committer has ended. */
  public void close() {
    threads.shutdown();
    pool.close();
  }

  /** One that fails goes behind the others, so that a locked table holds up only its own reads. */
  private final class Read<T> {
    private final CompletableFuture<T> result = new CompletableFuture<>();
    private final LockSet tables;
    private final Database.Work<T> work;
    private final StoreHealth.@Nullable ReadWatch watch;
    private int doublings;

    Read(LockSet tables, Database.Work<T> work, StoreHealth.@Nullable ReadWatch watch) {
      this.tables = tables;
      this.work = work;
      this.watch = watch;
    }

    CompletableFuture<T> enqueue() {
      try {
        threads.execute(this::run);
      } catch (RejectedExecutionException closed) {
        result.completeExceptionally(committer.ended().join());
      }
      return result;
    }

    private void run() {
      try {
        if (committer.ended().isDone()) result.completeExceptionally(committer.ended().join());
        else if (!tryOnce()) Thread.sleep(RETRY_MS);
      } catch (InterruptedException | RuntimeException | Error failure) {
        committer.lose(database.errors().unreadable(failure));
      }
      if (!result.isDone()) enqueue();
    }

    private boolean tryOnce() {
      SQLException cause;
      try {
        if (readIfCurrent()) {
          if (watch != null) watch.succeeded();
          return true;
        }
        cause = new SQLException("it lacks this node's latest commit");
        // The others lead to the same server.
        pool.getHikariPoolMXBean().softEvictConnections();
      } catch (SQLTransientConnectionException poolTimedOut) {
        cause = poolTimedOut.getCause() instanceof SQLException why ? why : poolTimedOut;
      } catch (SQLException error) {
        LOG.debug("A read failed", error);
        if (!database.errors().mayPass(error)) committer.lose(database.errors().explain(error));
        if (database.errors().classify(error) == Dialect.Fault.TRANSIENT) {
          // Longer each time, so that a read that is only slow ends one day.
          doublings = Math.min(doublings + 1, MOST_DOUBLINGS);
          pool.getHikariPoolMXBean().softEvictConnections();
        }
        cause = error;
      }
      if (watch != null && !committer.ended().isDone()) watch.failed(cause);
      return false;
    }

    private boolean readIfCurrent() throws SQLException {
      T found;
      try (Connection connection = pool.getConnection()) {
        connection.setNetworkTimeout(Runnable::run, TIMEOUT_MS << doublings);
        if (!beginCurrentSnapshot(connection, tables)) return false;
        found = database.finish(connection, work);
      }
      result.complete(found);
      return true;
    }
  }
}
