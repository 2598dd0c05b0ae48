package io.letomq.jdbc.internal.write;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.letomq.jdbc.internal.database.StoreClock;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * A commit session that is opened when it is needed, and broken off when it takes too long. One
 * thread at a time works with it.
 */
final class WatchedSession {
  interface SessionWork<T> {
    T run(CommitSession session) throws SQLException;
  }

  private static final int MOST_DOUBLINGS = 4;
  private static final long NOT_WAITING = Long.MIN_VALUE;

  private final CommitSession.Source sessions;
  private final long patienceMs;
  private final StoreClock clock;
  private volatile @Nullable CommitSession session;
  private volatile long deadlineNanos = NOT_WAITING;
  private volatile boolean timedOut;
  private int timeouts;

  WatchedSession(
      @Nullable CommitSession first,
      CommitSession.Source sessions,
      long patienceMs,
      StoreClock clock) {
    session = first;
    this.sessions = sessions;
    this.patienceMs = patienceMs;
    this.clock = clock;
  }

  /** Another to the same database, not yet open. */
  WatchedSession sibling() {
    return new WatchedSession(null, sessions, patienceMs, clock);
  }

  @Nullable CommitSession ifOpen() {
    return session;
  }

  /**
   * @param bytes how much the work sends
   */
  <T> T use(long bytes, SessionWork<T> work) throws SQLException {
    CommitSession open = session;
    if (open == null) {
      open = sessions.connect();
      session = open;
    }
    // A millisecond more for each kilobyte, and twice as long after each timeout, so that a slow
    // commit ends one day.
    deadlineNanos =
        clock.nanoTime()
            + MILLISECONDS.toNanos(
                (patienceMs + bytes / 1024) << Math.min(timeouts, MOST_DOUBLINGS));
    try {
      T result = work.run(open);
      timeouts = 0;
      return result;
    } catch (SQLException error) {
      if (timedOut) timeouts++;
      throw error;
    } finally {
      deadlineNanos = NOT_WAITING;
      timedOut = false;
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

  void close() {
    CommitSession open = session;
    if (open != null) open.close();
    session = null;
  }
}
