package io.letomq.jdbc.internal.write;

import io.letomq.core.store.StoreException;
import io.letomq.jdbc.internal.database.DatabaseErrors;
import io.letomq.jdbc.internal.database.StoreClock;
import io.letomq.jdbc.internal.lease.LeaseTerm;
import io.letomq.jdbc.spi.Dialect;
import io.letomq.jdbc.spi.Fence;
import io.letomq.jdbc.spi.Jdbc;
import io.letomq.jdbc.spi.Writes;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The owner's connection, and the numbering that makes a commit happen once however often it is
 * sent. One thread commits, but for {@link #sendOnce}.
 */
final class CommitLink {
  /** What became of a first copy. */
  enum Result {
    DURABLE,
    /** It is in the database, but perhaps not in the replica. */
    APPLIED,
    /** It was rolled back. */
    REFUSED,
    /** Its session broke, and it may be applied at any time. */
    LOST
  }

  private static final Logger LOG = LoggerFactory.getLogger(CommitLink.class);
  private static final long LEAST_PATIENCE_MS = 5000;
  private static final Set<Dialect.Fault> REFUSALS =
      Set.of(Dialect.Fault.BLOCKED, Dialect.Fault.FULL, Dialect.Fault.FORBIDDEN);

  private final DatabaseErrors errors;
  private final LeaseTerm term;
  private final WatchedSession session;
  private volatile long lastCommit;
  private long highestSent;
  private boolean heldUpLikeAnyNode;

  CommitLink(
      DatabaseErrors errors,
      LeaseTerm term,
      CommitSession first,
      CommitSession.Source sessions,
      long leaseMs,
      StoreClock clock) {
    this.errors = errors;
    this.term = term;
    session = new WatchedSession(first, sessions, Math.max(LEAST_PATIENCE_MS, leaseMs), clock);
    lastCommit = term.firstCommit();
    highestSent = lastCommit;
  }

  LeaseTerm term() {
    return term;
  }

  WatchedSession session() {
    return session;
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
   * Returns once the writes are durable, each in a commit of its own. After an {@link SQLException}
   * that leaves the link {@link #isInDoubt in doubt}, the next call must bring the same writes.
   *
   * @param writes more than one only if their numbers are {@link #reserve reserved}
   * @throws StoreException if this node no longer owns the store
   */
  void commit(List<Writes> writes, long bytes) throws SQLException {
    heldUpLikeAnyNode = false;
    boolean isFirstCopy = !isInDoubt();
    lastCommit =
        session.use(
            bytes,
            open -> {
              try {
                return send(open, writes);
              } catch (SQLException error) {
                recoverFrom(error, open, isFirstCopy);
                throw error;
              }
            });
  }

  /**
   * From any thread: sends a first copy that may overlap with others. The caller must then {@link
   * #advance} or {@link #reserve}, in the order of the numbers.
   */
  Result sendOnce(WatchedSession own, long number, Writes writes, long bytes) {
    try {
      return own.use(
          bytes,
          open -> {
            Fence fence = new Fence(term.epoch(), term.token(), number, open.name(), true);
            try {
              return switch (open.write(fence, writes, false)) {
                case DURABLE -> Result.DURABLE;
                case APPLIED -> Result.APPLIED;
                // The resend will tell whether it was only too early.
                case FENCED_OFF, REWOUND -> Result.REFUSED;
              };
            } catch (SQLException error) {
              if (!REFUSALS.contains(errors.classify(error))) throw error;
              open.rollBack();
              return Result.REFUSED;
            }
          });
    } catch (SQLException error) {
      LOG.debug("Commit {} will be sent again: {}", number, Jdbc.summary(error));
      return Result.LOST;
    }
  }

  /** The next number is durable. */
  void advance() {
    highestSent = lastCommit + 1;
    lastCommit = highestSent;
  }

  /** Copies may exist under this many of the next numbers. */
  void reserve(int count) {
    highestSent = lastCommit + count;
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
   * commits cleanly. Returns its number.
   */
  private long send(CommitSession open, List<Writes> writes) throws SQLException {
    for (long number = lastCommit + 1; ; number++) {
      boolean resent = number <= highestSent;
      highestSent = Math.max(highestSent, number);
      Fence fence = new Fence(term.epoch(), term.token(), number, open.name());
      int index = (int) (number - lastCommit - 1);
      switch (open.write(fence, index < writes.size() ? writes.get(index) : Writes.NONE, resent)) {
        case DURABLE -> {
          // A number that a late copy could still take must not go to other writes.
          if (number == highestSent) return number;
        }
        case APPLIED -> LOG.debug("Commit {} is applied but not known to be replicated", number);
        case FENCED_OFF ->
            throw new StoreException(
                StoreException.Problem.SUPERSEDED,
                "Another node has taken over %s.".formatted(errors.name()));
        case REWOUND -> {
          StoreException rewound = errors.rewound(lastCommit);
          LOG.error("{}", rewound.getMessage());
          throw rewound;
        }
      }
    }
  }

  void release() {
    CommitSession open = session.ifOpen();
    try {
      if (open != null) open.release(term);
    } catch (SQLException error) {
      LOG.warn(
          "Could not release the lease, so the next node may wait for it: {}", Jdbc.summary(error));
    }
    close();
  }

  void close() {
    session.close();
  }
}
