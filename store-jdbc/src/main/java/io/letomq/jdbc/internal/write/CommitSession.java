package io.letomq.jdbc.internal.write;

import io.letomq.jdbc.internal.lease.LeaseTerm;
import io.letomq.jdbc.spi.Dialect;
import io.letomq.jdbc.spi.Fence;
import io.letomq.jdbc.spi.Writes;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** One connection, as the store's owner commits on it. */
public interface CommitSession {
  /** Makes the connection that replaces a lost one. */
  interface Source {
    CommitSession connect() throws SQLException;
  }

  /** See {@link Dialect#sessionOf}. */
  @Nullable String name();

  /** See {@link Dialect#write}. */
  Dialect.Outcome write(Fence fence, Writes writes, boolean resent) throws SQLException;

  /** See {@link Dialect#overlappableNanos}. */
  long overlappableNanos() throws SQLException;

  void rollBack() throws SQLException;

  boolean isUnderMaintenance() throws SQLException;

  /** Says whether that ended any. */
  boolean evictStalledWriters() throws SQLException;

  /** Lets the next node in at once. */
  void release(LeaseTerm term) throws SQLException;

  /** From any thread: breaks off what the session waits for. */
  void abort();

  void close();
}
