package io.letomq.jdbc.internal.database;

import static io.letomq.jdbc.internal.Tables.STORE_LEASE;

import io.letomq.core.settings.Settings;
import io.letomq.jdbc.spi.Dialect;
import io.letomq.jdbc.spi.Jdbc;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jooq.Configuration;
import org.jooq.DSLContext;
import org.jooq.conf.MappedSchema;
import org.jooq.conf.RenderMapping;
import org.jooq.exception.DataAccessException;
import org.jooq.impl.DefaultConfiguration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A store's database: its dialect, and transactions on its schema. */
public final class Database {
  /** Work within a transaction. */
  public interface Work<T> {
    T run(DSLContext sql, Connection connection) throws SQLException;
  }

  /** Whole transactions, on a connection that the caller has. */
  public interface Attempt<T> {
    T run() throws SQLException;
  }

  private static final Logger LOG = LoggerFactory.getLogger(Database.class);

  private final Dialect dialect;
  private final CompletableFuture<Configuration> jooq;
  private final DatabaseErrors errors;

  /**
   * @param mayCreate whether an embedded database that does not exist is made
   */
  public Database(Settings settings, Path instance, boolean mayCreate) {
    dialect = Dialects.of(settings, instance, mayCreate);
    errors =
        new DatabaseErrors(
            "schema " + dialect.schema().name() + " of " + dialect.location(), dialect::classify);
    // Loading jOOQ takes as long as loading the driver and connecting, so the two go side by side.
    jooq =
        CompletableFuture.supplyAsync(
            () -> loadJooq(dialect), job -> Futures.daemon("load", job).start());
  }

  private static Configuration loadJooq(Dialect dialect) {
    MappedSchema schema = new MappedSchema().withInput("leto").withOutput(dialect.schema().name());
    Configuration configuration =
        new DefaultConfiguration()
            .set(dialect.sqlDialect())
            .set(
                new org.jooq.conf.Settings()
                    .withRenderMapping(new RenderMapping().withSchemata(schema))
                    .withExecuteLogging(false));
    // Rendering any query loads most of what all of them need.
    LOG.trace("jOOQ is loaded: {}", configuration.dsl().selectFrom(STORE_LEASE).getSQL());
    return configuration;
  }

  public DatabaseErrors errors() {
    return errors;
  }

  public Dialect dialect() {
    return dialect;
  }

  /** Reads one snapshot. After an error, close the connection. */
  public <T> T snapshot(Connection connection, LockSet tables, Work<T> work) throws SQLException {
    connection.setAutoCommit(false);
    dialect.beginSnapshot(connection, tables.in(dialect, false));
    return finish(connection, work);
  }

  /**
   * A short transaction of a node that may not own the store, as on the lease or the list of
   * standbys. After an error, close the connection.
   */
  public <T> T changeLease(Connection connection, Work<T> work) throws SQLException {
    connection.setAutoCommit(false);
    dialect.beginLeaseChange(connection);
    return finish(connection, work);
  }

  /** Runs work in the transaction that is open, and commits it. */
  public <T> T finish(Connection connection, Work<T> work) throws SQLException {
    try {
      T result = work.run(jooq.join().derive(connection).dsl(), connection);
      connection.commit();
      connection.setAutoCommit(true);
      return result;
    } catch (DataAccessException wrapped) {
      SQLException cause = wrapped.getCause(SQLException.class);
      throw cause != null ? cause : new SQLException(wrapped.getMessage(), wrapped);
    }
  }

  /** Empty if somebody held a lock for too long. The connection can then be used again. */
  public <T> Optional<T> unlessBlocked(Connection connection, Attempt<T> attempt)
      throws SQLException {
    try {
      return Optional.of(attempt.run());
    } catch (SQLException error) {
      if (dialect.classify(error) != Dialect.Fault.BLOCKED) throw error;
      Jdbc.rollBack(connection);
      return Optional.empty();
    }
  }

  /**
   * Whether somebody's lock on a table would hold up a commit. It asks for the locks itself, which
   * needs no right to see other sessions.
   */
  public boolean isUnderMaintenance(Connection connection) throws SQLException {
    Work<Boolean> lock =
        (sql, own) -> {
          boolean hasClaims = dialect.schema().has(own, LockSet.CLAIMS_TABLE);
          dialect.locks().lockAsForCommit(own, LockSet.CONTENTS.in(dialect, hasClaims));
          return true;
        };
    return unlessBlocked(connection, () -> changeLease(connection, lock)).isEmpty();
  }

  @Override
  public String toString() {
    return errors.name();
  }
}
