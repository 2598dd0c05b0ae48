package io.letomq.jdbc;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.letomq.core.settings.Settings;
import io.letomq.core.store.StoreException;
import io.letomq.migrations.schema.Schema;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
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
final class PostgresDialect implements Dialect {
  static final String URL_PREFIX = "jdbc:postgresql:";

  /** Connection lost, rolled back, short of resources, shutting down, I/O error. */
  private static final Set<String> PASSING_CLASSES = Set.of("08", "40", "53", "57", "58");

  /** On a replica; idle in a transaction; a database closed to connections. */
  private static final Set<String> PASSING_STATES = Set.of("25006", "25P03", "55000");

  private final Driver driver = new Driver();
  private final String url;
  private final Properties properties = new Properties();
  private final Schema schema;

  PostgresDialect(String url, Settings settings) {
    this.url = url;
    schema = new Schema("postgresql", settings.get(JdbcSettings.SCHEMA));
    // The driver's own complaint would quote the URL, password and all.
    if (location().contains("@") || Driver.parseURL(url, null) == null) {
      throw new StoreException(
          StoreException.Kind.MISCONFIGURED,
          "store.url is not of the form jdbc:postgresql://HOST[:PORT][,HOST[:PORT]]/DATABASE. Give the login as store.user and store.password.");
    }
    settings
        .find(JdbcSettings.USER)
        .filter(user -> !user.isEmpty())
        .ifPresent(user -> properties.setProperty("user", user));
    settings
        .find(JdbcSettings.PASSWORD)
        .filter(password -> !password.isEmpty())
        .ifPresent(password -> properties.setProperty("password", password));
    // The URL overrides these.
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
  }

  @Override
  public Schema schema() {
    return schema;
  }

  @Override
  public SQLDialect sqlDialect() {
    return SQLDialect.POSTGRES;
  }

  @Override
  public String location() {
    return url.replaceFirst("(?s)[?;].*", "");
  }

  @Override
  public Connection connect() throws SQLException {
    Connection connection = requireNonNull(driver.connect(url, properties));
    try {
      PGConnection postgres = connection.unwrap(PGConnection.class);
      // A pooler makes up the process id that it greets with, and loses named statements between
      // transactions.
      boolean pooled =
          !String.valueOf(postgres.getBackendPID())
              .equals(one(connection, "select pg_backend_pid()"));
      if (pooled) postgres.setPrepareThreshold(0);
      return connection;
    } catch (SQLException failure) {
      Database.discard(connection);
      throw failure;
    }
  }

  @Override
  public String vet(Connection connection) throws SQLException {
    String encoding = one(connection, "show server_encoding");
    if (!"UTF8".equals(encoding)) {
      throw new StoreException(
          StoreException.Kind.MISCONFIGURED,
          "The database %s has the encoding %s, which cannot hold every message. Create it with ENCODING 'UTF8'."
              .formatted(location(), encoding));
    }
    return requireNonNull(
        one(
            connection,
            """
        select format('PostgreSQL %s, fsync %s, synchronous standbys: %s',
          split_part(current_setting('server_version'), ' ', 1),
          case current_setting('fsync') when 'on' then 'on' else 'OFF (a power cut can lose confirmed messages)' end,
          coalesce(nullif(current_setting('synchronous_standby_names'), ''), 'none'))"""));
  }

  @Override
  public Fault classify(SQLException error) {
    String state = requireNonNullElse(error.getSQLState(), "");
    // PgBouncer reports a wrong login or database as a protocol error.
    boolean poolerRefusal =
        state.equals("08P01")
            && Database.summary(error)
                .matches(".*(authentication failed|no such (user|database)).*");
    if (state.startsWith("28") || state.equals("3D000") || state.equals("08004") || poolerRefusal)
      return Fault.REFUSED;
    if (state.equals("42501")) return Fault.FORBIDDEN;
    if (state.equals("55P03")) return Fault.BLOCKED;
    boolean passing =
        PASSING_STATES.contains(state)
            || (state.length() == 5 && PASSING_CLASSES.contains(state.substring(0, 2)));
    return passing ? Fault.TRANSIENT : Fault.FATAL;
  }

  @Override
  public @Nullable String sessionOf(Connection connection) throws SQLException {
    int greetedWith = connection.unwrap(PGConnection.class).getBackendPID();
    return one(
        connection,
        "select pid || '/' || extract(epoch from backend_start) from pg_stat_get_activity(pg_backend_pid()) where pid = "
            + greetedWith);
  }

  @Override
  public void beginSnapshot(Connection connection) throws SQLException {
    execute(
        connection,
        """
        set transaction isolation level repeatable read, read only;
        select set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true),
          set_config('enable_sort', 'off', true), set_config('jit', 'off', true), set_config('statement_timeout', '0', true)""");
  }

  @Override
  public void beginLeaseChange(Connection connection) throws SQLException {
    execute(
        connection,
        """
        set transaction isolation level read committed;
        set local lock_timeout = '1s';
        set local idle_in_transaction_session_timeout = '3s'""");
  }

  @Override
  public Outcome write(Connection connection, Stamp stamp, Writes writes, boolean resent)
      throws SQLException {
    try {
      // The server warns, and reports success, when its wait for a synchronous replica is
      // cancelled.
      boolean warned = new PostgresCommit(connection, schema.quoted()).send(stamp, writes, resent);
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
      execute(connection, "rollback");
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
    execute(
        connection,
        "set transaction read only; set local jit = off; set local search_path = "
            + schema.quoted()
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

  /**
   * One that waits for a synchronous replica is left alone: it is not stalled, and nobody else
   * could commit either.
   */
  @Override
  public void evictStalledWriters(Connection connection) throws SQLException {
    execute(
        connection,
        """
        select pg_terminate_backend(pid) from pg_stat_activity
        where pid <> pg_backend_pid() and wait_event is distinct from 'SyncRep' and backend_xid is not null
          and datname = current_database() and pg_has_role(usesysid, 'usage')
          and pid in (select pid from pg_locks where relation = '%s.store_owner'::regclass and mode = 'RowShareLock')"""
            .formatted(schema.quoted()));
  }

  @Override
  public Optional<String> reclaimingSql(Connection connection) throws SQLException {
    String ownership =
        "select 1 from pg_class where oid = '%s.store_entries'::regclass and pg_has_role(relowner, 'usage')";
    String vacuum = "vacuum (skip_locked) %1$s.store_entries, %1$s.store_shared_messages";
    return one(connection, ownership.formatted(schema.quoted())) == null
        ? Optional.empty()
        : Optional.of(vacuum.formatted(schema.quoted()));
  }

  @Override
  public int censusSliceEntries() {
    return 20_000;
  }

  @Override
  public boolean listen(Connection connection) throws SQLException {
    if (sessionOf(connection) == null) return false;
    execute(connection, "listen " + schema.quoted());
    return true;
  }

  @Override
  public boolean awaitNotice(Connection connection, int timeoutMs) throws SQLException {
    return connection.unwrap(PGConnection.class).getNotifications(timeoutMs).length > 0;
  }

  @Override
  public Optional<String> oldestSnapshot(Connection connection) throws SQLException {
    return Optional.ofNullable(
        one(
            connection,
            """
        select holder || ', at transaction ' || horizon from (
          select format('the session with pid %s (role %s, application "%s")', pid, usename, application_name), coalesce(backend_xmin, backend_xid)
          from pg_stat_activity
          where pid <> pg_backend_pid() and usename is not null and (datname is null or datname = current_database())
            and pid not in (select pid from pg_stat_progress_vacuum)
          union all select format('the replication slot %s', slot_name), xmin from pg_replication_slots
          union all select format('the prepared transaction %L', gid), transaction from pg_prepared_xacts where database = current_database()
        ) holders (holder, horizon)
        where horizon is not null order by age(horizon) desc, holder limit 1"""));
  }

  private static void execute(Connection connection, String sql) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      statement.execute();
    }
  }

  private static @Nullable String one(Connection connection, String query) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery(query)) {
      return row.next() ? row.getString(1) : null;
    }
  }
}
