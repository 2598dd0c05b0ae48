package io.letomq.jdbc.internal.upkeep;

import static io.letomq.jdbc.internal.Tables.STORE_CHUNKS;
import static io.letomq.jdbc.internal.Tables.STORE_DROPPED_QUEUES;
import static io.letomq.jdbc.internal.Tables.STORE_ENTRIES;
import static io.letomq.jdbc.internal.Tables.STORE_LARGE_REFS;
import static io.letomq.jdbc.internal.Tables.STORE_SHARED_MESSAGES;

import io.letomq.core.store.Slot;
import io.letomq.jdbc.internal.database.Database;
import io.letomq.jdbc.internal.database.Futures;
import io.letomq.jdbc.internal.database.Keys;
import io.letomq.jdbc.internal.database.LockSet;
import io.letomq.jdbc.internal.lease.LeaseTerm;
import io.letomq.jdbc.internal.read.ReadPool;
import io.letomq.jdbc.internal.write.Committer;
import io.letomq.jdbc.internal.write.Pack;
import io.letomq.jdbc.spi.Writes;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.Field;
import org.jooq.Record2;
import org.jooq.impl.DSL;

/**
 * Deletes what is already invisible: the entries of deleted queues, those that earlier owners
 * spilled, chunks that nothing refers to, and the consumed part of a pack. It goes a slice at a
 * time, in ordinary commits, so it holds nobody up.
 */
public final class OrphanCleaner {
  private static final int ENTRIES_PER_SLICE = 2000;
  private static final int CHUNKS_PER_SLICE = 16;
  private static final int QUEUES_PER_ROUND = 500;
  private static final int PACKS_PER_ROUND = 500;
  private static final int UNPACKS_PER_SLICE = 32;

  /** A pack that is this many times the size of what is left of it is unpacked. */
  private static final int PACK_WASTE = 4;

  private static final long PAUSE_MS = 1000;

  /** Looking for unused chunks reads the index of them all. */
  private final SearchPace chunkSearch =
      new SearchPace(50, Duration.ofMinutes(1), System::nanoTime);

  /** Looking for wasteful packs passes every deleted one that an old snapshot keeps. */
  private final SearchPace packSearch = new SearchPace(20, Duration.ofHours(1), System::nanoTime);

  private final Committer committer;
  private final ReadPool readers;
  private final LeaseTerm term;

  private long lastPackSeen = Long.MIN_VALUE;

  public OrphanCleaner(Committer committer, ReadPool readers) {
    this.committer = committer;
    this.readers = readers;
    term = committer.term();
  }

  /** Returns when nothing is left to delete. */
  public void sweepAll() throws InterruptedException {
    sweepOldSpills();
    sweepDroppedQueues();
    sweepChunks();
  }

  /** What is left when the store ends, its next owner finds. */
  public void run() throws InterruptedException {
    // Clients come first after a start.
    Thread.sleep(PAUSE_MS);
    sweepOldSpills();
    while (true) {
      sweepDroppedQueues();
      if (term.hasPacks() && packSearch.isDue()) sweepPacks();
      if (chunkSearch.isDue()) sweepChunks();
      Thread.sleep(PAUSE_MS);
    }
  }

  private void sweepOldSpills() throws InterruptedException {
    for (long spillEpoch = Writes.DURABLE, queueId = Long.MAX_VALUE; ; ) {
      Condition later =
          Keys.after(
                  List.of(STORE_ENTRIES.SPILL_EPOCH, STORE_ENTRIES.QUEUE_ID), spillEpoch, queueId)
              .and(STORE_ENTRIES.SPILL_EPOCH.between(Writes.DURABLE + 1, term.epoch() - 1));
      var next =
          read(
              LockSet.ENTRIES,
              (sql, unused) ->
                  sql.select(STORE_ENTRIES.SPILL_EPOCH, STORE_ENTRIES.QUEUE_ID)
                      .from(STORE_ENTRIES)
                      .where(later)
                      .orderBy(STORE_ENTRIES.SPILL_EPOCH, STORE_ENTRIES.QUEUE_ID)
                      .limit(1)
                      .fetchOptional());
      if (next.isEmpty()) return;
      spillEpoch = next.get().value1();
      queueId = next.get().value2();
      sweepEntries(spillEpoch, queueId);
    }
  }

  private void sweepDroppedQueues() throws InterruptedException {
    List<Long> dropped;
    do {
      dropped =
          read(
              LockSet.ENTRIES,
              (sql, unused) ->
                  sql.select(STORE_DROPPED_QUEUES.QUEUE_ID)
                      .from(STORE_DROPPED_QUEUES)
                      .limit(QUEUES_PER_ROUND)
                      .fetch(STORE_DROPPED_QUEUES.QUEUE_ID));
      for (long queueId : dropped) {
        for (long spillEpoch : term.spillEpochsOf(queueId)) sweepEntries(spillEpoch, queueId);
        term.spillingQueues().remove(queueId);
      }
      List<Long> emptied = dropped;
      if (!emptied.isEmpty())
        Futures.await(committer.submit(group -> emptied.forEach(group::forgetDroppedQueue)));
    } while (dropped.size() == QUEUES_PER_ROUND);
  }

  private void sweepEntries(long spillEpoch, long queueId) throws InterruptedException {
    for (Slot cursor = Slot.start(queueId, 0); ; ) {
      Slot after = cursor;
      List<Writes.Run> rows =
          read(LockSet.ENTRIES, (sql, unused) -> rowsAfter(sql, spillEpoch, after));
      if (rows.isEmpty()) return;
      List<Writes.Run> runs = slice(rows);
      Futures.await(committer.submit(group -> group.sweep(runs)));
      Writes.Run last = runs.get(runs.size() - 1);
      cursor = new Slot(queueId, last.first().lane(), last.first().dueMs(), last.lastPosition());
    }
  }

  /** The next rows of that slot's queue, in any lane. */
  private List<Writes.Run> rowsAfter(DSLContext sql, long spillEpoch, Slot after) {
    var rows = STORE_ENTRIES;
    List<Field<?>> place = List.of(rows.LANE, rows.DUE_MS, rows.POSITION);
    return sql.select(rows.LANE, rows.DUE_MS, rows.POSITION, Pack.span(term.hasPacks()))
        .from(rows)
        .where(rows.SPILL_EPOCH.eq(spillEpoch), rows.QUEUE_ID.eq(after.queueId()))
        .and(Keys.after(place, after.lane(), after.dueMs(), after.position()))
        .orderBy(Keys.ENTRY)
        .limit(ENTRIES_PER_SLICE)
        .fetch(
            row -> {
              Slot last = new Slot(after.queueId(), row.value1(), row.value2(), row.value3());
              return new Writes.Run(spillEpoch, last.shifted(1L - row.value4()), last.position());
            });
  }

  /** Joins the first rows. Gaps do not matter here, since everything in between goes too. */
  private static List<Writes.Run> slice(List<Writes.Run> rows) {
    List<Writes.Run> runs = new ArrayList<>();
    long entries = 0;
    for (Writes.Run row : rows) {
      Slot first = row.first();
      entries += row.lastPosition() - first.position() + 1;
      Slot earlier = runs.isEmpty() ? null : runs.get(runs.size() - 1).first();
      if (earlier != null && earlier.lane() == first.lane() && earlier.dueMs() == first.dueMs())
        runs.set(runs.size() - 1, new Writes.Run(row.spillEpoch(), earlier, row.lastPosition()));
      else runs.add(row);
      if (entries >= ENTRIES_PER_SLICE) break;
    }
    return runs;
  }

  /** Looks at some of the packs, and at more for as long as it finds wasteful ones. */
  private void sweepPacks() throws InterruptedException {
    var packs = STORE_SHARED_MESSAGES;
    Field<Boolean> isWasteful =
        DSL.field(
            DSL.select(
                    DSL.sum(STORE_ENTRIES.PAYLOAD_LENGTH)
                        .times(PACK_WASTE)
                        .lt(packs.PAYLOAD_LENGTH.coerce(BigDecimal.class)))
                .from(STORE_ENTRIES)
                .where(STORE_ENTRIES.SHARED_ID.eq(packs.ID)));
    List<Long> wasteful;
    do {
      long after = lastPackSeen;
      var seen =
          read(
              LockSet.ENTRIES,
              packSearch.timed(
                  (sql, unused) ->
                      sql.select(packs.ID, isWasteful)
                          .from(packs)
                          .where(packs.ID.gt(after), packs.ID.lt(0L))
                          .orderBy(packs.ID)
                          .limit(PACKS_PER_ROUND)
                          .fetch()));
      lastPackSeen =
          seen.size() < PACKS_PER_ROUND ? Long.MIN_VALUE : seen.get(seen.size() - 1).value1();
      wasteful =
          seen.stream()
              .filter(row -> Boolean.TRUE.equals(row.value2()))
              .map(Record2::value1)
              .toList();
      for (int first = 0; first < wasteful.size(); first += UNPACKS_PER_SLICE) {
        List<Long> some =
            wasteful.subList(first, Math.min(wasteful.size(), first + UNPACKS_PER_SLICE));
        Futures.await(committer.submit(group -> group.unpack(some)));
      }
    } while (!wasteful.isEmpty() && lastPackSeen != Long.MIN_VALUE);
  }

  private void sweepChunks() throws InterruptedException {
    List<Long> suspects =
        read(
            LockSet.CHUNKS,
            chunkSearch.timed(
                (sql, unused) ->
                    sql.selectDistinct(STORE_CHUNKS.LARGE_ID)
                        .from(STORE_CHUNKS)
                        .except(sql.select(STORE_LARGE_REFS.LARGE_ID).from(STORE_LARGE_REFS))
                        .fetch(STORE_CHUNKS.LARGE_ID)));

    for (long id : suspects) {
      // In this order: a body stops being staged only once the commit that refers to it is visible.
      while (!term.stagedBodies().contains(id)) {
        List<Integer> indexes =
            read(
                LockSet.CHUNKS,
                (sql, unused) ->
                    isReferredTo(sql, id)
                        ? List.<Integer>of()
                        : sql.select(STORE_CHUNKS.CHUNK_INDEX)
                            .from(STORE_CHUNKS)
                            .where(STORE_CHUNKS.LARGE_ID.eq(id))
                            .limit(CHUNKS_PER_SLICE)
                            .fetch(STORE_CHUNKS.CHUNK_INDEX));
        if (!indexes.isEmpty())
          Futures.await(committer.submit(group -> group.sweepChunks(id, indexes)));
        if (indexes.size() < CHUNKS_PER_SLICE) break;
      }
    }
  }

  public static boolean isReferredTo(DSLContext sql, long largeBodyId) {
    return sql.fetchExists(STORE_LARGE_REFS, STORE_LARGE_REFS.LARGE_ID.eq(largeBodyId));
  }

  private <T> T read(LockSet tables, Database.Work<T> work) throws InterruptedException {
    return Futures.await(readers.readInBackground(tables, work));
  }
}
