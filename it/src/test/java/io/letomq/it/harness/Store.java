package io.letomq.it.harness;

import io.letomq.testkit.TestDatabase;
import io.letomq.testkit.TestMariaDb;
import io.letomq.testkit.TestPostgres;

/** Where a broker under test keeps its messages. */
public enum Store {
  JOURNAL,
  H2,
  POSTGRES,
  /** MySQL instead, where the tests have been given one. */
  MARIADB,
  NONE;

  /** The journal, unless {@code -Dleto.store=POSTGRES} or the like chooses another. */
  public static Store chosen() {
    return valueOf(System.getProperty("leto.store", "JOURNAL"));
  }

  /** An empty database for a pair: in MariaDB if that is chosen, else in PostgreSQL. */
  public static TestDatabase newSharedDatabase() {
    return chosen() == MARIADB ? TestMariaDb.newDatabase() : TestPostgres.newDatabase();
  }
}
