package io.letomq.core.internal.commit;

import static java.util.Objects.requireNonNullElse;

import io.letomq.core.budget.MemoryBudget;
import io.letomq.core.budget.MemoryUse;
import io.letomq.core.message.Message;
import io.letomq.core.store.Change;
import io.letomq.core.store.Entry;
import io.letomq.core.store.Page;
import io.letomq.core.store.Recovered;
import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoredRecord;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Gathers changes into commits, and runs what waits for them, in order. Changes added by one task
 * are always in one commit. Owned by the loop.
 */
public final class CommitBatcher {
  /** Long enough for a lone sender's next message to carry the acknowledgement of its last. */
  private static final long LAZY_DELAY_MS = 5;

  private static final int LAZY_MAX_CHANGES = 4096;

  /**
   * What one placement, or other small change, takes in the engine and a store until it is durable.
   */
  public static final int CHANGE_BYTES = 400;

  private static final int RECORD_PAGE = 1000;

  /** Where the stores end a page of records, and a generous guess at one of them. */
  private static final long RECORD_PAGE_BYTES = 4 << 20, RECORD_BYTES = 256 << 10;

  private static final long IDLE = Long.MIN_VALUE;

  private static final class PendingCommit {
    final List<Change> changes = new ArrayList<>();
    final List<Runnable> finishers = new ArrayList<>(0);
    final List<Runnable> waiters = new ArrayList<>();
    long bytes;
    @Nullable LateChanges late;
    long submittedAtNanos;
    boolean durable;
  }

  private final GuardedLoop loop;
  private final StorageManager store;
  private final MemoryBudget budget;
  private final ArrayDeque<PendingCommit> submitted = new ArrayDeque<>();

  /** Those that the store has not been handed, because the first waits for its late changes. */
  private final ArrayDeque<PendingCommit> heldBack = new ArrayDeque<>();

  private final StoreTraffic traffic = new StoreTraffic();
  private PendingCommit open = new PendingCommit();
  private boolean submitScheduled;
  private boolean lazyTimerSet;
  private long lazySinceNanos;
  private volatile long oldestSubmittedAtNanos = IDLE;

  public CommitBatcher(GuardedLoop loop, StorageManager store, MemoryBudget budget) {
    this.budget = budget;
    this.loop = loop;
    this.store = store;
  }

  public StorageManager store() {
    return store;
  }

  public StoreTraffic traffic() {
    return traffic;
  }

  public void add(Change change) {
    append(change);
    submitSoon();
  }

  /** For a change that nobody waits for: it rides with the next commit, or goes a moment later. */
  public void addLazily(Change change) {
    if (open.changes.isEmpty()) lazySinceNanos = loop.nanoTime();
    append(change);
    if (open.changes.size() >= LAZY_MAX_CHANGES || !budget.hasRoom(MemoryUse.COMMITS)) submitSoon();
    else if (!lazyTimerSet) setLazyTimer();
  }

  /**
   * Runs the task when the current commit is complete, so that it can add a change that sums up.
   */
  public void beforeCommit(Runnable task) {
    open.finishers.add(task);
    submitSoon();
  }

  /** Ends the current commit with changes that are not at hand yet. It can have one such source. */
  public void addLate(LateChanges late) {
    open.late = late;
    submitSoon();
  }

  /** Runs the task once every change so far is durable, after the tasks given earlier. */
  public void afterDurable(Runnable task) {
    open.waiters.add(task);
    submitSoon();
  }

  /** Brings an answer of the store back to the loop. A store that fails stops the engine. */
  public <T> void await(CompletableFuture<T> answer, Consumer<T> then) {
    answer.whenComplete(
        (value, failure) ->
            loop.execute(
                () -> {
                  if (failure == null) then.accept(value);
                  else if (failure instanceof CompletionException)
                    loop.fail(requireNonNullElse(failure.getCause(), failure));
                  else loop.fail(failure);
                }));
  }

  /** Reads a page of entries now. The caller has waited for room. */
  public void readEntries(Page page, Consumer<List<Entry>> then) {
    // A page ends with the message that reaches its size.
    awaitRead(store.read(page), page.maxBytes() + Message.MAX_INLINE_BYTES, then);
  }

  /** Reads a page of records for a client, in its turn for memory, after the changes so far. */
  public void readRecords(
      String space, String afterKey, int maxCount, Consumer<List<StoredRecord>> then) {
    long bytes = Math.min(RECORD_PAGE_BYTES, maxCount * RECORD_BYTES);
    Runnable read = () -> awaitRead(store.readRecords(space, afterKey, maxCount), bytes, then);
    afterDurable(() -> budget.whenRoom(MemoryUse.READS, read));
  }

  /** As {@link #forEachRecord}, but reads nothing if recovery found the space empty. */
  public CompletableFuture<Boolean> readSpace(
      Recovered recovered, String space, Consumer<StoredRecord> visitor) {
    CompletableFuture<Boolean> done = new CompletableFuture<>();
    if (recovered.recordSpaces().contains(space))
      forEachRecord(space, visitor, () -> done.complete(true));
    else done.complete(false);
    return done;
  }

  /** Visits every record of a space, a page at a time. */
  public void forEachRecord(String space, Consumer<StoredRecord> visitor, Runnable done) {
    forEachRecord(space, "", "", RECORD_PAGE, visitor, done);
  }

  /** The same for the records after a key, as far as their keys have the prefix. */
  public void forEachRecord(
      String space,
      String prefix,
      String afterKey,
      int pageSize,
      Consumer<StoredRecord> visitor,
      Runnable done) {
    await(
        store.readRecords(space, afterKey, pageSize),
        page -> {
          page.stream().filter(record -> record.key().startsWith(prefix)).forEach(visitor);
          String last = page.isEmpty() ? null : page.get(page.size() - 1).key();
          if (last == null || !last.startsWith(prefix)) done.run();
          else forEachRecord(space, prefix, last, pageSize, visitor, done);
        });
  }

  /** How long the oldest unfinished commit has taken, or 0. May be called from any thread. */
  public long oldestPendingNanos() {
    long since = oldestSubmittedAtNanos;
    return since == IDLE ? 0 : loop.nanoTime() - since;
  }

  private void append(Change change) {
    long bytes = CHANGE_BYTES;
    // A store encodes a body, and its driver or its file's buffer copies that once more.
    if (change instanceof Change.Enqueue enqueue)
      bytes = bytes * enqueue.placements().size() + 2L * enqueue.message().bytes().length;
    else if (change instanceof Change.PutChunk chunk) bytes += 2L * chunk.bytes().length;
    else if (change instanceof Change.PutRecord put) bytes += 2L * put.record().value().length;
    open.changes.add(change);
    open.bytes += bytes;
    budget.charge(MemoryUse.COMMITS, bytes);
  }

  private <T> void awaitRead(CompletableFuture<T> read, long reservedBytes, Consumer<T> then) {
    budget.charge(MemoryUse.READS, reservedBytes);
    await(
        read,
        answer -> {
          budget.charge(MemoryUse.READS, -reservedBytes);
          then.accept(answer);
        });
  }

  private void setLazyTimer() {
    lazyTimerSet = true;
    loop.schedule(
        () -> {
          lazyTimerSet = false;
          // While the store is busy, a commit of their own would only hold up the next sender.
          if (open.changes.isEmpty() || !submitted.isEmpty()) return;
          // The changes that set the timer may have left already; younger ones get their own wait.
          if (loop.nanoTime() - lazySinceNanos < TimeUnit.MILLISECONDS.toNanos(LAZY_DELAY_MS) / 2)
            setLazyTimer();
          else submitSoon();
        },
        LAZY_DELAY_MS);
  }

  private void submitSoon() {
    if (submitScheduled) return;
    submitScheduled = true;
    loop.execute(this::submit);
  }

  private void submit() {
    open.finishers.forEach(Runnable::run);
    submitScheduled = false;
    PendingCommit batch = open;
    open = new PendingCommit();
    batch.submittedAtNanos = loop.nanoTime();
    submitted.add(batch);
    batch.durable = batch.changes.isEmpty() && batch.late == null;
    if (!batch.durable) {
      heldBack.add(batch);
      if (heldBack.size() == 1) handOver();
    }
    runWaiters();
  }

  private void handOver() {
    while (!heldBack.isEmpty() && heldBack.element().late == null) commit(heldBack.remove());
    PendingCommit first = heldBack.peek();
    if (first == null || first.late == null) return;
    first.late.supply(
        changes -> {
          first.changes.addAll(changes);
          first.late = null;
          handOver();
        });
  }

  private void commit(PendingCommit batch) {
    traffic.commitChanges.add(batch.changes.size());
    await(
        store.commit(batch.changes),
        done -> {
          batch.durable = true;
          budget.charge(MemoryUse.COMMITS, -batch.bytes);
          traffic.commitMicros.add(
              TimeUnit.NANOSECONDS.toMicros(loop.nanoTime() - batch.submittedAtNanos));
          runWaiters();
        });
  }

  private void runWaiters() {
    PendingCommit oldest;
    while ((oldest = submitted.peek()) != null && oldest.durable) {
      submitted.remove();
      oldest.waiters.forEach(Runnable::run);
    }
    oldestSubmittedAtNanos = oldest == null ? IDLE : oldest.submittedAtNanos;
    if (oldest == null && !open.changes.isEmpty() && !lazyTimerSet) setLazyTimer();
  }
}
