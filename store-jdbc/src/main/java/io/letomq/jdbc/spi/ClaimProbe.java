package io.letomq.jdbc.spi;

import java.sql.Connection;
import java.sql.SQLException;

/**
 * Tells how far applications have come in claiming messages. A dialect that has one has the table
 * store_claims and the view store_placed_claims, as in PostgreSQL's script V8.
 */
public interface ClaimProbe {
  /** One short query, which touches no table. The ids are those of store_claims. */
  OutboxProbe.Progress progress(Connection connection) throws SQLException;
}
