package io.letomq.jdbc.internal.mariadb;

import io.letomq.jdbc.spi.ClaimProbe;
import io.letomq.jdbc.spi.OutboxProbe;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Follows what applications acknowledge in SQL, and deletes old receipts. The script V1 has the
 * tables.
 */
final class MariaDbClaims implements ClaimProbe {
  /** A view here. {@link MariaDbCommit} writes to the tables behind it. */
  static final String CLAIMS = "store_claims";

  /** MariaDB would turn a list of a thousand into a join, and might then scan. */
  private static final int SLICE = 900;

  /** Twice the age from which acknowledge asks for the horizon. */
  private static final String OLD =
      "select id, commit_n from store_drained_receipts where drained_at < utc_timestamp(6) - interval 2 minute order by drained_at limit "
          + SLICE;

  private final RowWatch rows = new RowWatch(CLAIMS, "store_undrained_receipts");
  private long dueNanos = System.nanoTime();

  @Override
  public OutboxProbe.Progress progress(Connection connection) throws SQLException {
    // Only the monitor's thread asks outside a transaction.
    if (connection.getAutoCommit() && System.nanoTime() - dueNanos >= 0) {
      boolean hasMore = deleteOldReceipts(connection) + deleteUnconfirmed(connection) > SLICE / 2;
      dueNanos = System.nanoTime() + (hasMore ? 0 : TimeUnit.SECONDS.toNanos(1));
    }
    return rows.progress(connection);
  }

  /** Waits for no application: what one has locked is left for later. Returns how many went. */
  private static int deleteOldReceipts(Connection connection) throws SQLException {
    List<List<String>> old = MariaDbSql.rows(connection, OLD);
    if (old.isEmpty()) return 0;
    long horizon = old.stream().mapToLong(row -> Long.parseLong(row.get(1))).max().orElseThrow();
    String lock = "start transaction; select id from store_receipt_horizon for update skip locked";
    if (MariaDbSql.number(connection, lock) == 0) {
      MariaDbSql.execute(connection, "rollback");
      return 0;
    }
    List<String> free = lockFree(connection, old.stream().map(row -> row.get(0)).toList());
    MariaDbSql.execute(
        connection,
        "update store_receipt_horizon set commit_n = greatest(commit_n, %d); %s; %s; commit"
            .formatted(
                horizon,
                deletionOf(free),
                MariaDbSql.deletion("store_drained_receipts", "primary", "id", free)));
    return free.size();
  }

  /** A provisional receipt that was committed is from a cancelled call, and is never confirmed. */
  private int deleteUnconfirmed(Connection connection) throws SQLException {
    List<String> ids = rows.candidates(connection, "provisional", SLICE);
    if (ids.isEmpty()) return 0;
    MariaDbSql.execute(connection, "start transaction");
    List<String> free = lockFree(connection, ids);
    MariaDbSql.execute(connection, deletionOf(free) + "; commit");
    return free.size();
  }

  private static List<String> lockFree(Connection connection, List<String> ids)
      throws SQLException {
    return MariaDbSql.column(
        connection,
        "select id from store_receipts force index (store_receipts_id) where id in (%s) for update skip locked"
            .formatted(String.join(",", ids)));
  }

  private static String deletionOf(List<String> ids) {
    return MariaDbSql.deletion("store_receipts", "store_receipts_id", "id", ids);
  }
}
