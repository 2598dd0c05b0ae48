package io.letomq.jdbc.internal.write;

import static io.letomq.jdbc.internal.Tables.STORE_OWNER;

import io.letomq.jdbc.internal.database.Database;
import io.letomq.jdbc.internal.lease.LeaseTerm;
import io.letomq.jdbc.spi.Dialect;
import io.letomq.jdbc.spi.Fence;
import io.letomq.jdbc.spi.Jdbc;
import io.letomq.jdbc.spi.Writes;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Commits through a dialect. */
public record JdbcCommitSession(Database database, Connection connection, @Nullable String name)
    implements CommitSession {
  /** The connection is the session's from now on, and is closed if this fails. */
  public static CommitSession on(Database database, Connection connection) throws SQLException {
    try {
      String name = database.dialect().sessionOf(connection);
      database.dialect().beginCommitSession(connection);
      connection.setNetworkTimeout(Runnable::run, 0);
      return new JdbcCommitSession(database, connection, name);
    } catch (SQLException failure) {
      Jdbc.discard(connection);
      throw failure;
    }
  }

  @Override
  public Dialect.Outcome write(Fence fence, Writes writes, boolean resent) throws SQLException {
    return database.dialect().write(connection, fence, writes, resent);
  }

  @Override
  public long overlappableNanos() throws SQLException {
    return name == null ? 0 : database.dialect().overlappableNanos(connection);
  }

  @Override
  public void rollBack() throws SQLException {
    Jdbc.rollBack(connection);
  }

  @Override
  public boolean isUnderMaintenance() throws SQLException {
    return database.isUnderMaintenance(connection);
  }

  @Override
  public boolean evictStalledWriters() throws SQLException {
    return database.dialect().locks().evictStalledWriters(connection);
  }

  @Override
  public void release(LeaseTerm term) throws SQLException {
    database.changeLease(
        connection,
        (sql, unused) ->
            sql.update(STORE_OWNER)
                .set(STORE_OWNER.RELEASED, true)
                .where(STORE_OWNER.EPOCH.eq(term.epoch()), STORE_OWNER.OWNER_TOKEN.eq(term.token()))
                .execute());
  }

  @Override
  public void abort() {
    Jdbc.abort(connection);
  }

  @Override
  public void close() {
    Jdbc.discard(connection);
  }
}
