package io.letomq.jdbc.internal.lease;

import io.letomq.jdbc.internal.database.StoreClock;
import io.letomq.jdbc.spi.LockControl;
import java.sql.SQLException;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows a lock on the store's tables, for a node that waits for the lease. */
final class MaintenanceWatch {
  private static final Logger LOG = LoggerFactory.getLogger(MaintenanceWatch.class);

  private final String store;
  private final StoreClock clock;
  private final LocalNode node;
  private boolean underWay;
  private List<LockControl.Writer> writers = List.of();
  private long writersSeenAtNanos;

  MaintenanceWatch(String store, LocalNode node, StoreClock clock) {
    this.store = store;
    this.node = node;
    this.clock = clock;
  }

  /**
   * Whether commits are locked out, or were until just now.
   *
   * @param suspected whether there is a new reason to look
   */
  boolean holdsUpCommits(LeaseSession session, boolean suspected) throws SQLException {
    if (!underWay && !suspected) return false;
    if (session.isUnderMaintenance()) {
      wasBlocked(session);
      return true;
    }
    boolean hasJustEnded = underWay;
    if (hasJustEnded) LOG.info("The tables of {} are no longer locked", store);
    underWay = false;
    return hasJustEnded;
  }

  /**
   * Maintenance may itself be queued behind a commit that has stalled, and would then never end. So
   * a commit that stays for a whole lease is evicted, as at any other time.
   */
  void wasBlocked(LeaseSession session) throws SQLException {
    if (!underWay) {
      LOG.warn(
          "Another session has locked the tables of {}, so no node can take over until it ends",
          store);
      underWay = true;
    } else if (clock.nanoTime() - writersSeenAtNanos < node.leaseNanos()) {
      return;
    }
    List<LockControl.Writer> before = writers;
    writers = session.writers();
    writersSeenAtNanos = clock.nanoTime();
    for (LockControl.Writer writer : writers) {
      if (before.contains(writer)) session.evict(writer);
    }
  }
}
