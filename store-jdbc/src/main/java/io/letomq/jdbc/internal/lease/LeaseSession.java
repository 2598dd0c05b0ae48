package io.letomq.jdbc.internal.lease;

import io.letomq.core.store.StoredRecord;
import io.letomq.jdbc.spi.LockControl;
import java.sql.SQLException;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Optional;

/** One connection, as a node that waits for the lease uses it. After an error, make a new one. */
public interface LeaseSession {
  /** Empty if a lock is in the way. */
  Optional<LeaseState> look() throws SQLException;

  /**
   * Raises the epoch if the state is still the one given, and says whether it did. Empty if a lock
   * is in the way.
   */
  Optional<Boolean> compareAndTake(LeaseState seen) throws SQLException;

  boolean hasPreferredStandby(OffsetDateTime seenAfter) throws SQLException;

  /**
   * That owner's {@link LocalNode#addressesAsOwner}, or "" if it has not said. Empty if a lock is
   * in the way.
   */
  Optional<String> addressOf(long token) throws SQLException;

  /** The next page of a space. Empty if it cannot be read now. */
  Optional<List<StoredRecord>> records(String space, String afterKey, int maxCount)
      throws SQLException;

  /** Lists this node as a standby, unless a lock is in the way. */
  void signIn() throws SQLException;

  void signOut() throws SQLException;

  boolean isUnderMaintenance() throws SQLException;

  List<LockControl.Writer> writers() throws SQLException;

  boolean evict(LockControl.Writer writer) throws SQLException;
}
