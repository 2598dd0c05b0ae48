package io.letomq.jdbc.mariadb;

import static io.letomq.testkit.sql.TestNode.settings;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.core.settings.Settings;
import io.letomq.jdbc.admin.JdbcAdmin;
import io.letomq.testkit.TestDatabase;
import io.letomq.testkit.TestMariaDb;
import io.letomq.testkit.sql.TestNode;
import io.letomq.testkit.sql.ViewsContract;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MariaDbViewsTest extends ViewsContract {
  private final TestDatabase database = TestMariaDb.newDatabase();

  @Override
  protected Settings newStore(Path instance) {
    return settings(database);
  }

  @Override
  protected List<List<String>> query(Settings store, Path instance, String sql)
      throws SQLException {
    return new JdbcAdmin(store, instance).query(sql, 1000).rows();
  }

  @Override
  protected String epochSeconds(String time) {
    return "timestampdiff(second, '1970-01-01', %s)".formatted(time);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"messages", "queues", "addresses", "nodes", "prepared_transactions", "outbox"})
  void aViewCannotBeEmptiedEvenByItsOwner(String view) {
    assertThatThrownBy(() -> TestNode.rows(database, "delete from " + view))
        .hasMessageMatching(".*(not updatable|join view).*");
  }
}
