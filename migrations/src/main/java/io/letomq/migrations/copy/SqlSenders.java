package io.letomq.migrations.copy;

import io.letomq.core.store.StorageManager;
import java.util.Set;
import java.util.TreeSet;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The applications that write to a store's outbox behind its owner's back. */
final class SqlSenders {
  private static final Logger LOG = LoggerFactory.getLogger(SqlSenders.class);
  private static final long PATIENCE_MS = 20_000;
  private static final long NOTICE_MS = 1_000;
  private static final long PAUSE_MS = 20;

  private SqlSenders() {}

  /**
   * For a store that has been taken out of service. Once this returns, its outbox grows no more.
   *
   * @throws CopyException if a transaction stays open for 20 s
   */
  static void await(StorageManager store) {
    requireEnded(openAfter(store, PATIENCE_MS, new MoveWatch(MoveClock.SYSTEM)));
  }

  /** Waits for the transactions that are open now, and names those that outlast the patience. */
  static Set<String> openAfter(StorageManager store, long patienceMs, MoveWatch watch) {
    Set<String> open = awaitThoseOpenNow(store, patienceMs, watch);
    // Twice, because a transaction that is prepared meanwhile comes back under another name.
    return open.isEmpty() ? awaitThoseOpenNow(store, patienceMs, watch) : open;
  }

  static void requireEnded(Set<String> open) {
    if (!open.isEmpty()) throw new CopyException(refusal(open));
  }

  static String refusal(Set<String> open) {
    return "Nothing was moved, because a call of send(), acknowledge() or receive() is neither committed nor rolled back in %s. Have it ended, and run this again."
        .formatted(String.join(", ", open));
  }

  /** Later ones may follow each other without a gap. */
  private static Set<String> awaitThoseOpenNow(
      StorageManager store, long patienceMs, MoveWatch watch) {
    Set<String> open = new TreeSet<>(store.openSenders().join());
    long beganMs = watch.nowMs();
    boolean hasTold = false;
    while (!open.isEmpty() && watch.nowMs() - beganMs < patienceMs) {
      if (!hasTold && watch.nowMs() - beganMs >= NOTICE_MS) {
        LOG.warn("Waiting for {}, which has written to the store", String.join(", ", open));
        hasTold = true;
      }
      watch.pause(PAUSE_MS);
      open.retainAll(store.openSenders().join());
    }
    return open;
  }
}
