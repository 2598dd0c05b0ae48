package io.letomq.core.internal.connection;

import io.letomq.core.budget.MemoryBudget;
import io.letomq.core.budget.MemoryUse;
import io.letomq.core.internal.commit.CommitBatcher;
import io.letomq.core.loop.Loop;
import io.letomq.core.message.LargeBody;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads the chunks of large bodies, each once for all the subscribers that want it. Owned by the
 * loop.
 */
final class ChunkCache {
  private static final long IDLE_MS = 2000;

  private record ChunkKey(long bodyId, int index) {}

  private record HeldChunk(byte[] chunk, int readers) {}

  /** One delivery's way through a body. */
  final class Reader {
    private final long bodyId;
    private @Nullable ChunkKey current;
    private boolean closed;

    Reader(long bodyId) {
      this.bodyId = bodyId;
    }

    /** Answers with empty if the body is gone. */
    void read(int index, Consumer<Optional<byte[]>> then) {
      ChunkKey key = new ChunkKey(bodyId, index);
      ChunkCache.this.read(
          key,
          found -> {
            letGo();
            if (!closed && found.isPresent()) {
              current = key;
              held.merge(
                  key,
                  new HeldChunk(found.get(), 1),
                  (some, one) -> new HeldChunk(some.chunk, some.readers + 1));
            }
            then.accept(found);
          });
    }

    void close() {
      closed = true;
      letGo();
    }

    private void letGo() {
      if (current != null)
        held.computeIfPresent(
            current,
            (key, some) -> some.readers == 1 ? null : new HeldChunk(some.chunk, some.readers - 1));
      current = null;
    }
  }

  private final Loop loop;
  private final CommitBatcher log;
  private final MemoryBudget budget;
  private final Map<ChunkKey, List<Consumer<Optional<byte[]>>>> reading = new HashMap<>();
  private final Map<ChunkKey, byte[]> recent = new LinkedHashMap<>(16, 0.75f, true);

  /** {@link UnsentMessages} charges each chunk that is being written once, so there is one copy. */
  private final Map<ChunkKey, HeldChunk> held = new HashMap<>();

  private boolean used;
  private boolean watched;

  ChunkCache(Loop loop, CommitBatcher log, MemoryBudget budget) {
    this.loop = loop;
    this.log = log;
    this.budget = budget;
  }

  private void read(ChunkKey key, Consumer<Optional<byte[]>> then) {
    used = true;
    HeldChunk inUse = held.get(key);
    byte[] known = inUse != null ? inUse.chunk : recent.get(key);
    if (known != null) {
      then.accept(Optional.of(known));
      return;
    }
    List<Consumer<Optional<byte[]>>> waiters =
        reading.computeIfAbsent(key, first -> new ArrayList<>(1));
    waiters.add(then);
    if (waiters.size() == 1) budget.whenRoom(MemoryUse.READS, () -> fetch(key, waiters));
  }

  private void fetch(ChunkKey key, List<Consumer<Optional<byte[]>>> waiters) {
    budget.charge(MemoryUse.READS, LargeBody.CHUNK_BYTES);
    log.await(
        log.store().readChunk(key.bodyId, key.index),
        found -> {
          budget.charge(MemoryUse.READS, -LargeBody.CHUNK_BYTES);
          reading.remove(key);
          found.ifPresent(chunk -> keep(key, chunk));
          waiters.forEach(waiter -> waiter.accept(found));
        });
  }

  private void keep(ChunkKey key, byte[] chunk) {
    recent.put(key, chunk);
    budget.charge(MemoryUse.CACHE, chunk.length);
    while (!recent.isEmpty() && !budget.hasRoom(MemoryUse.CACHE)) dropOldest();
    if (!watched) dropWhenIdle();
  }

  private void dropWhenIdle() {
    while (!used && !recent.isEmpty()) dropOldest();
    used = false;
    watched = !recent.isEmpty();
    if (watched) loop.schedule(this::dropWhenIdle, IDLE_MS);
  }

  private void dropOldest() {
    Iterator<byte[]> oldest = recent.values().iterator();
    budget.charge(MemoryUse.CACHE, -oldest.next().length);
    oldest.remove();
  }
}
