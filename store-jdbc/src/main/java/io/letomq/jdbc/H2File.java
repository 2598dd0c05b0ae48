package io.letomq.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import org.h2.engine.SessionLocal;
import org.h2.jdbc.JdbcConnection;
import org.h2.message.DbException;
import org.h2.mvstore.MVStore;
import org.h2.mvstore.MVStoreException;

/** What it takes for H2 to find every confirmed commit in its file after a crash. */
final class H2File {
  /**
   * No background writer: it can save half of a transaction, and a sync does not wait for what it
   * has yet to write. A URL that says otherwise is refused.
   */
  static final Map<String, String> REQUIRED_SETTINGS = Map.of("WRITE_DELAY", "0");

  /**
   * Recovery walks forward from the file's header, which may be 21 versions behind. None of those
   * may be overwritten.
   */
  private static final int KEPT_VERSIONS = 32;

  private static final int COMMITS_PER_COMPACTION = 64;
  private static final int COMPACTION_BYTES = 1024 * 1024;
  private static final int LEAST_LIVE_PERCENT = 60;

  private H2File() {}

  /** Call it for each new connection. It acts once each time that the file is opened. */
  static synchronized void prepare(Connection connection) throws SQLException {
    MVStore store = storeOf(connection);
    if (store.getVersionsToKeep() == KEPT_VERSIONS || store.isReadOnly()) return;
    try {
      store.setVersionsToKeep(KEPT_VERSIONS);
      forgetDeadChunks(store);
    } catch (MVStoreException failure) {
      throw DbException.toSQLException(failure);
    }
  }

  /**
   * After a crash the file may still list a dead chunk whose space is in use again. If it were
   * closed like that, H2 would refuse to open it. Only a new version drops such a chunk, once it is
   * older than those that are kept, so this writes a few more than that many.
   */
  private static void forgetDeadChunks(MVStore store) {
    int retentionMs = store.getRetentionTime();
    store.setRetentionTime(0);
    for (int version = 0; version < KEPT_VERSIONS + 3; version++) {
      store.setStoreVersion(store.getStoreVersion());
      store.commit();
    }
    store.setRetentionTime(retentionMs);
  }

  /** Makes a commit durable. Now and then it also compacts, as the background writer would have. */
  static void sync(Connection connection, long commitNumber) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      if (commitNumber % COMMITS_PER_COMPACTION == 0)
        storeOf(connection).compact(LEAST_LIVE_PERCENT, COMPACTION_BYTES);
      statement.execute("checkpoint sync");
    } catch (MVStoreException failure) {
      throw DbException.toSQLException(failure);
    }
  }

  private static MVStore storeOf(Connection connection) throws SQLException {
    SessionLocal session = (SessionLocal) connection.unwrap(JdbcConnection.class).getSession();
    return session.getDatabase().getStore().getMvStore();
  }
}
