package example.sqlite;

import io.letomq.core.settings.Settings;
import io.letomq.jdbc.spi.PortableDialect;
import io.letomq.jdbc.spi.QueryResult;
import io.letomq.migrations.schema.Schema;
import io.letomq.migrations.schema.Scripts;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Properties;
import org.sqlite.JDBC;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteErrorCode;
import org.sqlite.SQLiteOpenMode;

/** A store in an SQLite file, which the nodes of one machine can share. */
final class SqliteDialect extends PortableDialect {
  private static final Scripts SCRIPTS =
      new Scripts(SqliteDialect.class, "scripts", List.of("V1__store.sql"));

  private final boolean mayCreate;

  SqliteDialect(Path file, Settings settings, Path instance, boolean mayCreate) {
    super(
        new JDBC(),
        SqliteProvider.PREFIX + file.toAbsolutePath(),
        new Schema(SCRIPTS, "main"),
        settings,
        instance);
    this.mayCreate = mayCreate;
  }

  /** With a write-ahead log, a reader has a snapshot and holds up no commit. */
  @Override
  protected Properties properties() {
    SQLiteConfig config = new SQLiteConfig();
    config.setJournalMode(SQLiteConfig.JournalMode.WAL);
    config.setSynchronous(SQLiteConfig.SynchronousMode.FULL);
    config.setBusyTimeout(500);
    if (!mayCreate) config.resetOpenMode(SQLiteOpenMode.CREATE);
    return config.toProperties();
  }

  @Override
  protected void prepare(Connection connection) throws SQLException {
    ViewFunctions.addTo(connection);
  }

  @Override
  public Fault classify(SQLException error) {
    return switch (SQLiteErrorCode.getErrorCode(error.getErrorCode())) {
      case SQLITE_BUSY, SQLITE_LOCKED -> Fault.BLOCKED;
      case SQLITE_FULL -> Fault.FULL;
      case SQLITE_CANTOPEN, SQLITE_NOTADB -> Fault.REFUSED;
      default -> Fault.FATAL;
    };
  }

  @Override
  public String currentTimeSql() {
    return "datetime('now', 'subsec')";
  }

  /** Its driver cannot make an open connection read-only. */
  @Override
  public QueryResult query(Connection connection, String query, int maxRows) throws SQLException {
    // It would ignore a second statement in silence.
    if (query.matches("(?s)(?:[^';]|'[^']*+')*+;\\s*\\S.*"))
      throw new SQLException("it has more than one statement");
    try (Statement statement = connection.createStatement()) {
      statement.execute("pragma query_only = true");
      return QueryResult.of(statement, query, maxRows);
    }
  }
}
