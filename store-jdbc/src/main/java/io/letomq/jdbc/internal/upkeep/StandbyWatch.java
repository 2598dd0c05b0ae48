package io.letomq.jdbc.internal.upkeep;

import static io.letomq.jdbc.internal.Tables.STORE_STANDBYS;

import io.letomq.core.store.StoreListener;
import io.letomq.jdbc.internal.database.Database;
import io.letomq.jdbc.internal.database.LockSet;
import io.letomq.jdbc.internal.database.StoreClock;
import io.letomq.jdbc.internal.lease.LocalNode;
import io.letomq.jdbc.internal.write.Committer;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.OffsetDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Tells the live node which standbys there are, and when a preferred one wants the store. */
public final class StandbyWatch implements DatabaseMonitor.Watch {
  public static final int PERIOD_MS = 500;

  private final Database database;
  private final LocalNode node;
  private final Committer committer;
  private final StoreListener listener;
  private Map<Long, Standby> standbys = Map.of();
  private List<String> standbyAddresses = List.of();
  private boolean handOverRequested;

  /**
   * A standby is present while its own sign of life keeps changing, whatever the database's clock
   * says.
   */
  private record Standby(String address, OffsetDateTime signOfLife, long presentUntilMs) {}

  public StandbyWatch(
      Database database, LocalNode node, Committer committer, StoreListener listener) {
    this.database = database;
    this.node = node;
    this.committer = committer;
    this.listener = listener;
  }

  @Override
  public void check(Connection connection) throws SQLException {
    List<? extends org.jooq.Record> rows =
        database.snapshot(
            connection, LockSet.STANDBYS, (sql, unused) -> sql.selectFrom(STORE_STANDBYS).fetch());
    long nowMs = StoreClock.SYSTEM.millis();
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
}
