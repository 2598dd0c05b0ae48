package io.letomq.testkit;

import java.sql.SQLException;

/** A database server on loopback that a test may stop and crash. */
public interface DatabaseServer extends AutoCloseable {
  int port();

  TestDatabase newDatabase() throws SQLException;

  /** Returns once it takes connections. */
  void start();

  /** Ends the sessions and stops in good order. */
  void stop();

  void crash();

  @Override
  void close();
}
