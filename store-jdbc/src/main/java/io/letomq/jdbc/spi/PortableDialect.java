package io.letomq.jdbc.spi;

import static java.util.Objects.requireNonNullElse;

import io.letomq.core.settings.Settings;
import io.letomq.migrations.schema.Schema;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.sql.Statement;
import java.util.List;
import java.util.Properties;
import org.jooq.SQLDialect;
import org.jooq.tools.jdbc.JDBCUtils;
import org.jspecify.annotations.Nullable;

/**
 * A correct store on plain JDBC and standard SQL. Extend it, and override what your database does
 * otherwise or better. It relies on three things: a commit is durable when it returns, repeatable
 * read is one snapshot of all tables, and a connection that is set read-only can change nothing.
 */
public abstract class PortableDialect implements Dialect {
  private final Driver driver;
  private final String url;
  private final Schema schema;
  private final String user;
  private final StorePassword password;

  /**
   * @param url as the driver takes it
   */
  protected PortableDialect(
      Driver driver, String url, Schema schema, Settings settings, Path instance) {
    this.driver = driver;
    this.url = url;
    this.schema = schema;
    user = settings.get(JdbcSettings.USER);
    password = new StorePassword(settings, instance);
  }

  /** The driver's properties for a new connection. Add your own to these. */
  protected Properties properties() throws SQLException {
    Properties login = new Properties();
    if (!user.isEmpty()) login.setProperty("user", user);
    String current = password.current();
    if (!current.isEmpty()) login.setProperty("password", current);
    return login;
  }

  /** Readies each new connection. */
  protected void prepare(Connection connection) throws SQLException {}

  @Override
  public Schema schema() {
    return schema;
  }

  @Override
  public SQLDialect sqlDialect() {
    return JDBCUtils.dialect(url);
  }

  @Override
  public String location() {
    return url.replaceFirst("(?s)[?;].*", "");
  }

  @Override
  public Connection connect() throws SQLException {
    Connection connection = driver.connect(url, properties());
    if (connection == null) throw new SQLException("its driver does not take the URL", "28000");
    try {
      prepare(connection);
      return connection;
    } catch (SQLException | RuntimeException failure) {
      Jdbc.discard(connection);
      throw failure;
    }
  }

  @Override
  public String vet(Connection connection) throws SQLException {
    var about = connection.getMetaData();
    return about.getDatabaseProductName() + " " + about.getDatabaseProductVersion();
  }

  /** By the standard's classes of SQLSTATE. */
  @Override
  public Fault classify(SQLException error) {
    String state = requireNonNullElse(error.getSQLState(), "");
    if (state.startsWith("28") || state.startsWith("3D")) return Fault.REFUSED;
    if (state.startsWith("40")) return Fault.BLOCKED;
    return state.startsWith("08") || error instanceof SQLTransientException
        ? Fault.TRANSIENT
        : Fault.FATAL;
  }

  @Override
  public @Nullable String sessionOf(Connection connection) throws SQLException {
    return null;
  }

  @Override
  public void beginSnapshot(Connection connection, List<String> tables) throws SQLException {
    connection.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
  }

  @Override
  public void beginLeaseChange(Connection connection) throws SQLException {
    connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
  }

  @Override
  public Outcome write(Connection connection, Fence fence, Writes writes, boolean resent)
      throws SQLException {
    connection.setAutoCommit(false);
    Outcome outcome = new PortableCommit(connection, schema.quoted()).send(fence, writes);
    connection.commit();
    connection.setAutoCommit(true);
    return outcome;
  }

  @Override
  public QueryResult query(Connection connection, String query, int maxRows) throws SQLException {
    connection.setSchema(schema.name());
    connection.setReadOnly(true);
    connection.setAutoCommit(false);
    try (Statement statement = connection.createStatement()) {
      return QueryResult.of(statement, query, maxRows);
    }
  }
}
