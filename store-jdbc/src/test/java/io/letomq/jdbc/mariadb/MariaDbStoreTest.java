package io.letomq.jdbc.mariadb;

import static io.letomq.testkit.sql.TestNode.settings;

import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoreContext;
import io.letomq.jdbc.JdbcStoreProvider;
import io.letomq.testkit.TestDatabase;
import io.letomq.testkit.TestMariaDb;
import io.letomq.testkit.store.StorageContract;
import java.nio.file.Path;

class MariaDbStoreTest extends StorageContract {
  private final TestDatabase database = TestMariaDb.newDatabase();

  @Override
  protected StorageManager open() throws Exception {
    return new JdbcStoreProvider()
        .open(StoreContext.of(StoreContext.Purpose.SERVE, settings(database), Path.of(".")));
  }
}
