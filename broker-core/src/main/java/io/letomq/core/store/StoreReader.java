package io.letomq.core.store;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * The reads that a {@link StorageManager} and a {@link StoreSnapshot} both answer. Each returns at
 * once, and completes its future on any thread.
 */
public interface StoreReader {
  /** Returns a lane's next entries in slot order. Only an empty page means that none follow. */
  CompletableFuture<List<Entry>> read(Page page);

  /** Returns one chunk of a large body, or empty if that body is gone. */
  CompletableFuture<Optional<byte[]>> readChunk(long largeBodyId, int index);

  /**
   * Returns the records of a space whose keys follow {@code afterKey}, in the order of their UTF-8
   * bytes. Keys are never empty, so "" starts at the first. The store may return fewer than asked
   * for, to bound memory: only an empty page means that none follow.
   */
  CompletableFuture<List<StoredRecord>> readRecords(String space, String afterKey, int maxCount);
}
