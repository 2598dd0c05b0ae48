package io.letomq.jdbc;

import static io.letomq.jdbc.internal.Tables.STORE_CHUNKS;

import io.letomq.core.store.Change;
import io.letomq.core.store.Depth;
import io.letomq.core.store.Entry;
import io.letomq.core.store.Page;
import io.letomq.core.store.Recovered;
import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoreContext;
import io.letomq.core.store.StoreException;
import io.letomq.core.store.StoredRecord;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.file.Path;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The store, for as long as this node holds its lease. */
final class JdbcStore implements StorageManager {
  private static final Logger LOG = LoggerFactory.getLogger(JdbcStore.class);

  private final StoreContext.Purpose purpose;
  private final Database database;
  private final Committer committer;
  private final Readers readers;
  private @Nullable Lookout lookout;
  private @Nullable OutboxReader outbox;
  private final PageReader pages;
  private final Recovery recovery;
  private final Sweeper sweeper;
  private final Deque<Runnable> closers = new ConcurrentLinkedDeque<>();

  /** Those that hold a caller's changes, which leaves out the lease's empty ones. */
  private final LongAdder groups = new LongAdder();

  private WeakReference<Group> latestGroup = new WeakReference<>(null);

  JdbcStore(StoreContext context, Database database, Node node, Committer committer) {
    committer.reportLoss();
    this.database = database;
    this.committer = committer;
    purpose = context.purpose();
    readers = new Readers(database, committer);
    pages = new PageReader(database.dialect().schema(), committer.tenure(), context.formats());
    recovery = new Recovery(database, committer, readers, context.formats());
    sweeper = new Sweeper(committer, readers);
    closers.addAll(List.of(committer::close, sweeper::stop, recovery::close, readers::close));
    if (purpose != StoreContext.Purpose.SERVE) return;

    if (database.dialect() instanceof H2Dialect h2) {
      Path file = h2.file().orElseThrow();
      closers.addFirst(new DiskWatch(file, context)::close);
      try {
        closers.addFirst(new QueryPort(h2, file)::close);
      } catch (IOException error) {
        LOG.warn("'leto db query' will not work while this broker runs: {}", error.toString());
      }
    } else {
      outbox = new OutboxReader(database.dialect().schema(), readers);
      lookout = new Lookout(database, node, committer, outbox, context);
      lookout.start();
      closers.add(lookout::stop);
      Reclaimer reclaimer = new Reclaimer(database.dialect(), committer);
      reclaimer.start();
      closers.addFirst(reclaimer::stop);
    }
  }

  @Override
  public Recovered recover() {
    try {
      // A tool may fill the store with the very ids that an unfinished run left behind.
      if (purpose == StoreContext.Purpose.WRITE) sweeper.sweepAll();
      Recovered recovered = Futures.await(recovery.start());
      if (purpose == StoreContext.Purpose.SERVE) {
        database.enterService();
        sweeper.start();
      }
      return recovered;
    } catch (InterruptedException stopped) {
      Thread.currentThread().interrupt();
      throw new StoreException(
          StoreException.Kind.FAILED, "Interrupted while the store was being read.", stopped);
    }
  }

  @Override
  public CompletableFuture<Map<Long, Depth>> census() {
    CompletableFuture<StoreException> ended = committer.ended();
    return ended.isDone() ? CompletableFuture.failedFuture(ended.join()) : recovery.census();
  }

  @Override
  public CompletableFuture<Depth> census(long queueId) {
    return StorageManager.super
        .census(queueId)
        .applyToEither(recovery.countFirst(queueId), depth -> depth);
  }

  @Override
  public CompletableFuture<Void> commit(List<Change> changes) {
    if (purpose == StoreContext.Purpose.READ) {
      return CompletableFuture.failedFuture(
          new StoreException(StoreException.Kind.FAILED, "The store was opened only to be read."));
    }
    return committer.submit(
        group -> {
          if (!latestGroup.refersTo(group)) {
            latestGroup = new WeakReference<>(group);
            groups.increment();
          }
          group.apply(changes);
        });
  }

  @Override
  public CompletableFuture<List<Entry>> read(Page page) {
    return readers.read(LockSet.ENTRIES, (unused, connection) -> pages.read(connection, page));
  }

  @Override
  public CompletableFuture<Optional<byte[]>> readChunk(long largeBodyId, int index) {
    // Asked before the snapshot is taken: a body stops being staged only once the commit that
    // refers to it is visible.
    boolean staged = committer.tenure().stagedBodies().contains(largeBodyId);
    return readers.read(
        LockSet.CHUNKS,
        (sql, unused) ->
            staged || Sweeper.isReferredTo(sql, largeBodyId)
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
    boolean ofOutbox = space.equals(StoredRecord.OUTBOX_SPACE);
    if (ofOutbox && afterKey.isEmpty() && outbox != null) return outbox.firstPage(maxCount);
    LockSet tables = ofOutbox ? LockSet.OUTBOX : LockSet.RECORDS;
    return readers.read(tables, (sql, unused) -> RecordReader.read(sql, space, afterKey, maxCount));
  }

  @Override
  public CompletableFuture<List<String>> openSenders() {
    return readers.read(
        LockSet.LEASE, (sql, unused) -> SendGate.openSenders(sql, database.dialect().schema()));
  }

  @Override
  public boolean isSurelyOwned() {
    return committer.isSurelyOwned();
  }

  @Override
  public Map<String, Long> readings() {
    Map<String, Long> readings = new TreeMap<>(readers.readings());
    readings.put("groups_total", groups.sum());
    if (outbox != null) readings.putAll(outbox.readings());
    if (lookout != null)
      readings.put("oldest_snapshot_age_seconds", lookout.snapshotAgeMs() / 1000);
    return readings;
  }

  @Override
  public void close() {
    for (Runnable closer = closers.poll(); closer != null; closer = closers.poll()) closer.run();
  }
}
