package io.letomq.jdbc;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.letomq.core.store.StoredRecord;
import io.letomq.migrations.schema.Schema;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;

/**
 * Finds what applications have sent on PostgreSQL, and measures what waits. It looks rather than
 * listens, because transactions that call NOTIFY commit one at a time.
 */
final class OutboxReader {
  /**
   * The time between two calls of {@link #mayHaveRows}, and so the most that they add to a
   * delivery.
   */
  static final int POLL_MS = 20;

  private static final long COUNT_NANOS = SECONDS.toNanos(1);

  /** A count from the first id also finds rows that did not come by send(), as from a restore. */
  private static final long FULL_COUNT_NANOS = MINUTES.toNanos(1);

  /** Counting a long backlog gets one part in this many of the time. */
  private static final int TIME_SHARE = 50;

  private final Readers readers;
  private final String progressQuery;
  private final String backlogQuery;
  private final AtomicReference<OutboxCursor> cursor = new AtomicReference<>(OutboxCursor.START);
  private final long startedNanos = System.nanoTime();
  private volatile boolean hasCopiedRows;
  private volatile Backlog backlog = Backlog.NONE;
  private volatile long countDueNanos = System.nanoTime();
  private long fullCountDueNanos = System.nanoTime() + FULL_COUNT_NANOS;
  private CompletableFuture<?> counting = CompletableFuture.completedFuture(null);

  private record Backlog(long messages, long oldestSentNanos) {
    static final Backlog NONE = new Backlog(0, 0);
  }

  OutboxReader(Schema schema, Readers readers) {
    this.readers = readers;
    // Some forms of ALTER TABLE lock the table's sequence too.
    progressQuery =
        PostgresTimeouts.LONE_QUERY
            + "select last_id, snapshot, newer_transactions from %s.store_outbox_sequence"
                .formatted(schema.quoted());
    // When a copied row was sent is not known here, so it has waited since this node took over.
    backlogQuery =
        """
        select count(*), min(id), max(age_ms) from (
          select id, (extract(epoch from clock_timestamp()) * 1000)::bigint - sent_ms as age_ms from %1$s.store_outbox where id > ?
          union all select null, ? from %1$s.store_records where space = 'outbox') waiting"""
            .formatted(schema.quoted());
  }

  /** At most one short query, which touches no table. For one thread only. */
  boolean mayHaveRows(Connection connection) throws SQLException {
    OutboxCursor known = currentCursor();
    long nowNanos = System.nanoTime();
    boolean countIsDue = counting.isDone() && nowNanos - countDueNanos >= 0;
    if (known.waitingAfter() != OutboxCursor.NOWHERE && !countIsDue) return true;

    long after = known.readAfter(progress(connection));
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

  CompletableFuture<List<StoredRecord>> firstPage(int maxCount) {
    // Taken here, so that it is older than the snapshot.
    OutboxCursor known = currentCursor();
    return readers.read(
        LockSet.OUTBOX,
        (sql, connection) -> {
          OutboxCursor.Progress now = progress(connection);
          long after = known.readAfter(now);
          List<StoredRecord> sent =
              after == OutboxCursor.NOWHERE ? List.of() : OutboxRows.read(sql, after, maxCount);
          long foundAfter =
              sent.isEmpty() ? OutboxCursor.NOWHERE : OutboxRows.lastIdUpTo(sent.get(0).key()) - 1;
          cursor.compareAndSet(known, known.advance(now, foundAfter));
          List<StoredRecord> page = RecordReader.withCopiedRecords(sql, sent, "", maxCount);
          // Copied rows may lie beyond a page of sent ones, and none is added while a broker runs.
          if (page.isEmpty() || !page.equals(sent)) hasCopiedRows = !page.isEmpty();
          return page;
        });
  }

  /** A server that crashed gives out ids again, and may be past the cursor before anyone looks. */
  void rewind() {
    cursor.set(OutboxCursor.START);
  }

  Map<String, Long> readings() {
    Backlog now = backlog;
    long ageNanos = now.messages() == 0 ? 0 : System.nanoTime() - now.oldestSentNanos();
    return Map.of(
        "outbox_messages",
        now.messages(),
        "outbox_oldest_age_seconds",
        Math.max(0, ageNanos / SECONDS.toNanos(1)));
  }

  private OutboxCursor currentCursor() {
    return requireNonNull(cursor.get());
  }

  private OutboxCursor.Progress progress(Connection connection) throws SQLException {
    try (PreparedStatement query = connection.prepareStatement(progressQuery)) {
      query.execute();
      query.getMoreResults();
      ResultSet row = query.getResultSet();
      row.next();
      // xmin:xmax:running,running,…
      String[] snapshot = row.getString(2).split("[:,]", 0);
      long xmax = Long.parseLong(snapshot[1]);
      long nextXid = xmax + row.getInt(3);
      Set<Long> running = new HashSet<>();
      for (int i = 2; i < snapshot.length; i++) running.add(Long.parseLong(snapshot[i]));
      for (long xid = xmax; xid < nextXid; xid++) running.add(xid);
      return new OutboxCursor.Progress(row.getLong(1), nextXid, running);
    }
  }

  private Backlog count(Connection connection, long afterId) throws SQLException {
    long beganNanos = System.nanoTime();
    try (PreparedStatement query = connection.prepareStatement(backlogQuery)) {
      query.setLong(1, afterId);
      query.setLong(2, NANOSECONDS.toMillis(beganNanos - startedNanos));
      try (ResultSet row = query.executeQuery()) {
        row.next();
        long nowNanos = System.nanoTime();
        countDueNanos = nowNanos + Math.max(COUNT_NANOS, (nowNanos - beganNanos) * TIME_SHARE);
        long firstId = row.getLong(2);
        if (!row.wasNull()) cursor.updateAndGet(known -> known.reaching(firstId));
        Backlog found =
            new Backlog(row.getLong(1), nowNanos - MILLISECONDS.toNanos(row.getLong(3)));
        backlog = found;
        return found;
      }
    }
  }
}
