package io.letomq.jdbc.internal.upkeep;

import io.letomq.jdbc.internal.database.Database;
import io.letomq.jdbc.internal.database.StoreClock;
import io.letomq.jdbc.internal.write.Committer;
import io.letomq.jdbc.internal.write.StoreHealth;
import io.letomq.jdbc.spi.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One thread and connection that take turns at watching what others do in a shared database. */
public final class DatabaseMonitor {
  /** One short look. If a lock is in the way, it is left for its next turn. */
  public interface Watch {
    void check(Connection connection) throws SQLException;
  }

  private static final Logger LOG = LoggerFactory.getLogger(DatabaseMonitor.class);
  private static final int RECONNECT_MS = 500;

  private final Database database;
  private final Committer committer;
  private final StoreHealth.ReadWatch health;
  private final List<Scheduled> watches = new ArrayList<>();
  private volatile @Nullable Connection connection;

  private static final class Scheduled {
    final Watch watch;
    final long periodMs;
    long dueMs = StoreClock.SYSTEM.millis();

    Scheduled(Watch watch, long periodMs) {
      this.watch = watch;
      this.periodMs = periodMs;
    }
  }

  public DatabaseMonitor(Database database, Committer committer) {
    this.database = database;
    this.committer = committer;
    health = committer.health().watchRead();
  }

  /** Call it before {@link #run}. */
  public void every(long periodMs, Watch watch) {
    watches.add(new Scheduled(watch, periodMs));
  }

  /** Call it once the committer has ended. */
  public void abort() {
    Jdbc.abort(connection);
  }

  public void run() throws InterruptedException {
    for (; !committer.ended().isDone(); Thread.sleep(RECONNECT_MS)) {
      try (Connection own = database.dialect().connect()) {
        connection = own;
        while (!committer.ended().isDone()) takeTurns(own);
      } catch (SQLException error) {
        if (!database.errors().mayPass(error)) throw database.errors().explain(error);
        if (!committer.ended().isDone()) health.failed(error);
        LOG.debug("The monitor lost its connection", error);
      }
    }
  }

  private void takeTurns(Connection own) throws SQLException, InterruptedException {
    long nextMs = Long.MAX_VALUE;
    for (Scheduled each : watches) {
      if (each.dueMs <= StoreClock.SYSTEM.millis()) {
        database.unlessBlocked(
            own,
            () -> {
              each.watch.check(own);
              return true;
            });
        each.dueMs = StoreClock.SYSTEM.millis() + each.periodMs;
      }
      nextMs = Math.min(nextMs, each.dueMs);
    }
    health.succeeded();
    Thread.sleep(Math.max(1, nextMs - StoreClock.SYSTEM.millis()));
  }
}
