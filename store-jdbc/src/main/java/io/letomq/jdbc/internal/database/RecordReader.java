package io.letomq.jdbc.internal.database;

import static io.letomq.jdbc.internal.Tables.STORE_RECORDS;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.core.store.StoredRecord;
import java.util.List;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.Field;
import org.jooq.impl.DSL;

/** Reads a page of records. */
public final class RecordReader {
  public static final long PAGE_BYTES = 4 * 1024 * 1024;
  public static final int MOST_RECORDS = 10_000;

  private RecordReader() {}

  /** Within one snapshot. */
  public static List<StoredRecord> read(DSLContext sql, String space, String afterKey, int limit) {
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
