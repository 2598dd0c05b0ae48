package io.letomq.jdbc.internal.write;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.store.Change;
import io.letomq.core.store.Depth;
import io.letomq.core.store.Entry;
import io.letomq.core.store.Page;
import io.letomq.core.store.Recovered;
import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoreException;
import io.letomq.core.store.StoreListener;
import io.letomq.core.store.StoredRecord;
import io.letomq.jdbc.internal.database.DatabaseErrors;
import io.letomq.jdbc.internal.database.StoreClock;
import io.letomq.jdbc.internal.lease.Lease;
import io.letomq.jdbc.internal.lease.LeaseState;
import io.letomq.jdbc.internal.lease.LocalNode;
import io.letomq.testkit.simulation.SimulatedStorage;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The real lease, committer and commit link over a {@link FakeDatabase}. Time passes only while
 * somebody sleeps, and the live node's threads run meanwhile.
 */
final class SimulatedSqlStore implements SimulatedStorage, StoreClock {
  private static final long LEASE_MS = 3000;
  private static final long TICK_MS = 50;
  private static final long STANDBY_MS = 4 * LEASE_MS;

  final FakeDatabase database;

  private final Random random;
  private final DatabaseErrors errors = FakeDatabase.errors();
  private final AtomicLong highestCommit = new AtomicLong();
  private final Deque<Runnable> reads = new ArrayDeque<>();
  private SteppedCommitThreads threads;
  private Committer committer;
  private FakeDatabase.Session session;
  private long nowMs = 1;
  private long tokens;
  private boolean killed = true;
  private boolean frozen;
  private int stepsToKill;
  private boolean readsAtOnce;
  private boolean mayBeSuperseded;
  private boolean confirmedTooSoon;

  SimulatedSqlStore(Random random) {
    this.random = random;
    database = new FakeDatabase(random, this);
  }

  /** Of the latest opening. */
  Committer committer() {
    return committer;
  }

  @Override
  public long nanoTime() {
    return MILLISECONDS.toNanos(nowMs);
  }

  @Override
  public void sleep(long millis) {
    for (long untilMs = nowMs + millis; nowMs < untilMs; ) {
      nowMs += millis < TICK_MS ? 1 : TICK_MS;
      if (!killed && !frozen) threads.step();
    }
  }

  @Override
  public StorageManager open(StoreListener listener) {
    LocalNode node = newNode();
    Takeover takeover = takeOver(node, Long.MAX_VALUE).orElseThrow();
    session = takeover.session();
    threads = new SteppedCommitThreads(random, this);
    committer =
        new Committer(
            errors,
            node,
            takeover.from().nextTerm(node, false, false, false),
            session,
            () -> session = database.connect(node),
            threads,
            listener);
    reads.clear();
    killed = false;
    stepsToKill = 0;
    mayBeSuperseded = false;
    CompletableFuture<Void> first = committer.start();
    while (!first.isDone()) assertThat(threads.step()).isTrue();
    committer.reportLoss();
    committer.allowOverlap(2);
    return new OpenStore(committer);
  }

  @Override
  public boolean step() {
    assertThat(confirmedTooSoon).as("a commit was confirmed that the replica may lack").isFalse();
    if (killed) return false;
    if (stepsToKill > 0 && --stepsToKill == 0) {
      kill();
      return true;
    }
    if (random.nextBoolean() ? threads.step() || read() : read() || threads.step()) return true;
    if (reads.isEmpty()) return false;
    sleep(TICK_MS);
    return true;
  }

  private boolean read() {
    if (reads.isEmpty()) return false;
    if (!committer.ended().isDone() && !database.answersReadsOf(committer.term())) return false;
    reads.remove().run();
    return true;
  }

  @Override
  public <T> T readingAtOnce(Supplier<T> action) {
    readsAtOnce = true;
    try {
      return action.get();
    } finally {
      readsAtOnce = false;
    }
  }

  @Override
  public String injectFault() {
    FakeDatabase.Condition condition = pick(FakeDatabase.Condition.values());
    switch (random.nextInt(8)) {
      case 0 -> {
        stepsToKill = random.nextInt(1, 12);
        return "a kill soon";
      }
      case 1 -> {
        standBy(true, null);
        return "a freeze and a takeover";
      }
      case 2 -> {
        standBy(false, condition);
        return "a standby during " + condition;
      }
      case 3 -> {
        database.suffer(condition, random.nextLong(3 * LEASE_MS));
        return condition.name();
      }
      default -> {
        List<FakeDatabase.Mishap> mishaps =
            Stream.generate(() -> pick(FakeDatabase.Mishap.values()))
                .limit(random.nextInt(1, 4))
                .toList();
        mishaps.forEach(database::expect);
        return mishaps.toString();
      }
    }
  }

  /** A second node watches the lease for a while. If it takes the store, it dies at once. */
  private void standBy(boolean freezes, FakeDatabase.Condition condition) {
    if (killed || committer.ended().isDone()) return;
    boolean wasWell = database.isCalm() && !mayBeSuperseded && committer.isSurelyOwned();
    boolean mustBeLeftAlone =
        wasWell
            && (condition == FakeDatabase.Condition.MAINTENANCE
                || condition == FakeDatabase.Condition.TOTAL_LOCK);
    mayBeSuperseded |= !mustBeLeftAlone;
    if (condition != null) database.suffer(condition, random.nextLong(3 * LEASE_MS));
    frozen = freezes;
    committer.hasStandbys(true);
    Optional<Takeover> takeover = takeOver(newNode(), nowMs + STANDBY_MS);
    committer.hasStandbys(false);
    frozen = false;

    if (mustBeLeftAlone) assertThat(takeover).as("a takeover from a healthy node").isEmpty();
    if (wasWell && freezes) assertThat(takeover).as("a takeover from a frozen node").isPresent();
    if (takeover.isEmpty()) return;
    takeover.get().session().close();
    if (wasWell && freezes && takeover.get().from().mayBeConnected())
      assertThat(committer.isSurelyOwned()).as("the replaced node would still deliver").isFalse();
  }

  private record Takeover(FakeDatabase.Session session, LeaseState from) {}

  private Optional<Takeover> takeOver(LocalNode node, long giveUpAtMs) {
    StoreClock impatient =
        new StoreClock() {
          @Override
          public long nanoTime() {
            return SimulatedSqlStore.this.nanoTime();
          }

          @Override
          public void sleep(long millis) throws InterruptedException {
            if (nowMs >= giveUpAtMs) throw new InterruptedException();
            SimulatedSqlStore.this.sleep(millis);
          }
        };
    Lease lease = new Lease(errors, node, new StoreListener() {}, highestCommit, impatient);
    while (true) {
      try {
        FakeDatabase.Session own = database.connect(node);
        LeaseState seen = lease.await(own);
        if (lease.take(own, seen)) return Optional.of(new Takeover(own, seen));
      } catch (SQLException outage) {
        sleep(Lease.HEARTBEAT_MS);
      } catch (InterruptedException gaveUp) {
        return Optional.empty();
      }
    }
  }

  @Override
  public boolean explains(StoreException loss) {
    return mayBeSuperseded
        && loss.problem() == StoreException.Problem.SUPERSEDED
        && !loss.getMessage().contains("back in time");
  }

  @Override
  public void mend() {
    sleep(1000);
  }

  @Override
  public void calm() {
    stepsToKill = 0;
    database.calm();
  }

  @Override
  public void kill() {
    // A machine that loses power leaves its session open.
    if (!killed && random.nextBoolean()) session.close();
    killed = true;
  }

  @Override
  public boolean isKilled() {
    return killed;
  }

  @Override
  public void betweenProcesses() {
    sleep(random.nextLong(LEASE_MS));
  }

  private LocalNode newNode() {
    tokens++;
    return new LocalNode(tokens, "node-" + tokens, "", "", true, false, LEASE_MS);
  }

  private <T> T pick(T[] choices) {
    return choices[random.nextInt(choices.length)];
  }

  private final class OpenStore implements StorageManager {
    private final Committer committer;
    private final FakeTables tables = database.tables;
    private final Map<Long, Depth> census = tables.census();

    OpenStore(Committer committer) {
      this.committer = committer;
    }

    @Override
    public Recovered recover() {
      return tables.recovered();
    }

    @Override
    public CompletableFuture<Map<Long, Depth>> census() {
      return answer(() -> census);
    }

    @Override
    public CompletableFuture<Void> commit(List<Change> changes) {
      CompletableFuture<Void> durable = committer.commit(changes);
      durable.thenRun(() -> confirmedTooSoon |= !database.isReplicated(committer.lastCommit()));
      return durable;
    }

    @Override
    public CompletableFuture<List<Entry>> read(Page page) {
      return answer(() -> tables.read(page, committer.term()));
    }

    @Override
    public CompletableFuture<Optional<byte[]>> readChunk(long largeBodyId, int index) {
      boolean staged = committer.term().stagedBodies().contains(largeBodyId);
      return answer(
          () ->
              tables
                  .chunk(largeBodyId, index)
                  .filter(chunk -> staged || tables.isReferredTo(largeBodyId, committer.term())));
    }

    @Override
    public CompletableFuture<List<StoredRecord>> readRecords(
        String space, String afterKey, int maxCount) {
      return answer(() -> tables.records(space, afterKey, maxCount));
    }

    @Override
    public void close() {
      committer.close();
    }

    private <T> CompletableFuture<T> answer(Supplier<T> query) {
      if (readsAtOnce) return CompletableFuture.completedFuture(query.get());
      CompletableFuture<T> result = new CompletableFuture<>();
      reads.add(
          () -> {
            if (committer.ended().isDone()) result.completeExceptionally(committer.ended().join());
            else result.complete(query.get());
          });
      return result;
    }
  }
}
