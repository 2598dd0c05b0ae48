package io.letomq.core.store;

import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * All that a store held at one point in its order of commits, spilled entries and unfinished
 * uploads included. It can be read while commits go on.
 *
 * <p>It keeps the store from freeing space, so close it soon. It gives up rather than harm the
 * store's clients or its database. Its reads then fail with a {@link StoreException} that says why,
 * and the store goes on.
 */
public interface StoreSnapshot extends StoreReader, AutoCloseable {
  /** Its occupied lanes include those with spilled entries, whose queues need not be defined. */
  Recovered summary();

  /** Counts the entries that are not spilled, by queue id. Empty queues may be absent. */
  CompletableFuture<Map<Long, Depth>> census();

  /** The large bodies that have chunks, and that nothing refers to yet. */
  Set<Long> stagedBodies();

  /** Returns at once, and may be called again and from any thread. Later reads fail. */
  @Override
  void close();

  /** What {@link StorageManager#snapshot} fails with while another is open. */
  static StoreException anotherIsOpen() {
    return new StoreException(
        StoreException.Problem.IN_USE,
        "The store is being exported or moved already. Try again when that has ended.");
  }

  /** What a read fails with after {@link #close}. */
  static StoreException closed() {
    return new StoreException(StoreException.Problem.FAILED, "The store's snapshot is closed.");
  }

  /** What a read fails with once the snapshot has given up its space. */
  static StoreException diskIsFull() {
    return new StoreException(
        StoreException.Problem.FAILED,
        "The store's disk is full, and no space can be reused while the store is being copied. The copy gave way. Free some space, and try again.");
  }
}
