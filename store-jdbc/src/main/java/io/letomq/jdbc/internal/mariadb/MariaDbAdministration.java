package io.letomq.jdbc.internal.mariadb;

import io.letomq.jdbc.spi.Administration;
import io.letomq.jdbc.spi.Check;
import io.letomq.jdbc.spi.Finding;
import io.letomq.jdbc.spi.Grants;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;

/** {@code leto db} on MariaDB and MySQL. */
record MariaDbAdministration(MariaDbDialect dialect) implements Administration {
  @Override
  public List<Finding> doctor(Set<Check> checks, long oldSnapshotMs) throws SQLException {
    try (Connection connection = dialect.connectToAny()) {
      return new MariaDbChecks(connection, dialect.schema())
          .all(oldSnapshotMs).stream().filter(finding -> checks.contains(finding.check())).toList();
    }
  }

  @Override
  public Grants grants() {
    return new MariaDbGrants(dialect.schema().name());
  }
}
