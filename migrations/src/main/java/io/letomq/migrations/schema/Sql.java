package io.letomq.migrations.schema;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Runs statements on plain JDBC, for a schema, the SQL store and its dialects. */
public final class Sql {
  /** Reads the row on which a result stands. */
  public interface RowReader<T> {
    T read(ResultSet row) throws SQLException;
  }

  private Sql() {}

  public static <T> List<T> query(
      Connection connection, String query, RowReader<T> reader, Object... values)
      throws SQLException {
    try (PreparedStatement statement = prepare(connection, query, values);
        ResultSet row = statement.executeQuery()) {
      List<T> rows = new ArrayList<>();
      while (row.next()) rows.add(reader.read(row));
      return rows;
    }
  }

  /** The first value. Empty if it is null, or there is no row. */
  public static Optional<String> text(Connection connection, String query) throws SQLException {
    List<String> values = query(connection, query, row -> row.getString(1));
    return values.isEmpty() ? Optional.empty() : Optional.ofNullable(values.get(0));
  }

  /** Ignores any result. */
  public static void execute(Connection connection, String sql, Object... values)
      throws SQLException {
    try (PreparedStatement statement = prepare(connection, sql, values)) {
      statement.execute();
    }
  }

  /** The caller closes it. */
  public static PreparedStatement prepare(
      Connection connection, String sql, @Nullable Object... values) throws SQLException {
    PreparedStatement statement = connection.prepareStatement(sql);
    for (int i = 0; i < values.length; i++) statement.setObject(i + 1, values[i]);
    return statement;
  }

  /**
   * The server should give up just before the driver would. Otherwise the statement would run on,
   * and keep its session, beside the one that replaces it.
   */
  public static int statementTimeoutMs(Connection connection) throws SQLException {
    return connection.getNetworkTimeout() / 10 * 9;
  }
}
