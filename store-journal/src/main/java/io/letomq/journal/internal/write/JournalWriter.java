package io.letomq.journal.internal.write;

import io.letomq.core.store.Gathering;
import io.letomq.core.store.Polling;
import io.letomq.core.store.StoreException;
import io.letomq.journal.internal.disk.JournalHealth;
import io.letomq.journal.internal.index.Frame;
import io.letomq.journal.internal.index.Index;
import io.letomq.journal.internal.index.Segments;
import io.letomq.journal.internal.segment.GroupHeader;
import io.letomq.journal.internal.threads.Workers;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongConsumer;

/**
 * Makes commits durable in groups, and reclaims space between them. All but {@link #submit} runs on
 * one thread.
 */
public final class JournalWriter implements Closeable {
  /**
   * Bounds how long a small commit waits behind others. A larger commit cannot be split, and goes
   * alone.
   */
  private static final long MAX_GROUP_BYTES = 2 * 1024 * 1024;

  private static final long MIN_RECLAIM_STEP_BYTES = 256 * 1024;

  private record Commit(
      List<Frame> frames, long bytes, CompletableFuture<Void> done, boolean endsGroup) {}

  private final Executor thread;
  private final Gathering gathering;
  private final Polling polling = new Polling(System::nanoTime);
  private final JournalHealth health;
  private final Index index;
  private final SpareFiles reserve;
  private final ActiveSegment active;
  private final Compactor compactor;
  private final LongConsumer retire;
  private final Runnable turn;

  /** Those that held commits. Any thread may read it. */
  private final LongAdder groups = new LongAdder();

  /**
   * Guarded by its own monitor, as are the next two fields. A commit stays in it until it is
   * durable.
   */
  private final Deque<Commit> waiting = new ArrayDeque<>();

  private long waitingBytes;
  private volatile boolean turnIsQueued;

  /**
   * Damage to the very last group looks like a torn write, so an empty group is put after one that
   * holds data.
   */
  private boolean lastGroupHoldsData;

  private boolean wroteSinceTick;
  private boolean commitIsStuck;

  /** The consumer is given the base of each segment that is no longer needed, oldest first. */
  public JournalWriter(
      Workers workers,
      JournalHealth health,
      Index index,
      SpareFiles reserve,
      ActiveSegment active,
      Compactor compactor,
      LongConsumer retire) {
    thread = workers.writer();
    gathering = workers.gathering();
    this.health = health;
    this.index = index;
    this.reserve = reserve;
    this.active = active;
    this.compactor = compactor;
    this.retire = retire;
    turn = health.guarded(this::takeTurn);
    lastGroupHoldsData = index.segments().liveBytes() > 0;
    reserve.noteIndexBytes(index.heapBytes());
    health.whenStopped(this::failWaiting);
  }

  public CompletableFuture<Void> submit(List<Frame> frames, int changeCount) {
    gathering.count(changeCount);
    return submit(new Commit(frames, Frame.totalBytes(frames), new CompletableFuture<>(), false));
  }

  /**
   * Completes the future on the writer's thread, at a moment when the index holds all earlier
   * commits and no later one.
   */
  public void reach(CompletableFuture<Void> point) {
    submit(new Commit(List.of(), 0, point, true));
  }

  private CompletableFuture<Void> submit(Commit commit) {
    StoreException failure;
    synchronized (waiting) {
      failure = health.failure();
      if (failure == null) {
        waiting.add(commit);
        waitingBytes += commit.bytes();
      }
    }
    if (failure == null) wake();
    else commit.done().completeExceptionally(failure);
    return commit.done();
  }

  /** Has the writer look for work. Any thread may call it. */
  public void wake() {
    synchronized (waiting) {
      if (turnIsQueued) return;
      turnIsQueued = true;
    }
    thread.execute(turn);
  }

  /** Called about once a second, from any thread. */
  public void tick() {
    thread.execute(
        health.guarded(
            () -> {
              if (!wroteSinceTick) protectLastGroup();
              wroteSinceTick = false;
              reserve.noteIndexBytes(index.heapBytes());

              wake();
            }));
  }

  /** Writes the commits that wait, as far as there is room. */
  public void finish() {
    thread.execute(
        health.guarded(
            () -> {
              while (writeCommits() > 0) releaseDeadSegments();
              protectLastGroup();
            }));
  }

  private void takeTurn() throws IOException {
    synchronized (waiting) {
      turnIsQueued = false;
    }
    boolean reclaimFirst = reserve.isExhausted() && compactor.isDue();
    long written = reclaimFirst ? 0 : writeCommits();
    // Reading twice what was written keeps reclaiming ahead of any load.
    boolean reclaimed =
        releaseDeadSegments()
            || copyForward(
                Math.max(MIN_RECLAIM_STEP_BYTES, 2 * Math.min(written, MAX_GROUP_BYTES)));
    // With no room even for reclaiming, commits may as well use what is left: acknowledgements can
    // empty the oldest segment.
    if (reclaimFirst && !reclaimed) written = writeCommits();
    reserve.noteStuckCommit(commitIsStuck && !reclaimed);
    if (reclaimed || (written > 0 && hasWaiting())) wake();
    if (written > 0) polling.until(() -> turnIsQueued);
  }

  private boolean hasWaiting() {
    synchronized (waiting) {
      return !waiting.isEmpty();
    }
  }

  private int gathered() {
    synchronized (waiting) {
      return waitingBytes < MAX_GROUP_BYTES ? waiting.size() : 0;
    }
  }

  /** Writes what waits as one group, and returns the bytes written. */
  private long writeCommits() throws IOException {
    Commit first;
    long wantedBytes;
    synchronized (waiting) {
      first = waiting.peek();
      wantedBytes = Math.min(waitingBytes, MAX_GROUP_BYTES);
    }
    if (first == null) return 0;
    long roomBytes = active.makeRoom(ActiveSegment.Claim.COMMIT, first.bytes(), wantedBytes);
    commitIsStuck = roomBytes < 0;
    if (commitIsStuck) return 0;

    List<Commit> group = new ArrayList<>();
    List<List<Frame>> frames = new ArrayList<>();
    long bytes = 0;
    synchronized (waiting) {
      for (Commit commit : waiting) {
        if (!group.isEmpty() && bytes + commit.bytes() > Math.min(roomBytes, MAX_GROUP_BYTES))
          break;
        group.add(commit);
        frames.add(commit.frames());
        bytes += commit.bytes();
        if (commit.endsGroup()) break;
      }
    }
    append(frames, index.segments().oldest().base());
    groups.increment();
    reserve.noteIndexBytes(index.heapBytes());
    synchronized (waiting) {
      for (int left = group.size(); left > 0; left--) waiting.poll();
      waitingBytes -= bytes;
    }
    for (Commit commit : group) commit.done().complete(null);
    gathering.await(this::gathered);
    return GroupHeader.groupBytes(bytes);
  }

  /**
   * Lets the oldest segments go if nothing in them is live. A group says so first, so that a file
   * lost by accident is noticed.
   */
  private boolean releaseDeadSegments() throws IOException {
    long floor = index.segments().floor();
    if (floor == index.segments().oldest().base()
        || active.makeRoom(ActiveSegment.Claim.RELEASE, 0, 0) < 0) return false;
    appendOwn(List.of(), floor);
    compactor.close();
    List<Segments.Span> dead;
    synchronized (index) {
      dead = index.segments().dropBelow(floor);
    }
    dead.forEach(segment -> retire.accept(segment.base()));
    return true;
  }

  private boolean copyForward(long scanBytes) throws IOException {
    if (!compactor.isDue() || index.segments().floor() > index.segments().oldest().base())
      return false;
    List<Frame> copies = compactor.nextCopies(active, scanBytes);
    if (copies.isEmpty()) return !compactor.holdsFrame();
    appendOwn(copies, index.segments().oldest().base());
    return true;
  }

  private void protectLastGroup() throws IOException {
    if (lastGroupHoldsData && active.makeRoom(ActiveSegment.Claim.COMMIT, 0, 0) >= 0)
      appendOwn(List.of(), index.segments().oldest().base());
  }

  private void appendOwn(List<Frame> frames, long floor) throws IOException {
    append(frames.isEmpty() ? List.of() : List.of(frames), floor);
    long bytes = Frame.totalBytes(frames);
    synchronized (index) {
      index.segments().addOverhead(GroupHeader.groupBytes(bytes) - bytes);
    }
  }

  private void append(List<List<Frame>> commits, long floor) throws IOException {
    active.append(commits, floor);
    lastGroupHoldsData = !commits.isEmpty();
    wroteSinceTick = true;
  }

  private void failWaiting(StoreException failure) {
    List<Commit> failed;
    synchronized (waiting) {
      failed = List.copyOf(waiting);
      waiting.clear();
    }
    for (Commit commit : failed) commit.done().completeExceptionally(failure);
  }

  @Override
  public void close() throws IOException {
    try (active) {
      compactor.close();
    }
  }

  public Map<String, Long> readings() {
    Map<String, Long> readings = new HashMap<>(reserve.space().readings());
    readings.put("groups_total", groups.sum());
    return readings;
  }
}
