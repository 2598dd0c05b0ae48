package io.letomq.jdbc.internal.mariadb;

import static java.util.Objects.requireNonNullElse;

import io.letomq.jdbc.spi.Dialect.Fault;
import java.sql.SQLException;

/** What each of the servers' error numbers means for the store. docs/mariadb.md has the table. */
final class MariaDbErrors {
  /** For a server that the store itself finds unfit for now. */
  private static final String UNFIT = "08004";

  private MariaDbErrors() {}

  static SQLException unfit(String reason) {
    return new SQLException(reason, UNFIT);
  }

  static Fault classify(SQLException error) {
    return switch (error.getErrorCode()) {
      // a lock's timeout, a deadlock, NOWAIT
      case 1205, 1213, 3572 -> Fault.BLOCKED;
      // a disk or a table is full, a file cannot be written, no room for the undo log
      case 3, 1021, 1026, 1114, 3019 -> Fault.FULL;
      // a right on a table, a column, the server, a routine
      case 1142, 1143, 1227, 1370 -> Fault.FORBIDDEN;
      // the database, the password, the host; an expired password, a locked account, no TLS
      case 1044, 1049, 1045, 1698, 1129, 1130, 1820, 1862, 3118, 4151, 3159 -> Fault.REFUSED;
      // the engine failed, perhaps within a commit
      case 1030, 1180, 1181 -> Fault.TRANSIENT;
      // out of memory, threads or log space
      case 1037, 1038, 1041, 1135, 1197, 1206, 1637 -> Fault.TRANSIENT;
      // too many connections or statements
      case 1040, 1203, 1226 -> Fault.TRANSIENT;
      // starting or shutting down
      case 1047, 1053, 1077, 3032 -> Fault.TRANSIENT;
      // read-only
      case 1290, 1792, 1836 -> Fault.TRANSIENT;
      // killed or timed out
      case 1317, 1927, 1969, 3024, 4031 -> Fault.TRANSIENT;
      // a race with another transaction, or with DDL
      case 1020, 1412, 1615 -> Fault.TRANSIENT;
      // replication refused the commit
      case 3100, 3101 -> Fault.TRANSIENT;
      default -> {
        String state = requireNonNullElse(error.getSQLState(), "");
        if (state.startsWith("28") || state.startsWith("S1009")) yield Fault.REFUSED;
        yield state.startsWith("08") || state.startsWith("70") ? Fault.TRANSIENT : Fault.FATAL;
      }
    };
  }
}
