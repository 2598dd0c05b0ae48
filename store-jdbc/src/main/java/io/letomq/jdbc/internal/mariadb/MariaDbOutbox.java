package io.letomq.jdbc.internal.mariadb;

import io.letomq.jdbc.spi.Dialect;
import io.letomq.jdbc.spi.OutboxProbe;
import io.letomq.migrations.copy.Progress;
import io.letomq.migrations.schema.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Follows what applications write in SQL. The script V1 explains the gate and its latches. */
final class MariaDbOutbox implements OutboxProbe {
  private static final String LATCH_HOLDER = "a transaction that the server does not name";

  private final Dialect dialect;
  private final RowWatch rows = new RowWatch("store_outbox");

  MariaDbOutbox(Dialect dialect) {
    this.dialect = dialect;
  }

  @Override
  public Progress progress(Connection connection) throws SQLException {
    return rows.progress(connection);
  }

  @Override
  public Waiting count(Connection connection, long afterId, long copiedAgeMs) throws SQLException {
    String query =
        """
                select count(*), coalesce(min(id), 0), coalesce(max(age_ms), 0) from (
                  select id, cast(unix_timestamp(now(3)) * 1000 as signed) - sent_ms as age_ms from store_outbox where id > ?
                  union all select null, ? from store_records where space = 'outbox') waiting""";
    Sql.RowReader<Waiting> counts =
        row -> new Waiting(row.getLong(1), row.getLong(2), row.getLong(3));
    return Sql.query(connection, query, counts, afterId, copiedAgeMs).get(0);
  }

  /** InnoDB would fetch a value to tell its length, so the lengths have a column. */
  @Override
  public Optional<String> pageQuery() {
    return Optional.of(
        """
        select o.* from (
          select id, sum(size) over (order by id) - size as bytes_before
          from (select id, size from store_outbox where id > ? order by id limit ?) sizes) counted
        straight_join store_outbox o on o.id = counted.id
        where bytes_before < ? order by counted.id""");
  }

  /** On a connection of its own, since it writes. */
  @Override
  public Optional<List<String>> openSenders() throws SQLException {
    try (Connection connection = dialect.connect()) {
      List<String> names = new ArrayList<>(writersOf(connection, "store_outbox"));
      names.addAll(writersOf(connection, MariaDbClaims.CLAIMS));
      if (!shutLatchesBehindGate(connection)) names.add(LATCH_HOLDER);
      return Optional.of(names);
    }
  }

  /** The sessions whose latest row is not committed. */
  private static List<String> writersOf(Connection connection, String table) throws SQLException {
    List<String> names = new ArrayList<>();
    String latest = "select session_id, max(id) from " + table + " group by session_id";
    for (List<String> row : MariaDbSql.rows(connection, MariaDbSql.withUncommitted(latest))) {
      String committed = "select count(*) from " + table + " where id = " + row.get(1);
      if (MariaDbSql.number(connection, committed) == 0)
        names.add("the session with the id %s (row %s)".formatted(row.get(0), row.get(1)));
    }
    return names;
  }

  /** False if the gate is closed, and a transaction that came through it still holds a latch. */
  private static boolean shutLatchesBehindGate(Connection connection) throws SQLException {
    String behind =
        "select id from store_send_latches where not shut and not exists (select 1 from store_send_gate)";
    boolean allShut = true;
    for (String id : MariaDbSql.column(connection, behind)) {
      String free =
          "start transaction; select id from store_send_latches where id = %s for update skip locked";
      if (MariaDbSql.number(connection, free.formatted(id)) == 0) allShut = false;
      else
        MariaDbSql.execute(
            connection, "update store_send_latches set shut = true where id = " + id);
      MariaDbSql.execute(connection, "commit");
    }
    return allShut;
  }
}
