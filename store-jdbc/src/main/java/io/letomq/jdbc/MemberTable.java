package io.letomq.jdbc;

import io.letomq.core.cluster.MemberAddress;
import io.letomq.core.cluster.MemberRegister;
import io.letomq.core.settings.Setting;
import io.letomq.core.settings.Settings;
import io.letomq.core.store.StoreException;
import io.letomq.jdbc.internal.postgres.PostgresDialect;
import io.letomq.jdbc.spi.DialectDataSource;
import io.letomq.jdbc.spi.Jdbc;
import io.letomq.jdbc.spi.JdbcSettings;
import io.letomq.migrations.schema.Schema;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The table in which a cluster's members find each other. It has a schema of its own, since each
 * member's store has another, or is not in a database at all.
 */
public final class MemberTable implements MemberRegister {
  public static final Setting<String> URL =
      Setting.text(
          "url",
          "",
          "jdbc:postgresql://HOST/DATABASE. Without one, the store's url, user and password are used.");
  public static final Setting<String> USER = JdbcSettings.USER;
  public static final Setting<String> PASSWORD = JdbcSettings.PASSWORD;
  public static final Setting<String> PASSWORD_FILE = JdbcSettings.PASSWORD_FILE;
  public static final Setting<String> SCHEMA =
      Setting.of(
          "schema",
          "leto_cluster",
          "The table's schema: the same for every member, and no store's.",
          Schema::checkedName);

  private static final int VERSION = 1;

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

  private final PostgresDialect dialect;
  private final Schema schema;
  private @Nullable Connection connection;

  /**
   * Does not connect yet.
   *
   * @param own the settings of this class
   * @param store {@link JdbcSettings}, if the broker's store has them
   * @param instance where relative paths start
   * @throws IllegalArgumentException if they name no PostgreSQL database, or the store's own schema
   */
  public MemberTable(Settings own, Settings store, Path instance) {
    Settings login = own.get(URL).isBlank() ? store : own;
    String url = login.get(URL).strip();
    if (!url.startsWith(PostgresDialect.URL_PREFIX))
      throw new IllegalArgumentException(
          "Members meet in a PostgreSQL database. Give a url that starts with jdbc:postgresql://.");
    schema = new Schema("cluster", own.get(SCHEMA));
    if (url.equals(store.get(URL).strip()) && schema.name().equals(store.get(JdbcSettings.SCHEMA)))
      throw new IllegalArgumentException(
          "The schema '%s' is the store's. Choose another.".formatted(schema.name()));
    try {
      dialect = new PostgresDialect(url, login, instance);
    } catch (StoreException malformed) {
      throw new IllegalArgumentException(
          "Give a url of the form jdbc:postgresql://HOST[:PORT]/DATABASE, and only one of password and password-file.",
          malformed);
    }
  }

  @Override
  public List<MemberAddress> signIn(String cluster, String brokerName, MemberAddress self) {
    try (PreparedStatement statement =
        begin().prepareStatement(SIGN_IN.formatted(schema.quoted()))) {
      statement.setString(1, cluster);
      statement.setObject(2, self.member());
      statement.setString(3, brokerName);
      statement.setString(4, self.address());
      List<MemberAddress> others = new ArrayList<>();
      try (ResultSet rows = statement.executeQuery()) {
        while (rows.next())
          others.add(new MemberAddress(rows.getObject(1, UUID.class), rows.getString(2)));
      }
      statement.getConnection().commit();
      return others;
    } catch (SQLException error) {
      close();
      throw new StoreException(
          StoreException.Kind.FAILED,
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

  /** Under the store's own timeouts and isolation level, whatever the database's are. */
  private Connection begin() throws SQLException {
    Connection open = connection();
    open.setAutoCommit(false);
    dialect.beginLeaseChange(open);
    return open;
  }

  private Connection connection() throws SQLException {
    if (connection != null) return connection;
    Connection fresh = dialect.connect();
    connection = fresh;
    if (schema.version(fresh) < VERSION) schema.migrate(new DialectDataSource(dialect), VERSION);
    return fresh;
  }
}
