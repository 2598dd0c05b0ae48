package io.letomq.testkit.sql;

import io.letomq.core.settings.Settings;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;

/** How the contracts reach the dialect under test. */
public abstract class SqlContract {
  /**
   * The keys under {@code store} for a database that is new and empty.
   *
   * @param instance an empty folder, where relative paths start
   */
  protected abstract Settings newStore(Path instance) throws Exception;

  /** As {@code leto db query}: {@code new JdbcAdmin(store, instance).query(sql, 1000).rows()}. */
  protected abstract List<List<String>> query(Settings store, Path instance, String sql)
      throws SQLException;

  /** Each row's cells, joined by bars. */
  final List<String> rows(Settings store, Path instance, String sql) throws SQLException {
    return query(store, instance, sql).stream().map(row -> String.join("|", row)).toList();
  }
}
