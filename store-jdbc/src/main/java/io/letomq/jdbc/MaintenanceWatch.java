package io.letomq.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows a lock on the store's tables, for a node that waits for the lease. */
final class MaintenanceWatch {
  private static final Logger LOG = LoggerFactory.getLogger(MaintenanceWatch.class);

  private final Database database;
  private final Dialect dialect;
  private final Node node;
  private boolean underWay;
  private List<Dialect.Writer> writers = List.of();
  private long writersSeenAtNanos;

  MaintenanceWatch(Database database, Node node) {
    this.database = database;
    this.node = node;
    dialect = database.dialect();
  }

  /**
   * Whether commits are locked out, or were until just now.
   *
   * @param suspected whether there is a new reason to look
   */
  boolean holdsUpCommits(Connection connection, boolean suspected) throws SQLException {
    if (!underWay && !suspected) return false;
    if (database.isUnderMaintenance(connection)) {
      wasBlocked(connection);
      return true;
    }
    boolean hasJustEnded = underWay;
    if (hasJustEnded) LOG.info("The tables of {} are no longer locked", database);
    underWay = false;
    return hasJustEnded;
  }

  /**
   * Maintenance may itself be queued behind a commit that has stalled, and would then never end. So
   * a commit that stays for a whole lease is evicted, as at any other time.
   */
  void wasBlocked(Connection connection) throws SQLException {
    if (!underWay) {
      LOG.warn(
          "Another session has locked the tables of {}, so no node can take over until it ends",
          database);
      underWay = true;
    } else if (System.nanoTime() - writersSeenAtNanos < node.leaseNanos()) {
      return;
    }
    List<Dialect.Writer> before = writers;
    writers = dialect.writers(connection);
    writersSeenAtNanos = System.nanoTime();
    for (Dialect.Writer writer : writers) {
      if (before.contains(writer)) dialect.evict(connection, writer);
    }
  }
}
