package io.letomq.jdbc.internal.mariadb;

import static java.util.Objects.requireNonNullElse;

import io.letomq.migrations.schema.Sql;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Short ways to run SQL. A text may hold several statements, which share one round trip. */
final class MariaDbSql {
  private MariaDbSql() {}

  static void execute(Connection connection, String sql, Object... values) throws SQLException {
    rows(connection, sql, values);
  }

  /** The rows of the last statement that has a result, as text. Null is the empty string. */
  static List<List<String>> rows(Connection connection, String sql, Object... values)
      throws SQLException {
    try (PreparedStatement statement = Sql.prepare(connection, sql, values)) {
      return lastResult(statement, MariaDbSql::asText);
    }
  }

  /** Runs the statements, and reads the rows of the last one that has a result. */
  static <T> List<T> lastResult(PreparedStatement statements, Sql.RowReader<T> reader)
      throws SQLException {
    List<T> rows = new ArrayList<>();
    for (boolean isResult = statements.execute();
        isResult || statements.getUpdateCount() >= 0;
        isResult = statements.getMoreResults()) {
      if (!isResult) continue;
      rows.clear();
      for (ResultSet row = statements.getResultSet(); row.next(); ) rows.add(reader.read(row));
    }
    return rows;
  }

  private static List<String> asText(ResultSet row) throws SQLException {
    List<String> cells = new ArrayList<>();
    for (int i = 1; i <= row.getMetaData().getColumnCount(); i++)
      cells.add(requireNonNullElse(row.getString(i), ""));
    return cells;
  }

  static List<String> column(Connection connection, String sql, Object... values)
      throws SQLException {
    return rows(connection, sql, values).stream().map(row -> row.get(0)).toList();
  }

  /** The first value, or 0 if it is null or there is no row. */
  static long number(Connection connection, String sql, Object... values) throws SQLException {
    List<String> column = column(connection, sql, values);
    return column.isEmpty() || column.get(0).isEmpty() ? 0 : Long.parseLong(column.get(0));
  }

  /**
   * Makes a query see what is not yet committed. That shows open transactions to an account which
   * may not list them. Only for a connection in auto-commit mode.
   */
  static String withUncommitted(String query) {
    return "set transaction isolation level read uncommitted; start transaction read only; "
        + query
        + "; commit";
  }

  /**
   * A statement that looks each row up. Given a list, DELETE scans a small table whatever its hints
   * say, and then waits for the rows of applications' open transactions.
   */
  static String deletion(String table, String index, String column, List<?> numbers) {
    return "delete t from json_table('%s', '$[*]' columns (n bigint path '$')) k straight_join %s t force index (%s) on t.%s = k.n"
        .formatted(numbers, table, index, column);
  }

  static String quoted(String name) {
    return '`' + name.replace("`", "``") + '`';
  }
}
