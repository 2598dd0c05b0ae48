package io.letomq.jdbc.internal.h2;

import io.letomq.core.settings.Settings;
import io.letomq.core.store.StoreException;
import io.letomq.jdbc.spi.Dialect;
import io.letomq.jdbc.spi.Fence;
import io.letomq.jdbc.spi.HeldFile;
import io.letomq.jdbc.spi.Jdbc;
import io.letomq.jdbc.spi.JdbcSettings;
import io.letomq.jdbc.spi.PortableCommit;
import io.letomq.jdbc.spi.QueryResult;
import io.letomq.jdbc.spi.StorePassword;
import io.letomq.jdbc.spi.Writes;
import io.letomq.migrations.schema.Schema;
import io.letomq.migrations.schema.Scripts;
import io.letomq.migrations.schema.Sql;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Executor;
import org.h2.api.ErrorCode;
import org.jooq.SQLDialect;
import org.jspecify.annotations.Nullable;

/**
 * H2, embedded. Its file lock keeps other processes out. Never interrupt a thread that uses it:
 * that closes the file.
 */
public final class H2Dialect implements Dialect, HeldFile {
  public static final String URL_PREFIX = "jdbc:h2:";

  static final int QUERY_TIMEOUT_SECONDS = 120;
  private static final String FILE_SUFFIX = ".mv.db";
  private static final Set<Integer> REFUSALS =
      Set.of(
          ErrorCode.WRONG_USER_OR_PASSWORD,
          ErrorCode.DATABASE_NOT_FOUND_WITH_IF_EXISTS_1,
          ErrorCode.URL_FORMAT_ERROR_2,
          ErrorCode.UNSUPPORTED_SETTING_1,
          ErrorCode.DUPLICATE_PROPERTY_1,
          ErrorCode.INVALID_DATABASE_NAME_1);

  private final org.h2.Driver driver = new org.h2.Driver();
  private final Path path;
  private final String url;
  private final Properties properties = new Properties();
  private final StorePassword password;
  private final Schema schema;

  public H2Dialect(String given, Settings settings, Path instance, boolean mayCreate) {
    H2File.requireSafeRelease(org.h2.engine.Constants.VERSION);
    String[] parts = given.substring(URL_PREFIX.length()).split(";", 2);
    if (parts[0].matches("(?i)(mem|tcp|ssl):.*")) {
      throw new StoreException(
          StoreException.Problem.MISCONFIGURED,
          "H2 is used only as a file, jdbc:h2:file:PATH. To share a database, use PostgreSQL.");
    }
    String name = parts[0].replaceFirst("^file:", "");
    path =
        (name.startsWith("~/")
                ? Path.of(System.getProperty("user.home"), name.substring(2))
                : instance.resolve(name))
            .toAbsolutePath()
            .normalize();
    url = bareUrl() + (parts.length > 1 ? ";" + parts[1] : "");
    schema = new Schema(Scripts.H2, settings.get(JdbcSettings.SCHEMA));
    password = new StorePassword(settings, instance);
    String user = settings.get(JdbcSettings.USER);
    Map<String, String> defaults =
        Map.of(
            "USER", user.isEmpty() ? "leto" : user,
            "IFEXISTS", String.valueOf(!mayCreate),
            "DATABASE_TO_LOWER", "true",
            // The broker's own shutdown has acknowledgements to store.
            "DB_CLOSE_ON_EXIT", "false",
            "TRACE_LEVEL_FILE", "0",
            "QUERY_CACHE_SIZE", "64",
            // Compaction at the close moves data about, and a stop may be cut short.
            "MAX_COMPACT_TIME", "0",
            // The usual 45 s guards against writes that were not synced, and swells a busy file.
            "RETENTION_TIME", "2000");
    defaults.forEach(
        (key, value) -> {
          if (!isInUrl(key)) properties.setProperty(key, value);
        });
    properties.putAll(H2File.REQUIRED_SETTINGS);
  }

  private boolean isInUrl(String key) {
    return url.toUpperCase(Locale.ROOT).contains(";" + key + "=");
  }

  @Override
  public Schema schema() {
    return schema;
  }

  @Override
  public SQLDialect sqlDialect() {
    return SQLDialect.H2;
  }

  @Override
  public String location() {
    return URL_PREFIX + "file:" + path;
  }

  private String bareUrl() {
    return URL_PREFIX + H2OrderedPath.nameOf(path);
  }

  @Override
  public Optional<HeldFile> file() {
    return Optional.of(this);
  }

  @Override
  public Path path() {
    return path.resolveSibling(path.getFileName() + FILE_SUFFIX);
  }

  @Override
  public Runnable answerQueries(Executor thread) throws IOException {
    return new QueryPort(this, path(), thread)::close;
  }

  @Override
  public Optional<QueryResult> askHolder(String query, int maxRows)
      throws IOException, SQLException {
    return QueryPort.ask(path(), query, maxRows);
  }

  @Override
  public Connection connect() throws SQLException {
    Properties login = new Properties();
    login.putAll(properties);
    if (!isInUrl("PASSWORD")) login.setProperty("PASSWORD", password.current());
    Connection connection = driver.connect(url, login);
    try {
      H2File.prepare(connection);
    } catch (SQLException failure) {
      Jdbc.discard(connection);
      throw failure;
    }
    return connection;
  }

  @Override
  public String vet(Connection connection) {
    return "embedded H2, synced at each commit";
  }

  @Override
  public Fault classify(SQLException error) {
    if (error.getErrorCode() == ErrorCode.DATABASE_ALREADY_OPEN_1) return Fault.IN_USE;
    if (error.getErrorCode() == ErrorCode.LOCK_TIMEOUT_1) return Fault.BLOCKED;
    return REFUSALS.contains(error.getErrorCode()) ? Fault.REFUSED : Fault.FATAL;
  }

  @Override
  public @Nullable String sessionOf(Connection connection) throws SQLException {
    String query =
        "select session_id || '/' || session_start from information_schema.sessions where session_id = session_id()";
    return Sql.text(connection, query).orElse(null);
  }

  @Override
  public void beginSnapshot(Connection connection, List<String> tables) throws SQLException {
    // Its repeatable read fixes each table only when that is first read.
    connection.setTransactionIsolation(org.h2.engine.Constants.TRANSACTION_SNAPSHOT);
  }

  @Override
  public void beginLeaseChange(Connection connection) throws SQLException {
    connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
  }

  /** H2 has no read-only transactions, so the query runs as a user who may only select. */
  @Override
  public QueryResult query(Connection connection, String query, int maxRows) throws SQLException {
    return queryAsReader(bareUrl(), schema, admitReader(connection), query, maxRows);
  }

  /** Reads a file that another process has open, and in which it retains the versions. */
  static QueryResult queryFile(Path file, Schema schema, String password, String query, int maxRows)
      throws SQLException {
    String name = H2OrderedPath.nameOf(file);
    String url =
        URL_PREFIX
            + name.substring(0, name.length() - FILE_SUFFIX.length())
            + ";ACCESS_MODE_DATA=r;IFEXISTS=true;DATABASE_TO_LOWER=true";
    return queryAsReader(url, schema, password, query, maxRows);
  }

  private static QueryResult queryAsReader(
      String url, Schema schema, String password, String query, int maxRows) throws SQLException {
    Properties login = new Properties();
    login.setProperty("USER", "leto_query");
    login.setProperty("PASSWORD", password);
    login.setProperty("SCHEMA", schema.quoted());
    login.setProperty("LAZY_QUERY_EXECUTION", "true");
    try (Connection reader = new org.h2.Driver().connect(url, login);
        Statement statement = reader.createStatement()) {
      statement.setQueryTimeout(QUERY_TIMEOUT_SECONDS);
      return QueryResult.of(statement, query, maxRows);
    }
  }

  /** Returns the password. Not during a write, which may need the lock that this holds. */
  synchronized String admitReader(Connection connection) throws SQLException {
    String password = UUID.randomUUID().toString();
    try (Statement admin = connection.createStatement()) {
      admin.execute(
          "create user if not exists leto_query password '%1$s'; alter user leto_query set password '%1$s'; grant select on schema %2$s to leto_query"
              .formatted(password, schema.quoted()));
    }
    return password;
  }

  @Override
  public synchronized Outcome write(
      Connection connection, Fence fence, Writes writes, boolean resent) throws SQLException {
    connection.setAutoCommit(false);
    Outcome outcome =
        H2File.commitAlone(
            connection, () -> new PortableCommit(connection, schema.quoted()).send(fence, writes));
    connection.setAutoCommit(true);
    H2File.sync(connection, fence.number());
    return outcome;
  }
}
