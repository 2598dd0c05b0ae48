package io.letomq.jdbc.spi;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;

/** For a database that frees deleted rows some time after their deletion. */
public interface Vacuuming {
  /** What makes the space of deleted messages ready for new ones, if this role may run it. */
  Optional<String> vacuumSql(Connection connection) throws SQLException;

  /** What most holds that up. The text stays the same for as long as it does. */
  Optional<String> oldestSnapshot(Connection connection) throws SQLException;
}
