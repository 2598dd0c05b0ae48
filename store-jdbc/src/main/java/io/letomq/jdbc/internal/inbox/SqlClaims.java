package io.letomq.jdbc.internal.inbox;

import static java.util.Objects.requireNonNull;

import io.letomq.core.store.Claim;
import io.letomq.core.store.Receipt;
import io.letomq.core.store.StoredRecord;
import io.letomq.jdbc.internal.database.LockSet;
import io.letomq.jdbc.internal.database.RecordReader;
import io.letomq.jdbc.internal.read.ReadPool;
import io.letomq.jdbc.spi.ClaimProbe;
import io.letomq.jdbc.spi.OutboxProbe;
import io.letomq.migrations.schema.Schema;
import io.letomq.migrations.schema.Sql;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Presents the rows of store_claims as the records that the engine drains, one for each message. A
 * row may stand for several neighbours, and is deleted with the record of the last.
 */
public final class SqlClaims {
  /** No consumer waits for a claim to be found, so this may be longer than the outbox's. */
  public static final int POLL_MS = 100;

  private static final int MOST_MESSAGES_IN_A_ROW = 256;

  private static final String SELECT =
      "select queue_key, serial, lane, due_ms, moved_by, claimed_by, id from %s.store_placed_claims ";

  private final Schema schema;
  private final ClaimProbe probe;
  private final ReadPool readers;
  private final AtomicReference<OutboxCursor> cursor = new AtomicReference<>(OutboxCursor.START);
  private @Nullable Connection polledOn;

  private record Found(List<StoredRecord> records, long firstId) {}

  public SqlClaims(Schema schema, ClaimProbe probe, ReadPool readers) {
    this.schema = schema;
    this.probe = probe;
    this.readers = readers;
  }

  /** Within one snapshot, and in the order of their keys. */
  public static List<StoredRecord> read(
      Connection connection, Schema schema, String afterKey, int maxCount) throws SQLException {
    Receipt after = afterKey.isEmpty() ? new Receipt(-1, 0) : Receipt.ofKey(afterKey);
    // The first condition is for the index.
    String rest =
        """
        where (queue_key, last_serial) > (%1$d, %2$d) and (queue_key > %1$d or queue_key = %1$d and serial > %2$d)
        order by queue_key, last_serial, serial limit ?"""
            .formatted(after.queueKey(), after.serial());
    int count = Math.min(maxCount, RecordReader.MOST_RECORDS);
    return select(connection, schema, rest, count, count).records();
  }

  /** At most one short query. For one thread only. */
  public boolean mayHaveRows(Connection connection) throws SQLException {
    // A server that crashed gives out ids again, and may be past the cursor before anyone looks.
    if (!connection.equals(polledOn)) cursor.set(OutboxCursor.START);
    polledOn = connection;
    OutboxCursor known = requireNonNull(cursor.get());
    return known.waitingAfter() != OutboxCursor.NOWHERE
        || known.readAfter(probe.progress(connection)) != OutboxCursor.NOWHERE;
  }

  /** The oldest, found without passing the dead rows of those that were drained. */
  public CompletableFuture<List<StoredRecord>> oldest(int maxCount) {
    // Taken here, so that it is older than the snapshot.
    OutboxCursor known = requireNonNull(cursor.get());
    return readers.read(
        LockSet.CLAIMS,
        (unused, connection) -> {
          OutboxProbe.Progress now = probe.progress(connection);
          Found found =
              select(
                  connection,
                  schema,
                  "where id > ? order by id limit ?",
                  maxCount,
                  known.readAfter(now),
                  (long) maxCount + MOST_MESSAGES_IN_A_ROW - 1);
          long foundAfter = found.records().isEmpty() ? OutboxCursor.NOWHERE : found.firstId() - 1;
          cursor.compareAndSet(known, known.advance(now, foundAfter));
          return found.records();
        });
  }

  /** Stops at the end of the row of store_claims that brings enough. */
  private static Found select(
      Connection connection, Schema schema, String rest, int enough, Object... values)
      throws SQLException {
    try (PreparedStatement query =
            Sql.prepare(connection, SELECT.formatted(schema.quoted()) + rest, values);
        ResultSet row = query.executeQuery()) {
      List<StoredRecord> records = new ArrayList<>();
      long firstId = 0;
      for (long id = 0; row.next() && (records.size() < enough || row.getLong(7) == id); ) {
        id = row.getLong(7);
        if (records.isEmpty()) firstId = id;
        Receipt receipt = new Receipt(row.getLong(1), row.getLong(2));
        records.add(
            new Claim(receipt, row.getInt(3), row.getLong(4), row.getLong(5), row.getString(6))
                .toRecord());
      }
      return new Found(records, firstId);
    }
  }
}
