package io.letomq.jdbc;

import static io.letomq.jdbc.internal.Tables.STORE_LEASE;

import io.letomq.core.settings.Settings;
import io.letomq.core.store.StoreException;
import io.letomq.migrations.schema.Schema;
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
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A store's database: its dialect, and transactions on its schema. */
final class Database {
  /** Work within a transaction. */
  interface Work<T> {
    T run(DSLContext sql, Connection connection) throws SQLException;
  }

  /** Whole transactions, on a connection that the caller has. */
  interface Attempt<T> {
    T run() throws SQLException;
  }

  private static final Logger LOG = LoggerFactory.getLogger(Database.class);

  private final Dialect dialect;
  private final CompletableFuture<Configuration> jooq;
  private volatile boolean inService;

  /**
   * @param mayCreate whether an embedded database that does not exist is made
   */
  Database(Settings settings, Path instance, boolean mayCreate) {
    dialect = dialectFor(settings, instance, mayCreate);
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

  private static Dialect dialectFor(Settings settings, Path instance, boolean mayCreate) {
    String url = settings.get(JdbcSettings.URL).strip();
    if (url.startsWith(PostgresDialect.URL_PREFIX))
      return new PostgresDialect(url, settings, instance);
    if (url.isEmpty() || url.startsWith(H2Dialect.URL_PREFIX))
      return new H2Dialect(url, settings, instance, mayCreate);
    throw new StoreException(
        StoreException.Kind.MISCONFIGURED,
        "store.url must start with jdbc:postgresql:// or jdbc:h2:file:, or be left out for embedded H2.");
  }

  Dialect dialect() {
    return dialect;
  }

  /** Reads one snapshot. After an error, close the connection. */
  <T> T snapshot(Connection connection, LockSet tables, Work<T> work) throws SQLException {
    connection.setAutoCommit(false);
    dialect.beginSnapshot(connection, tables);
    return finish(connection, work);
  }

  /**
   * A short transaction of a node that may not own the store, as on the lease or the list of
   * standbys. After an error, close the connection.
   */
  <T> T changeLease(Connection connection, Work<T> work) throws SQLException {
    connection.setAutoCommit(false);
    dialect.beginLeaseChange(connection);
    return finish(connection, work);
  }

  /** Runs work in the transaction that is open, and commits it. */
  <T> T finish(Connection connection, Work<T> work) throws SQLException {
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
  <T> Optional<T> unlessBlocked(Connection connection, Attempt<T> attempt) throws SQLException {
    try {
      return Optional.of(attempt.run());
    } catch (SQLException error) {
      if (dialect.classify(error) != Dialect.Fault.BLOCKED) throw error;
      rollBack(connection);
      return Optional.empty();
    }
  }

  /**
   * Whether somebody's lock on a table would hold up a commit. It asks for the locks itself, which
   * needs no right to see other sessions.
   */
  boolean isUnderMaintenance(Connection connection) throws SQLException {
    Work<Boolean> lock =
        (sql, own) -> {
          dialect.lockAsForCommit(own);
          return true;
        };
    return unlessBlocked(connection, () -> changeLease(connection, lock)).isEmpty();
  }

  /** The broker serves from here, so its role has had the rights that it needs. */
  void enterService() {
    inService = true;
  }

  /**
   * Whether a store that is open should try again. A password that was changed under it, or a right
   * that was taken away, can be put right.
   */
  boolean mayPass(SQLException error) {
    return switch (dialect.classify(error)) {
      case TRANSIENT, BLOCKED, FULL, REFUSED -> true;
      case FORBIDDEN -> inService;
      case IN_USE, FATAL -> false;
    };
  }

  /** The cause of an error that is waited out, with its remedy. */
  String diagnose(SQLException error) {
    return summary(error)
        + switch (dialect.classify(error)) {
          case BLOCKED ->
              ". Another session holds a lock: maintenance, or a commit that has stalled or waits for a replica.";
          case FULL -> ". Make room on the database's disk.";
          case REFUSED ->
              ". Check the role and its password. A new one in store.password-file is used at once, and one in store.password after a restart.";
          case FORBIDDEN -> ". Give the role the grants that 'leto db grants' prints.";
          case TRANSIENT, IN_USE, FATAL -> ".";
        };
  }

  /** The error for an operator. */
  StoreException explain(SQLException error) {
    String cause = summary(error);
    return switch (dialect.classify(error)) {
      case REFUSED ->
          new StoreException(
              StoreException.Kind.MISCONFIGURED,
              "Cannot open %s: %s. Check store.url, store.user and store.password."
                  .formatted(this, cause),
              error);
      case FORBIDDEN ->
          new StoreException(
              StoreException.Kind.MISCONFIGURED,
              "The database role may not use %s: %s. 'leto db doctor' shows what it lacks, and docs/postgresql.md how to set it up."
                  .formatted(this, cause),
              error);
      case IN_USE ->
          new StoreException(
              StoreException.Kind.IN_USE,
              "The store, %s, is in use by another process. Stop that one first.".formatted(this),
              error);
      case BLOCKED, FULL ->
          new StoreException(
              StoreException.Kind.FAILED,
              "Cannot use %s: %s".formatted(this, diagnose(error)),
              error);
      case TRANSIENT ->
          new StoreException(
              StoreException.Kind.FAILED,
              "Cannot reach %s: %s. Check that the database is up, and store.url."
                  .formatted(this, cause),
              error);
      case FATAL ->
          new StoreException(
              StoreException.Kind.FAILED,
              "The store, %s, failed: %s. Look in the database's log, mend the cause and start again."
                  .formatted(this, cause),
              error);
    };
  }

  void requireKnown(int version) {
    if (version > Schema.LATEST) {
      throw new StoreException(
          StoreException.Kind.FAILED,
          "The store, %s, is at version %d, but this release knows only up to %d. Nothing was changed. Use the newer release that upgraded it."
              .formatted(this, version, Schema.LATEST));
    }
  }

  StoreException rewound(long missingCommit) {
    return new StoreException(
        StoreException.Kind.SUPERSEDED,
        ("The database went back in time: %s no longer holds commit %d. It was restored from a backup, or a replica that lagged was promoted. "
                + "Messages confirmed since then are LOST, and acknowledged ones come back. The broker goes on with what is there.")
            .formatted(this, missingCommit));
  }

  StoreException unreadable(Throwable cause) {
    return new StoreException(
        StoreException.Kind.FAILED,
        "The store, %s, cannot be read: %s. Run 'leto data check', and restore a backup if its tables were edited."
            .formatted(this, cause),
        cause);
  }

  /** The first line alone, since the others may quote a message. */
  static String summary(SQLException error) {
    return String.valueOf(error.getMessage())
        .lines()
        .findFirst()
        .orElse("")
        .replaceFirst("(; SQL statement:|\\.)$", "");
  }

  /** Ends a transaction that has failed, however it was begun. */
  static void rollBack(Connection connection) throws SQLException {
    connection.setAutoCommit(false);
    connection.rollback();
    connection.setAutoCommit(true);
  }

  static void discard(@Nullable Connection connection) {
    if (connection == null) return;
    try {
      connection.close();
    } catch (SQLException alreadyBroken) {
      LOG.debug("A connection did not close cleanly", alreadyBroken);
    }
  }

  /** Breaks off whatever another thread is waiting for on a connection. */
  static void abort(@Nullable Connection connection) {
    if (connection == null) return;
    try {
      connection.abort(Runnable::run);
    } catch (SQLException alreadyBroken) {
      LOG.debug("A connection could not be aborted", alreadyBroken);
    }
  }

  @Override
  public String toString() {
    return "schema " + dialect.schema().name() + " of " + dialect.location();
  }
}
