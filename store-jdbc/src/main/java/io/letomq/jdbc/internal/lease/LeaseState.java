package io.letomq.jdbc.internal.lease;

import java.time.OffsetDateTime;

/** The store's owner and its last commit, as a node that waits for the lease sees them. */
public record LeaseState(
    long epoch,
    long token,
    String nodeName,
    long leaseMs,
    boolean released,
    long lastCommit,
    OffsetDateTime committedAt,
    long quietMs,
    boolean mayBeConnected) {
  /** What begins if that node takes the store as it is now. */
  public LeaseTerm nextTerm(LocalNode taker, boolean packs, boolean claims, boolean receive) {
    return new LeaseTerm(epoch + 1, taker.token(), lastCommit + 1, packs, claims, receive);
  }
}
