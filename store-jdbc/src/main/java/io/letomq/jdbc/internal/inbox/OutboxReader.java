package io.letomq.jdbc.internal.inbox;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoredRecord;
import io.letomq.jdbc.internal.database.LockSet;
import io.letomq.jdbc.internal.database.OutboxKeys;
import io.letomq.jdbc.internal.database.RecordReader;
import io.letomq.jdbc.internal.read.ReadPool;
import io.letomq.jdbc.spi.Dialect;
import io.letomq.jdbc.spi.OutboxProbe;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * Finds what applications have sent, and measures what waits. It looks rather than listens, because
 * transactions that call NOTIFY commit one at a time.
 */
public final class OutboxReader {
  /** The time between two polls, and so the most that they add to a delivery. */
  public static final int POLL_MS = 20;

  /** The reading of how long ago a send was last seen. It is absent until one has been. */
  public static final String IDLE_SECONDS = "outbox_idle_seconds";

  private static final long COUNT_NANOS = SECONDS.toNanos(1);

  /** A count from the first id also finds rows that did not come by send(), as from a restore. */
  private static final long FULL_COUNT_NANOS = MINUTES.toNanos(1);

  /** Counting a long backlog gets one part in this many of the time. */
  private static final int TIME_SHARE = 50;

  private final ReadPool readers;
  private final OutboxProbe probe;
  private final AtomicReference<OutboxCursor> cursor = new AtomicReference<>(OutboxCursor.START);
  private final long startedNanos = System.nanoTime();
  private volatile boolean hasCopiedRows;
  private volatile @Nullable Long lastSendSeenNanos;

  private @Nullable Connection polledOn;
  private volatile Backlog backlog = Backlog.NONE;
  private volatile long countDueNanos = System.nanoTime();
  private long fullCountDueNanos = System.nanoTime() + FULL_COUNT_NANOS;
  private CompletableFuture<?> counting = CompletableFuture.completedFuture(null);

  private record Backlog(long messages, long oldestSentNanos) {
    static final Backlog NONE = new Backlog(0, 0);
  }

  public OutboxReader(OutboxProbe probe, ReadPool readers) {
    this.readers = readers;
    this.probe = probe;
  }

  /** See {@link StorageManager#openSenders}. */
  public static List<String> openSenders(DSLContext sql, Dialect dialect) throws SQLException {
    if (dialect.outbox().isEmpty()) return List.of();
    Optional<List<String>> named = dialect.outbox().get().openSenders();
    if (named.isPresent()) return named.get();
    return sql.selectDistinct(DSL.field(DSL.name("sender"), String.class))
        .from(DSL.name(dialect.schema().name(), "store_open_senders"))
        .fetch(row -> row.value1());
  }

  /** At most one short query, which touches no table. For one thread only. */
  public boolean mayHaveRows(Connection connection) throws SQLException {
    // A server that crashed gives out ids again, and may be past the cursor before anyone looks.
    if (!connection.equals(polledOn)) cursor.set(OutboxCursor.START);
    polledOn = connection;
    OutboxCursor known = currentCursor();
    long nowNanos = System.nanoTime();
    boolean countIsDue = counting.isDone() && nowNanos - countDueNanos >= 0;
    if (known.waitingAfter() != OutboxCursor.NOWHERE && !countIsDue) return true;

    long after = known.readAfter(probe.progress(connection));
    boolean empty = after == OutboxCursor.NOWHERE && !hasCopiedRows;
    if (empty) backlog = Backlog.NONE;
    if (countIsDue) {
      boolean full = nowNanos - fullCountDueNanos >= 0;
      if (full) fullCountDueNanos = nowNanos + FULL_COUNT_NANOS;
      if (full || !empty)
        counting =
            readers.readInBackground(
                LockSet.OUTBOX, (unused, reading) -> count(reading, full ? 0 : after));
    }
    return !empty;
  }

  public CompletableFuture<List<StoredRecord>> firstPage(int maxCount) {
    // Taken here, so that it is older than the snapshot.
    OutboxCursor known = currentCursor();
    return readers.read(
        LockSet.OUTBOX,
        (sql, connection) -> {
          OutboxProbe.Progress now = probe.progress(connection);
          long after = known.readAfter(now);
          List<StoredRecord> sent =
              after == OutboxCursor.NOWHERE
                  ? List.of()
                  : OutboxRows.sent(sql, Optional.of(probe), after, maxCount);
          long foundAfter =
              sent.isEmpty() ? OutboxCursor.NOWHERE : OutboxKeys.lastIdUpTo(sent.get(0).key()) - 1;
          cursor.compareAndSet(known, known.advance(now, foundAfter));
          if (!sent.isEmpty()) lastSendSeenNanos = System.nanoTime();

          // Copied rows were sent first, though their keys are higher if their store is the
          // younger.
          List<StoredRecord> copied =
              RecordReader.read(sql, StoredRecord.OUTBOX_SPACE, "", maxCount);
          hasCopiedRows = !copied.isEmpty();
          return copied.isEmpty() ? sent : copied;
        });
  }

  public Map<String, Long> readings() {
    Backlog now = backlog;
    long ageNanos = now.messages() == 0 ? 0 : System.nanoTime() - now.oldestSentNanos();
    Map<String, Long> readings = new HashMap<>();
    readings.put("outbox_messages", now.messages());
    readings.put("outbox_oldest_age_seconds", Math.max(0, NANOSECONDS.toSeconds(ageNanos)));
    Long seenNanos = lastSendSeenNanos;
    if (seenNanos != null)
      readings.put(IDLE_SECONDS, NANOSECONDS.toSeconds(System.nanoTime() - seenNanos));
    return readings;
  }

  private OutboxCursor currentCursor() {
    return requireNonNull(cursor.get());
  }

  private Backlog count(Connection connection, long afterId) throws SQLException {
    long beganNanos = System.nanoTime();
    OutboxProbe.Waiting waiting =
        probe.count(connection, afterId, NANOSECONDS.toMillis(beganNanos - startedNanos));
    long nowNanos = System.nanoTime();
    countDueNanos = nowNanos + Math.max(COUNT_NANOS, (nowNanos - beganNanos) * TIME_SHARE);
    if (waiting.firstId() > 0) cursor.updateAndGet(known -> known.reaching(waiting.firstId()));
    backlog = new Backlog(waiting.messages(), nowNanos - MILLISECONDS.toNanos(waiting.ageMs()));
    return backlog;
  }
}
