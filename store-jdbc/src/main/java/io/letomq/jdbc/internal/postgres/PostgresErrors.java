package io.letomq.jdbc.internal.postgres;

import static java.util.Objects.requireNonNullElse;

import io.letomq.jdbc.spi.Dialect.Fault;
import io.letomq.jdbc.spi.Jdbc;
import java.sql.SQLException;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** What each of PostgreSQL's error codes means for the store. docs/jdbc-store.md has the table. */
final class PostgresErrors {
  private PostgresErrors() {}

  static Fault classify(SQLException error) {
    String state = requireNonNullElse(error.getSQLState(), "");
    return switch (state) {
      // lock_not_available, deadlock_detected, object_in_use
      case "55P03", "40P01", "55006" -> Fault.BLOCKED;
      // disk_full
      case "53100" -> Fault.FULL;
      // insufficient_privilege
      case "42501" -> Fault.FORBIDDEN;
      // invalid_catalog_name; the driver has no password for a server that wants one
      case "3D000", "08004" -> Fault.REFUSED;
      // protocol_violation, which is PgBouncer's code for everything
      case "08P01" ->
          Jdbc.summary(error).matches(".*(authentication failed|no such (user|database)).*")
              ? Fault.REFUSED
              : Fault.TRANSIENT;
      // program_limit_exceeded. Only a wraparound passes, once somebody has vacuumed.
      case "54000" ->
          raisedBy(error, "GetNewTransactionId") || raisedBy(error, "GetNewMultiXactId")
              ? Fault.TRANSIENT
              : Fault.FATAL;
      // feature_not_supported. A statement that was prepared before a column changed its type.
      case "0A000" -> raisedBy(error, "RevalidateCachedQuery") ? Fault.TRANSIENT : Fault.FATAL;
      // duplicate_prepared_statement, from a pooler; internal_error, from a race with a change of
      // the catalogue. The rest of class XX is corruption.
      case "42P05", "XX000" -> Fault.TRANSIENT;
      default -> byClass(state.length() == 5 ? state.substring(0, 2) : "");
    };
  }

  private static Fault byClass(String errorClass) {
    return switch (errorClass) {
      // A wrong password, or a role that may not log in.
      case "28" -> Fault.REFUSED;
      case "08", // the connection is lost
          "25", // read-only, idle_in_transaction_session_timeout, transaction_timeout
          "26", // a prepared statement is gone
          "40", // rolled back, or the outcome is unknown
          "53", // out of memory, connections or temporary space
          "55", // closed to connections, or published without a replica identity
          "57", // cancelled, statement_timeout, idle_session_timeout, shutting down, starting
          "58", // an I/O error
          "72", // old_snapshot_threshold
          "F0" -> // the server's configuration file
          Fault.TRANSIENT;
      // The tables are gone, damaged or altered, so the same statement would fail for ever.
      default -> Fault.FATAL;
    };
  }

  /** Messages are translated, but the names of the server's routines are not. */
  private static boolean raisedBy(SQLException error, String routine) {
    ServerErrorMessage report =
        error instanceof PSQLException refusal ? refusal.getServerErrorMessage() : null;
    return report != null && routine.equals(report.getRoutine());
  }
}
