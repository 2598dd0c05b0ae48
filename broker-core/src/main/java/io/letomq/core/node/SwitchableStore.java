package io.letomq.core.node;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.letomq.core.store.Change;
import io.letomq.core.store.Depth;
import io.letomq.core.store.Entry;
import io.letomq.core.store.Page;
import io.letomq.core.store.Recovered;
import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoreException;
import io.letomq.core.store.StoreListener;
import io.letomq.core.store.StoreSnapshot;
import io.letomq.core.store.StoredRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The store as the engine sees it. A {@link Move} can put another store with the same contents in
 * its place, and the engine notices only a pause. Any thread may use it.
 */
public final class SwitchableStore implements StorageManager {
  /** For a move to finish its last commits, or to give up. */
  private static final long MOVE_PATIENCE_MS = 5_000;

  /** Hears of each commit, in order, as the store is asked for it. It must not block. */
  public interface Follower {
    void add(List<Change> changes, CompletableFuture<Void> durable);
  }

  /**
   * A snapshot, and its place among the commits.
   *
   * @param commits how many of those that the follower has heard of are in it
   */
  public record Cut(CompletableFuture<StoreSnapshot> snapshot, long commits) {}

  private record Opened(Node.StoreOpener opener, StorageManager store, StoreRelay events) {
    static Opened by(Node.StoreOpener opener, StoreListener listener) throws InterruptedException {
      StoreRelay events = new StoreRelay(listener);
      return new Opened(opener, opener.open(events), events);
    }
  }

  private final StoreListener listener;
  private volatile Opened current;
  private volatile boolean closing;

  // Guarded by this.
  private @Nullable Move move;

  public SwitchableStore(Node.StoreOpener opener, StoreListener listener)
      throws InterruptedException {
    this.listener = listener;
    current = Opened.by(opener, listener);
  }

  /** Opens the store that has the contents now. */
  Node.StoreOpener opener() {
    return current.opener();
  }

  /** Empty if another move is under way. The caller closes it. */
  public synchronized Optional<Move> beginMove() {
    if (move != null) return Optional.empty();
    move = new Move();
    return Optional.of(move);
  }

  @Override
  public Recovered recover() {
    return current.store().recover();
  }

  @Override
  public synchronized CompletableFuture<Map<Long, Depth>> census() {
    return current.store().census();
  }

  @Override
  public synchronized CompletableFuture<Depth> census(long queueId) {
    return current.store().census(queueId);
  }

  @Override
  public synchronized CompletableFuture<Void> commit(List<Change> changes) {
    return move == null ? current.store().commit(changes) : move.commit(changes);
  }

  /** A store has one snapshot at a time, and a move needs that. */
  @Override
  public synchronized CompletableFuture<StoreSnapshot> snapshot() {
    if (move == null) return current.store().snapshot();
    return CompletableFuture.failedFuture(
        new StoreException(
            StoreException.Problem.IN_USE,
            "The broker is moving to another store. Try again when that has ended."));
  }

  @Override
  public CompletableFuture<List<Entry>> read(Page page) {
    return ask(store -> store.read(page));
  }

  @Override
  public CompletableFuture<Optional<byte[]>> readChunk(long largeBodyId, int index) {
    return ask(store -> store.readChunk(largeBodyId, index));
  }

  @Override
  public CompletableFuture<List<StoredRecord>> readRecords(
      String space, String afterKey, int maxCount) {
    return ask(store -> store.readRecords(space, afterKey, maxCount));
  }

  @Override
  public CompletableFuture<List<StoredRecord>> readClaims(int maxCount) {
    return ask(store -> store.readClaims(maxCount));
  }

  @Override
  public CompletableFuture<List<String>> openSenders() {
    return ask(StorageManager::openSenders);
  }

  @Override
  public boolean isSurelyOwned() {
    return current.store().isSurelyOwned();
  }

  @Override
  public boolean offersReceive() {
    return current.store().offersReceive();
  }

  @Override
  public Map<String, Long> readings() {
    return current.store().readings();
  }

  @Override
  public void close() {
    Move underWay;
    synchronized (this) {
      closing = true;
      underWay = move;
    }
    if (underWay != null)
      underWay.settled.copy().completeOnTimeout(true, MOVE_PATIENCE_MS, MILLISECONDS).join();
    current.store().close();
  }

  /** A read that the old store leaves unanswered as it closes goes to the new one. */
  private synchronized <T> CompletableFuture<T> ask(
      Function<StorageManager, CompletableFuture<T>> read) {
    Opened asked = current;
    return read.apply(asked.store())
        .exceptionallyCompose(
            failure -> current.equals(asked) ? CompletableFuture.failedFuture(failure) : ask(read));
  }

  /** What a move can do to the store in use, its source. For one thread. */
  public final class Move implements AutoCloseable {
    private final Opened source = current;

    /** Completes when it is known which store goes on. */
    private final CompletableFuture<Boolean> settled = new CompletableFuture<>();

    private @Nullable Opened target;

    // Guarded by the store.
    private @Nullable Follower follower;
    private @Nullable List<Runnable> held;
    private long followedCommits;

    private Move() {}

    /** Opens the store that is to take over. Until then the watcher hears what that says. */
    public StorageManager openTarget(Node.StoreOpener opener, StoreListener watcher)
        throws InterruptedException {
      target = Opened.by(opener, watcher);
      return target.store();
    }

    /** Whether the node has stopped serving, so that the move must end. */
    public boolean isAbandoned() {
      return closing;
    }

    /** From this cut on, the follower hears of every commit. */
    public Cut follow(Follower next) {
      synchronized (SwitchableStore.this) {
        follower = next;
        return cut();
      }
    }

    public Cut cut() {
      synchronized (SwitchableStore.this) {
        return new Cut(source.store().snapshot(), followedCommits);
      }
    }

    /** Commits to the source, even during a hold, and without the follower's hearing of it. */
    public CompletableFuture<Void> markSource(List<Change> marks) {
      synchronized (SwitchableStore.this) {
        return source.store().commit(marks);
      }
    }

    /** Keeps the engine's commits back, until {@link #release} or {@link #switchOver}. */
    public void hold() {
      synchronized (SwitchableStore.this) {
        held = new ArrayList<>();
      }
    }

    public void release() {
      synchronized (SwitchableStore.this) {
        List<Runnable> waiting = held;
        held = null;
        if (waiting != null) waiting.forEach(Runnable::run);
      }
    }

    /**
     * Goes on in the target, which must have every commit up to the hold.
     *
     * @param marks committed to the target before any commit that was held
     * @return completes when the marks are durable
     */
    public CompletableFuture<Void> switchOver(List<Change> marks) {
      Opened next = requireNonNull(target);
      synchronized (SwitchableStore.this) {
        CompletableFuture<Void> marked = next.store().commit(marks);
        source.events().forwardTo(new StoreListener() {});
        current = next;
        follower = null;
        release();
        next.events().forwardTo(listener);
        return marked;
      }
    }

    /** Releases the commits, and closes the store that does not go on. */
    @Override
    public void close() {
      Opened unused;
      boolean isLate;
      synchronized (SwitchableStore.this) {
        follower = null;
        release();
        move = null;
        unused = current.equals(source) ? target : source;
        isLate = closing && !current.equals(source);
      }
      settled.complete(true);
      if (unused != null) unused.store().close();
      // The node may have given up waiting, and closed the source.
      if (isLate) current.store().close();
    }

    private CompletableFuture<Void> commit(List<Change> changes) {
      if (held != null) {
        CompletableFuture<CompletableFuture<Void>> released = new CompletableFuture<>();
        held.add(() -> released.complete(commit(changes)));
        return released.thenCompose(durable -> durable);
      }
      if (follower == null) return current.store().commit(changes);
      List<Change> copy = List.copyOf(changes);
      CompletableFuture<Void> durable = current.store().commit(changes);
      followedCommits++;
      follower.add(copy, durable);
      return durable;
    }
  }
}
