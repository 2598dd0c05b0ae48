package io.letomq.jdbc;

import static io.letomq.jdbc.internal.Tables.STORE_CHUNKS;

import io.letomq.core.message.MessageFormats;
import io.letomq.core.store.Entry;
import io.letomq.core.store.Page;
import io.letomq.core.store.RecordSpaces;
import io.letomq.core.store.StoreReader;
import io.letomq.core.store.StoredRecord;
import io.letomq.jdbc.internal.database.Database;
import io.letomq.jdbc.internal.database.LockSet;
import io.letomq.jdbc.internal.database.RecordReader;
import io.letomq.jdbc.internal.inbox.OutboxRows;
import io.letomq.jdbc.internal.inbox.SqlClaims;
import io.letomq.jdbc.internal.lease.LeaseTerm;
import io.letomq.jdbc.internal.read.LaneReader;
import io.letomq.jdbc.internal.read.Reads;
import io.letomq.jdbc.internal.upkeep.OrphanCleaner;
import io.letomq.jdbc.spi.Dialect;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** The store's reads, of the present or of a held snapshot. */
class TableReader implements StoreReader {
  private final Reads reads;
  private final LeaseTerm term;
  private final Dialect dialect;

  private final LaneReader pages;

  TableReader(Database database, Reads reads, LeaseTerm term, MessageFormats formats) {
    this.reads = reads;
    this.term = term;
    dialect = database.dialect();
    pages = new LaneReader(dialect, term, formats);
  }

  @Override
  public CompletableFuture<List<Entry>> read(Page page) {
    return reads.read(LockSet.ENTRIES, (unused, connection) -> pages.read(connection, page));
  }

  @Override
  public CompletableFuture<Optional<byte[]>> readChunk(long largeBodyId, int index) {
    // Asked before the snapshot is taken: a body stops being staged only once the commit that
    // refers to it is visible.
    boolean staged = term.stagedBodies().contains(largeBodyId);
    return reads.read(
        LockSet.CHUNKS,
        (sql, unused) ->
            staged || OrphanCleaner.isReferredTo(sql, largeBodyId)
                ? sql.select(STORE_CHUNKS.CONTENT)
                    .from(STORE_CHUNKS)
                    .where(
                        STORE_CHUNKS.LARGE_ID.eq(largeBodyId), STORE_CHUNKS.CHUNK_INDEX.eq(index))
                    .fetchOptional(STORE_CHUNKS.CONTENT)
                : Optional.empty());
  }

  @Override
  public CompletableFuture<List<StoredRecord>> readRecords(
      String space, String afterKey, int maxCount) {
    if (space.equals(StoredRecord.OUTBOX_SPACE))
      return reads.read(
          LockSet.OUTBOX, (sql, unused) -> OutboxRows.read(sql, dialect, afterKey, maxCount));
    if (term.hasClaims() && space.equals(RecordSpaces.CLAIMS))
      return reads.read(
          LockSet.CLAIMS,
          (unused, connection) -> SqlClaims.read(connection, dialect.schema(), afterKey, maxCount));
    return reads.read(
        LockSet.RECORDS, (sql, unused) -> RecordReader.read(sql, space, afterKey, maxCount));
  }
}
