package io.letomq.jdbc;

import static io.letomq.jdbc.internal.Tables.STORE_RECORDS;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.core.store.StoredRecord;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.Field;
import org.jooq.impl.DSL;

/** Reads a page of records. The outbox's space also holds the rows that applications have sent. */
final class RecordReader {
  static final long PAGE_BYTES = 4 * 1024 * 1024;
  static final int MOST_RECORDS = 10_000;

  private RecordReader() {}

  /** Within one snapshot. */
  static List<StoredRecord> read(DSLContext sql, String space, String afterKey, int maxCount) {
    if (!space.equals(StoredRecord.OUTBOX_SPACE)) return stored(sql, space, afterKey, maxCount);
    List<StoredRecord> sent = OutboxRows.read(sql, OutboxRows.lastIdUpTo(afterKey), maxCount);
    return withCopiedRecords(sql, sent, afterKey, maxCount);
  }

  /** Merges a page of sent rows with the outbox records that came from another store. */
  static List<StoredRecord> withCopiedRecords(
      DSLContext sql, List<StoredRecord> sent, String afterKey, int limit) {
    List<StoredRecord> stored = stored(sql, StoredRecord.OUTBOX_SPACE, afterKey, limit);
    if (stored.isEmpty() || sent.isEmpty()) return stored.isEmpty() ? sent : stored;

    // Either list may have been cut short, so the page ends where the first of them does.
    String lastStored = stored.get(stored.size() - 1).key();
    String lastSent = sent.get(sent.size() - 1).key();
    String last = lastStored.compareTo(lastSent) < 0 ? lastStored : lastSent;
    return Stream.concat(stored.stream(), sent.stream())
        .filter(record -> record.key().compareTo(last) <= 0)
        .sorted(Comparator.comparing(StoredRecord::key))
        .limit(limit)
        .toList();
  }

  private static List<StoredRecord> stored(
      DSLContext sql, String space, String afterKey, int limit) {
    Condition following =
        STORE_RECORDS
            .SPACE
            .eq(SqlSafe.text(space))
            .and(STORE_RECORDS.RECORD_KEY.gt(afterKey.getBytes(UTF_8)));
    List<Field<?>> order = List.of(STORE_RECORDS.SPACE, STORE_RECORDS.RECORD_KEY);
    // The sizes come first, so as to fetch no more than fits.
    int count =
        fitting(
            sql.select(DSL.function("octet_length", Integer.class, STORE_RECORDS.CONTENT))
                .from(STORE_RECORDS)
                .where(following)
                .orderBy(order)
                .limit(Math.min(limit, MOST_RECORDS))
                .fetch(row -> row.value1()));
    if (count == 0) return List.of();
    return sql.select(STORE_RECORDS.RECORD_KEY, STORE_RECORDS.CONTENT)
        .from(STORE_RECORDS)
        .where(following)
        .orderBy(order)
        .limit(count)
        .fetch(row -> new StoredRecord(space, new String(row.value1(), UTF_8), row.value2()));
  }

  private static int fitting(List<Integer> sizes) {
    int count = 0;
    for (long bytes = 0; count < sizes.size() && bytes < PAGE_BYTES; count++)
      bytes += sizes.get(count);
    return count;
  }
}
