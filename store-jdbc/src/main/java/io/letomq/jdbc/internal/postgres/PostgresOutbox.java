package io.letomq.jdbc.internal.postgres;

import io.letomq.jdbc.spi.OutboxProbe;
import io.letomq.migrations.copy.Progress;
import io.letomq.migrations.schema.Schema;
import io.letomq.migrations.schema.Sql;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.Set;

/** Follows the outbox by its sequence and the server's transaction ids. */
final class PostgresOutbox implements OutboxProbe {
  private final String progressQuery;
  private final String backlogQuery;

  PostgresOutbox(Schema schema) {
    progressQuery = progressQuery(schema, "store_outbox_sequence");
    // When a copied row was sent is not known here, so it has waited since this node took over.
    backlogQuery =
        """
        select count(*), min(id), max(age_ms) from (
          select id, (extract(epoch from clock_timestamp()) * 1000)::bigint - sent_ms as age_ms from %1$s.store_outbox where id > ?
          union all select null, ? from %1$s.store_records where space = 'outbox') waiting"""
            .formatted(schema.quoted());
  }

  static String progressQuery(Schema schema, String view) {
    // Some forms of ALTER TABLE lock the table's sequence too.
    return PostgresTimeouts.LONE_QUERY
        + "select last_id, snapshot, newer_transactions from %s.%s"
            .formatted(schema.quoted(), view);
  }

  @Override
  public Progress progress(Connection connection) throws SQLException {
    return progress(connection, progressQuery);
  }

  static Progress progress(Connection connection, String progressQuery) throws SQLException {
    try (PreparedStatement query = connection.prepareStatement(progressQuery)) {
      query.execute();
      query.getMoreResults();
      ResultSet row = query.getResultSet();
      row.next();
      // xmin:xmax:running,running,…
      String[] snapshot = row.getString(2).split("[:,]", 0);
      long xmax = Long.parseLong(snapshot[1]);
      long nextXid = xmax + row.getInt(3);
      Set<Long> running = new HashSet<>();
      for (int i = 2; i < snapshot.length; i++) running.add(Long.parseLong(snapshot[i]));
      for (long xid = xmax; xid < nextXid; xid++) running.add(xid);
      return new Progress(row.getLong(1), nextXid, running);
    }
  }

  @Override
  public Waiting count(Connection connection, long afterId, long copiedAgeMs) throws SQLException {
    Sql.RowReader<Waiting> counts =
        row -> new Waiting(row.getLong(1), row.getLong(2), row.getLong(3));
    return Sql.query(connection, backlogQuery, counts, afterId, copiedAgeMs).get(0);
  }
}
