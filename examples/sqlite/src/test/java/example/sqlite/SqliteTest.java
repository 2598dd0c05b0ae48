package example.sqlite;

import io.letomq.core.settings.Settings;
import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoreContext;
import io.letomq.jdbc.JdbcStoreProvider;
import io.letomq.jdbc.admin.JdbcAdmin;
import io.letomq.testkit.sql.LeaseContract;
import io.letomq.testkit.sql.ViewsContract;
import io.letomq.testkit.store.StorageContract;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.io.TempDir;

/** Leto's own contracts, against this dialect. */
class SqliteTest {
  private static final Settings STORE = Settings.of(Map.of("url", "jdbc:sqlite:leto.db"));

  @Nested
  class Storage extends StorageContract {
    @TempDir Path instance;

    @Override
    protected StorageManager open() throws Exception {
      return new JdbcStoreProvider()
          .open(StoreContext.of(StoreContext.Purpose.SERVE, STORE, instance));
    }
  }

  @Nested
  class Lease extends LeaseContract {
    @Override
    protected Settings newStore(Path instance) {
      return STORE;
    }

    @Override
    protected List<List<String>> query(Settings store, Path instance, String sql)
        throws SQLException {
      return new JdbcAdmin(store, instance).query(sql, 1000).rows();
    }
  }

  @Nested
  class Views extends ViewsContract {
    @Override
    protected Settings newStore(Path instance) {
      return STORE;
    }

    @Override
    protected List<List<String>> query(Settings store, Path instance, String sql)
        throws SQLException {
      return new JdbcAdmin(store, instance).query(sql, 1000).rows();
    }

    @Override
    protected String epochSeconds(String time) {
      return "unixepoch(" + time + ")";
    }
  }
}
