package io.letomq.core.memory;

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
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One opening of a {@link MemoryState}. Its futures complete within the call. */
public final class MemoryStore implements StorageManager {
  private final MemoryState state;
  private final StoreListener listener;
  private final long maxBytes;
  private final Map<Long, Depth> census;
  private boolean full;
  private boolean closed;
  private @Nullable MemorySnapshot snapshot;

  /** A store that is never full. */
  public MemoryStore(MemoryState state, StoreListener listener) {
    this(state, listener, Long.MAX_VALUE);
  }

  /**
   * @param maxBytes above which it reports being full, so that senders wait and the heap holds
   * @throws StoreException if the state is open already
   */
  public MemoryStore(MemoryState state, StoreListener listener, long maxBytes) {
    this.state = state;
    this.listener = listener;
    this.maxBytes = maxBytes;
    state.acquire();
    census = state.entries.census();
  }

  @Override
  public synchronized Recovered recover() {
    reportFullness();
    return state.summary();
  }

  @Override
  public CompletableFuture<Map<Long, Depth>> census() {
    return answer(() -> census);
  }

  @Override
  public synchronized CompletableFuture<Void> commit(List<Change> changes) {
    if (closed) return refusal();
    state.apply(changes);
    reportFullness();
    return CompletableFuture.completedFuture(null);
  }

  @Override
  public CompletableFuture<List<Entry>> read(Page page) {
    return answer(() -> state.entries.read(page));
  }

  @Override
  public CompletableFuture<Optional<byte[]>> readChunk(long largeBodyId, int index) {
    return answer(() -> state.bodies.read(largeBodyId, index));
  }

  @Override
  public CompletableFuture<List<StoredRecord>> readRecords(
      String space, String afterKey, int maxCount) {
    return answer(() -> state.records.read(space, afterKey, maxCount));
  }

  @Override
  public synchronized CompletableFuture<StoreSnapshot> snapshot() {
    if (closed) return refusal();
    if (snapshot != null && snapshot.isOpen())
      return CompletableFuture.failedFuture(StoreSnapshot.anotherIsOpen());
    snapshot = new MemorySnapshot(state);
    return CompletableFuture.completedFuture(snapshot);
  }

  @Override
  public synchronized void close() {
    if (snapshot != null) snapshot.close();

    if (!closed) state.release();
    closed = true;
  }

  private void reportFullness() {
    if (full == (state.heapBytes() > maxBytes)) return;
    full = !full;
    listener.full(full);
  }

  private synchronized <T> CompletableFuture<T> answer(Supplier<T> reader) {
    return closed ? refusal() : CompletableFuture.completedFuture(reader.get());
  }

  private static <T> CompletableFuture<T> refusal() {
    return CompletableFuture.failedFuture(
        new StoreException(StoreException.Problem.FAILED, "The store is closed."));
  }
}
