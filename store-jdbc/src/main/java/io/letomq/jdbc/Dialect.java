package io.letomq.jdbc;

import io.letomq.migrations.schema.Schema;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jooq.SQLDialect;
import org.jspecify.annotations.Nullable;

/**
 * All that differs between databases, apart from their scripts. Connections are in auto-commit mode
 * unless a method says otherwise.
 */
interface Dialect {
  /** What an error means for the caller. */
  enum Fault {
    /** The database is away or busy; the outcome of a commit is unknown. */
    TRANSIENT,
    /** Another transaction held a lock for too long. */
    BLOCKED,
    /** The database's disk is full. */
    FULL,
    /** The login or the database's name is wrong. */
    REFUSED,
    /** The role lacks a privilege. */
    FORBIDDEN,
    /** Another process has the database's files. */
    IN_USE,
    FATAL
  }

  /** What became of a group. */
  enum Outcome {
    DURABLE,
    /** It is in the database, but perhaps not yet in its synchronous replica. */
    APPLIED,
    /** Another epoch owns the store. */
    FENCED_OFF,
    /** The database lacks the commit before this one. */
    REWOUND
  }

  /** A transaction that has passed the fence and not finished. */
  record Writer(int pid, String transaction) {}

  Schema schema();

  SQLDialect sqlDialect();

  /** Names the database, without any secret. */
  String location();

  Connection connect() throws SQLException;

  /** Refuses a database that cannot hold a store, and says how durable its commits are. */
  String vet(Connection connection) throws SQLException;

  Fault classify(SQLException error);

  /**
   * Names the connection as the view store_lease does; null if others cannot see it end, as behind
   * a pooler.
   */
  @Nullable String sessionOf(Connection connection) throws SQLException;

  /** Readies a connection for {@link #write}. */
  default void beginCommitSession(Connection connection) throws SQLException {}

  /**
   * With auto-commit off, starts a transaction that reads one snapshot of these tables, by index.
   * It does not wait long for a lock.
   */
  void beginSnapshot(Connection connection, LockSet tables) throws SQLException;

  /**
   * With auto-commit off, starts a transaction that neither waits long for a lock nor keeps one if
   * this process freezes.
   */
  void beginLeaseChange(Connection connection) throws SQLException;

  /**
   * Applies the writes in one transaction, behind the fence. It does not wait long for a lock.
   * After an error, roll back or close the connection.
   *
   * @param resent an earlier copy has failed, perhaps on a timeout of the database's
   */
  Outcome write(Connection connection, Stamp stamp, Writes writes, boolean resent)
      throws SQLException;

  /**
   * Runs a user's query, with the store's schema as the default, so that it can change nothing.
   * Close the connection afterwards.
   */
  QueryResult query(Connection connection, String query, int maxRows) throws SQLException;

  /**
   * Within {@link #beginLeaseChange}: takes the locks that a commit may need, and so fails with
   * {@link Fault#BLOCKED} during maintenance.
   */
  default void lockAsForCommit(Connection connection) throws SQLException {}

  /** Those that this role can see. */
  default List<Writer> writers(Connection connection) throws SQLException {
    return List.of();
  }

  /** Ends its session. False, with a line in the log, if this role may not. */
  default boolean evict(Connection connection, Writer writer) throws SQLException {
    return false;
  }

  /** Evicts every writer, and says whether that ended any. */
  default boolean evictStalledWriters(Connection connection) throws SQLException {
    boolean ended = false;
    for (Writer writer : writers(connection)) ended |= evict(connection, writer);
    return ended;
  }

  /**
   * What most holds up the freeing of deleted rows. The text stays the same for as long as that
   * lasts.
   */
  default Optional<String> oldestSnapshot(Connection connection) throws SQLException {
    return Optional.empty();
  }

  /** What makes the space of deleted messages ready for new ones, if this role may run it. */
  default Optional<String> reclaimingSql(Connection connection) throws SQLException {
    return Optional.empty();
  }

  /** How many entries one statement counts. Only a database behind a network needs a bound. */
  default int censusSliceEntries() {
    return Integer.MAX_VALUE;
  }

  /** The file of an embedded database. */
  default Optional<Path> file() {
    return Optional.empty();
  }
}
