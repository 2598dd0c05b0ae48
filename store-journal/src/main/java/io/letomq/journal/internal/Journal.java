package io.letomq.journal.internal;

import static java.util.Objects.requireNonNull;

import io.letomq.core.store.Change;
import io.letomq.core.store.Depth;
import io.letomq.core.store.Entry;
import io.letomq.core.store.Page;
import io.letomq.core.store.Recovered;
import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoreContext;
import io.letomq.core.store.StoreException;
import io.letomq.core.store.StoreSnapshot;
import io.letomq.core.store.StoredRecord;
import io.letomq.journal.internal.disk.Disk;
import io.letomq.journal.internal.disk.IdentityFile;
import io.letomq.journal.internal.disk.JournalFiles;
import io.letomq.journal.internal.disk.JournalHealth;
import io.letomq.journal.internal.disk.JournalSizes;
import io.letomq.journal.internal.disk.ReadWindow;
import io.letomq.journal.internal.index.Frame;
import io.letomq.journal.internal.index.Index;
import io.letomq.journal.internal.segment.RecoveredJournal;
import io.letomq.journal.internal.threads.Workers;
import io.letomq.journal.internal.write.ActiveSegment;
import io.letomq.journal.internal.write.ChangeEncoder;
import io.letomq.journal.internal.write.Compactor;
import io.letomq.journal.internal.write.FileMaintenance;
import io.letomq.journal.internal.write.JournalWriter;
import io.letomq.journal.internal.write.SpareFiles;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The {@link StorageManager} on append-only files. It wires the parts together and hands each call
 * to its thread.
 */
public final class Journal implements StorageManager {
  private static final Logger LOG = LoggerFactory.getLogger(Journal.class);

  interface Read<T> {
    T run() throws IOException;
  }

  private final Disk disk;
  private final Workers workers;
  private final JournalHealth health;
  private final Index index;
  private final JournalReader reader;
  private final SegmentPins pins = new SegmentPins();
  private final AtomicBoolean hasSnapshot = new AtomicBoolean();

  private final Recovered recovered;
  private final Map<Long, Depth> census;

  /** Null when the journal is opened to be read. */
  private final @Nullable JournalWriter writer;

  private final Set<Consumer<StoreException>> readsUnderWay = ConcurrentHashMap.newKeySet();
  private final AtomicBoolean closing = new AtomicBoolean();

  /**
   * Recovers the journal on the disk, or makes one. From here on it owns the disk and the workers.
   */
  public static Journal open(
      Disk disk,
      Workers workers,
      JournalSizes tuning,
      StoreContext context,
      RandomGenerator random) {
    Deque<Closeable> opened = new ArrayDeque<>(List.of(disk));
    try {
      if (context.purpose().mayCreate() && JournalFiles.of(disk).isBlank())
        IdentityFile.create(disk, random.nextLong());
      return new Journal(disk, workers, tuning, context, opened);
    } catch (IOException | RuntimeException failure) {
      workers.shutDown();
      opened.forEach(Journal::closeQuietly);
      throw JournalHealth.explain(disk, failure);
    }
  }

  private Journal(
      Disk disk,
      Workers workers,
      JournalSizes tuning,
      StoreContext context,
      Deque<Closeable> opened)
      throws IOException {
    this.disk = disk;
    this.workers = workers;
    health = new JournalHealth(disk, context.listener());
    var window = new ReadWindow();
    RecoveredJournal recovery = RecoveredJournal.read(disk, window);
    index = recovery.index();
    reader =
        new JournalReader(disk, recovery.journalId(), recovery.index(), context.formats(), window);
    opened.push(reader);
    recovered = reader.recovered();
    census = recovery.index().entries().census();
    health.whenStopped(failure -> readsUnderWay.forEach(abort -> abort.accept(failure)));
    writer =
        context.purpose() == StoreContext.Purpose.READ
            ? null
            : startWriting(recovery, tuning, context, opened);
  }

  private JournalWriter startWriting(
      RecoveredJournal recovery, JournalSizes tuning, StoreContext context, Deque<Closeable> opened)
      throws IOException {
    var reserve = new SpareFiles(disk, tuning, context.listener(), recovery.listing());
    var maintenance =
        new FileMaintenance(
            disk,
            workers.maintenance(),
            health,
            reserve,
            recovery.journalId(),
            tuning.segmentBytes());
    var active = new ActiveSegment(disk, recovery, reserve, maintenance, tuning.segmentBytes());
    opened.push(active);
    var compactor = new Compactor(disk, recovery, reserve, tuning.segmentBytes());
    var started =
        new JournalWriter(
            workers,
            health,
            recovery.index(),
            reserve,
            active,
            compactor,
            base -> retireAfterReads(base, maintenance));
    reserve.assess();
    maintenance.start(recovery, started::wake);
    workers.everySecond(
        health.guarded(
            () -> {
              maintenance.tick();
              started.tick();
              if (reserve.isFull() && hasSnapshot.get())
                workers.reader().execute(health.guarded(pins::giveWay));

              if (context.purpose() != StoreContext.Purpose.SERVE && reserve.hasStuckCommit())
                throw outOfRoom();
            }));
    return started;
  }

  /** A broker waits for room, but nobody would come to free any for a tool. */
  private StoreException outOfRoom() {
    return new StoreException(
        StoreException.Problem.FAILED,
        "The disk of %s is full. Free some space and run this again, or copy to an empty folder on another disk."
            .formatted(disk.folder()));
  }

  private void retireAfterReads(long base, FileMaintenance maintenance) {
    workers
        .reader()
        .execute(
            health.guarded(
                () -> {
                  reader.forget(base);
                  pins.remove(() -> maintenance.retire(base));
                }));
  }

  @Override
  public Recovered recover() {
    StoreException failure = refusal();
    if (failure != null) throw failure;
    return recovered;
  }

  @Override
  public CompletableFuture<Map<Long, Depth>> census() {
    StoreException failure = refusal();
    return failure != null
        ? CompletableFuture.failedFuture(failure)
        : CompletableFuture.completedFuture(census);
  }

  @Override
  public CompletableFuture<Void> commit(List<Change> changes) {
    if (writer == null) {
      return CompletableFuture.failedFuture(
          new StoreException(
              StoreException.Problem.FAILED,
              "The journal in %s was opened only to be read.".formatted(disk.folder())));
    }
    if (closing.get()) return CompletableFuture.failedFuture(health.closed());
    try {
      // Encoding here overlaps the sync that the writer is waiting for.
      return writer.submit(ChangeEncoder.encode(changes), changes.size());
    } catch (RuntimeException unwritable) {
      // Later commits build on this one, so none of them may be written either.
      health.fail(unwritable);
      return CompletableFuture.failedFuture(requireNonNull(health.failure()));
    }
  }

  /** Commits frames that were copied from another journal. */
  public CompletableFuture<Void> append(List<Frame> frames) {
    return requireNonNull(writer).submit(frames, frames.size());
  }

  @Override
  public CompletableFuture<List<Entry>> read(Page page) {
    return onReader(() -> reader.entries(page));
  }

  @Override
  public CompletableFuture<Optional<byte[]>> readChunk(long largeBodyId, int index) {
    return onReader(() -> reader.chunk(largeBodyId, index));
  }

  @Override
  public CompletableFuture<List<StoredRecord>> readRecords(
      String space, String afterKey, int maxCount) {
    return onReader(() -> reader.records(space, afterKey, maxCount));
  }

  @Override
  public CompletableFuture<StoreSnapshot> snapshot() {
    if (closing.get()) return CompletableFuture.failedFuture(health.closed());
    if (hasSnapshot.getAndSet(true))
      return CompletableFuture.failedFuture(StoreSnapshot.anotherIsOpen());
    // Chained first, so that the writer pins the segments before it can reclaim one.
    var point = new CompletableFuture<Void>();
    CompletableFuture<StoreSnapshot> snapshot = point.thenCompose(reached -> pin(index.freeze()));
    if (writer == null) point.complete(null);
    else writer.reach(point);
    return snapshot;
  }

  private CompletableFuture<StoreSnapshot> pin(Index frozen) {
    return onReader(
        () -> {
          var snapshot = new JournalSnapshot(this, frozen, reader.through(frozen));
          pins.pin(snapshot);
          return snapshot;
        });
  }

  void closeSnapshot() {
    index.thaw();
    workers.reader().execute(health.guarded(() -> pins.release(StoreSnapshot.closed())));
    hasSnapshot.set(false);
  }

  StoreException explain(IOException failure) {
    return JournalHealth.explain(disk, failure);
  }

  @Override
  public Map<String, Long> readings() {
    return writer == null ? Map.of() : writer.readings();
  }

  <T> CompletableFuture<T> onReader(Read<T> read) {
    var result = new CompletableFuture<T>();
    Consumer<StoreException> abort = result::completeExceptionally;
    readsUnderWay.add(abort);
    result.whenComplete((value, failure) -> readsUnderWay.remove(abort));
    StoreException failure = refusal();
    if (failure != null) result.completeExceptionally(failure);
    else workers.reader().execute(health.guarded(() -> result.complete(read.run())));
    return result;
  }

  private @Nullable StoreException refusal() {
    return closing.get() ? health.closed() : health.failure();
  }

  @Override
  public void close() {
    if (closing.getAndSet(true)) return;
    if (writer != null) writer.finish();
    workers.shutDown();
    health.close();
    if (writer != null) closeQuietly(writer);
    closeQuietly(() -> pins.release(health.closed()));
    closeQuietly(reader);

    closeQuietly(disk);
  }

  private static void closeQuietly(Closeable files) {
    try {
      files.close();
    } catch (IOException failure) {
      LOG.warn("A file of the journal did not close cleanly: {}", failure.toString());
    }
  }
}
