package io.letomq.jdbc.internal.mariadb;

import io.letomq.core.store.Slot;
import io.letomq.jdbc.spi.Column;
import io.letomq.jdbc.spi.Rows;
import io.letomq.jdbc.spi.Writes;
import java.util.HashMap;
import java.util.Map;

/**
 * Remembers, for each lane, the latest run of entries that this owner wrote with their messages in
 * their own rows. Removing those needs no look at the rows first, which would be a second round
 * trip. What it knows holds whether or not a commit succeeds.
 */
final class UnsharedRuns {
  private static final int MOST_LANES = 4096;

  private record LaneKey(long queueId, long lane) {}

  private record Positions(long first, long last) {}

  private final Map<LaneKey, Positions> runs = new HashMap<>();
  private long epoch;

  /** Another owner may have written anything meanwhile. */
  synchronized void enter(long current) {
    if (current != epoch) runs.clear();
    epoch = current;
  }

  synchronized <R> void note(Rows<R> entries) {
    Map<String, Column<R>> columns = new HashMap<>();
    for (Column<R> column : entries.columns()) columns.put(column.name(), column);
    if (runs.size() >= MOST_LANES) runs.clear();
    for (R row : entries.values()) {
      LaneKey lane = new LaneKey(number(columns, "queue_id", row), number(columns, "lane", row));
      long position = number(columns, "position", row);
      Positions run = runs.remove(lane);
      if (number(columns, "shared_id", row) != 0
          || number(columns, "spill_epoch", row) != Writes.DURABLE
          || lane.lane() == Slot.SCHEDULED_LANE) continue;
      long first = run != null && position == run.last() + 1 ? run.first() : position;
      runs.put(lane, new Positions(first, position));
    }
  }

  synchronized boolean covers(Writes.Run removal) {
    Positions run = runs.get(new LaneKey(removal.first().queueId(), removal.first().lane()));
    return run != null
        && removal.spillEpoch() == Writes.DURABLE
        && run.first() <= removal.first().position()
        && removal.lastPosition() <= run.last();
  }

  private static <R> long number(Map<String, Column<R>> columns, String name, R row) {
    Column<R> column = columns.get(name);
    return column != null && column.of(row) instanceof Number number ? number.longValue() : 0;
  }
}
