package io.letomq.core.internal.routing;

import io.letomq.core.internal.topology.Address;
import io.letomq.core.store.StoredRecord;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One address's duplicate ids. The latest are in a ring, and those before it in the store alone.
 */
final class AddressIds {
  /** A commit rewrites the last record until it has this many ids. */
  private static final int SHORT_RUN = 16;

  /** Short runs are joined into one of this many, since a store's index pays for each record. */
  private static final int LONG_RUN = 1024;

  private static final long UNKNOWN = -2;

  /** An id whose answer outlasts the ring. */
  private static final class IdWatch {
    int watchers;
    long sequence = UNKNOWN;
  }

  final String name;

  /** The temporary address that they end with. */
  final @Nullable Address temporary;

  long chargedBytes;
  boolean storeDue;

  private final IdRecords records;
  private final LongArrayList runStarts = new LongArrayList();
  private final Map<UUID, IdWatch> watches = new HashMap<>(0);
  private IdRing ring;

  /**
   * The sequence numbers of the first id that is remembered, and of the first that is not stored.
   */
  private long oldest;

  private long unstored;

  AddressIds(String name, @Nullable Address temporary, IdRecords records, long first) {
    this.name = name;
    this.temporary = temporary;
    this.records = records;
    ring = new IdRing(first);
    oldest = first;
    unstored = first;
  }

  long count() {
    return ring.next() - oldest;
  }

  long ringBytes() {
    return ring.bytes();
  }

  /** Whether all of them are in memory. */
  boolean isWhole() {
    return ring.first() <= oldest;
  }

  boolean knows(UUID digest) {
    return find(digest) != UNKNOWN;
  }

  boolean contains(UUID digest) {
    long sequence = find(digest);
    if (sequence == UNKNOWN)
      throw new IllegalStateException("the duplicate ids of '%s' were not read".formatted(name));
    return sequence >= oldest;
  }

  void add(UUID digest, boolean durable) {
    ring.put(
        ring.next(),
        durable ? IdRing.DURABLE : IdRing.TRANSIENT,
        digest.getMostSignificantBits(),
        digest.getLeastSignificantBits());
  }

  void keepLatest(int count) {
    oldest = Math.max(oldest, ring.next() - count);
    ring.dropBefore(oldest);
  }

  /** Returns what ends the watch. */
  Runnable watch(UUID digest) {
    IdWatch watch = watches.computeIfAbsent(digest, key -> new IdWatch());
    watch.watchers++;
    return () -> {
      if (--watch.watchers == 0) watches.remove(digest);
    };
  }

  /** At the start, for each of its runs in order. Returns whether it holds an id. */
  boolean restore(StoredRecord run) {
    runStarts.add(IdRecords.startOf(run));
    boolean any = records.decode(run, Long.MAX_VALUE, ring);
    unstored = ring.next();
    return any;
  }

  /** Adds to the current commit what the store lacks. */
  void store() {
    storeDue = false;
    for (long from = Math.max(unstored, ring.first()); from < ring.next(); ) {
      long end = Math.min(ring.next(), from - from % LONG_RUN + LONG_RUN);
      long start =
          Math.max(ring.first(), from - from % (end % LONG_RUN == 0 ? LONG_RUN : SHORT_RUN));
      while (!runStarts.isEmpty() && runStarts.topLong() >= start) {
        long joined = runStarts.popLong();
        if (joined != start) records.delete(name, joined);
      }
      records.write(name, ring, start, end);
      runStarts.add(start);
      from = end;
    }
    unstored = ring.next();
    while (runStarts.size() > 1 && runStarts.getLong(1) <= oldest)
      records.delete(name, runStarts.removeLong(0));
  }

  /** Leaves them to the store. Not while they are being read. */
  void evict() {
    store();
    watches.forEach((digest, watch) -> watch.sequence = find(digest));
    ring = new IdRing(ring.next());
  }

  void read(Runnable done) {
    long end = ring.first();
    IdRing whole = new IdRing(oldest);
    whole.reserve((int) count() + 1);
    records.read(
        name,
        runStarts.size(),
        run -> records.decode(run, end, whole),
        () -> {
          if (!isWhole()) {
            whole.putAll(ring);
            whole.dropBefore(oldest);
            ring = whole;
          }
          done.run();
        });
  }

  void delete() {
    runStarts.forEach((long start) -> records.delete(name, start));
    runStarts.clear();
    ring = new IdRing(ring.next());
    oldest = ring.next();
  }

  private long find(UUID digest) {
    long sequence = ring.find(digest);
    if (sequence != IdRing.ABSENT || isWhole()) return sequence;
    IdWatch watch = watches.get(digest);
    return watch == null ? UNKNOWN : watch.sequence;
  }
}
