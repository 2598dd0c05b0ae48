package io.letomq.jdbc.internal.mariadb;

import io.letomq.jdbc.spi.OutboxProbe;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Finds the first row of a table that applications add to and the broker drains. Drained rows stay
 * in the way for a while, so the search starts at a floor that follows the ids. The few rows below
 * it, as those of an open transaction, are looked up one by one.
 */
final class RowWatch {
  /** Far longer than the time between taking an id and writing its row. */
  private static final long LAG_NANOS = TimeUnit.SECONDS.toNanos(2);

  /** A search from the start finds what came by other means, and follows a restored server. */
  private static final int RESTART_EVERY = 30;

  private static final int MOST_STRAGGLERS = 100;
  private static final String EVERYWHERE = "id > 0";

  private final String table;
  private final String candidates;
  private final AtomicLong highestSeen = new AtomicLong();
  private volatile String possible = EVERYWHERE;
  private long nextFloor;
  private long raisedNanos = System.nanoTime();
  private int raises;

  RowWatch(String table) {
    this(table, table);
  }

  /** The candidates are the table's rows, and those that an update may yet bring into it. */
  RowWatch(String table, String candidates) {
    this.table = table;
    this.candidates = candidates;
  }

  OutboxProbe.Progress progress(Connection connection) throws SQLException {
    // Only the monitor's thread asks outside a transaction.
    if (connection.getAutoCommit() && System.nanoTime() - raisedNanos >= LAG_NANOS)
      raiseFloor(connection);
    long first = MariaDbSql.number(connection, ids(table, possible, 1));
    highestSeen.accumulateAndGet(first, Math::max);
    return OutboxProbe.Progress.ofFirstRow(first);
  }

  /** The ids of the first committed candidates that meet a condition. */
  List<String> candidates(Connection connection, String condition, int limit) throws SQLException {
    return MariaDbSql.column(connection, ids(candidates, possible + " and " + condition, limit));
  }

  private void raiseFloor(Connection connection) throws SQLException {
    long seen = highestSeen.get();
    String where =
        (++raises % RESTART_EVERY == 0 ? EVERYWHERE : possible) + " and id <= " + nextFloor;
    List<String> below =
        MariaDbSql.column(
            connection, MariaDbSql.withUncommitted(ids(candidates, where, MOST_STRAGGLERS)));
    String floor =
        below.size() < MOST_STRAGGLERS ? String.valueOf(nextFloor) : below.get(below.size() - 1);
    possible =
        "(id > " + floor + (below.isEmpty() ? ")" : " or id in (" + String.join(",", below) + "))");
    nextFloor = seen;
    raisedNanos = System.nanoTime();
  }

  private static String ids(String table, String where, int limit) {
    return "select id from " + table + " where " + where + " order by id limit " + limit;
  }
}
