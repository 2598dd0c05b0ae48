package io.letomq.jdbc.spi;

import java.sql.SQLException;
import java.util.List;
import java.util.Set;

/** What a DBA asks of a database server: {@code leto db doctor} and {@code leto db grants}. */
public interface Administration {
  /**
   * Checks the database on a connection of its own, and changes nothing in it.
   *
   * @param oldSnapshotMs from when a transaction counts as old
   */
  List<Finding> doctor(Set<Check> checks, long oldSnapshotMs) throws SQLException;

  /** Starts a script of grants. It does not connect. */
  Grants grants();
}
