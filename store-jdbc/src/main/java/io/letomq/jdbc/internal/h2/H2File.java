package io.letomq.jdbc.internal.h2;

import io.letomq.core.store.StoreException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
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

  /** The only one that passes H2FileTest. Earlier ones lack a method that this class calls. */
  private static final String SAFE_RELEASE = "2.4.240";

  /** Their file header names the chunk before the newest. */
  private static final Set<String> LOSING_RELEASES = Set.of("2.5.250", "2.5.252");

  private static final int COMMITS_PER_COMPACTION = 64;
  private static final int COMPACTION_BYTES = 1024 * 1024;
  private static final int LEAST_LIVE_PERCENT = 60;

  private H2File() {}

  /** An application that embeds Leto may bring an H2 of its own. */
  static void requireSafeRelease(String release) {
    if (release.equals(SAFE_RELEASE)) return;
    throw new StoreException(
        StoreException.Problem.MISCONFIGURED,
        "The store cannot use H2 %s, which %s. Nothing was opened. Put com.h2database:h2:%s on the class path in its place, or use the journal or PostgreSQL."
            .formatted(
                release,
                LOSING_RELEASES.contains(release)
                    ? "loses synced commits when it is killed"
                    : "is not known to keep synced commits when it is killed",
                SAFE_RELEASE));
  }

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

  /**
   * Runs the statements and commits them, while no other thread can save the file. H2 saves at any
   * session's rollback, as after a failed query, one table after another. Beside a running write
   * that would store some of its rows without the log that undoes them.
   */
  static <T> T commitAlone(Connection connection, Callable<T> statements) throws SQLException {
    // H2 would close the store for an exception that reached it. The task keeps it.
    FutureTask<T> task =
        new FutureTask<>(
            () -> {
              T result = statements.call();
              connection.commit();
              return result;
            });
    try {
      storeOf(connection).executeFilestoreOperation(task);
      return task.get();
    } catch (ExecutionException failure) {
      throw DbException.toSQLException(failure.getCause());
    } catch (MVStoreException | InterruptedException failure) {
      throw DbException.toSQLException(failure);
    }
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

  /** Keeps this version and all later ones whole in the file, until the result is run. */
  static Runnable retainVersions(Connection connection) throws SQLException {
    MVStore store = storeOf(connection);
    MVStore.TxCounter version = store.registerVersionUsage();
    return () -> store.deregisterVersionUsage(version);
  }

  private static MVStore storeOf(Connection connection) throws SQLException {
    SessionLocal session = (SessionLocal) connection.unwrap(JdbcConnection.class).getSession();
    return session.getDatabase().getStore().getMvStore();
  }
}
