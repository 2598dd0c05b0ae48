package io.letomq.jdbc.internal.write;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.letomq.core.store.Change;
import io.letomq.core.store.Gathering;
import io.letomq.core.store.Polling;
import io.letomq.core.store.StoreException;
import io.letomq.core.store.StoreListener;
import io.letomq.jdbc.internal.database.DatabaseErrors;
import io.letomq.jdbc.internal.database.StoreClock;
import io.letomq.jdbc.internal.lease.Lease;
import io.letomq.jdbc.internal.lease.LeaseTerm;
import io.letomq.jdbc.internal.lease.LocalNode;
import io.letomq.jdbc.spi.Writes;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Group commit. Commits gather into the next group while the last one syncs. When there are none it
 * commits an empty group, which is how the lease is kept. Its end is the store's. Groups go one at
 * a time, or through a {@link CommitPipeline}.
 */
public final class Committer {
  /** A job of one of the store's threads. Only the store's closing interrupts it. */
  public interface Job {
    void run() throws InterruptedException;
  }

  private static final long CLOSE_PATIENCE_MS = 5000;
  private static final long RETRY_MS = 100;
  private static final long IDLE_NANOS = MILLISECONDS.toNanos(Lease.HEARTBEAT_MS / 5);

  /** Fewer changes are encoded in less time than it takes to wake a thread for them. */
  private static final int WORTH_ENCODING_AHEAD = 64;

  private final DatabaseErrors errors;
  private final LocalNode node;
  private final CommitLink link;
  private final CommitThreads threads;
  private final StoreClock clock;
  private final StoreListener listener;
  private final StoreHealth health;
  private final GroupQueue queue;
  private final CommitPipeline pipeline;
  private final Gathering gathering;
  private final Polling polling = new Polling(System::nanoTime);
  private final Runnable turn = guarded(this::takeTurn);
  private final AtomicBoolean busy = new AtomicBoolean();
  private final AtomicInteger unencodedChanges = new AtomicInteger();
  private final AtomicLong removedEntries = new AtomicLong();
  private final AtomicLong groups = new AtomicLong();
  private final CompletableFuture<StoreException> ended = new CompletableFuture<>();
  private final CompletableFuture<Void> stopped = new CompletableFuture<>();

  /** What goes one at a time, before any new group. The writer's. */
  private final Deque<InFlight> inFlight = new ArrayDeque<>();

  /** When the latest durable commit was sent: no standby can have seen silence from before then. */
  private volatile long provenAtNanos;

  private volatile long answeredAtNanos;
  private volatile boolean hasStandbys;
  private volatile boolean reportsLoss;

  public Committer(
      DatabaseErrors errors,
      LocalNode node,
      LeaseTerm term,
      CommitSession first,
      CommitSession.Source sessions,
      CommitThreads threads,
      StoreListener listener) {
    this.errors = errors;
    this.node = node;
    this.threads = threads;
    this.listener = listener;
    clock = threads.clock();
    link = new CommitLink(errors, term, first, sessions, node.leaseMs(), clock);
    gathering = threads.gathering();
    health = new StoreHealth(errors, listener, clock);
    BranchRows branches = new BranchRows();
    queue = new GroupQueue(() -> new CommitGroup(term, branches));
    pipeline = new CommitPipeline(link, threads, this);
    answeredAtNanos = clock.nanoTime();
    provenAtNanos = answeredAtNanos - node.leaseNanos();
  }

  /** Completes with the first commit. */
  public CompletableFuture<Void> start() {
    threads.every(Lease.HEARTBEAT_MS, guarded(this::watch));
    return submit(group -> {});
  }

  /**
   * From now on the listener hears if the store is lost. Until then, that is the opener's business.
   */
  public void reportLoss() {
    reportsLoss = true;
    StoreException cause = ended.getNow(null);
    if (cause != null) throw cause;
  }

  /**
   * Call it once, when the schema is current.
   *
   * @param spareSessions how many it may open besides its own
   */
  public void allowOverlap(int spareSessions) {
    pipeline.allow(1 + spareSessions);
  }

  public CompletableFuture<Void> commit(List<Change> changes) {
    gathering.count(changes.size());
    boolean writerIsBusy = busy.get();
    CompletableFuture<Void> durable = submit(group -> group.apply(changes));
    if (writerIsBusy && unencodedChanges.addAndGet(changes.size()) >= WORTH_ENCODING_AHEAD) {
      unencodedChanges.set(0);
      threads.encoder().execute(guarded(queue::encodeAll));
    }
    return durable;
  }

  /** The changes are made later, on another thread. */
  public CompletableFuture<Void> submit(Consumer<CommitGroup> changes) {
    CompletableFuture<Void> durable = new CompletableFuture<>();
    if (queue.add(changes, durable)) wake();
    else ended.thenAccept(durable::completeExceptionally);
    return durable;
  }

  /** Every background job runs in this, so that its failure ends the store and is reported. */
  public Runnable guarded(Job job) {
    return () -> {
      try {
        job.run();
      } catch (InterruptedException closing) {
        Thread.currentThread().interrupt();
      } catch (StoreException failure) {
        lose(failure);
      } catch (RuntimeException | Error failure) {
        lose(
            new StoreException(
                StoreException.Problem.FAILED,
                "The store's thread %s failed: %s. Please report this."
                    .formatted(Thread.currentThread().getName(), failure),
                failure));
      }
    };
  }

  public LeaseTerm term() {
    return link.term();
  }

  public StoreHealth health() {
    return health;
  }

  /** The number of the latest commit known to be durable. */
  public long lastCommit() {
    return link.lastCommit();
  }

  /** How many entries have been deleted since the store was opened. */
  public long removedEntries() {
    return removedEntries.get();
  }

  /** How many groups have held a caller's changes, which leaves out the lease's empty ones. */
  public long groups() {
    return groups.get();
  }

  public boolean isSurelyOwned() {
    return health.isCommitting()
        && !ended.isDone()
        && clock.nanoTime() - provenAtNanos < node.leaseNanos() / 2;
  }

  public void hasStandbys(boolean present) {
    hasStandbys = present;
  }

  /** Completes, with what later calls fail with, when the store is lost or closed. */
  public CompletableFuture<StoreException> ended() {
    return ended;
  }

  /** Stops for good without releasing the lease, and tells the listener. */
  public void lose(StoreException cause) {
    if (end(cause) && reportsLoss) listener.lost(cause);
  }

  public void close() {
    queue.close();
    wake();
    if (health.isCommitting()) threads.await(stopped, CLOSE_PATIENCE_MS);
    end(closed());
    threads.await(stopped, CLOSE_PATIENCE_MS);
  }

  private boolean end(StoreException cause) {
    if (!ended.complete(cause)) return false;
    queue.close();
    link.session().abandon();
    threads.writer().execute(() -> stop(cause));
    return true;
  }

  private void stop(StoreException cause) {
    pipeline.stop(cause);
    for (InFlight sending : inFlight) sending.groups.forEach(group -> group.fail(cause));
    queue.fail(cause);
    link.close();
    health.ended();
    threads.shutDown();
    stopped.complete(null);
  }

  private void wake() {
    if (busy.compareAndSet(false, true)) threads.writer().execute(turn);
  }

  /** One try at one group. */
  private void takeTurn() throws InterruptedException {
    if (ended.isDone()) return;
    if (!inFlight.isEmpty() || !pipeline.isOpen()) sendAlone();
    else if (!pipeline.offer(this::takeGroup)) return;
    busy.set(false);
    // Read first: what is empty after it was closed stays so.
    boolean closing = queue.isClosed();
    if (!inFlight.isEmpty() || !queue.isEmpty()) {
      wake();
    } else if (closing && pipeline.isEmpty() && !ended.isDone()) {
      link.release();
      end(closed());
    }
    if (!pipeline.isOpen()) polling.until(busy::get);
  }

  private void sendAlone() throws InterruptedException {
    if (inFlight.isEmpty()) {
      CommitGroup group = takeGroup();
      if (group == null) return;
      inFlight.add(new InFlight(List.of(group)));
    }
    long sentAtNanos = clock.nanoTime();
    if (!inFlight.getFirst().tryOnce()) return;
    inFlight.remove().groups.forEach(this::confirm);

    pipeline.consider(answeredAtNanos - sentAtNanos);
    gathering.await(queue::gathered);
  }

  private @Nullable CommitGroup takeGroup() {
    unencodedChanges.set(0);
    return queue.take();
  }

  private void answered(long sentAtNanos) {
    provenAtNanos = sentAtNanos;
    answeredAtNanos = clock.nanoTime();
  }

  private void confirm(CommitGroup group) {
    if (!ended.isDone()) health.committed();
    if (group.hasChanges()) groups.incrementAndGet();
    removedEntries.addAndGet(group.removalCount());
    group.complete();
  }

  private void watch() {
    pipeline.abortIfOverdue();
    long silentNanos = clock.nanoTime() - answeredAtNanos;
    // From here a cut cable looks like an outage. But if a standby has taken over, clients must be
    // sent to it.
    if (hasStandbys && silentNanos > node.leaseNanos() * 3 / 2) {
      lose(
          new StoreException(
              StoreException.Problem.SUPERSEDED,
              "This node has committed nothing to %s for longer than ha.lease, so a standby may have taken over."
                  .formatted(errors.name())));
    } else if (!busy.get() && silentNanos >= IDLE_NANOS) {
      submit(group -> {});
    }
  }

  private StoreException closed() {
    return new StoreException(
        StoreException.Problem.FAILED, "The store, %s, is closed.".formatted(errors.name()));
  }

  /** The pipeline calls this and the next two, on the writer's thread. */
  void durable(CommitGroup group, long sentAtNanos) {
    answered(sentAtNanos);
    confirm(group);
  }

  /** These groups come next, and must be sent together if there are several. */
  void resend(List<CommitGroup> unconfirmed) {
    inFlight.add(new InFlight(unconfirmed));
  }

  void resume() throws InterruptedException {
    busy.set(true);
    takeTurn();
  }

  /**
   * A group on its way, or several that are in doubt together. While the database refuses it, as
   * during maintenance, empty commits in between keep the lease.
   */
  private final class InFlight {
    final List<CommitGroup> groups;
    private final long beganNanos = clock.nanoTime();
    private boolean renewing;
    private int failures;

    InFlight(List<CommitGroup> groups) {
      this.groups = groups;
    }

    /** Says whether the group is now durable. */
    boolean tryOnce() throws InterruptedException {
      long sentAtNanos = clock.nanoTime();
      try {
        if (renewing) link.commit(List.of(Writes.NONE), 0);
        else
          link.commit(
              groups.stream().map(CommitGroup::writes).toList(),
              groups.stream().mapToLong(CommitGroup::bytes).sum());
      } catch (SQLException error) {
        if (!ended.isDone()) failed(error);
        return false;
      }
      answered(sentAtNanos);
      boolean wasRenewing = renewing;
      renewing = false;
      return !wasRenewing;
    }

    private void failed(SQLException error) throws InterruptedException {
      if (!errors.mayPass(error)) throw errors.explain(error);
      if (link.isHeldUpLikeAnyNode()) answeredAtNanos = clock.nanoTime();
      health.commitFailed(error, beganNanos);
      if (!link.isInDoubt()) renewing = true;
      if (failures++ > 0) clock.sleep(RETRY_MS);
    }
  }
}
