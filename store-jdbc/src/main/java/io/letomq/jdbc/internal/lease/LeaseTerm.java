package io.letomq.jdbc.internal.lease;

import io.letomq.jdbc.spi.Writes;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * One spell of owning the store, and what is known only during it.
 *
 * @param firstCommit the number of the commit that took the store
 * @param hasPacks whether neighbouring messages may share their rows in this store
 * @param hasClaims whether applications can consume in SQL from this store
 * @param hasReceive whether they can also do so with no client, and deep queues have tallies
 * @param spillingQueues those that may have spilled entries
 * @param stagedBodies large bodies that nothing refers to yet. Any other lives only while a row
 *     refers to it
 */
public record LeaseTerm(
    long epoch,
    long token,
    long firstCommit,
    boolean hasPacks,
    boolean hasClaims,
    boolean hasReceive,
    Set<Long> spillingQueues,
    Set<Long> stagedBodies,
    Tallies tallies) {
  private static final List<Long> ONLY_DURABLE = List.of(Writes.DURABLE);

  /** One that has just begun. */
  public LeaseTerm(
      long epoch, long token, long firstCommit, boolean packs, boolean claims, boolean receive) {
    this(
        epoch,
        token,
        firstCommit,
        packs,
        claims,
        claims && receive,
        ConcurrentHashMap.newKeySet(),
        ConcurrentHashMap.newKeySet(),
        new Tallies());
  }

  /** As it is now, for a snapshot. */
  public LeaseTerm frozen() {
    return new LeaseTerm(
        epoch,
        token,
        firstCommit,
        hasPacks,
        hasClaims,
        hasReceive,
        Set.copyOf(spillingQueues),
        Set.copyOf(stagedBodies),
        tallies);
  }

  /** The spill epochs under which a queue's entries may lie. */
  public List<Long> spillEpochsOf(long queueId) {
    return spillingQueues.contains(queueId) ? List.of(Writes.DURABLE, epoch) : ONLY_DURABLE;
  }
}
