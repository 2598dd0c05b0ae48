package io.letomq.jdbc;

import static io.letomq.jdbc.internal.Tables.STORE_COMMITS;
import static io.letomq.jdbc.internal.Tables.STORE_LEASE;
import static io.letomq.jdbc.internal.Tables.STORE_OWNER;
import static io.letomq.jdbc.internal.Tables.STORE_STANDBYS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.letomq.core.store.StoreException;
import io.letomq.core.store.StoreListener;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Watches the store's owner and takes its place. The fence makes a takeover safe at any moment, so
 * the waits here serve only to leave a healthy owner alone. They run on this process's own clock.
 */
final class Lease {
  /** How often an idle owner commits. */
  static final long HEARTBEAT_MS = 250;

  private static final Logger LOG = LoggerFactory.getLogger(Lease.class);
  private static final long POLL_MS = 125;

  /**
   * Long enough for a living owner to notice that its connection is gone, and commit on a new one.
   */
  private static final long RECONNECT_GRACE_MS = 3 * HEARTBEAT_MS;

  private static final long ANNOUNCE_MS = 500;

  /** How long a released store is left for a preferred standby. */
  private static final long PRECEDENCE_MS = 1500;

  private final Database database;
  private final Node node;
  private final StoreListener listener;
  private final AtomicLong highestCommit;
  private final MaintenanceWatch maintenance;
  private String announcedOwner = "";
  private boolean seesSessions = true;
  private boolean hasLooked;
  private long blockedEpoch = -1;

  /** The store as it was when it became free to take. */
  record Claim(
      long epoch,
      long token,
      String nodeName,
      long leaseMs,
      boolean released,
      long lastCommit,
      OffsetDateTime committedAt,
      long quietMs,
      boolean mayBeConnected) {
    Tenure tenure(Node taker) {
      return new Tenure(epoch + 1, taker.token(), lastCommit + 1);
    }
  }

  Lease(Database database, Node node, StoreListener listener, AtomicLong highestCommit) {
    this.database = database;
    this.node = node;
    this.listener = listener;
    this.highestCommit = highestCommit;
    maintenance = new MaintenanceWatch(database, node);
  }

  /**
   * Returns once the store may be taken.
   *
   * @throws StoreException if it is in use and this node does not stand by
   */
  Claim await(Connection connection) throws SQLException, InterruptedException {
    if (Thread.interrupted()) throw new InterruptedException();
    boolean isFirstLook = !hasLooked;
    Claim seen = lookOnceUnlocked(connection);
    long changedAtMs = nowMs();
    // A process that has just started need not sit out a grace that passed before it came.
    long connectedAtMs = changedAtMs - (isFirstLook ? Math.max(0, seen.quietMs()) : 0);
    long announcedAtMs = changedAtMs - ANNOUNCE_MS;
    int changes = 0;
    while (true) {
      long nowMs = nowMs();
      if (seen.mayBeConnected()) connectedAtMs = nowMs;
      // The owner cannot be blamed for its silence while it is locked out.
      boolean isQuiet = nowMs - Math.min(changedAtMs, connectedAtMs) >= 2 * HEARTBEAT_MS;
      if (!seen.released() && maintenance.holdsUpCommits(connection, isQuiet)) {
        nowMs = nowMs();
        changedAtMs = nowMs;
        connectedAtMs = nowMs;
      }
      if (seen.released()) {
        if (nowMs - changedAtMs >= PRECEDENCE_MS || !yieldsToPreferred(connection, seen))
          return seen;
      } else if (seen.token() == node.token()
          || nowMs - connectedAtMs >= RECONNECT_GRACE_MS
          || nowMs - changedAtMs >= Math.max(seen.leaseMs(), node.leaseMs())) {
        return seen;
      } else if (!node.standsBy() && changes >= 2) {
        // One change could be the last commit of a process that has just been killed.
        throw new StoreException(
            StoreException.Kind.IN_USE,
            "The store, %s, is in use by '%s'. Stop that first, or set ha.policy: shared-store on both to run a standby."
                .formatted(database, seen.nodeName()));
      }
      if (node.standsBy() && nowMs - announcedAtMs >= ANNOUNCE_MS) {
        announce(connection, seen);
        announcedAtMs = nowMs;
      }
      pause(connection);
      Claim previous = seen;
      seen = lookOnceUnlocked(connection);
      if (seen.lastCommit() != previous.lastCommit() || seen.released() != previous.released()) {
        changedAtMs = nowMs();
        connectedAtMs = changedAtMs;
        changes++;
      }
    }
  }

  /** Whether this node has been a standby, which shows that its login and its rights were good. */
  boolean hasStoodBy() {
    return !announcedOwner.isEmpty();
  }

  /**
   * Raises the epoch, unless the owner has shown life, another node was quicker, or a lock is in
   * the way.
   */
  boolean take(Connection connection, Claim claim) throws SQLException {
    String session = database.dialect().sessionOf(connection);
    while (true) {
      Optional<Boolean> taken =
          database.unlessBlocked(
              connection,
              () ->
                  database.changeLease(
                      connection, (sql, unused) -> compareAndSet(sql, connection, claim, session)));
      if (taken.isPresent()) return taken.get();
      if (maintenance.holdsUpCommits(connection, true) || Thread.currentThread().isInterrupted())
        return false;
      if (blockedEpoch != claim.epoch())
        LOG.warn(
            "The lease is overdue, but an unfinished transaction holds it, as when '{}' has stalled within a commit",
            claim.nodeName());
      blockedEpoch = claim.epoch();
      if (!database.dialect().evictStalledWriters(connection)) return false;
    }
  }

  private boolean compareAndSet(
      DSLContext sql, Connection connection, Claim claim, @Nullable String session)
      throws SQLException {
    // Waits for a commit that has passed the fence.
    int updated =
        sql.update(STORE_OWNER)
            .set(STORE_OWNER.EPOCH, claim.epoch() + 1)
            .set(STORE_OWNER.OWNER_TOKEN, node.token())
            .set(STORE_OWNER.NODE_NAME, node.name())
            .set(STORE_OWNER.LEASE_MS, node.leaseMs())
            .set(STORE_OWNER.RELEASED, false)
            .where(STORE_OWNER.EPOCH.eq(claim.epoch()))
            .execute();
    if (updated == 0 || sql.fetchExists(STORE_COMMITS, STORE_COMMITS.N.gt(claim.lastCommit()))) {
      connection.rollback();
      return false;
    }
    sql.insertInto(STORE_COMMITS, STORE_COMMITS.N, STORE_COMMITS.SESSION)
        .values(claim.lastCommit() + 1, session)
        .execute();
    sql.deleteFrom(STORE_STANDBYS)
        .where(
            STORE_STANDBYS
                .TOKEN
                .eq(node.token())
                .or(STORE_STANDBYS.LAST_SEEN_AT.lt(claim.committedAt().minusHours(1))))
        .execute();
    return true;
  }

  /** Lets the next node in at once. */
  static void release(Database database, Connection connection, Tenure tenure) throws SQLException {
    database.changeLease(
        connection,
        (sql, unused) ->
            sql.update(STORE_OWNER)
                .set(STORE_OWNER.RELEASED, true)
                .where(
                    STORE_OWNER.EPOCH.eq(tenure.epoch()),
                    STORE_OWNER.OWNER_TOKEN.eq(tenure.token()))
                .execute());
  }

  private Claim lookOnceUnlocked(Connection connection) throws SQLException, InterruptedException {
    while (true) {
      Optional<Claim> seen = database.unlessBlocked(connection, () -> look(connection));
      if (seen.isPresent()) return seen.get();
      maintenance.wasBlocked(connection);
      pause(connection);
    }
  }

  private Claim look(Connection connection) throws SQLException {
    Claim seen;
    try {
      seen = database.snapshot(connection, LockSet.LEASE, (sql, unused) -> readClaim(sql));
    } catch (SQLException error) {
      if (!seesSessions || database.dialect().classify(error) != Dialect.Fault.FORBIDDEN)
        throw error;
      Database.rollBack(connection);
      seen = database.snapshot(connection, LockSet.LEASE, (sql, unused) -> readClaimBlind(sql));
      seesSessions = false;
      LOG.info(
          "This node works, but replaces a killed one only after ha.lease: {}",
          Database.summary(error));
    }
    long before = highestCommit.getAndSet(seen.lastCommit());
    if (seen.lastCommit() < before) LOG.error("{}", database.rewound(before).getMessage());
    hasLooked = true;
    return seen;
  }

  private Claim readClaim(DSLContext sql) {
    if (!seesSessions) return readClaimBlind(sql);
    return sql.select(
            STORE_LEASE.EPOCH,
            STORE_LEASE.OWNER_TOKEN,
            STORE_LEASE.NODE_NAME,
            STORE_LEASE.LEASE_MS,
            STORE_LEASE.RELEASED,
            STORE_LEASE.LAST_COMMIT,
            STORE_LEASE.COMMITTED_AT,
            STORE_LEASE.QUIET_MS,
            STORE_LEASE.MAY_BE_CONNECTED)
        .from(STORE_LEASE)
        .fetchSingle(org.jooq.Records.mapping(Claim::new));
  }

  /** Without the view, which needs the database's list of sessions. */
  private static Claim readClaimBlind(DSLContext sql) {
    var last =
        sql.select(STORE_COMMITS.N, STORE_COMMITS.COMMITTED_AT)
            .from(STORE_COMMITS)
            .orderBy(STORE_COMMITS.N.desc())
            .limit(1)
            .fetchSingle();
    return sql.select(
            STORE_OWNER.EPOCH,
            STORE_OWNER.OWNER_TOKEN,
            STORE_OWNER.NODE_NAME,
            STORE_OWNER.LEASE_MS,
            STORE_OWNER.RELEASED)
        .from(STORE_OWNER)
        .fetchSingle(
            row ->
                new Claim(
                    row.value1(),
                    row.value2(),
                    row.value3(),
                    row.value4(),
                    row.value5(),
                    last.value1(),
                    last.value2(),
                    0,
                    true));
  }

  private boolean yieldsToPreferred(Connection connection, Claim seen) throws SQLException {
    if (!node.standsBy() || node.preferred()) return false;
    OffsetDateTime recently = seen.committedAt().minus(Duration.ofMillis(PRECEDENCE_MS));
    return database
        .unlessBlocked(
            connection,
            () ->
                database.snapshot(
                    connection,
                    LockSet.STANDBYS,
                    (sql, unused) ->
                        sql.fetchExists(
                            STORE_STANDBYS,
                            STORE_STANDBYS.PREFERRED.isTrue(),
                            STORE_STANDBYS.LAST_SEEN_AT.gt(recently))))
        .orElse(false);
  }

  private void announce(Connection connection, Claim owner) throws SQLException {
    database.unlessBlocked(
        connection, () -> database.changeLease(connection, (sql, unused) -> signIn(sql)));
    if (!owner.released() && !owner.nodeName().equals(announcedOwner)) {
      announcedOwner = owner.nodeName();
      listener.standingBy(announcedOwner);
    }
  }

  private int signIn(DSLContext sql) {
    signOut(sql);
    return sql.insertInto(STORE_STANDBYS)
        .set(STORE_STANDBYS.TOKEN, node.token())
        .set(STORE_STANDBYS.NODE_NAME, node.name())
        .set(STORE_STANDBYS.ADDRESS, node.address())
        .set(STORE_STANDBYS.PREFERRED, node.preferred())
        .set(STORE_STANDBYS.LEASE_MS, node.leaseMs())
        .set(STORE_STANDBYS.LAST_SEEN_AT, DSL.currentOffsetDateTime())
        .execute();
  }

  private int signOut(DSLContext sql) {
    return sql.deleteFrom(STORE_STANDBYS).where(STORE_STANDBYS.TOKEN.eq(node.token())).execute();
  }

  private void pause(Connection connection) throws InterruptedException {
    try {
      Thread.sleep(POLL_MS);
    } catch (InterruptedException stopped) {
      try {
        database.changeLease(connection, (sql, unused) -> signOut(sql));
      } catch (SQLException unreachable) {
        stopped.addSuppressed(unreachable);
      }
      throw stopped;
    }
  }

  private static long nowMs() {
    return NANOSECONDS.toMillis(System.nanoTime());
  }
}
