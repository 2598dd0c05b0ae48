package io.letomq.jdbc.internal.mariadb;

import io.letomq.migrations.schema.Sql;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A text of statements that goes to the server in as few round trips as its size allows. */
final class Statements {
  /** A variable on the server, in place of a value. */
  record Variable(String name) {}

  /** Escaping can double the bytes, and the server need take no more than 16 MiB at once. */
  private static final int TRIP_BYTES = 2 * 1024 * 1024;

  /** With more, the server's planner may give up on the index. */
  private static final int KEYS_IN_A_STATEMENT = 200;

  private final Connection connection;
  private final StringBuilder text = new StringBuilder(1024);
  private final List<Object> parameters = new ArrayList<>();
  private long parameterBytes;

  Statements(Connection connection) {
    this.connection = connection;
  }

  /** SQL or a number, and never a user's text. */
  Statements append(Object sql) {
    text.append(sql);
    return this;
  }

  /** The driver escapes text and bytes. */
  Statements value(@Nullable Object value) {
    if (value instanceof String || value instanceof byte[]) {
      text.append('?');
      parameters.add(value);
      parameterBytes += bytesOf(value);
    } else text.append(value instanceof Variable variable ? variable.name() : value);
    return this;
  }

  Statements tuple(@Nullable Object[] values) {
    for (int i = 0; i < values.length; i++) append(i == 0 ? '(' : ',').value(values[i]);
    return append(')');
  }

  boolean isFull() {
    return parameterBytes + text.length() > TRIP_BYTES;
  }

  /** Ends a statement. */
  void end() throws SQLException {
    text.append(';');
    if (isFull()) send();
  }

  void send() throws SQLException {
    query(row -> row);
  }

  /** Sends all, and gives the rows of the one query among them. */
  <T> List<T> query(Sql.RowReader<T> reader) throws SQLException {
    List<T> rows;
    try (PreparedStatement statement = connection.prepareStatement(text.toString())) {
      for (int i = 0; i < parameters.size(); i++) {
        if (parameters.get(i) instanceof byte[] bytes) statement.setBytes(i + 1, bytes);
        else statement.setString(i + 1, (String) parameters.get(i));
      }
      rows = MariaDbSql.lastResult(statement, reader);
    }
    text.setLength(0);
    parameters.clear();
    parameterBytes = 0;
    return rows;
  }

  /** At most. */
  static long bytesOf(@Nullable Object value) {
    if (value instanceof byte[] bytes) return bytes.length;
    return value instanceof String text ? 3L * text.length() : 0;
  }

  /** As many as one statement should name. */
  static <T> List<List<T>> slices(List<T> keys) {
    List<List<T>> slices = new ArrayList<>();
    for (int from = 0; from < keys.size(); from += KEYS_IN_A_STATEMENT)
      slices.add(keys.subList(from, Math.min(keys.size(), from + KEYS_IN_A_STATEMENT)));
    return slices;
  }
}
