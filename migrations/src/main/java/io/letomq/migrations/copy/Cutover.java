package io.letomq.migrations.copy;

import static io.letomq.core.store.StoredRecord.OUTBOX_SPACE;

import io.letomq.core.store.Change;
import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoredRecord;
import io.letomq.core.store.Successor;
import java.util.Iterator;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;

/**
 * Passes service from a store to its verified copy, with both open. The commit that retires the
 * source decides. Before it only the source can be served; after it neither can, until {@link
 * #finish} has run, which may be repeated after a crash.
 */
record Cutover(StorageManager source, StorageManager target) {
  void retireSource(String targetName) {
    Successor successor = new Successor(UUID.randomUUID(), targetName);
    target.commit(List.of(new MigrationMarks(source).movesOfCopy(successor.moveId()))).join();
    source.commit(MigrationMarks.retired(successor)).join();
  }

  /**
   * Carries over what applications sent during the copy, and puts the target into service.
   *
   * @param carried hears of each such row
   * @throws CopyException with the source back in service
   */
  void finish(Consumer<Change> carried) {
    try {
      SqlSenders.await(source);
      carryLateRows(carried);
      outboxOf(source).requireEqual(outboxOf(target));
    } catch (CopyException failure) {
      source.commit(MigrationMarks.inService()).join();
      throw failure;
    }
    target.commit(MigrationMarks.inService()).join();
  }

  /** The target's rows are some of the source's, and both come in the order of their keys. */
  private void carryLateRows(Consumer<Change> carried) {
    StoreLoader loader = StoreLoader.resuming(target);
    Iterator<String> copied =
        StoreScan.records(target, OUTBOX_SPACE).map(StoredRecord::key).iterator();
    String nextCopied = copied.hasNext() ? copied.next() : "";
    for (var rows = StoreScan.records(source, OUTBOX_SPACE).iterator(); rows.hasNext(); ) {
      StoredRecord row = rows.next();
      if (row.key().equals(nextCopied)) nextCopied = copied.hasNext() ? copied.next() : "";
      else carried.andThen(loader).accept(new Change.PutRecord(row));
    }
    loader.flush();
  }

  private static ContentsDigest outboxOf(StorageManager store) {
    ContentsDigest tally = new ContentsDigest();
    StoreScan.records(store, OUTBOX_SPACE).map(Change.PutRecord::new).forEach(tally);
    return tally;
  }
}
