package io.letomq.jdbc.internal.postgres;

import io.letomq.migrations.schema.Sql;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * One PostgreSQL transaction that holds all of a run of Flyway. Left to itself, Flyway changes the
 * session's settings and changes them back in a later transaction, which a pooler gives to another
 * session. Here its transactions are savepoints, and the session is as it was at the commit.
 */
final class SchemaTransaction implements AutoCloseable {
  private static final List<String> SETTINGS_OF_FLYWAY = List.of("role", "search_path");

  private final Connection connection;
  private final int networkTimeoutMs;
  private final Map<String, String> settingsBefore = new LinkedHashMap<>();

  /** The connection is in auto-commit mode before, and again once this is closed. */
  SchemaTransaction(Connection connection) throws SQLException {
    this.connection = connection;
    networkTimeoutMs = connection.getNetworkTimeout();
    // A script takes as long as the store is large.
    connection.setNetworkTimeout(Runnable::run, 0);
    connection.setAutoCommit(false);
    for (String name : SETTINGS_OF_FLYWAY) settingsBefore.put(name, setting(name));
  }

  void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  /** Hands out this transaction as each of its connections. */
  DataSource forFlyway() throws SQLException {
    execute("savepoint flyway");
    Connection nested = proxy(Connection.class, (unused, method, with) -> nest(method, with));
    return proxy(
        DataSource.class,
        (unused, method, with) ->
            switch (method.getName()) {
              case "getConnection" -> nested;
              case "toString", "hashCode", "equals" -> method.invoke(this, with);
              default -> throw new UnsupportedOperationException(method.getName());
            });
  }

  void commit() throws SQLException {
    for (Map.Entry<String, String> before : settingsBefore.entrySet()) {
      execute("reset " + before.getKey());
      // It differs where the session had a value of its own.
      if (setting(before.getKey()).equals(before.getValue())) continue;
      Sql.execute(connection, "select set_config(?, ?, false)", before.getKey(), before.getValue());
    }
    connection.commit();
  }

  /** Rolls back what has not been committed. */
  @Override
  public void close() throws SQLException {
    connection.rollback();
    connection.setAutoCommit(true);
    connection.setNetworkTimeout(Runnable::run, networkTimeoutMs);
  }

  private @Nullable Object nest(Method method, Object @Nullable [] arguments) throws Throwable {
    switch (method.getName()) {
      case "commit" -> execute("release savepoint flyway; savepoint flyway");
      case "rollback" -> execute("rollback to savepoint flyway");
      case "setAutoCommit", "close" -> {}
      default -> {
        try {
          return method.invoke(connection, arguments);
        } catch (InvocationTargetException thrown) {
          throw thrown.getCause();
        }
      }
    }
    return null;
  }

  private String setting(String name) throws SQLException {
    return Sql.text(connection, "show " + name).orElseThrow();
  }

  private static <T> T proxy(Class<T> type, InvocationHandler handler) {
    return type.cast(
        Proxy.newProxyInstance(
            SchemaTransaction.class.getClassLoader(), new Class<?>[] {type}, handler));
  }
}
