package io.letomq.jdbc.internal.lease;

import io.letomq.core.store.StoreException;
import io.letomq.core.store.StoreListener;
import io.letomq.jdbc.internal.database.DatabaseErrors;
import io.letomq.jdbc.internal.database.StoreClock;
import io.letomq.jdbc.spi.LockControl;
import java.sql.SQLException;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Watches the store's owner and takes its place. The fence makes a takeover safe at any moment, so
 * the waits here serve only to leave a healthy owner alone. They run on this process's own clock.
 */
public final class Lease {
  /** How often an idle owner commits. */
  public static final long HEARTBEAT_MS = 250;

  private static final Logger LOG = LoggerFactory.getLogger(Lease.class);
  private static final long POLL_MS = 125;

  /**
   * Long enough for a living owner to notice that its connection is gone, and commit on a new one.
   */
  private static final long RECONNECT_GRACE_MS = 3 * HEARTBEAT_MS;

  private static final long ANNOUNCE_MS = 500;

  /** How long a released store is left for a preferred standby. */
  private static final long PRECEDENCE_MS = 1500;

  private final DatabaseErrors errors;
  private final StoreClock clock;
  private final LocalNode node;
  private final StoreListener listener;
  private final AtomicLong highestCommit;
  private final MaintenanceWatch maintenance;
  private final UserWatch users;
  private String announcedOwner = "";

  private long locatedOwner;
  private boolean hasLooked;
  private long blockedEpoch = -1;

  public Lease(
      DatabaseErrors errors,
      LocalNode node,
      StoreListener listener,
      AtomicLong highestCommit,
      StoreClock clock) {
    this.clock = clock;
    this.errors = errors;
    this.node = node;
    this.listener = listener;
    this.highestCommit = highestCommit;
    maintenance = new MaintenanceWatch(errors.name(), node, clock);
    users = new UserWatch(listener);
  }

  /**
   * Returns once the store may be taken.
   *
   * @throws StoreException if it is in use and this node does not stand by
   */
  public LeaseState await(LeaseSession session) throws SQLException, InterruptedException {
    if (Thread.interrupted()) throw new InterruptedException();
    boolean isFirstLook = !hasLooked;
    LeaseState seen = lookOnceUnlocked(session);
    long changedAtMs = clock.millis();
    // A process that has just started need not sit out a grace that passed before it came.
    long connectedAtMs = changedAtMs - (isFirstLook ? Math.max(0, seen.quietMs()) : 0);
    long announcedAtMs = changedAtMs - ANNOUNCE_MS;
    int changes = 0;
    while (true) {
      long nowMs = clock.millis();
      if (seen.mayBeConnected()) connectedAtMs = nowMs;
      // The owner cannot be blamed for its silence while it is locked out.
      boolean isQuiet = nowMs - Math.min(changedAtMs, connectedAtMs) >= 2 * HEARTBEAT_MS;
      if (!seen.released() && maintenance.holdsUpCommits(session, isQuiet)) {
        nowMs = clock.millis();
        changedAtMs = nowMs;
        connectedAtMs = nowMs;
      }
      if (seen.released()) {
        if (nowMs - changedAtMs >= PRECEDENCE_MS || !yieldsToPreferred(session, seen)) return seen;
      } else if (seen.token() == node.token()
          || nowMs - connectedAtMs >= RECONNECT_GRACE_MS
          || nowMs - changedAtMs >= Math.max(seen.leaseMs(), node.leaseMs())) {
        return seen;
      } else if (!node.standsBy() && changes >= 2) {
        // One change could be the last commit of a process that has just been killed.
        throw new StoreException(
            StoreException.Problem.IN_USE,
            "The store, %s, is in use by '%s'. Stop that first, or set ha.policy: shared-store on both to run a standby."
                .formatted(errors.name(), seen.nodeName()));
      }
      if (node.standsBy() && nowMs - announcedAtMs >= ANNOUNCE_MS) {
        if (!isQuiet) users.takeTurn(session);
        announce(session, seen);
        announcedAtMs = nowMs;
      }
      pause(session);
      LeaseState previous = seen;
      seen = lookOnceUnlocked(session);
      if (seen.lastCommit() != previous.lastCommit() || seen.released() != previous.released()) {
        changedAtMs = clock.millis();
        connectedAtMs = changedAtMs;
        changes++;
      }
    }
  }

  /** Whether this node has been a standby, which shows that its login and its rights were good. */
  public boolean hasStoodBy() {
    return !announcedOwner.isEmpty();
  }

  /**
   * Raises the epoch, unless the owner has shown life, another node was quicker, or a lock is in
   * the way.
   */
  public boolean take(LeaseSession session, LeaseState claim) throws SQLException {
    while (true) {
      Optional<Boolean> taken = session.compareAndTake(claim);
      if (taken.isPresent()) return taken.get();
      if (maintenance.holdsUpCommits(session, true) || Thread.currentThread().isInterrupted())
        return false;
      if (blockedEpoch != claim.epoch())
        LOG.warn(
            "The lease is overdue, but an unfinished transaction holds it, as when '{}' has stalled within a commit",
            claim.nodeName());
      blockedEpoch = claim.epoch();
      boolean evicted = false;
      for (LockControl.Writer writer : session.writers()) evicted |= session.evict(writer);
      if (!evicted) return false;
    }
  }

  private LeaseState lookOnceUnlocked(LeaseSession session)
      throws SQLException, InterruptedException {
    Optional<LeaseState> seen = session.look();
    while (seen.isEmpty()) {
      maintenance.wasBlocked(session);
      pause(session);
      seen = session.look();
    }
    long lastCommit = seen.get().lastCommit();
    long before = highestCommit.getAndSet(lastCommit);
    if (lastCommit < before) LOG.error("{}", errors.rewound(before).getMessage());
    hasLooked = true;
    return seen.get();
  }

  private boolean yieldsToPreferred(LeaseSession session, LeaseState seen) throws SQLException {
    if (!node.standsBy() || node.preferred()) return false;
    OffsetDateTime recently = seen.committedAt().minus(Duration.ofMillis(PRECEDENCE_MS));
    return session.hasPreferredStandby(recently);
  }

  private void announce(LeaseSession session, LeaseState owner) throws SQLException {
    session.signIn();
    if (!owner.released() && !owner.nodeName().equals(announcedOwner)) {
      announcedOwner = owner.nodeName();
      listener.standingBy(announcedOwner);
    }
    if (owner.released() || owner.token() == locatedOwner) return;
    Optional<String> address = session.addressOf(owner.token());
    if (address.isPresent()) locatedOwner = owner.token();
    String[] addresses = address.orElse("").split(" ", 2);
    listener.liveAddress(addresses[0], addresses.length > 1 ? addresses[1] : "");
  }

  private void pause(LeaseSession session) throws InterruptedException {
    try {
      clock.sleep(POLL_MS);
    } catch (InterruptedException stopped) {
      try {
        session.signOut();
      } catch (SQLException unreachable) {
        stopped.addSuppressed(unreachable);
      }
      throw stopped;
    }
  }
}
