package io.letomq.jdbc.spi;

import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A query's rows, as text. Bytes are written in hex.
 *
 * @param complete false if more rows follow than were asked for, or than fit in 16 MiB
 */
public record QueryResult(
    List<String> columns, List<List<@Nullable String>> rows, boolean complete) {
  private static final Set<Integer> BINARY_TYPES =
      Set.of(Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY, Types.BLOB);
  private static final long MOST_CHARACTERS = 16 * 1024 * 1024;

  public static QueryResult of(Statement statement, String query, int maxRows) throws SQLException {
    statement.setEscapeProcessing(false);
    statement.setFetchSize(100);
    try (ResultSet result = statement.executeQuery(query)) {
      ResultSetMetaData shape = result.getMetaData();
      List<String> columns = new ArrayList<>();
      for (int i = 1; i <= shape.getColumnCount(); i++) columns.add(shape.getColumnLabel(i));
      List<List<@Nullable String>> rows = new ArrayList<>();
      for (long characters = 0; result.next(); ) {
        if (rows.size() == maxRows || characters > MOST_CHARACTERS)
          return new QueryResult(columns, rows, false);
        List<@Nullable String> row = new ArrayList<>();
        for (int i = 1; i <= columns.size(); i++) {
          String cell = cell(result, i, shape.getColumnType(i));
          characters += cell == null ? 1 : cell.length() + 1;
          row.add(cell);
        }
        rows.add(row);
      }
      return new QueryResult(columns, rows, true);
    }
  }

  private static @Nullable String cell(ResultSet result, int column, int type) throws SQLException {
    if (!BINARY_TYPES.contains(type)) return result.getString(column);
    byte[] bytes = result.getBytes(column);
    return bytes == null ? null : "\\x" + HexFormat.of().formatHex(bytes);
  }
}
