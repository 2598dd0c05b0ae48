package io.letomq.jdbc.spi;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** For a database in which other sessions can hold up the store's commits. */
public interface LockControl {
  LockControl NONE = new LockControl() {};

  /** A transaction that has passed the fence and not finished. */
  record Writer(long pid, String transaction) {}

  /**
   * Within {@link Dialect#beginLeaseChange}: takes the locks that a commit needs on these tables,
   * and so fails as blocked during maintenance.
   */
  default void lockAsForCommit(Connection connection, List<String> tables) throws SQLException {}

  /** Names a session that waits for this connection's open transaction, which must go on. */
  default Optional<String> waiter(Connection connection) throws SQLException {
    return Optional.empty();
  }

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
}
