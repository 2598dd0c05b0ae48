package io.letomq.jdbc.admin;

import static java.util.Objects.requireNonNull;

import io.letomq.core.settings.Settings;
import io.letomq.core.store.StoreContext;
import io.letomq.core.store.StoreException;
import io.letomq.jdbc.JdbcStoreProvider;
import io.letomq.jdbc.internal.database.Database;
import io.letomq.jdbc.spi.Administration;
import io.letomq.jdbc.spi.Check;
import io.letomq.jdbc.spi.Dialect;
import io.letomq.jdbc.spi.Finding;
import io.letomq.jdbc.spi.Grants;
import io.letomq.jdbc.spi.HeldFile;
import io.letomq.jdbc.spi.Jdbc;
import io.letomq.jdbc.spi.JdbcSettings;
import io.letomq.jdbc.spi.QueryResult;
import io.letomq.migrations.schema.Schema;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * What {@code leto db} does. Every method throws {@link StoreException} if the database cannot be
 * used.
 */
public final class JdbcAdmin {
  private final Settings settings;
  private final Path instance;
  private final Database database;
  private final Dialect dialect;

  /**
   * Where the schema is, and how current.
   *
   * @param version 0 if the schema has not been made
   * @param latestVersion the one that this release uses
   */
  public record Status(String database, String schema, int version, int latestVersion) {}

  /**
   * Does not connect yet.
   *
   * @param settings {@link JdbcSettings}
   * @param instance where relative paths start
   */
  public JdbcAdmin(Settings settings, Path instance) {
    this.settings = settings;
    this.instance = instance;
    database = new Database(settings, instance, false);
    dialect = database.dialect();
  }

  /** The statements that bring the schema from a version, or from nothing at 0, to the latest. */
  public String ddl(int fromVersion) {
    return dialect.schema().ddl(fromVersion);
  }

  public int latestVersion() {
    return dialect.schema().latest();
  }

  public Status status() {
    return new Status(
        dialect.location(), dialect.schema().name(), version(), dialect.schema().latest());
  }

  /**
   * Makes or upgrades the schema, unless a broker is using an older one. Returns the version that
   * it had.
   */
  public int migrate() throws InterruptedException {
    int before = version();
    database.errors().requireKnown(before, dialect.schema().latest());
    if (before < dialect.schema().latest())
      new JdbcStoreProvider()
          .open(StoreContext.of(StoreContext.Purpose.WRITE, settings, instance))
          .close();
    return before;
  }

  /** The same store, under another login. */
  public JdbcAdmin as(String user, String password) {
    // A login in the URL would win over the settings.
    String url = settings.get(JdbcSettings.URL).replaceAll("(?<=[?&])(user|password)=[^&]*&?", "");
    return new JdbcAdmin(
        settings
            .with(JdbcSettings.URL, url)
            .with(JdbcSettings.USER, user)
            .with(JdbcSettings.PASSWORD, password)
            .with(JdbcSettings.PASSWORD_FILE, ""),
        instance);
  }

  /** Starts a script of grants. It does not connect. */
  public Grants grants() {
    return administration().grants();
  }

  /** The file of an embedded database, which need not exist yet. */
  public Optional<Path> file() {
    return dialect.file().map(HeldFile::path);
  }

  public boolean hasDoctor() {
    return dialect.administration().isPresent();
  }

  /** Checks the database, and changes nothing in it. */
  public List<Finding> doctor(Set<Check> checks) {
    long warningMs = settings.get(JdbcSettings.OLD_SNAPSHOT_WARNING);
    long oldMs = warningMs < 0 ? Settings.NONE.get(JdbcSettings.OLD_SNAPSHOT_WARNING) : warningMs;
    try {
      return administration().doctor(checks, oldMs);
    } catch (SQLException error) {
      throw database.errors().explain(error);
    }
  }

  /**
   * Runs one query that changes nothing, whether or not a broker is running.
   *
   * @throws SQLException if the database refuses the query itself
   */
  public QueryResult query(String query, int maxRows) throws SQLException {
    Connection connection;
    try {
      connection = dialect.connect();
    } catch (SQLException error) {
      return askHolder(error, query, maxRows);
    }
    try (connection) {
      return dialect.query(connection, query, maxRows);
    } catch (SQLException refusal) {
      throw new SQLException(Jdbc.summary(refusal), refusal.getSQLState(), refusal);
    }
  }

  private Administration administration() {
    return dialect
        .administration()
        .orElseThrow(
            () ->
                new StoreException(
                    StoreException.Problem.MISCONFIGURED,
                    "This command is for a database server, and the dialect of %s has nothing to administer. 'leto data check' verifies its contents."
                        .formatted(dialect.location())));
  }

  private int version() {
    if (file().filter(Files::notExists).isPresent()) return 0;
    try (Connection connection = dialect.connect()) {
      return dialect.schema().version(connection);
    } catch (SQLException error) {
      try {
        return Integer.parseInt(
            requireNonNull(
                askHolder(error, dialect.schema().versionQuery(Schema.HISTORY), 1)
                    .rows()
                    .get(0)
                    .get(0)));
      } catch (SQLException refusal) {
        throw database.errors().explain(refusal);
      }
    }
  }

  private QueryResult askHolder(SQLException refusal, String query, int maxRows)
      throws SQLException {
    Optional<HeldFile> file = dialect.file();
    if (file.isEmpty() || dialect.classify(refusal) != Dialect.Fault.IN_USE)
      throw database.errors().explain(refusal);
    try {
      return file.get()
          .askHolder(query, maxRows)
          .orElseThrow(() -> database.errors().explain(refusal));
    } catch (IOException error) {
      throw new StoreException(
          StoreException.Problem.FAILED,
          "Cannot ask the broker that holds %s: %s. Run this on its machine, as its user."
              .formatted(database, error),
          error);
    }
  }
}
