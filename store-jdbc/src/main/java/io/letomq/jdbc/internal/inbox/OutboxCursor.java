package io.letomq.jdbc.internal.inbox;

import io.letomq.jdbc.spi.OutboxProbe.Progress;
import java.util.HashMap;
import java.util.Map;

/**
 * Where in the outbox rows can be, so that a read need not pass the dead rows before them.
 *
 * <p>Ids are given out when rows are written, and transactions commit in another order. But send()
 * takes its transaction id before its row id, so a transaction's rows lie above the id that was the
 * latest before it began to write: its floor. A read goes back to the floors of the transactions
 * that have ended since the last one. A cursor stays right, if ever less tight, as time passes.
 *
 * @param waitingAfter the committed rows that were last seen lie above this id
 * @param lastId the floor of the transactions from {@code nextXid} on
 * @param floors of the earlier transactions that were still running
 */
record OutboxCursor(long waitingAfter, long lastId, long nextXid, Map<Long, Long> floors) {
  /** In place of an id, where no row can follow. */
  static final long NOWHERE = Long.MAX_VALUE;

  static final OutboxCursor START = new OutboxCursor(0, 0, 0, Map.of());

  /** The id above which all rows of a later snapshot lie, or {@link #NOWHERE}. */
  long readAfter(Progress now) {
    if (wentBack(now)) return 0;
    if (now.firstId() > 0) return Math.min(waitingAfter, now.firstId() - 1);
    long after = now.lastId() == lastId ? waitingAfter : Math.min(waitingAfter, lastId);
    for (Map.Entry<Long, Long> floor : floors.entrySet()) {
      if (floor.getValue() < now.lastId() && !now.running().contains(floor.getKey()))
        after = Math.min(after, floor.getValue());
    }
    return after;
  }

  /**
   * @param foundAfter the id before the snapshot's first row, or {@link #NOWHERE} if it has none
   */
  OutboxCursor advance(Progress now, long foundAfter) {
    OutboxCursor known = wentBack(now) ? START : this;
    Map<Long, Long> running = new HashMap<>();
    for (Long xid : now.running()) running.put(xid, known.floors.getOrDefault(xid, known.lastId));
    return new OutboxCursor(foundAfter, now.lastId(), now.nextXid(), running);
  }

  /** This cursor, moved back as far as needed to reach a row. */
  OutboxCursor reaching(long id) {
    return id > waitingAfter ? this : new OutboxCursor(id - 1, lastId, nextXid, floors);
  }

  /** After a crash, a server gives out again the numbers that had not reached its disk. */
  private boolean wentBack(Progress now) {
    return now.lastId() < lastId || now.nextXid() < nextXid;
  }
}
