package io.letomq.migrations.copy;

import io.letomq.core.store.Change;
import io.letomq.core.store.RecordSpaces;
import io.letomq.core.store.StoreReader;
import io.letomq.core.store.StoredRecord;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** The records that applications write in SQL, which no commit of the broker brings to a copy. */
final class ApplicationRecords {
  private static final int PAGE = 500;

  private ApplicationRecords() {}

  static boolean isOne(Change change) {
    return change instanceof Change.PutRecord put
        && RecordSpaces.WRITTEN_BY_APPLICATIONS.contains(put.record().space());
  }

  /**
   * Finds those that the target lacks or has otherwise, and says how many they are.
   *
   * @param missing gets those of each page, if only none, before the next page is read
   */
  static long findMissing(StoreReader source, StoreReader target, Consumer<List<Change>> missing) {
    long count = 0;
    for (String space : RecordSpaces.WRITTEN_BY_APPLICATIONS) {
      // The outbox's keys are digits. Asked for its first page, a store that serves would skip
      // rows that it does not expect.
      String after = space.equals(StoredRecord.OUTBOX_SPACE) ? "0" : "";
      while (true) {
        List<StoredRecord> page = source.readRecords(space, after, PAGE).join();
        if (page.isEmpty()) break;
        List<Change> lacking = lacking(target, page, after);
        count += lacking.size();
        missing.accept(lacking);
        after = last(page).key();
      }
    }
    return count;
  }

  private static List<Change> lacking(StoreReader target, List<StoredRecord> page, String after) {
    Set<StoredRecord> found = new HashSet<>();
    StoredRecord end = last(page);
    // The keys of these spaces are ASCII, so that strings compare as the stores' bytes do.
    for (String seen = after; seen.compareTo(end.key()) < 0; ) {
      List<StoredRecord> held = target.readRecords(end.space(), seen, PAGE).join();
      if (held.isEmpty()) break;
      found.addAll(held);
      seen = last(held).key();
    }
    return page.stream()
        .filter(record -> !found.contains(record))
        .<Change>map(Change.PutRecord::new)
        .toList();
  }

  private static StoredRecord last(List<StoredRecord> page) {
    return page.get(page.size() - 1);
  }
}
