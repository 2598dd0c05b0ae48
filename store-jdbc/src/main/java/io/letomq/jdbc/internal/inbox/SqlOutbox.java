package io.letomq.jdbc.internal.inbox;

import static io.letomq.jdbc.internal.Tables.STORE_OUTBOX;

import io.letomq.core.store.StoredRecord;
import io.letomq.jdbc.internal.database.LockSet;
import io.letomq.jdbc.internal.database.OutboxKeys;
import io.letomq.jdbc.internal.read.ReadPool;
import io.letomq.jdbc.internal.read.Reads;
import io.letomq.jdbc.spi.Dialect;
import io.letomq.jdbc.spi.OutboxProbe;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * The outbox's space of records: the rows that applications have sent, and any records that were
 * copied from another store.
 */
public final class SqlOutbox {
  /** The time between two polls, and so the most that they add to a delivery. */
  public static final int POLL_MS = 20;

  /** The reading of how long ago a send was last seen. It is absent until one has been. */
  public static final String IDLE_SECONDS = "outbox_idle_seconds";

  private final Dialect dialect;

  private final ReadPool readers;
  private final @Nullable OutboxReader reader;

  /**
   * @param polled whether {@link #mayHaveRows} will be called
   */
  public SqlOutbox(Dialect dialect, ReadPool readers, boolean polled) {
    this.readers = readers;
    this.dialect = dialect;
    reader =
        polled
            ? dialect.outbox().map(probe -> new OutboxReader(probe, readers)).orElse(null)
            : null;
  }

  public static boolean holds(String space) {
    return space.equals(StoredRecord.OUTBOX_SPACE);
  }

  /** This space, if rows wait in it. */
  public static Set<String> occupiedSpaces(DSLContext sql) {
    return sql.fetchExists(STORE_OUTBOX) ? Set.of(StoredRecord.OUTBOX_SPACE) : Set.of();
  }

  /** For one thread only. */
  public boolean mayHaveRows(Connection connection) throws SQLException {
    return reader != null && reader.mayHaveRows(connection);
  }

  public CompletableFuture<List<StoredRecord>> read(String afterKey, int maxCount) {
    if (afterKey.isEmpty() && reader != null) return reader.firstPage(maxCount);
    return read(dialect, readers, afterKey, maxCount);
  }

  /** Without the cursor, which is only for the present. */
  public static CompletableFuture<List<StoredRecord>> read(
      Dialect dialect, Reads reads, String afterKey, int maxCount) {
    return reads.read(
        LockSet.OUTBOX,
        (sql, unused) ->
            OutboxRows.withCopiedRecords(
                sql,
                OutboxRows.read(sql, dialect.outbox(), OutboxKeys.lastIdUpTo(afterKey), maxCount),
                afterKey,
                maxCount));
  }

  public CompletableFuture<List<String>> openSenders() {
    return readers.read(
        LockSet.LEASE,
        (sql, unused) -> {
          OutboxProbe probe = dialect.outbox().orElse(null);
          if (probe == null) return List.of();
          Optional<List<String>> named = probe.openSenders();
          return named.isPresent()
              ? named.get()
              : sql.selectDistinct(DSL.field(DSL.name("sender"), String.class))
                  .from(DSL.name(dialect.schema().name(), "store_open_senders"))
                  .fetch(row -> row.value1());
        });
  }

  public Map<String, Long> readings() {
    return reader == null ? Map.of() : reader.readings();
  }
}
