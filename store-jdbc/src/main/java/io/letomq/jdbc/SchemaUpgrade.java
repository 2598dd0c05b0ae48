package io.letomq.jdbc;

import io.letomq.core.store.StoreException;
import io.letomq.jdbc.internal.database.Database;
import io.letomq.jdbc.spi.Dialect;
import io.letomq.jdbc.spi.DialectDataSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes or upgrades a store's schema. It gives way to any transaction that uses a table which it
 * must lock, and tries again.
 */
final class SchemaUpgrade {
  private static final Logger LOG = LoggerFactory.getLogger(SchemaUpgrade.class);

  /** Long beside the wait for a lock, which is when others may have to queue. */
  private static final long PAUSE_MS = 1000;

  private final Database database;
  private final Dialect dialect;
  private boolean hasWarned;

  SchemaUpgrade(Database database) {
    this.database = database;
    dialect = database.dialect();
  }

  /**
   * Returns once the schema is current or this role may upgrade it, so that a node never takes a
   * lease which it cannot use.
   *
   * @param mayWait whether to wait for the owner's upgrade rather than fail
   */
  void awaitRights(Connection connection, boolean mayWait)
      throws SQLException, InterruptedException {
    for (boolean first = true;
        dialect.schema().version(connection) < dialect.schema().latest();
        first = false) {
      Optional<String> owner = dialect.schema().otherOwner(connection);
      if (owner.isEmpty()) return;
      String remedy =
          "The store, %s, needs an upgrade that only its owner may make. Stop the older brokers and run 'leto db migrate --user %s'."
              .formatted(database, owner.get());
      if (!mayWait) throw new StoreException(StoreException.Problem.MISCONFIGURED, remedy);
      if (first) LOG.warn("{} This node cannot take over until then.", remedy);
      Thread.sleep(PAUSE_MS);
    }
  }

  /** Call it once the lease is free. False means that it should be awaited again. */
  boolean prepareLease(Connection connection) throws SQLException, InterruptedException {
    try {
      dialect.schema().prepareLease(connection);
      return true;
    } catch (SQLException error) {
      pauseIfBlocked(error);
      dialect.locks().evictStalledWriters(connection);
      return false;
    }
  }

  /**
   * @param mayUpgrade false once the lease is lost, since an older node may then have it
   */
  void run(BooleanSupplier mayUpgrade) throws SQLException, InterruptedException {
    LOG.debug("Bringing {} to version {}", database, dialect.schema().latest());
    while (mayUpgrade.getAsBoolean()) {
      try {
        dialect.schema().migrate(new DialectDataSource(dialect), dialect.schema().latest());
        return;
      } catch (SQLException error) {
        pauseIfBlocked(error);
      }
    }
    throw new StoreException(
        StoreException.Problem.SUPERSEDED,
        "The lease of %s was lost before its upgrade was done.".formatted(database));
  }

  private void pauseIfBlocked(SQLException error) throws SQLException, InterruptedException {
    if (dialect.classify(error) != Dialect.Fault.BLOCKED) throw error;
    if (!hasWarned) {
      LOG.warn(
          "The upgrade of {} waits for the transactions that use its views or tables to end. 'leto db doctor' names old ones.",
          database);
    }
    hasWarned = true;
    Thread.sleep(PAUSE_MS);
  }
}
