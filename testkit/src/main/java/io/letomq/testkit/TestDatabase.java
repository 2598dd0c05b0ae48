package io.letomq.testkit;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.UUID;

/** An empty database, owned by a role of its own that is no superuser. */
public record TestDatabase(String url, String name, String user, String password) {
  /** Makes one through a connection that may create roles and databases on that server. */
  static TestDatabase create(Connection admin, String serverUrl) throws SQLException {
    String name = "leto_" + UUID.randomUUID().toString().substring(0, 8);
    String password = "db-secret-" + name;
    try (Statement statement = admin.createStatement()) {
      statement.execute("create role %s login password '%s'".formatted(name, password));
      statement.execute("grant %s to current_user".formatted(name));
      statement.execute("create database %1$s owner %1$s".formatted(name));
    }
    return new TestDatabase(serverUrl + name, name, name, password);
  }

  public Connection connect() throws SQLException {
    return DriverManager.getConnection(url, user, password);
  }

  /** The same database at another port of loopback: a relay, a pooler or a replica. */
  public TestDatabase via(int port) {
    return at(url.replaceFirst("//[^/]*", "//127.0.0.1:" + port));
  }

  public TestDatabase at(String otherUrl) {
    return new TestDatabase(otherUrl, name, user, password);
  }
}
