package io.letomq.jdbc.internal.mariadb;

import static java.util.Objects.requireNonNull;

import io.letomq.core.settings.Settings;
import io.letomq.core.store.StoreException;
import io.letomq.jdbc.spi.Administration;
import io.letomq.jdbc.spi.Check;
import io.letomq.jdbc.spi.ClaimProbe;
import io.letomq.jdbc.spi.Fence;
import io.letomq.jdbc.spi.Finding;
import io.letomq.jdbc.spi.Grants;
import io.letomq.jdbc.spi.Jdbc;
import io.letomq.jdbc.spi.JdbcSettings;
import io.letomq.jdbc.spi.LockControl;
import io.letomq.jdbc.spi.OutboxProbe;
import io.letomq.jdbc.spi.PortableDialect;
import io.letomq.jdbc.spi.QueryResult;
import io.letomq.jdbc.spi.Writes;
import io.letomq.migrations.schema.Sql;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.regex.Pattern;
import org.jooq.SQLDialect;

/**
 * MariaDB and MySQL. Where their SQL differs, a statement has a comment that only one of them runs:
 * {@code M!} marks MariaDB's, and {@code !80000} MySQL's.
 */
final class MariaDbDialect extends PortableDialect implements Administration {
  /**
   * Replaces whatever the server's defaults are. Read committed takes no gap locks, so nothing that
   * an application inserts is in the broker's way. A second is the shortest wait for a lock.
   */
  private static final String SESSION =
      """
      set names utf8mb4 collate utf8mb4_bin;
      set session transaction isolation level read committed;
      set sql_mode = 'ANSI_QUOTES,STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION', time_zone = '+00:00', completion_type = 0,
        innodb_lock_wait_timeout = 1, lock_wait_timeout = 1, wait_timeout = 28800, foreign_key_checks = 1, unique_checks = 1,
        sql_safe_updates = 0, sql_big_selects = 1, sql_select_limit = 18446744073709551615, sql_auto_is_null = 0
        /*M! , idle_transaction_timeout = 60, idle_readonly_transaction_timeout = 0, idle_write_transaction_timeout = 0 */""";

  /** Frees the locks of a node that froze. A session that writes is never idle for so long. */
  private static final String WRITER = ", wait_timeout = 30";

  /** What cannot turn a read-only session back, as a block or SET STATEMENT could. */
  private static final Pattern QUERY =
      Pattern.compile(
          "(?is)(?:[\\s(]|(?:--\\s|#)[^\\n]*+|/\\*(?!M?!).*?\\*/)*+(?:select|with|table|values|show|explain|describe|desc)\\b.*");

  private final MariaDbUrl url;
  private final MariaDbSessions sessions = new MariaDbSessions();
  private final MariaDbOutbox outbox = new MariaDbOutbox(this);
  private final MariaDbClaims claims = new MariaDbClaims();
  private final UnsharedRuns unshared = new UnsharedRuns();
  private volatile int primary;

  MariaDbDialect(MariaDbUrl url, Settings settings, Path instance) {
    super(
        new org.mariadb.jdbc.Driver(),
        url.location(),
        new MariaDbSchema(url.database()),
        settings,
        instance);
    this.url = url;
    String schema = settings.get(JdbcSettings.SCHEMA);
    if (!schema.equals(Settings.NONE.get(JdbcSettings.SCHEMA))
        && !schema.equalsIgnoreCase(url.database())) {
      throw new StoreException(
          StoreException.Problem.MISCONFIGURED,
          "MariaDB and MySQL keep the store in the URL's database, and have no schemas within it. Remove store.schema.");
    }
    try {
      org.mariadb.jdbc.Configuration.parse(url.of(url.hosts().get(0)));
    } catch (SQLException | IllegalArgumentException wrongParameter) {
      throw MariaDbUrl.malformed();
    }
  }

  @Override
  public SQLDialect sqlDialect() {
    return SQLDialect.MYSQL;
  }

  /** The URL overrides these. */
  @Override
  protected Properties properties() throws SQLException {
    Properties properties = super.properties();
    properties.putAll(
        Map.of(
            "connectTimeout", "3000",
            "socketTimeout", "10000",
            "tcpKeepAlive", "true",
            "connectionAttributes", "program_name:leto",
            // MySQL's usual login needs the server's key where there is no TLS.
            "allowPublicKeyRetrieval", "true"));
    return properties;
  }

  /** To the first host that takes writes, beginning with the one that did so last. */
  @Override
  public Connection connect() throws SQLException {
    SQLException failure = null;
    int first = primary;
    for (int tried = 0; tried < url.hosts().size(); tried++) {
      int host = (first + tried) % url.hosts().size();
      Connection connection = null;
      try {
        connection = connectTo(url.hosts().get(host));
        // An administrator's account could write to a replica all the same.
        if (MariaDbSql.number(connection, "select " + MariaDbCommit.READ_ONLY) != 0)
          throw MariaDbErrors.unfit("no server takes writes: each is down, or has read_only on");
        primary = host;
        return connection;
      } catch (SQLException error) {
        Jdbc.discard(connection);
        if (failure == null || classify(error) != Fault.TRANSIENT) failure = error;
      }
    }
    throw requireNonNull(failure);
  }

  /** That no server takes writes is something to report, and no reason to look at none. */
  private Connection connectToAny() throws SQLException {
    try {
      return connect();
    } catch (SQLException error) {
      return connectTo(url.hosts().get(0));
    }
  }

  private Connection connectTo(String host) throws SQLException {
    Connection connection = null;
    try {
      connection = AbortableConnections.open(url.of(host), properties());
      MariaDbSql.execute(connection, SESSION + ";" + timeLimit(Sql.statementTimeoutMs(connection)));
      return connection;
    } catch (SQLException error) {
      Jdbc.discard(connection);
      // With the session's number in it, each refusal would be logged as a new one.
      throw new SQLException(
          Jdbc.summary(error).replaceFirst("^\\(conn=-?\\d+\\) ", ""),
          error.getSQLState(),
          error.getErrorCode(),
          error);
    }
  }

  @Override
  public String vet(Connection connection) throws SQLException {
    MariaDbChecks checks = new MariaDbChecks(connection, schema());
    for (Finding finding : checks.ofFitness()) {
      if (finding.severity() != Finding.Severity.ERROR) continue;
      throw new StoreException(
          StoreException.Problem.MISCONFIGURED,
          "Cannot use %s. %s%s"
              .formatted(
                  location(),
                  finding.text(),
                  finding.sql().isEmpty() ? "" : " Run: " + String.join("; ", finding.sql())));
    }
    return checks.durability();
  }

  @Override
  public Fault classify(SQLException error) {
    return MariaDbErrors.classify(error);
  }

  @Override
  public String sessionOf(Connection connection) throws SQLException {
    return sessions.nameOf(connection);
  }

  @Override
  public void beginCommitSession(Connection connection) throws SQLException {
    MariaDbSql.execute(connection, timeLimit(0) + WRITER);
  }

  /** Opening the tables keeps DDL from them, which would spoil the snapshot that follows. */
  @Override
  public void beginSnapshot(Connection connection, List<String> tables) throws SQLException {
    MariaDbSql.execute(
        connection,
        timeLimit(Sql.statementTimeoutMs(connection))
            + "; set transaction isolation level repeatable read, read only; start transaction; select 1 from "
            + String.join(", ", tables)
            + " where false");
  }

  @Override
  public void beginLeaseChange(Connection connection) throws SQLException {
    MariaDbSql.execute(connection, timeLimit(Sql.statementTimeoutMs(connection)) + WRITER);
  }

  @Override
  public Outcome write(Connection connection, Fence fence, Writes writes, boolean resent)
      throws SQLException {
    return new MariaDbCommit(connection, unshared).send(fence, writes);
  }

  @Override
  public byte[] wholeBranch(Connection connection, String xid, byte[] start) throws SQLException {
    return MariaDbCommit.wholeBranch(connection, xid, start);
  }

  /** The server prepares the text, and so refuses one that has a second statement. */
  @Override
  public QueryResult query(Connection connection, String query, int maxRows) throws SQLException {
    if (!QUERY.matcher(query).matches()) throw new SQLException("it is no query");
    connection.setNetworkTimeout(Runnable::run, 0);
    MariaDbSql.execute(
        connection,
        """
        set @query = ?, sql_mode = default, lock_wait_timeout = default, sql_select_limit = ?
          /*M! , max_statement_time = default */ /*!80000 , max_execution_time = default */;
        set session transaction read only; prepare users_query from @query""",
        query,
        maxRows + 1L);
    try (Statement statement = connection.createStatement()) {
      return QueryResult.of(statement, "execute users_query", maxRows);
    }
  }

  @Override
  public boolean hasPacks(int version) {
    return true;
  }

  @Override
  public LockControl locks() {
    return sessions;
  }

  @Override
  public Optional<OutboxProbe> outbox() {
    return Optional.of(outbox);
  }

  @Override
  public Optional<ClaimProbe> claims(int version) {
    return Optional.of(claims);
  }

  @Override
  public boolean hasReceive() {
    return true;
  }

  @Override
  public Optional<Administration> administration() {
    return Optional.of(this);
  }

  @Override
  public List<Finding> doctor(Set<Check> checks, long oldSnapshotMs) throws SQLException {
    try (Connection connection = connectToAny()) {
      List<Finding> all = new MariaDbChecks(connection, schema()).all(oldSnapshotMs);
      return all.stream().filter(finding -> checks.contains(finding.check())).toList();
    }
  }

  @Override
  public Grants grants() {
    return new MariaDbGrants(schema().name());
  }

  private static String timeLimit(int millis) {
    return "set /*M! max_statement_time = %1$d / 1000 */ /*!80000 max_execution_time = %1$d */"
        .formatted(millis);
  }
}
