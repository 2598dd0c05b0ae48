package io.letomq.migrations.copy;

import io.letomq.core.store.Change;
import io.letomq.core.store.RecordSpaces;
import io.letomq.core.store.Recovered;
import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoredRecord;
import io.letomq.core.store.Successor;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Fills a store in bounded commits, reading on while they are written. From its first commit the
 * store is marked as incomplete, so that no broker serves it.
 */
final class StoreLoader implements Consumer<Change> {
  private static final int COMMIT_BYTES = 2 * 1024 * 1024;
  private static final int COMMITS_UNDER_WAY = 3;

  /** An id keeps its low 32 bits, by which a record may name a message. */
  private static final long OFFSET_STEP = 1L << Integer.SIZE;

  private final StorageManager store;
  private final ArrayDeque<CompletableFuture<Void>> underWay = new ArrayDeque<>();
  private List<Change> batch = new ArrayList<>();
  private long batchBytes;

  /**
   * Kept in the marker. An application's row can slip into the outbox just as the store is marked,
   * and only this tells a later attempt that it holds rows that the copy did not put there.
   */
  private long outboxRows;

  private long offset;

  private StoreLoader(StorageManager store) {
    this.store = store;
    outboxRows = countOutbox();
  }

  /**
   * Takes a store that has just been opened, and clears what a broker's first start, an unfinished
   * copy or a migration left in it.
   *
   * @param isSuperseded whether the new contents descend from those that a retired store passed on
   * @throws CopyException with nothing changed, if the store holds more than that
   */
  static StoreLoader of(StorageManager store, Predicate<Successor> isSuperseded) {
    StoreScan found = new StoreScan(store);
    StoreLoader loader = new StoreLoader(store);
    requireReplaceable(found, loader.outboxRows, isSuperseded);
    if (found.marks().successor().isPresent() || found.marks().isUnfinished()) loader.begin();
    else loader.takeOutOfService();
    loader.offset = (found.recovered().mark() + OFFSET_STEP - 1) / OFFSET_STEP * OFFSET_STEP;
    loader.clear(found);
    return loader;
  }

  /** Refuses what {@link #of} would, and changes nothing. */
  static void requireReplaceable(StorageManager store, Predicate<Successor> isSuperseded) {
    requireReplaceable(new StoreScan(store), new StoreLoader(store).outboxRows, isSuperseded);
  }

  private static void requireReplaceable(
      StoreScan found, long outboxRows, Predicate<Successor> isSuperseded) {
    Optional<Successor> successor = found.marks().successor();
    if (successor.isPresent()) {
      if (!isSuperseded.test(successor.get())) throw retired(successor.get());
      return;
    }
    if (!found.marks().isUnfinished()) requireUnused(found);
    requireNoForeignRows(outboxRows - found.marks().copiedOutboxRows());
  }

  /** Adds to an unfinished copy. */
  static StoreLoader resuming(StorageManager store) {
    return new StoreLoader(store);
  }

  /** Above every id that the store has used. */
  long offset() {
    return offset;
  }

  @Override
  public void accept(Change change) {
    if (change instanceof Change.PutRecord put
        && put.record().space().equals(StoredRecord.OUTBOX_SPACE)) outboxRows++;
    if (change instanceof Change.DeleteRecord delete
        && delete.space().equals(StoredRecord.OUTBOX_SPACE)) outboxRows--;
    batch.add(change);
    batchBytes += ChangeCodec.weight(change);
    if (batchBytes >= COMMIT_BYTES) commitBatch();
  }

  /** Returns once everything is durable. */
  void flush() {
    commitBatch();
    while (!underWay.isEmpty()) underWay.remove().join();
  }

  private void commitBatch() {
    batch.add(MigrationMarks.unfinished(outboxRows));
    if (underWay.size() == COMMITS_UNDER_WAY) underWay.remove().join();
    underWay.add(store.commit(batch));
    batch = new ArrayList<>();
    batchBytes = 0;
  }

  /** A commit of its own, so that no half-cleared store passes for a retired or a verified one. */
  private void begin() {
    MigrationMarks.withoutHistory().forEach(this);
    flush();
  }

  private void takeOutOfService() {
    begin();
    try {
      SqlSenders.await(store);
      requireNoForeignRows(countOutbox());
    } catch (CopyException inUse) {
      store.commit(MigrationMarks.inService()).join();
      throw inUse;
    }
  }

  private static void requireNoForeignRows(long foreignRows) {
    if (foreignRows > 0) throw notEmpty(foreignRows + " outbox rows");
  }

  private long countOutbox() {
    return StoreScan.records(store, StoredRecord.OUTBOX_SPACE).count();
  }

  private void clear(StoreScan found) {
    Recovered recovered = found.recovered();
    recovered.prepared().forEach(branch -> accept(new Change.Resolve(branch.id())));
    recovered.queues().forEach(queue -> accept(new Change.DeleteQueue(queue.id())));
    recovered.addresses().forEach(address -> accept(new Change.DeleteAddress(address.name())));
    for (String space : found.recordSpaces()) {
      // Only as many as were counted, in case an application is adding to the outbox right now.
      long most = space.equals(StoredRecord.OUTBOX_SPACE) ? outboxRows : Long.MAX_VALUE;
      StoreScan.records(store, space)
          .limit(most)
          .forEach(record -> accept(new Change.DeleteRecord(space, record.key())));
    }
    flush();
  }

  private static void requireUnused(StoreScan found) {
    Recovered recovered = found.recovered();
    if (found.entryCount() > 0) throw notEmpty(found.entryCount() + " messages");
    if (!recovered.prepared().isEmpty())
      throw notEmpty(recovered.prepared().size() + " prepared transactions");
    if (!Set.of(StoredRecord.STORE_SPACE, StoredRecord.OUTBOX_SPACE, RecordSpaces.RECEIPT_MARKS)
        .containsAll(recovered.recordSpaces())) {
      throw notEmpty("records such as duplicate ids, sessions or retained messages");
    }
  }

  private static CopyException retired(Successor successor) {
    return new CopyException(
        "The target is not empty: it is a retired store whose contents went to "
            + successor.name()
            + ", and only a migration of those may replace it. Nothing was changed. Name a new folder, database or schema.");
  }

  private static CopyException notEmpty(String what) {
    return new CopyException(
        "The target is not empty: it holds "
            + what
            + ". Nothing was changed. Name a new folder, database or schema.");
  }
}
