package io.letomq.jdbc.internal.upkeep;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.letomq.jdbc.internal.database.Futures;
import io.letomq.jdbc.internal.write.Committer;
import io.letomq.jdbc.spi.Dialect;
import io.letomq.jdbc.spi.Vacuuming;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Has the database free the rows of consumed messages while they are still in its cache. Left to
 * its own pace, it would grow a busy table by a minute's traffic and write all of that to disk.
 * Nothing depends on this: whatever it misses, the database frees later.
 */
public final class Vacuumer {
  static final int WORTHWHILE_REMOVALS = 10_000;

  private static final Logger LOG = LoggerFactory.getLogger(Vacuumer.class);
  private static final long PAUSE_MS = 250;

  /** A change of the schema waits for a round, and commits wait behind that. */
  private static final int ROUND_TIMEOUT_SECONDS = 2;

  /**
   * A round reads the whole index of a deep queue, so it gets one part in this many of the time.
   */
  private static final int TIME_SHARE = 20;

  private final Dialect dialect;
  private final Committer committer;
  private final Vacuuming vacuuming;
  private volatile @Nullable Statement statement;

  /** The committer's count of removed entries when the last round began. */
  private long removalsSeen;

  private long restNanos;

  public Vacuumer(Dialect dialect, Vacuuming vacuuming, Committer committer) {
    this.vacuuming = vacuuming;
    this.dialect = dialect;
    this.committer = committer;
  }

  /** Does not wait, since the network may be silent. */
  public void cancel() {
    Futures.daemon("cancel", this::cancelRound).start();
  }

  public void run() throws InterruptedException {
    do awaitRemovals();
    while (vacuumOnNewConnection());
    LOG.info("This role does not own the store's tables, so only the database will vacuum them");
  }

  /** Goes on until a round fails, and says whether it is worth trying again. */
  private boolean vacuumOnNewConnection() throws InterruptedException {
    try (Connection connection = dialect.connect();
        Statement own = connection.createStatement()) {
      Optional<String> sql = vacuuming.vacuumSql(connection);
      if (sql.isEmpty()) return false;
      own.setQueryTimeout(ROUND_TIMEOUT_SECONDS);
      statement = own;
      for (; !Thread.currentThread().isInterrupted(); awaitRemovals()) runRound(own, sql.get());
    } catch (SQLException error) {
      LOG.debug("The database did not free consumed rows", error);
    }
    return true;
  }

  private void runRound(Statement own, String sql) throws SQLException {
    long beganNanos = System.nanoTime();
    try {
      own.execute(sql);
    } finally {
      restNanos = (System.nanoTime() - beganNanos) * TIME_SHARE;
    }
  }

  private void awaitRemovals() throws InterruptedException {
    NANOSECONDS.sleep(restNanos);
    do Thread.sleep(PAUSE_MS);
    while (committer.removedEntries() - removalsSeen < WORTHWHILE_REMOVALS);
    removalsSeen = committer.removedEntries();
  }

  private void cancelRound() {
    Statement running = statement;
    try {
      if (running != null) running.cancel();
    } catch (SQLException error) {
      LOG.debug("A round could not be cancelled", error);
    }
  }
}
