package io.letomq.testkit;

import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;

/** A database server on loopback that a test may stop and crash. */
public interface DatabaseServer extends AutoCloseable {
  int port();

  long pid() throws IOException;

  Connection superuser(String database) throws SQLException;

  TestDatabase newDatabase() throws SQLException;

  /** Returns once it takes connections. */
  void start();

  /** Ends the sessions and stops in good order. */
  void stop();

  void crash();

  @Override
  void close();
}
