package io.letomq.jdbc.mariadb;

import io.letomq.jdbc.PackTest;
import io.letomq.testkit.TestDatabase;
import io.letomq.testkit.TestMariaDb;

class MariaDbPackTest extends PackTest {
  @Override
  protected TestDatabase newDatabase() {
    return TestMariaDb.newDatabase();
  }

  @Override
  protected String inSchema(String query) {
    return translated(query);
  }

  static String translated(String query) {
    return query
        .replace("leto.", "")
        .replace("properties ->> 'n'", "json_value(properties, '$.n')")
        .replace(
            "(extract(epoch from oldest_enqueued_at) * 1000)::bigint",
            "timestampdiff(microsecond, '1970-01-01', oldest_enqueued_at) div 1000");
  }
}
