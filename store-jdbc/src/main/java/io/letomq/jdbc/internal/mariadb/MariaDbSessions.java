package io.letomq.jdbc.internal.mariadb;

import static java.util.stream.Collectors.joining;

import io.letomq.jdbc.spi.Dialect;
import io.letomq.jdbc.spi.LockControl;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Names the store's sessions, and ends stalled ones, with no right on the server. Each session
 * holds a named lock. Anybody may ask who holds that, and it goes with the connection.
 */
final class MariaDbSessions implements LockControl {
  private static final Logger LOG = LoggerFactory.getLogger(MariaDbSessions.class);
  private static final int NO_SUCH_SESSION = 1094;
  private static final int NOT_ITS_OWNER = 1095;

  /** A server that restarts gives out the same numbers again. */
  private final String prefix = "leto." + UUID.randomUUID() + ".";

  private volatile @Nullable Writer reported;

  String nameOf(Connection connection) throws SQLException {
    return MariaDbSql.column(
            connection,
            "select concat(?, connection_id()), get_lock(concat(?, connection_id()), 0)",
            prefix,
            prefix)
        .get(0);
  }

  @Override
  public void lockAsForCommit(Connection connection, List<String> tables) throws SQLException {
    MariaDbSql.execute(
        connection,
        tables.stream()
            .map(table -> table.replace("." + MariaDbClaims.CLAIMS, ".store_drained_receipts"))
            .map("select 1 from %s where false for update"::formatted)
            .collect(joining(";")));
  }

  /**
   * Without the right PROCESS, it sees only the sessions of its own account. So any statement that
   * queues behind another's DDL counts, a query too: a commit that removes entries begins with one.
   */
  @Override
  public Optional<String> waiter(Connection connection) throws SQLException {
    return MariaDbSql.column(
            connection,
            """
            select concat('the session ', id) from information_schema.processlist
            where state in ('Waiting for table metadata lock', 'Waiting for table flush') and info like '%store!_%' escape '!'
              and db = database() limit 1""")
        .stream()
        .findFirst();
  }

  /** One that has passed the fence has added a row to store_commits. */
  @Override
  public List<Writer> writers(Connection connection) throws SQLException {
    try {
      List<String> last =
          MariaDbSql.rows(
                  connection,
                  MariaDbSql.withUncommitted(
                      "select n, is_used_lock(coalesce(session, '-')) from store_commits order by n desc limit 1"))
              .get(0);
      long committed = MariaDbSql.number(connection, "select max(n) from store_commits");
      return last.get(1).isEmpty() || Long.parseLong(last.get(0)) <= committed
          ? List.of()
          : List.of(new Writer(Long.parseLong(last.get(1)), last.get(0)));
    } catch (SQLException error) {
      if (MariaDbErrors.classify(error) != Dialect.Fault.BLOCKED) throw error;
      // The table itself is locked. The server ends a stalled session by its wait_timeout.
      MariaDbSql.execute(connection, "rollback");
      return List.of();
    }
  }

  @Override
  public boolean evict(Connection connection, Writer writer) throws SQLException {
    try {
      MariaDbSql.execute(connection, "kill " + writer.pid());
      LOG.warn("Ended the database session {}, which had stalled within a commit", writer.pid());
      return true;
    } catch (SQLException error) {
      if (error.getErrorCode() == NO_SUCH_SESSION) return true;
      if (error.getErrorCode() != NOT_ITS_OWNER) throw error;
      if (!writer.equals(reported)) {
        LOG.warn(
            "Waiting up to 30 s for the database session {}, which has stalled within a commit and belongs to another account. Let all nodes use one account.",
            writer.pid());
      }
      reported = writer;
      return false;
    }
  }
}
