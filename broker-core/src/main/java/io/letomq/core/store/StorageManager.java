package io.letomq.core.store;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * A store that this process owns. It holds the present state: definitions, waiting messages and
 * records. Every method but {@link #recover} and {@link #close} returns at once, may be called from
 * any one thread at a time, and completes its future on any thread.
 *
 * <p>An outage or a full disk only makes a future wait. A future fails, with {@link
 * StoreException}, only when the store is lost for good: the listener hears of it, and every later
 * call fails too.
 *
 * <p>A read sees every commit that completed before it was asked for. It may see later ones, whole.
 */
public interface StorageManager extends StoreReader, AutoCloseable {
  /**
   * Says what the store holds, without reading message bodies. Call it once, before anything else.
   * By then the store has dropped spilled entries, and the chunks that no message refers to.
   */
  Recovered recover();

  /**
   * Counts the queues as they were at {@link #recover}, whatever has been committed since, by queue
   * id. Empty queues may be absent. It may take long, and must not hold up commits.
   */
  CompletableFuture<Map<Long, Depth>> census();

  /** One queue's part of that, which senders wait for. A store that counts slowly does it first. */
  default CompletableFuture<Depth> census(long queueId) {
    return census().thenApply(depths -> depths.getOrDefault(queueId, Depth.EMPTY));
  }

  /**
   * Applies all of the changes, in their order, or none; after every earlier commit; and completes,
   * in the order of the calls, once they are durable. The list is the store's from now on. After a
   * failure the outcome is unknown.
   */
  CompletableFuture<Void> commit(List<Change> changes);

  /**
   * Takes its place in the order of commits: it holds every one that was asked for before this
   * call, and none that is asked for after. Only one can be open. Unlike any other call, this may
   * fail while the store goes on. A store that is opened to be read needs no {@link #recover}
   * first.
   */
  default CompletableFuture<StoreSnapshot> snapshot() {
    return CompletableFuture.failedFuture(
        new StoreException(
            StoreException.Problem.FAILED, "This kind of store takes no snapshots."));
  }

  /**
   * Returns records of {@link RecordSpaces#CLAIMS}, in any order. Fewer than asked for means that
   * there are no others. A few more may come, so that claims which are stored as one stay together.
   */
  default CompletableFuture<List<StoredRecord>> readClaims(int maxCount) {
    return readRecords(RecordSpaces.CLAIMS, "", maxCount);
  }

  /**
   * Names the applications' transactions that have added to the outbox or the claims, and not yet
   * ended. One that starts to add after {@link StoredRecord#INCOMPLETE_KEY} is committed fails. A
   * name changes at most once, when its transaction is prepared.
   */
  default CompletableFuture<List<String>> openSenders() {
    return CompletableFuture.completedFuture(List.of());
  }

  /**
   * False while another node might have taken the store over. Asked before each round of
   * deliveries, so it must be cheap.
   */
  default boolean isSurelyOwned() {
    return true;
  }

  /** Whether applications can take messages from it with no client, by calling receive in SQL. */
  default boolean offersReceive() {
    return false;
  }

  /**
   * What the store measures about itself, from memory, by names such as "pool_active_connections".
   * A name that ends in "_total" only ever grows.
   */
  default Map<String, Long> readings() {
    return Map.of();
  }

  /** Finishes the commits under way, if it can do so soon, and gives the store up. */
  @Override
  void close();
}
