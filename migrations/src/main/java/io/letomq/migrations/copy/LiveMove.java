package io.letomq.migrations.copy;

import io.letomq.core.node.SwitchableStore;
import io.letomq.core.store.Change;
import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoreContext.Purpose;
import io.letomq.core.store.StoreException;
import io.letomq.core.store.StoreListener;
import io.letomq.core.store.StoreSnapshot;
import io.letomq.core.store.Successor;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Moves a running broker to another store: copies a snapshot with its ids as they are, repeats the
 * commits since, compares snapshots of both stores at one commit, and switches. Use it once.
 */
public final class LiveMove {
  private static final Logger LOG = LoggerFactory.getLogger(LiveMove.class);

  /** Opens the same store each time. After the move the node opens it this way too. */
  public interface Target {
    StorageManager open(Purpose purpose, StoreListener listener) throws InterruptedException;

    /**
     * Asked just before the switch, since what the broker uses may have changed during the copy.
     *
     * @throws CopyException if the store lacks some of that
     */
    default void requireSuitable() {}
  }

  private final SwitchableStore store;
  private final Target target;
  private final String targetName;
  private final Path backlogFolder;
  private final Progress progress;
  private final MoveLimits limits;
  private final MoveWatch watch;

  /**
   * @param targetName what the retired store names as its successor, so without any secret
   * @param backlogFolder where commits wait while the snapshot is copied
   */
  public LiveMove(
      SwitchableStore store,
      Target target,
      String targetName,
      Path backlogFolder,
      Progress progress) {
    this(store, target, targetName, backlogFolder, progress, MoveLimits.DEFAULT, MoveClock.SYSTEM);
  }

  public LiveMove(
      SwitchableStore store,
      Target target,
      String targetName,
      Path backlogFolder,
      Progress progress,
      MoveLimits limits,
      MoveClock clock) {
    this.store = store;
    this.target = target;
    this.targetName = targetName;
    this.backlogFolder = backlogFolder;
    this.progress = progress;
    this.limits = limits;
    watch = new MoveWatch(clock);
  }

  /**
   * Refuses a target that is in use or not empty, and changes nothing. It cannot tell a store that
   * does not exist yet from one whose login is wrong.
   */
  public static void requireFreeTarget(Target target, MigrationMarks ofSource) {
    MoveWatch watch = new MoveWatch(MoveClock.SYSTEM);
    try (StorageManager found = watch.interruptibly(() -> target.open(Purpose.READ, watch))) {
      StorageManager watched = watch.awaiting(StorageManager.class, found, () -> {});
      StoreLoader.requireReplaceable(watched, ofSource::descendsFrom);
    } catch (StoreException refusal) {
      if (refusal.problem() != StoreException.Problem.MISCONFIGURED) throw refusal;
    }
  }

  /**
   * Returns with the broker on the target, and the source retired and closed.
   *
   * @return what both stores held at the commit at which they were compared
   * @throws CopyException which says in which store the broker is. That is the old one, unless the
   *     target is lost during the very commit that puts it into service
   */
  public ContentsDigest run() {
    try (SwitchableStore.Move move =
        store
            .beginMove()
            .orElseThrow(
                () -> new CopyException("Another move is under way. Wait for it, or cancel it."))) {
      watch.giveUpWhen(move::isAbandoned);
      LOG.info("Moving to {}", targetName);
      Switched switched = switchOver(move);
      finish(move, switched.marked());
      LOG.info("Moved to {}. The old store is retired.", targetName);
      return switched.verified();
    }
  }

  /** From any thread. False if it is too late, and the broker goes on in the target. */
  public boolean cancel() {
    return watch.giveUp("The move was cancelled.");
  }

  /** Whether the broker has left its old store, even if {@link #run} then failed. */
  public boolean hasSwitched() {
    return watch.isDecided();
  }

  private record Switched(ContentsDigest verified, CompletableFuture<Void> marked) {}

  @SuppressWarnings("try") // A stage is only begun and ended.
  private Switched switchOver(SwitchableStore.Move move) {
    try (CommitBacklog backlog = new CommitBacklog(backlogFolder, limits, watch::giveUp)) {
      MigrationMarks marks;
      StorageManager copy;
      try (Progress.Stage stage = progress.begin("Preparing", -1)) {
        marks = settledMarks(move);
        copy = openEmptyTarget(move, marks);
      }
      Mirror mirror = new Mirror(backlog, copy, watch, limits);
      watch.whileWaiting(mirror::advance);
      Runnable pace = yieldingToClients(backlog);

      StoreLoader loader = StoreLoader.resuming(watch.awaiting(StorageManager.class, copy, pace));
      try (OpenSnapshot original = new OpenSnapshot(move.follow(backlog).snapshot())) {
        stream("Copying", original, pace, loader);
      }
      loader.flush();
      try (Progress.Stage stage = progress.begin("Catching up", -1)) {
        mirror.catchUp();
      }
      ContentsDigest verified = verify(move, copy, mirror, pace);
      try (Progress.Stage stage = progress.begin("Switching", -1)) {
        Successor successor = new Successor(UUID.randomUUID(), targetName);
        return new Switched(
            verified,
            new LiveCutover(move, awaiting(store), awaiting(copy), mirror, backlog, watch, limits)
                .run(successor, marks.movesOfCopy(successor.moveId()), target::requireSuitable));
      }
    } catch (CopyException | StoreException | CompletionException failure) {
      String problem = messageOf(failure) + " The broker stays on its old store.";
      LOG.warn("The move to {} has ended. {}", targetName, problem);
      throw new CopyException(problem, failure);
    }
  }

  private MigrationMarks settledMarks(SwitchableStore.Move move) {
    // The engine must have its count before the source can close.
    watch.await(store.census());
    // Until an earlier attempt's retirement is undone for good, its copy must stay whole.
    watch.await(move.markSource(List.of(MigrationMarks.unfenced())));
    return new MigrationMarks(awaiting(store));
  }

  /** A store forgets the ids of what was cleared from it when it is next opened for writing. */
  private StorageManager openEmptyTarget(SwitchableStore.Move move, MigrationMarks marks) {
    try (StorageManager used = watch.interruptibly(() -> target.open(Purpose.WRITE, watch))) {
      watch.interruptibly(() -> StoreLoader.of(awaiting(used), marks::descendsFrom));
    }
    try (StorageManager cleared = watch.interruptibly(() -> target.open(Purpose.WRITE, watch))) {
      watch.interruptibly(cleared::recover);
    }
    StorageManager copy =
        watch.interruptibly(
            () -> move.openTarget(listener -> target.open(Purpose.SERVE, listener), watch));
    StoreScan found = watch.interruptibly(() -> new StoreScan(awaiting(copy)));
    if (!found.marks().isUnfinished() || !found.recovered().queues().isEmpty())
      throw new CopyException("Something else is writing to the target. Stop that first.");
    return copy;
  }

  private ContentsDigest verify(
      SwitchableStore.Move move, StorageManager copy, Mirror mirror, Runnable pace) {
    ContentsDigest expected = new ContentsDigest();
    ContentsDigest found = new ContentsDigest();
    SwitchableStore.Cut cut = move.cut();
    try (OpenSnapshot original = new OpenSnapshot(cut.snapshot())) {
      mirror.reach(cut.commits(), MoveWatch.FOREVER);
      try (OpenSnapshot copied = new OpenSnapshot(copy.snapshot())) {
        mirror.follow();
        stream("Reading the old store", original, pace, expected);
        stream("Verifying", copied, pace, found);
      }
    }
    expected.requireEqual(found);
    return expected;
  }

  /** What applications write is carried over at the switch, when they can write no more. */
  private void stream(String stage, OpenSnapshot open, Runnable pace, Consumer<Change> sink) {
    try (open) {
      StoreScan scan =
          StoreScan.withTransient(
              watch.awaiting(StoreSnapshot.class, watch.await(open.snapshot()), pace));
      progress.pass(
          stage,
          scan.entryCount(),
          scan,
          change -> {
            if (!ApplicationRecords.isOne(change)) sink.accept(change);
          });
    }
  }

  /** An idle broker is copied at full speed. */
  private Runnable yieldingToClients(CommitBacklog backlog) {
    return () -> {
      if (backlog.hasGrown()) watch.yieldToClients();
    };
  }

  /** The broker is in the target now, and waits out an outage there as it would any other. */
  private void finish(SwitchableStore.Move move, CompletableFuture<Void> marked) {
    try {
      watch.await(marked);
    } catch (CompletionException failure) {
      throw new CopyException(
          messageOf(failure)
              + " The old store is retired, and the target has everything. Stop the broker if it still runs, and run the same 'leto data migrate' again to finish the move.",
          failure);
    }
    // This only changes what the retired store tells a broker that is started on it.
    watch.awaitUntil(
        move.markSource(List.of(MigrationMarks.unfenced())).handle((done, failure) -> true),
        watch.nowMs() + limits.holdMs());
  }

  private StorageManager awaiting(StorageManager open) {
    return watch.awaiting(StorageManager.class, open, () -> {});
  }

  private static String messageOf(RuntimeException failure) {
    Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
    return cause == null ? failure.toString() : String.valueOf(cause.getMessage());
  }

  /** Closes a snapshot, whether or not it has come yet. */
  private record OpenSnapshot(CompletableFuture<StoreSnapshot> snapshot) implements AutoCloseable {
    @Override
    public void close() {
      snapshot.thenAccept(StoreSnapshot::close);
    }
  }
}
