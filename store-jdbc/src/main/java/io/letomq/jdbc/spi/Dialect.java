package io.letomq.jdbc.spi;

import io.letomq.core.cluster.MemberRegister;
import io.letomq.migrations.schema.Schema;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jooq.SQLDialect;
import org.jspecify.annotations.Nullable;

/**
 * All that differs between databases. A {@link DialectProvider} makes one, and most extend {@link
 * PortableDialect}. Connections are in auto-commit mode unless a method says otherwise. The methods
 * that have defaults are optional.
 */
public interface Dialect {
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

  /**
   * With auto-commit off, starts a transaction that reads one snapshot of these tables, by index.
   * It does not wait long for a lock.
   */
  void beginSnapshot(Connection connection, List<String> tables) throws SQLException;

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
  Outcome write(Connection connection, Fence fence, Writes writes, boolean resent)
      throws SQLException;

  /**
   * Runs a user's query, with the store's schema as the default, so that it can change nothing.
   * Close the connection afterwards.
   */
  QueryResult query(Connection connection, String query, int maxRows) throws SQLException;

  /** Readies a connection for {@link #write}. */
  default void beginCommitSession(Connection connection) throws SQLException {}

  /**
   * The round trip, which {@link Fence#overlaps overlapping} commits can save. It is 0 if they
   * cannot, or if the database has no sessions to spare for them.
   */
  default long overlappableNanos(Connection connection) throws SQLException {
    return 0;
  }

  /** The database's time, to the millisecond or better, as an expression. */
  default String currentTimeSql() {
    return "current_timestamp(6)";
  }

  /** Whether its scripts, up to this version, let neighbouring messages share their rows. */
  default boolean hasPacks(int version) {
    return false;
  }

  /**
   * For a database that cannot hold a prepared branch of any size in one value.
   *
   * @param stored what {@link #write} has left in store_branches.content
   */
  default byte[] wholeBranch(Connection connection, String xid, byte[] stored) throws SQLException {
    return stored;
  }

  default LockControl locks() {
    return LockControl.NONE;
  }

  default Optional<Vacuuming> vacuuming() {
    return Optional.empty();
  }

  /** Present if applications can send in SQL. */
  default Optional<OutboxProbe> outbox() {
    return Optional.empty();
  }

  /** Present if applications can consume in SQL at this version of its scripts. */
  default Optional<ClaimProbe> claims(int version) {
    return Optional.empty();
  }

  /**
   * Whether, beside its claims, it has the function receive and the tables store_sql_queues and
   * store_tallies.
   */
  default boolean hasReceive() {
    return false;
  }

  default Optional<HeldFile> file() {
    return Optional.empty();
  }

  default Optional<Administration> administration() {
    return Optional.empty();
  }

  /** Present if a cluster's members can meet here, in a schema of this name. */
  default Optional<MemberRegister> members(String schemaName) {
    return Optional.empty();
  }
}
