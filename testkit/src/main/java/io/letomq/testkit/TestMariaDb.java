package io.letomq.testkit;

import java.sql.SQLException;

/** One {@link PrivateMariaDb} for all the tests of a JVM. Tests that harm it make their own. */
public final class TestMariaDb {
  private static final PrivateMariaDb SHARED = new PrivateMariaDb();

  private TestMariaDb() {}

  /** A fresh database, which lasts until the JVM ends. */
  public static TestDatabase newDatabase() {
    try {
      return SHARED.newDatabase();
    } catch (SQLException e) {
      throw new IllegalStateException("cannot make a database", e);
    }
  }

  /** For what concerns only the test's own database and accounts. */
  public static PrivateMariaDb server() {
    return SHARED;
  }
}
