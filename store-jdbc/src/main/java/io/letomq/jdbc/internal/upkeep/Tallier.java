package io.letomq.jdbc.internal.upkeep;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.letomq.core.store.Depth;
import io.letomq.core.store.Slot;
import io.letomq.jdbc.internal.database.Futures;
import io.letomq.jdbc.internal.database.LockSet;
import io.letomq.jdbc.internal.lease.Tallies;
import io.letomq.jdbc.internal.lease.Tally;
import io.letomq.jdbc.internal.read.ReadPool;
import io.letomq.jdbc.internal.write.Committer;
import io.letomq.migrations.schema.Schema;
import io.letomq.migrations.schema.Sql;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * Counts the backlog of deep queues, a range at a time, so that the view queues need not read it. A
 * counter would cost every commit a write; a tally costs one when it is made and one when it goes.
 */
public final class Tallier {
  private static final int KEYS_PER_READ = 5 * Tallies.ENTRIES;
  private static final long LEAST_PAUSE_NANOS = MILLISECONDS.toNanos(250);
  private static final long MOST_PAUSE_NANOS = SECONDS.toNanos(10);

  /** Counting gets one part in this many of the time. */
  private static final int TIME_SHARE = 10;

  private final Schema schema;
  private final Committer committer;
  private final ReadPool readers;
  private final Tallies tallies;

  /** With {@code isLast}, the range holds nothing beyond them. */
  private record Counted(List<Tally> tallies, boolean isLast) {}

  public Tallier(Schema schema, Committer committer, ReadPool readers) {
    this.schema = schema;
    this.committer = committer;
    this.readers = readers;
    tallies = committer.term().tallies();
  }

  /** Whoever changes entries must call this first, even if it counts nothing. */
  public void load() throws InterruptedException {
    tallies.load(Futures.await(readers.read(LockSet.CONTENTS, (unused, own) -> stored(own))));
  }

  public void run(CompletableFuture<Map<Long, Depth>> census) throws InterruptedException {
    census.thenAccept(
        depths -> depths.forEach((queueId, depth) -> tallies.recovered(queueId, depth.count())));
    for (long spentNanos = 0; ; ) {
      NANOSECONDS.sleep(
          Math.max(LEAST_PAUSE_NANOS, Math.min(MOST_PAUSE_NANOS, spentNanos * TIME_SHARE)));
      long beganNanos = System.nanoTime();
      for (Tallies.Lane lane : tallies.due()) count(lane);
      spentNanos = System.nanoTime() - beganNanos;
    }
  }

  private void count(Tallies.Lane lane) throws InterruptedException {
    List<Tally.Range> gaps = new ArrayList<>();
    // Each change is then either visible to the reads, or noted.
    Futures.await(committer.submit(group -> gaps.addAll(tallies.beginCount(lane))));
    for (Tally.Range gap : gaps) {
      for (long firstKey = gap.firstKey(); ; ) {
        Tally.Range rest = gap.between(firstKey, gap.lastKey());
        Counted counted =
            Futures.await(
                readers.readInBackground(LockSet.ENTRIES, (unused, own) -> read(own, rest)));
        List<Tally> found = counted.tallies();
        if (!found.isEmpty()) Futures.await(committer.submit(group -> group.tally(lane, found)));
        if (counted.isLast()) break;
        firstKey = found.get(found.size() - 1).range().lastKey() + 1;
      }
    }
    tallies.endCount(lane);
  }

  private Counted read(Connection connection, Tally.Range range) throws SQLException {
    boolean isScheduled = range.lane() == Slot.SCHEDULED_LANE;
    String sums =
        """
            select %2$s, sum(entries), min(oldest_ms) from %1$s.store_keyed_rows
            where queue_id = ? and lane = %3$d and %4$s between ? and ? group by 1 order by 1 limit %5$d"""
            .formatted(
                schema.quoted(),
                isScheduled ? "due_ms" : "position",
                range.lane(),
                isScheduled ? "due_ms" : "due_ms = 0 and position",
                KEYS_PER_READ);
    try (PreparedStatement query =
            Sql.prepare(connection, sums, range.queueId(), range.firstKey(), range.lastKey());
        ResultSet row = query.executeQuery()) {
      List<Tally> found = new ArrayList<>();
      int keys = 0;
      long firstKey = range.firstKey();
      long entries = 0;
      long oldestMs = Long.MAX_VALUE;
      while (row.next()) {
        keys++;
        entries += row.getLong(2);
        oldestMs = Math.min(oldestMs, row.getLong(3));
        if (entries < Tallies.ENTRIES && !row.isLast()) continue;
        found.add(new Tally(range.between(firstKey, row.getLong(1)), entries, oldestMs));
        firstKey = row.getLong(1) + 1;
        entries = 0;
        oldestMs = Long.MAX_VALUE;
      }
      return new Counted(found, keys < KEYS_PER_READ);
    }
  }

  private List<Tally> stored(Connection connection) throws SQLException {
    return Sql.query(
        connection,
        "select queue_id, lane, first_key, last_key, entries, oldest_ms from %s.%s"
            .formatted(schema.quoted(), LockSet.TALLIES_TABLE),
        row -> {
          var range =
              new Tally.Range(row.getLong(1), row.getInt(2), row.getLong(3), row.getLong(4));
          return new Tally(range, row.getLong(5), row.getLong(6));
        });
  }
}
