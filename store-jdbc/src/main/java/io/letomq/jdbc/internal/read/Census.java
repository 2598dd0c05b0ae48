package io.letomq.jdbc.internal.read;

import static io.letomq.jdbc.internal.Tables.STORE_ENTRIES;

import io.letomq.core.store.Depth;
import io.letomq.core.store.Slot;
import io.letomq.jdbc.internal.database.Keys;
import io.letomq.jdbc.spi.Writes;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.Field;
import org.jooq.impl.DSL;

/**
 * Counts the durable entries of each queue. It goes a slice at a time, so that every statement ends
 * soon and a silent connection can be told from a deep store.
 */
final class Census {

  /** A statement costs about as much as this many entries. */
  private static final int STATEMENT_ENTRIES = 200;

  /** A queue to count ahead of the others. */
  record Request(long queueId, CompletableFuture<Depth> depth) {}

  private record Underway(Request request, Census census) {}

  private final DSLContext sql;
  private final Field<Integer> span;
  private final int sliceEntries;
  private final Condition scope;
  private final Map<Long, Depth> depths = new HashMap<>();
  private Condition rest;

  private Census(DSLContext sql, Field<Integer> span, int sliceEntries, Condition queues) {
    this.sql = sql;
    this.span = span;
    this.sliceEntries = sliceEntries;
    scope = STORE_ENTRIES.SPILL_EPOCH.eq(Writes.DURABLE).and(queues);
    rest = scope;
  }

  /**
   * By queue id. The transaction must read one snapshot. Requests, which may arrive meanwhile, take
   * turns in half of the time; those that are left at the end stay unanswered.
   */
  static Map<Long, Depth> take(
      DSLContext sql, Field<Integer> span, int sliceEntries, Queue<Request> requests) {
    Census all = new Census(sql, span, sliceEntries, DSL.noCondition());
    Queue<Underway> turns = new ArrayDeque<>();
    while (all.countSlice() == sliceEntries) {
      for (Request request; (request = requests.poll()) != null; )
        turns.add(
            new Underway(
                request,
                new Census(sql, span, sliceEntries, STORE_ENTRIES.QUEUE_ID.eq(request.queueId()))));
      for (long spent = 0; spent < sliceEntries && !turns.isEmpty(); ) {
        Underway next = turns.remove();
        long counted = next.census.countSlice();
        spent += counted + STATEMENT_ENTRIES;
        if (counted == sliceEntries) turns.add(next);
        else
          next.request.depth.complete(
              next.census.depths.getOrDefault(next.request.queueId, Depth.EMPTY));
      }
    }
    return all.depths;
  }

  private long countSlice() {
    Field<Long> size =
        DSL.coalesce(STORE_ENTRIES.LARGE_SIZE, 0L).plus(STORE_ENTRIES.INLINE_SIZE).as("size");
    Field<Integer> entries = span.as("entries");
    // The alias lends its columns to the subquery of that name.
    var slice = STORE_ENTRIES.as("slice");
    long counted = 0;
    for (var row :
        sql.select(
                slice.QUEUE_ID,
                DSL.sum(entries),
                DSL.count().filterWhere(slice.LANE.eq(Slot.SCHEDULED_LANE)),
                DSL.sum(size),
                DSL.coalesce(DSL.max(slice.EXPIRES_MS), 0L),
                DSL.count())
            .from(
                sql.select(
                        STORE_ENTRIES.QUEUE_ID,
                        STORE_ENTRIES.LANE,
                        STORE_ENTRIES.EXPIRES_MS,
                        size,
                        entries)
                    .from(STORE_ENTRIES)
                    .where(rest)
                    .orderBy(Keys.ENTRY)
                    .limit(DSL.inline(sliceEntries))
                    .asTable(slice))
            .groupBy(slice.QUEUE_ID)
            .fetch()) {
      Depth depth =
          new Depth(
              row.value2().longValueExact(),
              row.value3(),
              row.value4().longValueExact(),
              row.value5());
      depths.merge(row.value1(), depth, Census::sum);
      counted += row.value6();
    }
    if (counted == sliceEntries) rest = afterFirstSlice();
    return counted;
  }

  private Condition afterFirstSlice() {
    var last =
        sql.select(
                STORE_ENTRIES.QUEUE_ID,
                STORE_ENTRIES.LANE,
                STORE_ENTRIES.DUE_MS,
                STORE_ENTRIES.POSITION)
            .from(STORE_ENTRIES)
            .where(rest)
            .orderBy(Keys.ENTRY)
            .limit(DSL.inline(1))
            .offset(DSL.inline(sliceEntries - 1))
            .fetchSingle();
    return scope.and(Keys.after(List.of(last.fields()), last.intoArray()));
  }

  private static Depth sum(Depth first, Depth second) {
    return new Depth(
        first.count() + second.count(),
        first.scheduledCount() + second.scheduledCount(),
        first.bytes() + second.bytes(),
        Math.max(first.lastExpiryMs(), second.lastExpiryMs()));
  }
}
