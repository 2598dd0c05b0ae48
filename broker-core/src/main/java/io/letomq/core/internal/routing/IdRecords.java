package io.letomq.core.internal.routing;

import io.letomq.core.internal.commit.CommitBatcher;
import io.letomq.core.internal.commit.Ids;
import io.letomq.core.store.Change;
import io.letomq.core.store.RecordSpaces;
import io.letomq.core.store.StoredRecord;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.function.Consumer;

/**
 * Duplicate ids in the store. A record holds a run of an address's ids, under the key {@code /},
 * the name's length, {@code /}, the name and the first sequence number in 16 hex digits. Its value
 * is the number of the activation that wrote it, and then a kind and a digest for each id.
 */
final class IdRecords {
  static final String SPACE = RecordSpaces.DUPLICATE_IDS;

  private static final int SEQUENCE_DIGITS = 16;
  private static final int ID_BYTES = 17;
  private static final int PAGE_RECORDS = 100;

  private final CommitBatcher log;
  private final Ids ids;

  /** Transient ids are stored to save memory, and are void for any other activation. */
  private long activation;

  IdRecords(CommitBatcher log, Ids ids) {
    this.log = log;
    this.ids = ids;
  }

  static boolean isRun(StoredRecord record) {
    return record.key().startsWith("/");
  }

  static String addressOf(StoredRecord run) {
    String key = run.key();
    return key.substring(key.indexOf('/', 1) + 1, key.length() - SEQUENCE_DIGITS);
  }

  static long startOf(StoredRecord run) {
    String key = run.key();
    return HexFormat.fromHexDigitsToLong(key, key.length() - SEQUENCE_DIGITS, key.length());
  }

  void write(String address, IdRing ring, long start, long end) {
    if (activation == 0) activation = ids.next();
    ByteBuffer value = ByteBuffer.allocate(Long.BYTES + (int) (end - start) * ID_BYTES);
    value.putLong(activation);
    for (long at = start; at < end; at++)
      value.put(ring.kindAt(at)).putLong(ring.highAt(at)).putLong(ring.lowAt(at));
    log.add(new Change.PutRecord(SPACE, key(address, start), value.array()));
  }

  void delete(String address, long start) {
    log.addLazily(new Change.DeleteRecord(SPACE, key(address, start)));
  }

  /** Puts the run's ids below a sequence number into the ring. Returns whether any is not void. */
  boolean decode(StoredRecord run, long end, IdRing ring) {
    ByteBuffer value = ByteBuffer.wrap(run.value());
    boolean current = value.getLong() == activation;
    boolean any = false;
    for (long at = startOf(run); at < end && value.hasRemaining(); at++) {
      byte stored = value.get();
      byte kind = current || stored == IdRing.DURABLE ? stored : IdRing.GAP;
      any |= kind != IdRing.GAP;
      ring.put(at, kind, value.getLong(), value.getLong());
    }
    return any;
  }

  /** Visits an address's runs in order, of which there are about so many. */
  void read(String address, int count, Consumer<StoredRecord> visitor, Runnable done) {
    String prefix = prefix(address);
    // One more shows the end without another read.
    int pageSize = Math.min(PAGE_RECORDS, count + 1);
    log.afterDurable(() -> log.forEachRecord(SPACE, prefix, prefix, pageSize, visitor, done));
  }

  private static String key(String address, long start) {
    return prefix(address) + HexFormat.of().toHexDigits(start);
  }

  private static String prefix(String address) {
    return "/" + address.length() + "/" + address;
  }
}
