package io.letomq.jdbc.internal.write;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.store.StoredRecord;
import io.letomq.jdbc.internal.database.DatabaseErrors;
import io.letomq.jdbc.internal.database.StoreClock;
import io.letomq.jdbc.internal.lease.LeaseSession;
import io.letomq.jdbc.internal.lease.LeaseState;
import io.letomq.jdbc.internal.lease.LeaseTerm;
import io.letomq.jdbc.internal.lease.LocalNode;
import io.letomq.jdbc.spi.Dialect;
import io.letomq.jdbc.spi.Fence;
import io.letomq.jdbc.spi.LockControl;
import io.letomq.jdbc.spi.Writes;
import java.sql.SQLException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;

/** A server with the store's fence and lease, and with the faults of a real one. */
final class FakeDatabase {
  /** What befalls one commit. */
  enum Mishap {
    /** Somebody holds a lock that it needs, for longer than it waits. */
    BLOCKED,
    LOST_REQUEST,
    LOST_REPLY,
    /** The connection breaks, and the commit arrives some time later. */
    LATE_COPY,
    /** No answer comes until the client gives the connection up. */
    SILENCE,
    /** It commits, with a warning that the replica may lack it. */
    UNREPLICATED
  }

  /** What befalls every commit for a while. */
  enum Condition {
    OUTAGE,
    /** The tables of messages are locked. */
    MAINTENANCE,
    /** The lease's own tables are locked too. */
    TOTAL_LOCK,
    FULL_DISK
  }

  private static final long LOCK_TIMEOUT_MS = 500;
  private static final long TRAVEL_MS = 8;

  final FakeTables tables = new FakeTables();

  private final Random random;
  private final StoreClock clock;
  private final Deque<Mishap> mishaps = new ArrayDeque<>();
  private final Deque<Runnable> lateCopies = new ArrayDeque<>();
  private final Map<Condition, Long> endsAtMs = new HashMap<>();
  private LocalNode owner = new LocalNode(0, "nobody", "", "", false, false, 0);
  private long epoch;
  private boolean released = true;
  private long lastCommit;
  private long committedAtMs;
  private Session lastSession;
  private long replicatedCommit;
  private final boolean distant;
  private int unanswered;
  private int overlaps;
  private boolean ignoresNumbers;

  FakeDatabase(Random random, StoreClock clock) {
    this.random = random;
    this.clock = clock;
    distant = random.nextInt(3) > 0;
  }

  static DatabaseErrors errors() {
    return new DatabaseErrors(
        "the fake database", error -> Dialect.Fault.valueOf(error.getSQLState()));
  }

  Session connect(LocalNode node) throws SQLException {
    if (has(Condition.OUTAGE)) throw failure(Dialect.Fault.TRANSIENT);
    return new Session(node);
  }

  void expect(Mishap mishap) {
    mishaps.add(mishap);
  }

  void suffer(Condition condition, long forMs) {
    endsAtMs.put(condition, clock.millis() + forMs);
  }

  /** Applies every copy of a commit, as a database without the primary key would. */
  void ignoreCommitNumbers() {
    ignoresNumbers = true;
  }

  void calm() {
    mishaps.clear();
    endsAtMs.clear();
  }

  boolean isCalm() {
    return mishaps.isEmpty() && Stream.of(Condition.values()).noneMatch(this::has);
  }

  boolean isReplicated(long number) {
    return number <= replicatedCommit;
  }

  /** How many commits were sent while an earlier one was unanswered. */
  int overlaps() {
    return overlaps;
  }

  boolean answersReadsOf(LeaseTerm term) {
    return epoch == term.epoch() && !has(Condition.OUTAGE) && !isLocked();
  }

  private boolean has(Condition condition) {
    return clock.millis() < endsAtMs.getOrDefault(condition, 0L);
  }

  private boolean isLocked() {
    return has(Condition.MAINTENANCE) || has(Condition.TOTAL_LOCK);
  }

  private static SQLException failure(Dialect.Fault fault) {
    return new SQLException("simulated", fault.name());
  }

  private void pass(long millis) {
    try {
      clock.sleep(millis);
    } catch (InterruptedException impossible) {
      throw new AssertionError(impossible);
    }
  }

  /** One connection of one node. */
  final class Session implements CommitSession, LeaseSession {
    private final LocalNode node;
    private boolean open = true;

    private Session(LocalNode node) {
      this.node = node;
    }

    @Override
    public Dialect.Outcome write(Fence fence, Writes writes, boolean resent) throws SQLException {
      if (unanswered++ > 0 && fence.overlaps()) overlaps++;
      try {
        travel();
        if (fence.overlaps() && fence.number() > lastCommit + 1) travel();
        return answer(fence, writes);
      } finally {
        travel();
        unanswered--;
      }
    }

    @Override
    public long overlappableNanos() throws SQLException {
      arrive();
      return distant ? MILLISECONDS.toNanos(TRAVEL_MS) : 0;
    }

    /** The node's other threads run meanwhile. */
    private void travel() {
      if (distant) pass(random.nextLong(TRAVEL_MS));
    }

    private Dialect.Outcome answer(Fence fence, Writes writes) throws SQLException {
      arrive();
      boolean isEmpty = writes.equals(Writes.NONE);
      if (waitsFor(isEmpty ? has(Condition.TOTAL_LOCK) : isLocked()))
        throw failure(Dialect.Fault.BLOCKED);
      if (has(Condition.FULL_DISK)) throw failure(Dialect.Fault.FULL);
      Mishap mishap = isEmpty && random.nextBoolean() ? null : mishaps.poll();
      if (mishap == null) {
        Dialect.Outcome outcome = commit(fence, writes);
        if (outcome == Dialect.Outcome.DURABLE) replicatedCommit = fence.number();
        return outcome;
      }
      switch (mishap) {
        case BLOCKED -> throw failure(Dialect.Fault.BLOCKED);
        case UNREPLICATED -> {
          Dialect.Outcome outcome = commit(fence, writes);
          return outcome == Dialect.Outcome.DURABLE ? Dialect.Outcome.APPLIED : outcome;
        }
        case LOST_REPLY -> commit(fence, writes);
        case LATE_COPY -> lateCopies.add(() -> commit(fence, writes));
        case SILENCE -> {
          if (random.nextBoolean()) commit(fence, writes);
          for (long seconds = 0; open; seconds++) {
            assertThat(seconds).as("seconds of waiting for a silent server").isLessThan(200);
            pass(1000);
          }
        }
        case LOST_REQUEST -> {}
      }
      open = false;
      throw failure(Dialect.Fault.TRANSIENT);
    }

    private Dialect.Outcome commit(Fence fence, Writes writes) {
      if (fence.epoch() != epoch || fence.token() != owner.token())
        return Dialect.Outcome.FENCED_OFF;
      if (fence.number() > lastCommit + 1) return Dialect.Outcome.REWOUND;
      if (fence.number() <= lastCommit && !ignoresNumbers) return Dialect.Outcome.APPLIED;
      tables.apply(writes);
      record(Math.max(lastCommit, fence.number()));
      return Dialect.Outcome.DURABLE;
    }

    private void record(long number) {
      lastCommit = number;
      committedAtMs = clock.millis();
      lastSession = this;
    }

    private void arrive() throws SQLException {
      if (has(Condition.OUTAGE)) open = false;
      if (!open) throw failure(Dialect.Fault.TRANSIENT);
      if (!lateCopies.isEmpty() && !isLocked() && random.nextInt(3) == 0) lateCopies.remove().run();
    }

    private boolean waitsFor(boolean lock) {
      if (lock) pass(LOCK_TIMEOUT_MS);
      return lock;
    }

    @Override
    public Optional<LeaseState> look() throws SQLException {
      arrive();
      if (waitsFor(has(Condition.TOTAL_LOCK))) return Optional.empty();
      return Optional.of(
          new LeaseState(
              epoch,
              owner.token(),
              owner.name(),
              owner.leaseMs(),
              released,
              lastCommit,
              Instant.ofEpochMilli(committedAtMs).atOffset(ZoneOffset.UTC),
              clock.millis() - committedAtMs,
              lastSession != null && lastSession.open));
    }

    @Override
    public Optional<Boolean> compareAndTake(LeaseState seen) throws SQLException {
      arrive();
      if (waitsFor(has(Condition.TOTAL_LOCK))) return Optional.empty();
      if (seen.epoch() != epoch || seen.lastCommit() != lastCommit) return Optional.of(false);
      epoch++;
      owner = node;
      released = false;
      record(lastCommit + 1);
      return Optional.of(true);
    }

    @Override
    public void release(LeaseTerm term) throws SQLException {
      arrive();
      if (term.epoch() == epoch) released = true;
    }

    @Override
    public boolean isUnderMaintenance() throws SQLException {
      arrive();
      return waitsFor(isLocked());
    }

    @Override
    public String name() {
      return node.name();
    }

    @Override
    public void abort() {
      open = false;
    }

    @Override
    public void close() {
      open = false;
    }

    @Override
    public void rollBack() {}

    @Override
    public Optional<String> addressOf(long token) {
      return Optional.of("");
    }

    @Override
    public Optional<List<StoredRecord>> records(String space, String afterKey, int maxCount) {
      return Optional.empty();
    }

    @Override
    public void signIn() {}

    @Override
    public void signOut() {}

    @Override
    public boolean hasPreferredStandby(OffsetDateTime seenAfter) {
      return false;
    }

    @Override
    public List<LockControl.Writer> writers() {
      return List.of();
    }

    @Override
    public boolean evict(LockControl.Writer writer) {
      return false;
    }

    @Override
    public boolean evictStalledWriters() {
      return false;
    }
  }
}
