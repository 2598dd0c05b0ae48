package io.letomq.jdbc;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Has the database free the rows of consumed messages while they are still in its cache. Left to
 * its own pace, it would grow a busy table by a minute's traffic and write all of that to disk.
 * Nothing depends on this: whatever it misses, the database frees later.
 */
final class Reclaimer {
  private static final Logger LOG = LoggerFactory.getLogger(Reclaimer.class);
  static final int WORTHWHILE_REMOVALS = 10_000;
  private static final long PAUSE_MS = 250;

  /**
   * A round reads the whole index of a deep queue, so it gets one part in this many of the time.
   */
  private static final int TIME_SHARE = 20;

  private final Dialect dialect;
  private final Committer committer;
  private final Thread thread = Futures.daemon("reclaim", this::run);
  private volatile @Nullable Connection connection;

  Reclaimer(Dialect dialect, Committer committer) {
    this.dialect = dialect;
    this.committer = committer;
  }

  void start() {
    thread.start();
  }

  void stop() {
    thread.interrupt();
    Database.abort(connection);
  }

  private void run() {
    try {
      for (long reclaimed = 0; !committer.ended().isDone(); Thread.sleep(PAUSE_MS)) {
        long removed = committer.removedEntries();
        if (removed - reclaimed < WORTHWHILE_REMOVALS) continue;
        long beganNanos = System.nanoTime();
        if (reclaim()) reclaimed = removed;
        NANOSECONDS.sleep((System.nanoTime() - beganNanos) * TIME_SHARE);
      }
    } catch (InterruptedException stopped) {
      // The store is closed.
    } finally {
      Database.discard(connection);
    }
  }

  private boolean reclaim() {
    try {
      Connection own = connection;
      if (own == null) connection = own = dialect.connect();
      dialect.reclaim(own);
      return true;
    } catch (SQLException error) {
      LOG.debug("The database did not free consumed rows", error);
      Database.discard(connection);
      connection = null;
      return false;
    }
  }
}
