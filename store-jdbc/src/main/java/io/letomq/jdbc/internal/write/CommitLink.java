package io.letomq.jdbc.internal.write;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.letomq.core.store.StoreException;
import io.letomq.jdbc.internal.database.DatabaseErrors;
import io.letomq.jdbc.internal.database.StoreClock;
import io.letomq.jdbc.internal.lease.LeaseTerm;
import io.letomq.jdbc.spi.Dialect;
import io.letomq.jdbc.spi.Fence;
import io.letomq.jdbc.spi.Jdbc;
import io.letomq.jdbc.spi.Writes;
import java.sql.SQLException;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The owner's connection, and the numbering that makes a commit happen once however often it is
 * sent. One thread commits.
 */
public final class CommitLink {
  private static final Logger LOG = LoggerFactory.getLogger(CommitLink.class);
  private static final long LEAST_PATIENCE_MS = 5000;
  private static final int MOST_DOUBLINGS = 4;
  private static final long NOT_WAITING = Long.MIN_VALUE;
  private static final Set<Dialect.Fault> REFUSALS =
      Set.of(Dialect.Fault.BLOCKED, Dialect.Fault.FULL, Dialect.Fault.FORBIDDEN);

  private final DatabaseErrors errors;
  private final StoreClock clock;
  private final CommitSession.Source sessions;
  private final LeaseTerm term;
  private final long patienceMs;
  private volatile @Nullable CommitSession session;
  private volatile long lastCommit;
  private long highestSent;
  private volatile long deadlineNanos = NOT_WAITING;
  private volatile boolean timedOut;
  private int timeouts;
  private boolean heldUpLikeAnyNode;

  public CommitLink(
      DatabaseErrors errors,
      LeaseTerm term,
      CommitSession first,
      CommitSession.Source sessions,
      long leaseMs,
      StoreClock clock) {
    this.errors = errors;
    this.term = term;
    this.sessions = sessions;
    this.clock = clock;
    session = first;
    patienceMs = Math.max(LEAST_PATIENCE_MS, leaseMs);
    lastCommit = term.firstCommit();
    highestSent = lastCommit;
  }

  LeaseTerm term() {
    return term;
  }

  long lastCommit() {
    return lastCommit;
  }

  /** Whether a copy of the last writes may have been applied, or may still be on its way. */
  boolean isInDoubt() {
    return highestSent > lastCommit;
  }

  /**
   * Whether the last try failed on maintenance or a full disk. Then no other node can be serving:
   * the fence would have said so, or that node is held up too.
   */
  boolean isHeldUpLikeAnyNode() {
    return heldUpLikeAnyNode;
  }

  /**
   * Returns once the writes are durable. After an {@link SQLException} that leaves the link {@link
   * #isInDoubt in doubt}, the next call must bring the same writes.
   *
   * @throws StoreException if this node no longer owns the store
   */
  void commit(Writes writes, long bytes) throws SQLException {
    heldUpLikeAnyNode = false;
    CommitSession open = session;
    if (open == null) {
      open = sessions.connect();
      session = open;
    }
    boolean isFirstCopy = !isInDoubt();
    // A millisecond more for each kilobyte, and twice as long after each timeout, so that a slow
    // commit ends one day.
    deadlineNanos =
        clock.nanoTime()
            + MILLISECONDS.toNanos(
                (patienceMs + bytes / 1024) << Math.min(timeouts, MOST_DOUBLINGS));
    try {
      send(open, writes);
      timeouts = 0;
    } catch (SQLException error) {
      if (timedOut) timeouts++;
      recoverFrom(error, open, isFirstCopy);
      throw error;
    } finally {
      deadlineNanos = NOT_WAITING;
      timedOut = false;
    }
  }

  /**
   * A refusal leaves the session in order, and it is kept, since standbys take its end for this
   * node's.
   */
  private void recoverFrom(SQLException error, CommitSession open, boolean isFirstCopy) {
    Dialect.Fault fault = errors.classify(error);
    if (!REFUSALS.contains(fault)) {
      close();
      return;
    }
    try {
      open.rollBack();
      boolean isOnlyCopy = isFirstCopy && highestSent == lastCommit + 1;
      // No copy can take the number any more, so it is free for other writes.
      if (isOnlyCopy) highestSent = lastCommit;
      if (isOnlyCopy || fault != Dialect.Fault.BLOCKED) {
        heldUpLikeAnyNode = fault != Dialect.Fault.FORBIDDEN;
        return;
      }
      boolean evicted = open.evictStalledWriters();
      heldUpLikeAnyNode = open.isUnderMaintenance();
      // The earlier copy may wait for a replica that has been promoted, so look for the primary.
      if (!evicted && !heldUpLikeAnyNode) close();
    } catch (SQLException broken) {
      error.addSuppressed(broken);
      close();
    }
  }

  /**
   * A group that is found applied may not have reached the replica, so empty ones follow until one
   * commits cleanly.
   */
  private void send(CommitSession open, Writes writes) throws SQLException {
    for (long number = lastCommit + 1; ; number++) {
      boolean resent = number <= highestSent;
      highestSent = Math.max(highestSent, number);
      Fence fence = new Fence(term.epoch(), term.token(), number, open.name());
      switch (open.write(fence, number == lastCommit + 1 ? writes : Writes.NONE, resent)) {
        case DURABLE -> {
          // A number that a late copy could still take must not go to other writes.
          if (number == highestSent) {
            lastCommit = number;
            return;
          }
        }
        case APPLIED -> LOG.debug("Commit {} is applied but not known to be replicated", number);
        case FENCED_OFF ->
            throw new StoreException(
                StoreException.Kind.SUPERSEDED,
                "Another node has taken over %s.".formatted(errors.name()));
        case REWOUND -> {
          StoreException rewound = errors.rewound(lastCommit);
          LOG.error("{}", rewound.getMessage());
          throw rewound;
        }
      }
    }
  }

  /** From any thread. A socket's own timeout would not end a write into a silent network. */
  void abortIfOverdue() {
    long deadline = deadlineNanos;
    if (deadline != NOT_WAITING && clock.nanoTime() - deadline > 0) {
      timedOut = true;
      abandon();
    }
  }

  /** From any thread. */
  void abandon() {
    CommitSession open = session;
    if (open != null) open.abort();
  }

  void release() {
    CommitSession open = session;
    try {
      if (open != null) open.release(term);
    } catch (SQLException error) {
      LOG.warn(
          "Could not release the lease, so the next node may wait for it: {}", Jdbc.summary(error));
    }
    close();
  }

  void close() {
    CommitSession open = session;
    if (open != null) open.close();
    session = null;
  }
}
