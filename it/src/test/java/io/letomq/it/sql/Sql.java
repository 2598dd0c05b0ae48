package io.letomq.it.sql;

import io.letomq.testkit.TestDatabase;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** Runs SQL for tests. */
public final class Sql {
  private Sql() {}

  static boolean acknowledge(Connection connection, String receipt) throws SQLException {
    try (PreparedStatement call = connection.prepareStatement("select leto.acknowledge(?)")) {
      call.setString(1, receipt);
      try (ResultSet row = call.executeQuery()) {
        return row.next() && row.getBoolean(1);
      }
    }
  }

  /** The rows of every statement, with their cells joined by bars. */
  public static List<String> rows(TestDatabase database, String sql) throws SQLException {
    try (Connection connection = database.connect();
        Statement statement = connection.createStatement()) {
      List<String> rows = new ArrayList<>();
      for (boolean isQuery = statement.execute(sql);
          isQuery || statement.getUpdateCount() != -1;
          isQuery = statement.getMoreResults()) {
        for (ResultSet result = statement.getResultSet(); isQuery && result.next(); ) {
          StringJoiner cells = new StringJoiner("|");
          for (int i = 1; i <= result.getMetaData().getColumnCount(); i++)
            cells.add(result.getString(i));
          rows.add(cells.toString());
        }
      }
      return rows;
    }
  }
}
