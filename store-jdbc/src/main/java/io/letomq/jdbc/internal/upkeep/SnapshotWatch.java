package io.letomq.jdbc.internal.upkeep;

import io.letomq.jdbc.internal.database.StoreClock;
import io.letomq.jdbc.spi.Vacuuming;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Warns when one snapshot has long kept the database from freeing rows. */
public final class SnapshotWatch implements DatabaseMonitor.Watch {
  public static final long PERIOD_MS = 5000;

  private static final Logger LOG = LoggerFactory.getLogger(SnapshotWatch.class);

  private final Vacuuming vacuuming;
  private final String store;
  private final long warningMs;
  private String holder = "";
  private long seenAtMs;
  private boolean reported;
  private volatile long ageMs;

  public SnapshotWatch(Vacuuming vacuuming, String store, long warningMs) {
    this.vacuuming = vacuuming;
    this.store = store;
    this.warningMs = warningMs;
  }

  /** For how long the same snapshot has been the database's oldest. */
  public Map<String, Long> readings() {
    return Map.of("oldest_snapshot_age_seconds", ageMs / 1000);
  }

  @Override
  public void check(Connection connection) throws SQLException {
    long nowMs = StoreClock.SYSTEM.millis();
    String oldest = vacuuming.oldestSnapshot(connection).orElse("");
    if (oldest.isEmpty() || !oldest.equals(holder)) {
      holder = oldest;
      seenAtMs = nowMs;
      reported = false;
    } else if (!reported && nowMs - seenAtMs >= warningMs) {
      reported = true;
      LOG.warn(
          "An old snapshot has been held for over {} s by {}. Until it ends, vacuum cannot free the rows of consumed messages, and {} keeps growing.",
          (nowMs - seenAtMs) / 1000,
          holder.replaceAll("\\p{Cntrl}", "?"),
          store);
    }
    ageMs = nowMs - seenAtMs;
  }
}
