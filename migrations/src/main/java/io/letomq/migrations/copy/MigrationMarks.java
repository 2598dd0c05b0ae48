package io.letomq.migrations.copy;

import static io.letomq.core.store.StoredRecord.FENCED_KEY;
import static io.letomq.core.store.StoredRecord.INCOMPLETE_KEY;
import static io.letomq.core.store.StoredRecord.MOVES_KEY;
import static io.letomq.core.store.StoredRecord.STORE_SPACE;
import static io.letomq.core.store.StoredRecord.SUCCESSOR_KEY;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import io.letomq.core.message.BinaryReader;
import io.letomq.core.message.BinaryWriter;
import io.letomq.core.store.Change;
import io.letomq.core.store.StoreReader;
import io.letomq.core.store.StoredRecord;
import io.letomq.core.store.Successor;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * What copies have noted in a store, as it was when read, and the changes that note it. A store is
 * in service, an unfinished copy, or retired. The marks are no part of its contents.
 */
public final class MigrationMarks {
  private final Map<String, byte[]> values;

  public MigrationMarks(StoreReader store) {
    values =
        StoreScan.records(store, STORE_SPACE)
            .collect(toMap(StoredRecord::key, StoredRecord::value));
  }

  /** Present if the store is retired. */
  public Optional<Successor> successor() {
    return Optional.ofNullable(values.get(SUCCESSOR_KEY)).map(Successor::decode);
  }

  /** Whether a copy into this store was begun and not finished. */
  public boolean isUnfinished() {
    return values.containsKey(INCOMPLETE_KEY) && !values.containsKey(SUCCESSOR_KEY);
  }

  /** How many rows an unfinished copy has put into the outbox. */
  long copiedOutboxRows() {
    byte[] value = values.get(INCOMPLETE_KEY);
    return value == null ? 0 : new BinaryReader(value).number();
  }

  /** Whether that migration brought the contents here, or to a store from which they came. */
  boolean descendsFrom(Successor retirement) {
    return moveIds().anyMatch(retirement.moveId().toString()::equals);
  }

  /** For the verified copy of this store: this store's migrations, and the one that made it. */
  Change movesOfCopy(UUID moveId) {
    String ids = Stream.concat(moveIds(), Stream.of(moveId.toString())).collect(joining("\n"));
    return new Change.PutRecord(STORE_SPACE, MOVES_KEY, ids.getBytes(UTF_8));
  }

  static Change unfinished(long copiedOutboxRows) {
    byte[] value = new BinaryWriter(Long.BYTES).number(copiedOutboxRows).toByteArray();
    return new Change.PutRecord(STORE_SPACE, INCOMPLETE_KEY, value);
  }

  /** Keeps applications out of a store that its broker still serves. */
  static Change fenced() {
    return new Change.PutRecord(STORE_SPACE, FENCED_KEY, new byte[] {1});
  }

  /** The fence stays until the successor is in service, which a broker's refusal then tells. */
  static List<Change> retired(Successor successor) {
    return List.of(unfinished(0), fenced(), new Change.PutRecord(successor.toRecord()));
  }

  /** For a retired store whose successor is in service. */
  static Change unfenced() {
    return delete(FENCED_KEY);
  }

  /** Finishes a copy, or reinstates a retired store. */
  public static List<Change> inService() {
    return List.of(delete(INCOMPLETE_KEY), delete(SUCCESSOR_KEY), unfenced());
  }

  /** For a store whose contents are about to be replaced. */
  static List<Change> withoutHistory() {
    return List.of(delete(SUCCESSOR_KEY), delete(MOVES_KEY), unfenced());
  }

  private Stream<String> moveIds() {
    return new String(values.getOrDefault(MOVES_KEY, new byte[0]), UTF_8).lines();
  }

  private static Change delete(String key) {
    return new Change.DeleteRecord(STORE_SPACE, key);
  }
}
