package io.letomq.jdbc;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.letomq.core.store.Gathering;
import io.letomq.core.store.StoreException;
import io.letomq.core.store.StoreListener;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Group commit, on a thread of its own. Callers fold their changes into the next group while the
 * last one syncs. When there are none it commits an empty group, which is how the lease is kept.
 */
final class Committer {
  private static final long GROUP_BYTES = 4 * 1024 * 1024;
  private static final long CLOSE_PATIENCE_MS = 5000;
  private static final long RETRY_MS = 100;

  private final Database database;
  private final Node node;
  private final Tenure tenure;
  private final StoreListener listener;
  private final StoreHealth health;
  private final CommitLink link;
  private final Thread thread = Futures.daemon("commit", this::run);
  private final ScheduledExecutorService watchdog =
      Executors.newSingleThreadScheduledExecutor(job -> Futures.daemon("watchdog", job));
  private final CompletableFuture<StoreException> ended = new CompletableFuture<>();

  /** Guards itself and {@link #closing}. The last group is open to more changes. */
  private final Deque<Group> waiting = new ArrayDeque<>();

  private boolean closing;
  private final AtomicLong removedEntries = new AtomicLong();

  /** When the latest durable commit was sent: no standby can have seen silence from before then. */
  private volatile long provenAtNanos;

  private volatile long answeredAtNanos = System.nanoTime();
  private volatile boolean hasStandbys;
  private volatile boolean reportsLoss;

  Committer(
      Database database, Node node, Tenure tenure, Connection connection, StoreListener listener)
      throws SQLException {
    this.database = database;
    this.node = node;
    this.tenure = tenure;
    this.listener = listener;
    health = new StoreHealth(database, listener);
    provenAtNanos = System.nanoTime() - node.leaseNanos();
    link = new CommitLink(database, tenure, connection, node.leaseMs());
  }

  /** Completes with the first commit. */
  CompletableFuture<Void> start() {
    CompletableFuture<Void> first = submit(group -> {});
    thread.start();
    watchdog.scheduleWithFixedDelay(
        this::watch, Lease.HEARTBEAT_MS, Lease.HEARTBEAT_MS, MILLISECONDS);
    return first;
  }

  /**
   * From now on the listener hears if the store is lost. Until then, that is the opener's business.
   */
  void reportLoss() {
    reportsLoss = true;
    StoreException cause = ended.getNow(null);
    if (cause != null) throw cause;
  }

  CompletableFuture<Void> submit(Consumer<Group> changes) {
    RuntimeException invalid;
    synchronized (waiting) {
      if (ended.isDone()) return CompletableFuture.failedFuture(ended.join());
      if (closing) return CompletableFuture.failedFuture(closed());
      Group group = waiting.peekLast();
      if (group == null || group.bytes() >= GROUP_BYTES) {
        group = new Group(tenure);
        waiting.add(group);
        waiting.notifyAll();
      }
      try {
        changes.accept(group);
        return group.newFuture();
      } catch (RuntimeException failure) {
        // The group holds part of a commit, so it must never be sent.
        closing = true;
        group.spoil();
        invalid = failure;
      }
    }
    lose(
        new StoreException(
            StoreException.Kind.FAILED,
            "A commit could not be encoded: " + invalid + ". Please report this.",
            invalid));
    return CompletableFuture.failedFuture(ended.join());
  }

  Tenure tenure() {
    return tenure;
  }

  StoreHealth health() {
    return health;
  }

  /** The number of the latest commit known to be durable. */
  long lastCommit() {
    return link.lastCommit();
  }

  /** How many entries have been deleted since the store was opened. */
  long removedEntries() {
    return removedEntries.get();
  }

  boolean isSurelyOwned() {
    return health.isCommitting()
        && !ended.isDone()
        && System.nanoTime() - provenAtNanos < node.leaseNanos() / 2;
  }

  void hasStandbys(boolean present) {
    hasStandbys = present;
  }

  /** Completes, with what later calls fail with, when the store is lost or closed. */
  CompletableFuture<StoreException> ended() {
    return ended;
  }

  /** Stops for good without releasing the lease, and tells the listener. */
  void lose(StoreException cause) {
    if (end(cause) && reportsLoss) listener.lost(cause);
  }

  void close() {
    synchronized (waiting) {
      closing = true;
      waiting.notifyAll();
    }
    // An interrupt must not cut the last commits short.
    boolean interrupted = Thread.interrupted();
    try {
      if (health.isCommitting()) thread.join(CLOSE_PATIENCE_MS);
      end(closed());
      thread.join(CLOSE_PATIENCE_MS);
    } catch (InterruptedException again) {
      interrupted = true;
      end(closed());
    }
    if (interrupted) Thread.currentThread().interrupt();
  }

  private boolean end(StoreException cause) {
    if (!ended.complete(cause)) return false;
    watchdog.shutdown();
    link.abandon();
    synchronized (waiting) {
      waiting.notifyAll();
    }
    return true;
  }

  private void run() {
    Gathering gathering = new Gathering(LockSupport::parkNanos);
    Group group = null;
    try {
      while ((group = next()) != null && deliver(group)) {
        group.complete();
        removedEntries.addAndGet(group.removalCount());
        gathering.await(this::gathered);
      }
      if (!ended.isDone()) link.release();
    } catch (StoreException failure) {
      lose(failure);
    } catch (InterruptedException | RuntimeException | Error failure) {
      lose(
          new StoreException(
              StoreException.Kind.FAILED, "The store's commit thread failed: " + failure, failure));
    } finally {
      link.close();
      health.ended();
      end(closed());
      if (group != null) group.fail(ended.join());
      List<Group> unsent;
      synchronized (waiting) {
        unsent = List.copyOf(waiting);
        waiting.clear();
      }
      unsent.forEach(each -> each.fail(ended.join()));
    }
  }

  private int gathered() {
    synchronized (waiting) {
      return closing || waiting.size() != 1 ? 0 : waiting.getFirst().commitCount();
    }
  }

  /** Null when there will be no more. */
  @SuppressWarnings("WaitNotInLoop") // Waking early only brings a heartbeat forward.
  private @Nullable Group next() throws InterruptedException {
    synchronized (waiting) {
      if (waiting.isEmpty() && !closing) waiting.wait(Lease.HEARTBEAT_MS);
      if (ended.isDone()) return null;
      Group group = waiting.poll();
      return group != null || closing ? group : new Group(tenure);
    }
  }

  /**
   * Tries until the group is durable, or until the store has ended, and says which. While the
   * database refuses the group, as during maintenance, empty commits in between keep the lease.
   */
  private boolean deliver(Group group) throws InterruptedException {
    Writes writes = group.writes();
    long beganNanos = System.nanoTime();
    boolean renewing = false;
    for (int failures = 0; !ended.isDone(); ) {
      long sentAtNanos = System.nanoTime();
      try {
        link.commit(renewing ? Writes.NONE : writes, renewing ? 0 : group.bytes());
        provenAtNanos = sentAtNanos;
        answeredAtNanos = System.nanoTime();
        if (!renewing) {
          if (!ended.isDone()) health.committed();
          return true;
        }
        renewing = false;
      } catch (SQLException error) {
        if (ended.isDone()) break;
        if (!database.mayPass(error)) throw database.explain(error);
        if (link.isHeldUpLikeAnyNode()) answeredAtNanos = System.nanoTime();
        health.commitFailed(error, beganNanos);
        if (!link.isInDoubt()) renewing = true;
        if (failures++ > 0) Thread.sleep(RETRY_MS);
      }
    }
    return false;
  }

  private void watch() {
    link.abortIfOverdue();
    // From here a cut cable looks like an outage. But if a standby has taken over, clients must be
    // sent to it.
    if (hasStandbys && System.nanoTime() - answeredAtNanos > node.leaseNanos() * 3 / 2) {
      lose(
          new StoreException(
              StoreException.Kind.SUPERSEDED,
              "This node has committed nothing to %s for longer than ha.lease, so a standby may have taken over."
                  .formatted(database)));
    }
  }

  private StoreException closed() {
    return new StoreException(
        StoreException.Kind.FAILED, "The store, %s, is closed.".formatted(database));
  }
}
