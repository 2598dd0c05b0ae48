package io.letomq.jdbc.internal.mariadb;

import io.letomq.jdbc.spi.OutboxProbe;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Finds the first row of a table that applications add to and the broker drains. InnoDB keeps
 * deleted rows for as long as any snapshot is old, so the search starts at a floor: the lowest id
 * that was in use a moment ago, committed or not.
 */
final class RowWatch {
  /** Far longer than the time between taking an id and writing its row. */
  private static final long LAG_NANOS = TimeUnit.SECONDS.toNanos(2);

  /** A search from the start finds what came by other means, and follows a restored server. */
  private static final int RESTART_EVERY = 30;

  private final String table;
  private final AtomicLong highest = new AtomicLong();
  private volatile long floor;
  private long nextFloor;
  private long raisedNanos = System.nanoTime();
  private int raises;

  RowWatch(String table) {
    this.table = table;
  }

  OutboxProbe.Progress progress(Connection connection) throws SQLException {
    if (connection.getAutoCommit()) raiseFloor(connection);
    long first = MariaDbSql.number(connection, firstAbove(floor));
    highest.accumulateAndGet(first, Math::max);
    return OutboxProbe.Progress.ofFirstRow(first);
  }

  /** Only the monitor's thread comes here. */
  private void raiseFloor(Connection connection) throws SQLException {
    if (System.nanoTime() - raisedNanos < LAG_NANOS) return;
    long seen = highest.get();
    long from = ++raises % RESTART_EVERY == 0 ? 0 : floor;
    long first = MariaDbSql.number(connection, MariaDbSql.withUncommitted(firstAbove(from)));
    floor = first == 0 ? nextFloor : Math.min(nextFloor, first - 1);
    nextFloor = seen;
    raisedNanos = System.nanoTime();
  }

  private String firstAbove(long id) {
    return "select id from " + table + " where id > " + id + " order by id limit 1";
  }
}
