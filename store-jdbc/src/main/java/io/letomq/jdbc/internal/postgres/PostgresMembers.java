package io.letomq.jdbc.internal.postgres;

import io.letomq.core.cluster.MemberAddress;
import io.letomq.core.cluster.MemberRegister;
import io.letomq.core.store.StoreException;
import io.letomq.jdbc.spi.Dialect;
import io.letomq.jdbc.spi.DialectDataSource;
import io.letomq.jdbc.spi.Jdbc;
import io.letomq.migrations.schema.Schema;
import io.letomq.migrations.schema.Scripts;
import io.letomq.migrations.schema.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The table in which a cluster's members find each other. */
public final class PostgresMembers implements MemberRegister {
  /** Rows that are a day old go, so that members which were replaced do not pile up. */
  private static final String SIGN_IN =
      """
      with signed as (
        insert into %1$s.members (cluster, node_id, name, address) values (?, ?, ?, ?)
        on conflict (cluster, node_id) do update set name = excluded.name, address = excluded.address, last_seen_at = now()
        returning cluster, node_id),
      pruned as (
        delete from %1$s.members old using signed
        where old.cluster = signed.cluster and old.node_id <> signed.node_id and old.last_seen_at < now() - interval '1 day')
      select other.node_id, other.address from %1$s.members other join signed using (cluster)
      where other.node_id <> signed.node_id and other.last_seen_at > now() - interval '5 minutes'""";

  private final Dialect dialect;
  private final Schema schema;
  private @Nullable Connection connection;

  PostgresMembers(Dialect dialect, String schemaName) {
    this.dialect = dialect;
    schema = schema(schemaName);
  }

  public static Schema schema(String name) {
    return new PostgresSchema(Scripts.CLUSTER, name) {
      @Override
      protected String firstTable() {
        return "members";
      }
    };
  }

  @Override
  public List<MemberAddress> signIn(String cluster, String brokerName, MemberAddress self) {
    try {
      Connection open = connection();
      open.setAutoCommit(false);
      // Under the store's own timeouts and isolation level, whatever the database's are.
      dialect.beginLeaseChange(open);
      List<MemberAddress> others =
          Sql.query(
              open,
              SIGN_IN.formatted(schema.quoted()),
              row -> new MemberAddress(row.getObject(1, UUID.class), row.getString(2)),
              cluster,
              self.member(),
              brokerName,
              self.address());
      open.commit();
      return others;
    } catch (SQLException error) {
      close();
      throw new StoreException(
          StoreException.Problem.FAILED,
          "Cannot use the table %s.members of %s: %s. Check that the database is up, and cluster.database."
              .formatted(schema.name(), dialect.location(), Jdbc.summary(error)),
          error);
    }
  }

  @Override
  public void close() {
    Jdbc.discard(connection);
    connection = null;
  }

  private Connection connection() throws SQLException {
    if (connection != null) return connection;
    Connection fresh = dialect.connect();
    connection = fresh;
    if (schema.version(fresh) < schema.latest())
      schema.migrate(new DialectDataSource(dialect), schema.latest());
    return fresh;
  }
}
