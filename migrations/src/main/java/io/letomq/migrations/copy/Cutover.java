package io.letomq.migrations.copy;

import io.letomq.core.store.Change;
import io.letomq.core.store.RecordSpaces;
import io.letomq.core.store.StorageManager;
import io.letomq.core.store.Successor;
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
      applicationRecordsOf(source).requireEqual(applicationRecordsOf(target));
    } catch (CopyException failure) {
      source.commit(MigrationMarks.inService()).join();
      throw failure;
    }
    target.commit(MigrationMarks.inService()).join();
    source.commit(List.of(MigrationMarks.unfenced())).join();
  }

  private void carryLateRows(Consumer<Change> carried) {
    StoreLoader loader = StoreLoader.resuming(target);
    ApplicationRecords.findMissing(source, target, rows -> rows.forEach(carried.andThen(loader)));
    loader.flush();
  }

  private static ContentsDigest applicationRecordsOf(StorageManager store) {
    ContentsDigest tally = new ContentsDigest();
    for (String space : RecordSpaces.WRITTEN_BY_APPLICATIONS)
      StoreScan.records(store, space).map(Change.PutRecord::new).forEach(tally);
    return tally;
  }
}
