package io.letomq.core.store;

import java.util.List;

/** What a store tells its owner unasked, from any thread. No method may block. */
public interface StoreListener {
  /** While opening: another node is live, and this one waits for the lease. */
  default void standingBy(String liveNode) {}

  /** While standing by: where clients and operators reach the live node. Either may be empty. */
  default void liveAddress(String hostAndPort, String consoleUrl) {}

  /** While standing by, repeatedly: all records of {@link RecordSpaces#USERS}. */
  default void usersRead(List<StoredRecord> users) {}

  /** While opening: whether the latest attempt reached the database. */
  default void opening(boolean reached) {}

  /** The store cannot be reached, or can again. Commits and reads wait meanwhile. */
  default void reachable(boolean reachable) {}

  /** Reads have been failing for a while, or work again. Commits may go on meanwhile. */
  default void readable(boolean readable) {}

  /**
   * The store is short of space, or no longer is. Unless it is also out of reach, it still takes
   * the commits under way, and all that frees space.
   */
  default void full(boolean full) {}

  /** The advertised addresses of the nodes that stand by have changed. */
  default void standbysChanged(List<String> addresses) {}

  /** A preferred node stands by, and asks this one to close the store. */
  default void handOverRequested() {}

  /** There may be new records in {@link StoredRecord#OUTBOX_SPACE}. */
  default void outboxChanged() {}

  /** There may be new records in {@link RecordSpaces#CLAIMS}. It is said until they are read. */
  default void claimsChanged() {}

  /**
   * This process no longer has the store. Close it; {@link StoreException#kind()} says whether to
   * open it again.
   */
  default void lost(StoreException cause) {}
}
