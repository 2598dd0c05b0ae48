package io.letomq.jdbc.spi;

import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What the store and its dialects all do with connections and errors. */
public final class Jdbc {
  private static final Logger LOG = LoggerFactory.getLogger(Jdbc.class);

  private Jdbc() {}

  /** The first line alone, since the others may quote a message. */
  public static String summary(SQLException error) {
    return String.valueOf(error.getMessage())
        .lines()
        .findFirst()
        .orElse("")
        .replaceFirst("(; SQL statement:|\\.)$", "");
  }

  /** Ends a transaction that has failed, however it was begun. */
  public static void rollBack(Connection connection) throws SQLException {
    connection.setAutoCommit(false);
    connection.rollback();
    connection.setAutoCommit(true);
  }

  public static void discard(@Nullable Connection connection) {
    if (connection == null) return;
    try {
      connection.close();
    } catch (SQLException alreadyBroken) {
      LOG.debug("A connection did not close cleanly", alreadyBroken);
    }
  }

  /** Breaks off whatever another thread is waiting for on a connection. */
  public static void abort(@Nullable Connection connection) {
    if (connection == null) return;
    try {
      connection.abort(Runnable::run);
    } catch (SQLException alreadyBroken) {
      LOG.debug("A connection could not be aborted", alreadyBroken);
    }
  }
}
