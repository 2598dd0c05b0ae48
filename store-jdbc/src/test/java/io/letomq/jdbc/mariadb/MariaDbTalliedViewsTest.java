package io.letomq.jdbc.mariadb;

import io.letomq.jdbc.TalliedViewsTest;
import io.letomq.testkit.TestDatabase;
import io.letomq.testkit.TestMariaDb;

class MariaDbTalliedViewsTest extends TalliedViewsTest {
  @Override
  protected TestDatabase newDatabase() {
    return TestMariaDb.newDatabase();
  }

  @Override
  protected String inSchema(String query) {
    return MariaDbPackTest.translated(query);
  }

  @Override
  protected String claiming(long serial, int lane) {
    return "insert into store_receipts (queue_key, serial, lane, claimed_by) values (1, %d, %d, '')"
        .formatted(serial, lane);
  }
}
