package io.letomq.core.memory;

import io.letomq.core.store.Depth;
import io.letomq.core.store.Entry;
import io.letomq.core.store.Page;
import io.letomq.core.store.Recovered;
import io.letomq.core.store.StoreSnapshot;
import io.letomq.core.store.StoredRecord;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads a copy of a {@link MemoryState}, which shares the messages with the original. */
final class MemorySnapshot implements StoreSnapshot {
  private final Recovered summary;
  private final Set<Long> stagedBodies;
  private volatile @Nullable Parts parts;

  private record Parts(Entries entries, LargeBodies bodies, Records records) {}

  MemorySnapshot(MemoryState state) {
    summary = state.summary();
    stagedBodies = state.bodies.unreferenced();
    parts = new Parts(state.entries.copy(), state.bodies.copy(), state.records.copy());
  }

  boolean isOpen() {
    return parts != null;
  }

  @Override
  public Recovered summary() {
    return summary;
  }

  @Override
  public Set<Long> stagedBodies() {
    return stagedBodies;
  }

  @Override
  public CompletableFuture<Map<Long, Depth>> census() {
    return answer(held -> held.entries.census());
  }

  @Override
  public CompletableFuture<List<Entry>> read(Page page) {
    return answer(held -> held.entries.read(page));
  }

  @Override
  public CompletableFuture<Optional<byte[]>> readChunk(long largeBodyId, int index) {
    return answer(held -> held.bodies.read(largeBodyId, index));
  }

  @Override
  public CompletableFuture<List<StoredRecord>> readRecords(
      String space, String afterKey, int maxCount) {
    return answer(held -> held.records.read(space, afterKey, maxCount));
  }

  @Override
  public void close() {
    parts = null;
  }

  private <T> CompletableFuture<T> answer(Function<Parts, T> reader) {
    Parts held = parts;
    return held == null
        ? CompletableFuture.failedFuture(StoreSnapshot.closed())
        : CompletableFuture.completedFuture(reader.apply(held));
  }
}
