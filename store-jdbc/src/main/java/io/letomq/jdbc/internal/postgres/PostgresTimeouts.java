package io.letomq.jdbc.internal.postgres;

import io.letomq.migrations.schema.Sql;
import java.sql.Connection;
import java.sql.SQLException;

/**
 * The store's own values for PostgreSQL's timeouts, which replace those of the server, database and
 * role. Behind a pooler they are set for one transaction at a time, since others use the session
 * next. docs/jdbc-store.md has the table.
 */
final class PostgresTimeouts {
  /**
   * Half the usual deadlock_timeout, so that the store gives way before the server would look for a
   * deadlock and perhaps cancel the maintenance. It also leaves time to renew the shortest lease.
   */
  private static final int LOCK_MS = 500;

  /** Frees the locks of a node that froze between two trips of a commit. */
  private static final int COMMIT_IDLE_MS = 30_000;

  private static final int LEASE_IDLE_MS = 3000;
  private static final int FIRST_WITH_IDLE_SESSION_TIMEOUT = 14;
  private static final int FIRST_WITH_TRANSACTION_TIMEOUT = 17;

  private static final String LOCAL = "set local ";
  private static final String SESSION = "set ";

  /**
   * All that the first try of a commit sets behind a pooler, where each setting costs a statement.
   * The fence lifts statement_timeout, and if another timeout strikes, the second try lifts that.
   */
  static final String POOLED_COMMIT = LOCAL + "lock_timeout = " + LOCK_MS + ";";

  /** Goes before a query that is in no transaction, and holds until that query ends. */
  static final String LONE_QUERY = "select set_config('lock_timeout', '" + LOCK_MS + "', true);";

  /** A user's query may wait for a lock as long as any other of the role's. */
  static final String USERS_QUERY = LOCAL + "lock_timeout to default;";

  private PostgresTimeouts() {}

  /** For any session that is the store's alone. The server notices a vanished peer within 25 s. */
  static String ofSession(Connection connection) throws SQLException {
    return "set tcp_keepalives_idle = 10; set tcp_keepalives_interval = 5; set tcp_keepalives_count = 3;"
        + (SESSION + "lock_timeout = " + LOCK_MS + ";")
        + (version(connection) < FIRST_WITH_IDLE_SESSION_TIMEOUT
            ? ""
            : "set idle_session_timeout = 0;");
  }

  /** For a session that only commits, so that a commit need set nothing. */
  static String ofCommitSession(Connection connection) throws SQLException {
    return set(SESSION, connection, 0, COMMIT_IDLE_MS);
  }

  static String ofResentCommit(Connection connection) throws SQLException {
    return set(LOCAL, connection, 0, COMMIT_IDLE_MS);
  }

  static String ofRead(Connection connection) throws SQLException {
    return set(
        LOCAL, connection, Sql.statementTimeoutMs(connection), connection.getNetworkTimeout());
  }

  static String ofLeaseChange(Connection connection) throws SQLException {
    return set(LOCAL, connection, Sql.statementTimeoutMs(connection), LEASE_IDLE_MS);
  }

  private static String set(String scope, Connection connection, int statementMs, int idleMs)
      throws SQLException {
    return (scope + "statement_timeout = " + statementMs + ";")
        + (scope + "lock_timeout = " + LOCK_MS + ";")
        + (scope + "idle_in_transaction_session_timeout = " + idleMs + ";")
        + (version(connection) < FIRST_WITH_TRANSACTION_TIMEOUT
            ? ""
            : scope + "transaction_timeout = 0;");
  }

  private static int version(Connection connection) throws SQLException {
    return connection.getMetaData().getDatabaseMajorVersion();
  }
}
