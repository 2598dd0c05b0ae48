package io.letomq.jdbc.internal.write;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.letomq.core.store.StoreListener;
import io.letomq.jdbc.internal.database.DatabaseErrors;
import io.letomq.jdbc.internal.database.StoreClock;
import io.letomq.jdbc.spi.Dialect;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells the listener, the metrics and the log when commits or reads wait, and what for. */
public final class StoreHealth {
  private static final Logger LOG = LoggerFactory.getLogger(StoreHealth.class);

  /** A short lock or a stale connection should not take a node out of a load balancer. */
  private static final long PATIENCE_NANOS = SECONDS.toNanos(2);

  private final DatabaseErrors errors;
  private final StoreClock clock;
  private final StoreListener listener;

  /** The error codes that have been logged since each last worked. */
  private final Set<String> commitErrors = new HashSet<>();

  private final Set<String> readErrors = new HashSet<>();
  private volatile boolean committing = true;
  private volatile boolean hasCommitted;
  private volatile int stalledReads;
  private boolean full;

  StoreHealth(DatabaseErrors errors, StoreListener listener, StoreClock clock) {
    this.clock = clock;
    this.errors = errors;
    this.listener = listener;
  }

  boolean isCommitting() {
    return committing;
  }

  public Map<String, Long> readings() {
    return Map.of(
        "commits_stalled", committing ? 0L : 1L, "reads_stalled", stalledReads == 0 ? 0L : 1L);
  }

  /** A group that was first sent at that time has failed again. */
  synchronized void commitFailed(SQLException error, long sinceNanos) {
    Dialect.Fault fault = errors.classify(error);
    if (fault == Dialect.Fault.BLOCKED && clock.nanoTime() - sinceNanos < PATIENCE_NANOS) return;
    if (commitErrors.add(String.valueOf(error.getSQLState())))
      LOG.warn("Cannot commit to {}, so senders wait: {}", errors.name(), errors.diagnose(error));
    if (committing) {
      committing = false;
      listener.reachable(false);
    }
    // Second, so that the engine never takes it for a full store that still commits.
    if (fault == Dialect.Fault.FULL) setFull(true);
  }

  /** The first is announced too: an earlier opening may have left the listener with an outage. */
  void committed() {
    if (!hasCommitted || !committing) resumeCommits();
  }

  private synchronized void resumeCommits() {
    hasCommitted = true;
    if (!commitErrors.isEmpty()) LOG.info("Commits reach {} again", errors.name());
    commitErrors.clear();
    setFull(false);
    committing = true;
    listener.reachable(true);
  }

  /** The listener may outlive this opening of the store, and the next finds out for itself. */
  synchronized void ended() {
    setFull(false);
  }

  private void setFull(boolean now) {
    if (full != now) listener.full(now);
    full = now;
  }

  public ReadWatch watchRead() {
    return new ReadWatch();
  }

  private synchronized void readStalled(SQLException error, boolean isNew) {
    if (readErrors.add(String.valueOf(error.getSQLState())))
      LOG.warn("Cannot read {}, so deliveries may wait: {}", errors.name(), errors.diagnose(error));
    if (!isNew) return;
    stalledReads++;
    if (stalledReads == 1) listener.readable(false);
  }

  private synchronized void readResumed() {
    stalledReads--;
    if (stalledReads > 0) return;
    LOG.info("Reads reach {} again", errors.name());
    readErrors.clear();
    listener.readable(true);
  }

  /** Follows one thread's tries at a read. */
  public final class ReadWatch {
    private boolean failing;
    private long failingSinceNanos;
    private boolean stalled;

    public void failed(SQLException error) {
      if (!failing) failingSinceNanos = clock.nanoTime();
      failing = true;
      if (clock.nanoTime() - failingSinceNanos < PATIENCE_NANOS) return;
      readStalled(error, !stalled);
      stalled = true;
    }

    public void succeeded() {
      if (stalled) readResumed();
      failing = false;
      stalled = false;
    }
  }
}
