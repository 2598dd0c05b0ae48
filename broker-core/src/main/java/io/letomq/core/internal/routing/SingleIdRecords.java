package io.letomq.core.internal.routing;

import io.letomq.core.internal.commit.CommitBatcher;
import io.letomq.core.message.BinaryReader;
import io.letomq.core.store.Change;
import io.letomq.core.store.StoredRecord;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.Comparator;
import java.util.UUID;
import java.util.stream.IntStream;

/**
 * An address's duplicate ids as the first release stored them: a record for each, under the digest
 * and the address, with a number that gives their order.
 */
final class SingleIdRecords {
  private static final int UUID_LENGTH = 36;

  /** The order and the digest's halves, of one id after another. */
  private final LongArrayList cells = new LongArrayList();

  static String addressOf(StoredRecord record) {
    return record.key().substring(UUID_LENGTH);
  }

  void add(StoredRecord record) {
    UUID digest = UUID.fromString(record.key().substring(0, UUID_LENGTH));
    cells.add(new BinaryReader(record.value()).number());
    cells.add(digest.getMostSignificantBits());
    cells.add(digest.getLeastSignificantBits());
  }

  /** Replaces the records with runs, in one commit. */
  void moveTo(AddressIds ids, CommitBatcher log) {
    IntStream.range(0, cells.size() / 3)
        .mapToObj(row -> 3 * row)
        .sorted(Comparator.comparingLong(cells::getLong))
        .forEach(
            at -> {
              UUID digest = new UUID(cells.getLong(at + 1), cells.getLong(at + 2));
              ids.add(digest, true);
              log.add(new Change.DeleteRecord(IdRecords.SPACE, digest + ids.name));
            });
    ids.store();
  }
}
