package io.letomq.jdbc.internal.postgres;

import io.letomq.core.settings.Settings;
import io.letomq.jdbc.spi.Administration;
import io.letomq.jdbc.spi.Check;
import io.letomq.jdbc.spi.Finding;
import io.letomq.jdbc.spi.Grants;
import io.letomq.migrations.schema.Schema;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;

/** {@code leto db} on PostgreSQL. */
record PostgresAdministration(String url, Settings settings, Path instance, Schema schema)
    implements Administration {
  @Override
  public List<Finding> doctor(Set<Check> checks, long oldSnapshotMs) throws SQLException {
    // That no server takes writes is something to report, and no reason to look at none.
    String anyServer = url + (url.contains("?") ? "&" : "?") + "targetServerType=preferPrimary";
    try (Connection connection = new PostgresDialect(anyServer, settings, instance).connect()) {
      boolean pooled = new PostgresSessions(schema).isPooled(connection);
      return new PostgresDoctor(connection, schema, pooled, oldSnapshotMs).run(checks);
    }
  }

  @Override
  public Grants grants() {
    return new PostgresGrants(schema);
  }
}
