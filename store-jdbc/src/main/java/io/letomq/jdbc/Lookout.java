package io.letomq.jdbc;

import static io.letomq.jdbc.internal.Tables.STORE_STANDBYS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.letomq.core.store.StoreContext;
import io.letomq.core.store.StoreListener;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.OffsetDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Watches a shared database for what others do there: outbox rows, standbys and old snapshots. */
final class Lookout {
  private static final Logger LOG = LoggerFactory.getLogger(Lookout.class);
  private static final int ROUND_MS = 500;

  private static final long SNAPSHOT_CHECK_MS = 5000;

  private final Database database;
  private final Node node;
  private final Committer committer;
  private final OutboxReader outbox;
  private final StoreListener listener;
  private final StoreHealth.ReadWatch health;
  private final long snapshotWarningMs;
  private final Thread thread = Futures.daemon("lookout", this::run);
  private volatile @Nullable Connection connection;

  private Map<Long, Standby> standbys = Map.of();
  private List<String> standbyAddresses = List.of();
  private boolean handOverRequested;
  private String snapshotHolder = "";
  private long snapshotSeenAtMs;
  private long snapshotCheckedAtMs = nowMs();
  private boolean snapshotReported;
  private volatile long snapshotAgeMs;

  /**
   * A standby is present while its own sign of life keeps changing, whatever the database's clock
   * says.
   */
  private record Standby(String address, OffsetDateTime signOfLife, long presentUntilMs) {}

  Lookout(
      Database database,
      Node node,
      Committer committer,
      OutboxReader outbox,
      StoreContext context) {
    this.database = database;
    this.node = node;
    this.committer = committer;
    this.outbox = outbox;
    listener = context.listener();
    health = committer.health().watchRead();
    snapshotWarningMs = context.settings().get(JdbcSettings.OLD_SNAPSHOT_WARNING);
  }

  void start() {
    thread.start();
  }

  /** Call it once the committer has ended. */
  void stop() {
    thread.interrupt();
    Database.abort(connection);
  }

  private void run() {
    try {
      for (; !committer.ended().isDone(); Thread.sleep(ROUND_MS)) {
        try (Connection own = database.dialect().connect()) {
          connection = own;
          outbox.rewind();
          watch(own);
        } catch (SQLException error) {
          if (!database.mayPass(error)) committer.lose(database.explain(error));
          else if (!committer.ended().isDone()) health.failed(error);
          LOG.debug("The lookout lost its connection", error);
        }
      }
    } catch (InterruptedException stopped) {
      // The store is closed.
    }
  }

  private void watch(Connection own) throws SQLException, InterruptedException {
    for (long roundAtMs = nowMs() - ROUND_MS; !committer.ended().isDone(); ) {
      if (nowMs() - roundAtMs >= ROUND_MS) {
        roundAtMs = nowMs();
        database
            .unlessBlocked(
                own,
                () ->
                    database.snapshot(
                        own,
                        LockSet.STANDBYS,
                        (sql, unused) -> sql.selectFrom(STORE_STANDBYS).fetch()))
            .ifPresent(this::checkStandbys);
        checkSnapshots(own);
      }
      if (database.unlessBlocked(own, () -> outbox.mayHaveRows(own)).orElse(false))
        listener.outboxChanged();
      health.succeeded();
      Thread.sleep(OutboxReader.POLL_MS);
    }
  }

  private void checkStandbys(List<? extends org.jooq.Record> rows) {
    long nowMs = nowMs();
    Map<Long, Standby> current = new HashMap<>();
    for (org.jooq.Record row : rows) {
      Standby before = standbys.get(row.get(STORE_STANDBYS.TOKEN));
      OffsetDateTime signOfLife = row.get(STORE_STANDBYS.LAST_SEEN_AT);
      boolean moved = before != null && !before.signOfLife().equals(signOfLife);
      long presentUntilMs =
          moved
              ? nowMs + row.get(STORE_STANDBYS.LEASE_MS)
              : before == null ? nowMs : before.presentUntilMs();
      current.put(
          row.get(STORE_STANDBYS.TOKEN),
          new Standby(row.get(STORE_STANDBYS.ADDRESS), signOfLife, presentUntilMs));
      if (moved
          && row.get(STORE_STANDBYS.PREFERRED)
          && node.standsBy()
          && !node.preferred()
          && !handOverRequested) {
        handOverRequested = true;
        listener.handOverRequested();
      }
    }
    standbys = current;

    List<String> present =
        current.values().stream()
            .filter(standby -> standby.presentUntilMs() > nowMs)
            .map(Standby::address)
            .toList();
    committer.hasStandbys(!present.isEmpty());
    List<String> addresses =
        present.stream().filter(address -> !address.isEmpty()).distinct().sorted().toList();
    if (!addresses.equals(standbyAddresses)) listener.standbysChanged(addresses);
    standbyAddresses = addresses;
  }

  /** For how long the same snapshot has been the database's oldest. */
  long snapshotAgeMs() {
    return snapshotAgeMs;
  }

  private void checkSnapshots(Connection own) throws SQLException {
    long nowMs = nowMs();
    if (snapshotWarningMs < 0
        || nowMs - snapshotCheckedAtMs < Math.min(SNAPSHOT_CHECK_MS, snapshotWarningMs)) return;
    snapshotCheckedAtMs = nowMs;
    String holder = database.dialect().oldestSnapshot(own).orElse("");
    snapshotAgeMs =
        !holder.isEmpty() && holder.equals(snapshotHolder) ? nowMs - snapshotSeenAtMs : 0;
    if (!holder.equals(snapshotHolder)) {
      snapshotHolder = holder;
      snapshotSeenAtMs = nowMs;
      snapshotReported = false;
    } else if (!holder.isEmpty()
        && !snapshotReported
        && nowMs - snapshotSeenAtMs >= snapshotWarningMs) {
      snapshotReported = true;
      LOG.warn(
          "An old snapshot has been held for over {} s by {}. Until it ends, vacuum cannot free the rows of consumed messages, and {} keeps growing.",
          (nowMs - snapshotSeenAtMs) / 1000,
          holder.replaceAll("\\p{Cntrl}", "?"),
          database);
    }
  }

  private static long nowMs() {
    return NANOSECONDS.toMillis(System.nanoTime());
  }
}
