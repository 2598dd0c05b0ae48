package io.letomq.jdbc;

import io.letomq.core.store.Change;
import io.letomq.core.store.Depth;
import io.letomq.core.store.Entry;
import io.letomq.core.store.Page;
import io.letomq.core.store.Recovered;
import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoreContext;
import io.letomq.core.store.StoreException;
import io.letomq.core.store.StoreListener;
import io.letomq.core.store.StoreSnapshot;
import io.letomq.core.store.StoredRecord;
import io.letomq.jdbc.internal.database.Database;
import io.letomq.jdbc.internal.database.Futures;
import io.letomq.jdbc.internal.database.LockSet;
import io.letomq.jdbc.internal.inbox.OutboxReader;
import io.letomq.jdbc.internal.inbox.SqlClaims;
import io.letomq.jdbc.internal.lease.LocalNode;
import io.letomq.jdbc.internal.read.ReadPool;
import io.letomq.jdbc.internal.read.Recovery;
import io.letomq.jdbc.internal.upkeep.DatabaseMonitor;
import io.letomq.jdbc.internal.upkeep.DiskWatch;
import io.letomq.jdbc.internal.upkeep.OrphanCleaner;
import io.letomq.jdbc.internal.upkeep.SnapshotWatch;
import io.letomq.jdbc.internal.upkeep.StandbyWatch;
import io.letomq.jdbc.internal.upkeep.Tallier;
import io.letomq.jdbc.internal.upkeep.Vacuumer;
import io.letomq.jdbc.internal.write.Committer;
import io.letomq.jdbc.spi.ClaimProbe;
import io.letomq.jdbc.spi.HeldFile;
import io.letomq.jdbc.spi.JdbcSettings;
import io.letomq.jdbc.spi.OutboxProbe;
import io.letomq.jdbc.spi.Vacuuming;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The store, for as long as this node holds its lease. */
final class JdbcStore implements StorageManager {
  private static final Logger LOG = LoggerFactory.getLogger(JdbcStore.class);

  /**
   * With those of the committer, the recovery, the monitor and the vacuumer, they make the seven
   * connections that a broker may use.
   */
  private static final int READ_CONNECTIONS = 3;

  private final StoreContext.Purpose purpose;
  private final Database database;
  private final Committer committer;

  private final ReadPool readers;
  private final @Nullable OutboxReader outbox;
  private final @Nullable SqlClaims claims;

  private final List<Supplier<Map<String, Long>>> gauges = new ArrayList<>();
  private final TableReader tables;
  private final CommitGate gate;
  private final JdbcSnapshots snapshots;
  private final Recovery recovery;
  private final OrphanCleaner cleaner;
  private final Tallier tallier;

  private final Deque<Runnable> closers = new ConcurrentLinkedDeque<>();
  private BooleanSupplier isDiskFull = () -> false;

  /**
   * @param isDistant whether overlapping commits should have one of the reads' connections
   */
  JdbcStore(
      StoreContext context,
      Database database,
      LocalNode node,
      Committer committer,
      @Nullable ClaimProbe claimProbe,
      boolean isDistant) {
    committer.reportLoss();
    this.database = database;
    this.committer = committer;
    purpose = context.purpose();
    int cededConnections = isDistant ? 1 : 0;
    readers = new ReadPool(database, committer, READ_CONNECTIONS - cededConnections);
    tables = new TableReader(database, readers, committer.term(), context.formats());
    claims =
        claimProbe == null ? null : new SqlClaims(database.dialect().schema(), claimProbe, readers);
    recovery = new Recovery(database, committer, readers, context.formats());
    OutboxProbe probe = database.dialect().outbox().orElse(null);
    boolean serves = purpose == StoreContext.Purpose.SERVE;
    outbox = serves && probe != null ? new OutboxReader(probe, readers) : null;
    gate = new CommitGate(committer);
    snapshots = new JdbcSnapshots(database, committer, gate, readers, recovery, context.formats());
    gauges.add(readers::readings);
    if (outbox != null) gauges.add(outbox::readings);
    cleaner = new OrphanCleaner(committer, readers);
    tallier = new Tallier(database.dialect().schema(), committer, readers);

    closers.addAll(List.of(committer::close, recovery::close, readers::close));
    if (!serves) return;

    Optional<HeldFile> file = database.dialect().file();
    if (file.isPresent()) startFileUpkeep(file.get(), context);
    else startServerUpkeep(node, context, cededConnections);
  }

  private void startFileUpkeep(HeldFile file, StoreContext context) {
    DiskWatch disk = new DiskWatch(file.path(), context);
    isDiskFull = disk::isFull;
    gauges.add(disk::readings);
    inBackground("disk", disk::run);

    try {
      Executor thread = job -> Futures.daemon("query", committer.guarded(job::run)).start();
      closers.addFirst(file.answerQueries(thread));
    } catch (IOException error) {
      LOG.warn("'leto db query' will not work while this broker runs: {}", error.toString());
    }
  }

  private void startServerUpkeep(LocalNode node, StoreContext context, int cededConnections) {
    recovery.disconnected().thenRun(() -> committer.allowOverlap(cededConnections + 1));
    StoreListener listener = context.listener();
    DatabaseMonitor monitor = new DatabaseMonitor(database, committer);
    monitor.every(StandbyWatch.PERIOD_MS, new StandbyWatch(database, node, committer, listener));
    if (outbox != null)
      monitor.every(
          OutboxReader.POLL_MS,
          connection -> {
            if (outbox.mayHaveRows(connection)) listener.outboxChanged();
          });
    if (claims != null)
      monitor.every(
          SqlClaims.POLL_MS,
          connection -> {
            if (claims.mayHaveRows(connection)) listener.claimsChanged();
          });
    Vacuuming vacuuming = database.dialect().vacuuming().orElse(null);
    if (vacuuming != null) {
      long warningMs = context.settings().get(JdbcSettings.OLD_SNAPSHOT_WARNING);
      SnapshotWatch oldSnapshots = new SnapshotWatch(vacuuming, database.toString(), warningMs);
      gauges.add(oldSnapshots::readings);
      if (warningMs >= 0)
        monitor.every(
            Math.min(SnapshotWatch.PERIOD_MS, Math.max(StandbyWatch.PERIOD_MS, warningMs)),
            oldSnapshots);
      Vacuumer vacuumer = new Vacuumer(database.dialect(), vacuuming, committer);
      closers.addFirst(vacuumer::cancel);
      inBackground("vacuum", vacuumer::run);
    }
    inBackground("monitor", monitor::run);
    closers.add(monitor::abort);
  }

  /** Its failure ends the store. An interrupt can fail a driver, so the committer closes first. */
  private void inBackground(String name, Committer.Job job) {
    Thread thread = Futures.daemon(name, committer.guarded(job));
    thread.start();
    closers.add(thread::interrupt);
  }

  @Override
  public Recovered recover() {
    try {
      if (committer.term().hasReceive()) tallier.load();
      // A tool may fill the store with the very ids that an unfinished run left behind.
      if (purpose == StoreContext.Purpose.WRITE) cleaner.sweepAll();
      Recovered recovered = Futures.await(recovery.start());
      if (purpose == StoreContext.Purpose.SERVE) {
        database.errors().enterService();
        inBackground("clean", cleaner::run);
        if (committer.term().hasReceive())
          inBackground("tally", () -> tallier.run(recovery.census()));
      }
      return recovered;
    } catch (InterruptedException stopped) {
      Thread.currentThread().interrupt();
      throw new StoreException(
          StoreException.Problem.FAILED, "Interrupted while the store was being read.", stopped);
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
          new StoreException(
              StoreException.Problem.FAILED, "The store was opened only to be read."));
    }
    return gate.commit(changes);
  }

  @Override
  public CompletableFuture<StoreSnapshot> snapshot() {
    return snapshots.take(isDiskFull);
  }

  @Override
  public CompletableFuture<List<Entry>> read(Page page) {
    return tables.read(page);
  }

  @Override
  public CompletableFuture<Optional<byte[]>> readChunk(long largeBodyId, int index) {
    return tables.readChunk(largeBodyId, index);
  }

  @Override
  public CompletableFuture<List<StoredRecord>> readRecords(
      String space, String afterKey, int maxCount) {
    if (outbox != null && space.equals(StoredRecord.OUTBOX_SPACE) && afterKey.isEmpty())
      return outbox.firstPage(maxCount);
    return tables.readRecords(space, afterKey, maxCount);
  }

  @Override
  public CompletableFuture<List<StoredRecord>> readClaims(int maxCount) {
    return claims == null ? StorageManager.super.readClaims(maxCount) : claims.oldest(maxCount);
  }

  @Override
  public CompletableFuture<List<String>> openSenders() {
    return readers.read(
        LockSet.LEASE, (sql, unused) -> OutboxReader.openSenders(sql, database.dialect()));
  }

  @Override
  public boolean isSurelyOwned() {
    return committer.isSurelyOwned();
  }

  @Override
  public boolean offersReceive() {
    return committer.term().hasReceive();
  }

  @Override
  public Map<String, Long> readings() {
    Map<String, Long> readings = new TreeMap<>(Map.of("groups_total", committer.groups()));
    gauges.forEach(gauge -> readings.putAll(gauge.get()));
    return readings;
  }

  @Override
  public void close() {
    snapshots.end(StoreSnapshot.closed());
    for (Runnable closer = closers.poll(); closer != null; closer = closers.poll()) closer.run();
  }
}
