package io.letomq.migrations.copy;

import io.letomq.core.store.StorageManager;
import java.time.Duration;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The applications that write to a store's outbox behind its owner's back. */
final class SqlSenders {
  private static final Logger LOG = LoggerFactory.getLogger(SqlSenders.class);
  private static final int LOOKS = 200;
  private static final int LOOKS_BEFORE_NOTICE = 10;
  private static final Duration PAUSE = Duration.ofMillis(100);

  private SqlSenders() {}

  /**
   * For a store that has been taken out of service. Once this returns, its outbox grows no more.
   *
   * @throws CopyException if a transaction stays open for 20 s
   */
  static void await(StorageManager store) {
    // Twice, because a transaction that is prepared meanwhile comes back under another name.
    awaitThoseOpenNow(store);
    awaitThoseOpenNow(store);
  }

  /** Later ones are refused, but may follow each other without a gap. */
  private static void awaitThoseOpenNow(StorageManager store) {
    Set<String> open = new TreeSet<>(store.openSenders().join());
    for (int look = 1; !open.isEmpty(); look++) {
      String names = String.join(", ", open);
      if (look == LOOKS_BEFORE_NOTICE) LOG.warn("Waiting for {}, which called send()", names);
      if (look == LOOKS) {
        throw new CopyException(
            "Nothing was moved, because a call of send() is neither committed nor rolled back in %s. Have it ended, and run this again."
                .formatted(names));
      }
      LockSupport.parkNanos(PAUSE.toNanos());
      open.retainAll(store.openSenders().join());
    }
  }
}
