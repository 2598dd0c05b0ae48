package io.letomq.jdbc.internal.postgres;

import static java.util.Objects.requireNonNullElse;

import io.letomq.core.cluster.MemberRegister;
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
import io.letomq.jdbc.spi.Vacuuming;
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
import org.jooq.SQLDialect;
import org.jspecify.annotations.Nullable;
import org.postgresql.Driver;
import org.postgresql.PGConnection;
import org.postgresql.core.Parser;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/**
 * PostgreSQL. Nothing here relies on a session outlasting a transaction, so a pooler may stand in
 * between.
 */
public final class PostgresDialect extends PortableDialect implements Administration {
  private static final int FIRST_VERSION_WITH_PACKS = 7;

  private static final int FIRST_WITH_CLAIMS = 9;
  private static final int PINGS = 8;

  private final String url;
  private final Settings settings;
  private final Path instance;
  private final PostgresSessions sessions;

  public PostgresDialect(String url, Settings settings, Path instance) {
    super(
        new Driver(),
        url,
        new PostgresSchema(settings.get(JdbcSettings.SCHEMA)),
        settings,
        instance);
    this.url = url;
    this.settings = settings;
    this.instance = instance;
    sessions = new PostgresSessions(schema());
    // The driver quotes a malformed URL, password and all, in its error and in a log of its own.
    String server = url.replaceFirst("(?s)\\?.*", "");
    if (server.matches("(?si).*(@|password=).*")
        || Driver.parseURL(server, null) == null
        || Driver.parseURL(url, null) == null) {
      throw new StoreException(
          StoreException.Problem.MISCONFIGURED,
          "store.url is not of the form jdbc:postgresql://HOST[:PORT][,HOST[:PORT]]/DATABASE. Give the login as store.user and store.password.");
    }
  }

  /** The URL overrides these. */
  @Override
  protected Properties properties() throws SQLException {
    Properties properties = super.properties();
    properties.putAll(
        Map.of(
            "ApplicationName", "leto",
            "targetServerType", "primary",
            "hostRecheckSeconds", "1",
            "connectTimeout", "3",
            "socketTimeout", "10",
            "tcpKeepAlive", "true",
            "logServerErrorDetail", "false",
            "maxSendBufferSize", "65536"));
    return properties;
  }

  @Override
  public SQLDialect sqlDialect() {
    return SQLDialect.POSTGRES;
  }

  @Override
  protected void prepare(Connection connection) throws SQLException {
    // A pooler loses named statements between transactions.
    if (sessions.isPooled(connection)) connection.unwrap(PGConnection.class).setPrepareThreshold(0);
    else Sql.execute(connection, PostgresTimeouts.ofSession(connection));
  }

  @Override
  public Connection connect() throws SQLException {
    try {
      return super.connect();
    } catch (SQLException error) {
      // The driver's own words name only a parameter that the user never gave.
      if (!Jdbc.summary(error).contains("targetServerType: primary")) throw error;
      throw new SQLException(
          "no server takes writes: each is down, is a replica, or has default_transaction_read_only on",
          error.getSQLState(),
          error);
    }
  }

  @Override
  public String vet(Connection connection) throws SQLException {
    String encoding = Sql.text(connection, "show server_encoding").orElse("");
    if (!"UTF8".equals(encoding)) {
      throw new StoreException(
          StoreException.Problem.MISCONFIGURED,
          "The database %s has the encoding %s, which cannot hold every message. Create it with ENCODING 'UTF8'."
              .formatted(location(), encoding));
    }
    String summary =
        """
        select format('PostgreSQL %s, fsync %s, synchronous standbys: %s',
          split_part(current_setting('server_version'), ' ', 1),
          case current_setting('fsync') when 'on' then 'on' else 'OFF (a power cut can lose confirmed messages)' end,
          coalesce(nullif(current_setting('synchronous_standby_names'), ''), 'none'))""";
    return Sql.text(connection, summary).orElseThrow();
  }

  @Override
  public Fault classify(SQLException error) {
    return PostgresErrors.classify(error);
  }

  @Override
  public @Nullable String sessionOf(Connection connection) throws SQLException {
    return sessions.isPooled(connection) ? null : sessions.nameOf(connection);
  }

  @Override
  public void beginCommitSession(Connection connection) throws SQLException {
    if (!sessions.isPooled(connection))
      Sql.execute(connection, PostgresTimeouts.ofCommitSession(connection));
  }

  /** None of these statements takes the snapshot, so the caller's first query does. */
  @Override
  public void beginSnapshot(Connection connection, List<String> tables) throws SQLException {
    Sql.execute(
        connection,
        "set transaction isolation level repeatable read, read only;"
            + PostgresTimeouts.ofRead(connection)
            + "set local enable_seqscan = off; set local enable_bitmapscan = off; set local enable_sort = off; set local jit = off;"
            + "lock table "
            + String.join(", ", tables)
            + " in access share mode");
  }

  @Override
  public void beginLeaseChange(Connection connection) throws SQLException {
    Sql.execute(
        connection,
        "set transaction isolation level read committed;"
            + PostgresTimeouts.ofLeaseChange(connection));
  }

  @Override
  public Outcome write(Connection connection, Fence fence, Writes writes, boolean resent)
      throws SQLException {
    String timeouts = "";
    if (fence.session() == null)
      timeouts =
          resent ? PostgresTimeouts.ofResentCommit(connection) : PostgresTimeouts.POOLED_COMMIT;
    try {
      // The server warns, and reports success, when its wait for a synchronous replica is
      // cancelled.
      boolean warned =
          new PostgresCommit(connection, schema().quoted()).send(fence, writes, timeouts);
      return warned ? Outcome.APPLIED : Outcome.DURABLE;
    } catch (SQLException error) {
      Outcome outcome =
          switch (requireNonNullElse(error.getSQLState(), "")) {
            case "LT001" -> Outcome.FENCED_OFF;
            case "LT002" -> Outcome.REWOUND;
            default -> {
              if (!isRepeatedCommit(error)) throw error;
              yield Outcome.APPLIED;
            }
          };
      Sql.execute(connection, "rollback");
      return outcome;
    }
  }

  @Override
  public QueryResult query(Connection connection, String query, int maxRows) throws SQLException {
    // A second statement could follow a COMMIT, outside the read-only transaction.
    if (Parser.parseJdbcSql(query, true, false, true, false, false).size() > 1)
      throw new SQLException("it has more than one statement");
    connection.setNetworkTimeout(Runnable::run, 0);
    connection.setAutoCommit(false);
    Sql.execute(
        connection,
        "set transaction isolation level read committed, read only;"
            + PostgresTimeouts.USERS_QUERY
            + "set local jit = off; set local search_path = "
            + schema().quoted()
            + ", public");
    try (Statement statement = connection.createStatement()) {
      return QueryResult.of(statement, query, maxRows);
    }
  }

  private static boolean isRepeatedCommit(SQLException error) {
    ServerErrorMessage report =
        error instanceof PSQLException refusal ? refusal.getServerErrorMessage() : null;
    return "23505".equals(error.getSQLState())
        && report != null
        && "store_commits".equals(report.getTable());
  }

  /** The least of several, so that a busy machine does not pass for a distant one. */
  @Override
  public long overlappableNanos(Connection connection) throws SQLException {
    if (sessions.isPooled(connection) || !sessions.allowsOverlap(connection)) return 0;
    long least = Long.MAX_VALUE;
    for (int ping = 0; ping < PINGS; ping++) {
      long beganNanos = System.nanoTime();
      Sql.execute(connection, "");
      least = Math.min(least, System.nanoTime() - beganNanos);
    }
    return least;
  }

  @Override
  public boolean hasPacks(int version) {
    return version >= FIRST_VERSION_WITH_PACKS;
  }

  @Override
  public Optional<Administration> administration() {
    return Optional.of(this);
  }

  @Override
  public List<Finding> doctor(Set<Check> checks, long oldSnapshotMs) throws SQLException {
    // That no server takes writes is something to report, and no reason to look at none.
    String anyServer = url + (url.contains("?") ? "&" : "?") + "targetServerType=preferPrimary";
    try (Connection connection = new PostgresDialect(anyServer, settings, instance).connect()) {
      boolean pooled = new PostgresSessions(schema()).isPooled(connection);
      return new PostgresDoctor(connection, schema(), pooled, oldSnapshotMs).run(checks);
    }
  }

  @Override
  public Grants grants() {
    return new PostgresGrants(schema());
  }

  @Override
  public Optional<MemberRegister> members(String schemaName) {
    return Optional.of(new PostgresMembers(this, schemaName));
  }

  @Override
  public boolean hasReceive() {
    return true;
  }

  @Override
  public LockControl locks() {
    return sessions;
  }

  @Override
  public Optional<OutboxProbe> outbox() {
    return Optional.of(new PostgresOutbox(schema()));
  }

  @Override
  public Optional<ClaimProbe> claims(int version) {
    String query = PostgresOutbox.progressQuery(schema(), "store_claims_sequence");
    return version < FIRST_WITH_CLAIMS
        ? Optional.empty()
        : Optional.of(connection -> PostgresOutbox.progress(connection, query));
  }

  @Override
  public Optional<Vacuuming> vacuuming() {
    return Optional.of(sessions);
  }
}
