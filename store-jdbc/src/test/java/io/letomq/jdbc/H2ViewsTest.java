package io.letomq.jdbc;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.core.settings.Settings;
import io.letomq.jdbc.admin.JdbcAdmin;
import io.letomq.testkit.sql.TestNode;
import io.letomq.testkit.sql.ViewsContract;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class H2ViewsTest extends ViewsContract {
  @Override
  protected List<List<String>> query(Settings store, Path instance, String sql)
      throws SQLException {
    return new JdbcAdmin(store, instance).query(sql, 1000).rows();
  }

  @Override
  protected Settings newStore(Path instance) {
    return Settings.NONE;
  }

  @Test
  void aQueryCannotReadFiles() {
    assertThatThrownBy(() -> rows("select file_read('pom.xml')"))
        .hasMessageContaining("Admin rights");
  }

  @Test
  void aNearlyFullDiskIsReported(@TempDir Path instance) throws Exception {
    try (TestNode cramped =
        new TestNode(
                "cramped", Settings.NONE, Map.of(), instance, Map.of("min-disk-free", "1000000GiB"))
            .live()) {
      TestNode.until(() -> cramped.full);
    }
  }
}
