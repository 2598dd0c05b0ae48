package io.letomq.jdbc.internal.write;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.letomq.core.store.Change;
import io.letomq.core.store.Gathering;
import io.letomq.core.store.StoreException;
import io.letomq.core.store.StoreListener;
import io.letomq.jdbc.internal.database.DatabaseErrors;
import io.letomq.jdbc.internal.database.StoreClock;
import io.letomq.jdbc.internal.lease.Lease;
import io.letomq.jdbc.internal.lease.LeaseTerm;
import io.letomq.jdbc.internal.lease.LocalNode;
import io.letomq.jdbc.spi.Writes;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Group commit. Commits gather into the next group while the last one syncs. When there are none it
 * commits an empty group, which is how the lease is kept. Its end is the store's.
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
  private final Gathering gathering;
  private final Runnable turn = guarded(this::takeTurn);
  private final AtomicBoolean busy = new AtomicBoolean();
  private final AtomicInteger unencodedChanges = new AtomicInteger();
  private final AtomicLong removedEntries = new AtomicLong();
  private final AtomicLong groups = new AtomicLong();
  private final CompletableFuture<StoreException> ended = new CompletableFuture<>();
  private final CompletableFuture<Void> stopped = new CompletableFuture<>();

  /** The writer's. */
  private @Nullable InFlight inFlight;

  /** When the latest durable commit was sent: no standby can have seen silence from before then. */
  private volatile long provenAtNanos;

  private volatile long answeredAtNanos;
  private volatile boolean hasStandbys;
  private volatile boolean reportsLoss;

  public Committer(
      DatabaseErrors errors,
      LocalNode node,
      CommitLink link,
      RecordTrigger trigger,
      CommitThreads threads,
      StoreListener listener) {
    this.errors = errors;
    this.node = node;
    this.link = link;
    this.threads = threads;
    this.listener = listener;
    clock = threads.clock();
    gathering = threads.gathering();
    health = new StoreHealth(errors, listener, clock);
    queue = new GroupQueue(() -> new CommitGroup(link.term(), trigger));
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

  public CompletableFuture<Void> commit(List<Change> changes) {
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
                StoreException.Kind.FAILED,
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
    link.abandon();
    threads.writer().execute(() -> stop(cause));
    return true;
  }

  private void stop(StoreException cause) {
    if (inFlight != null) inFlight.group.fail(cause);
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
    InFlight sending = inFlight != null ? inFlight : takeGroup();
    if (sending != null && sending.tryOnce()) {
      inFlight = null;
      if (sending.group.hasChanges()) groups.incrementAndGet();
      removedEntries.addAndGet(sending.group.removalCount());
      sending.group.complete();
      gathering.await(queue::gathered);
    }
    busy.set(false);
    // Read first: what is empty after it was closed stays so.
    boolean closing = queue.isClosed();
    if (inFlight != null || !queue.isEmpty()) {
      wake();
    } else if (closing && !ended.isDone()) {
      link.release();
      end(closed());
    }
  }

  private @Nullable InFlight takeGroup() {
    unencodedChanges.set(0);
    CommitGroup group = queue.take();
    inFlight = group == null ? null : new InFlight(group);
    return inFlight;
  }

  private void watch() {
    link.abortIfOverdue();
    long silentNanos = clock.nanoTime() - answeredAtNanos;
    // From here a cut cable looks like an outage. But if a standby has taken over, clients must be
    // sent to it.
    if (hasStandbys && silentNanos > node.leaseNanos() * 3 / 2) {
      lose(
          new StoreException(
              StoreException.Kind.SUPERSEDED,
              "This node has committed nothing to %s for longer than ha.lease, so a standby may have taken over."
                  .formatted(errors.name())));
    } else if (!busy.get() && silentNanos >= IDLE_NANOS) {
      submit(group -> {});
    }
  }

  private StoreException closed() {
    return new StoreException(
        StoreException.Kind.FAILED, "The store, %s, is closed.".formatted(errors.name()));
  }

  /**
   * A group on its way. While the database refuses it, as during maintenance, empty commits in
   * between keep the lease.
   */
  private final class InFlight {
    final CommitGroup group;
    private final long beganNanos = clock.nanoTime();
    private boolean renewing;
    private int failures;

    InFlight(CommitGroup group) {
      this.group = group;
    }

    /** Says whether the group is now durable. */
    boolean tryOnce() throws InterruptedException {
      long sentAtNanos = clock.nanoTime();
      try {
        link.commit(renewing ? Writes.NONE : group.writes(), renewing ? 0 : group.bytes());
      } catch (SQLException error) {
        if (!ended.isDone()) failed(error);
        return false;
      }
      provenAtNanos = sentAtNanos;
      answeredAtNanos = clock.nanoTime();
      if (renewing) {
        renewing = false;
        return false;
      }
      if (!ended.isDone()) health.committed();
      return true;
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
