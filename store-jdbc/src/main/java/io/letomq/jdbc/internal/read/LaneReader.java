package io.letomq.jdbc.internal.read;

import io.letomq.core.message.MessageFormats;
import io.letomq.core.store.Entry;
import io.letomq.core.store.Page;
import io.letomq.core.store.Placement;
import io.letomq.core.store.Slot;
import io.letomq.jdbc.internal.lease.LeaseTerm;
import io.letomq.jdbc.internal.write.MessageRows;
import io.letomq.jdbc.spi.Writes;
import io.letomq.migrations.schema.Schema;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Reads a lane from a cursor: first the keys and sizes, to see where the page ends, and then just
 * those messages.
 */
public final class LaneReader {
  private static final String ORDER =
      " order by e.spill_epoch, e.queue_id, e.lane, e.due_ms, e.position limit ?";

  private static final int MOST_ENTRIES = 50_000;

  private final LeaseTerm term;
  private final MessageFormats formats;
  private final String selectKeys;
  private final String selectEntries;

  /** One unbroken stretch of the index. */
  private record Stretch(long spillEpoch, Page page, boolean laterDue) {}

  private record Key(Stretch stretch, long dueMs, long position, int size) {}

  public LaneReader(Schema schema, LeaseTerm term, MessageFormats formats) {
    this.term = term;
    this.formats = formats;
    String from =
        """
         from %1$s.store_entries e
        where not exists (select 1 from %1$s.store_dropped_queues where queue_id = ?)
          and e.spill_epoch = ? and e.queue_id = ? and e.lane = ?"""
            .formatted(schema.quoted());
    selectKeys = "select e.due_ms, e.position, e.inline_size" + from;
    selectEntries =
        """
        select e.due_ms, e.position, e.delivery_count,
          coalesce(e.header, (select header from %1$s.store_shared_messages where id = e.shared_id)),
          coalesce(e.content, (select content from %1$s.store_shared_messages where id = e.shared_id))"""
                .formatted(schema.quoted())
            + from;
  }

  /** Within one snapshot. */
  public List<Entry> read(Connection connection, Page page) throws SQLException {
    List<Key> keys = new ArrayList<>();
    for (long spillEpoch : term.spillEpochsOf(page.after().queueId())) {
      addKeys(connection, new Stretch(spillEpoch, page, false), keys);
      if (page.after().lane() == Slot.SCHEDULED_LANE)
        addKeys(connection, new Stretch(spillEpoch, page, true), keys);
    }
    keys.sort(Comparator.comparingLong(Key::dueMs).thenComparingLong(Key::position));

    Map<Stretch, Integer> counts = new HashMap<>();
    long bytes = 0;
    for (Key key : keys.subList(0, Math.min(keys.size(), limit(page)))) {
      counts.merge(key.stretch(), 1, Integer::sum);
      bytes += key.size();
      if (bytes >= page.maxBytes()) break;
    }
    List<Entry> entries = new ArrayList<>();
    for (Map.Entry<Stretch, Integer> count : counts.entrySet())
      addEntries(connection, count.getKey(), count.getValue(), entries);
    if (counts.size() > 1) entries.sort(Comparator.comparing(Entry::slot));
    return entries;
  }

  private static int limit(Page page) {
    return Math.min(MOST_ENTRIES, page.maxCount());
  }

  private void addKeys(Connection connection, Stretch stretch, List<Key> keys) throws SQLException {
    try (PreparedStatement query = prepare(connection, selectKeys, stretch, limit(stretch.page()));
        ResultSet rows = query.executeQuery()) {
      while (rows.next())
        keys.add(new Key(stretch, rows.getLong(1), rows.getLong(2), rows.getInt(3)));
    }
  }

  private void addEntries(Connection connection, Stretch stretch, int count, List<Entry> entries)
      throws SQLException {
    Slot after = stretch.page().after();
    try (PreparedStatement query = prepare(connection, selectEntries, stretch, count);
        ResultSet rows = query.executeQuery()) {
      while (rows.next()) {
        Slot slot = new Slot(after.queueId(), after.lane(), rows.getLong(1), rows.getLong(2));
        Placement placement =
            new Placement(slot, rows.getInt(3), stretch.spillEpoch() != Writes.DURABLE);
        entries.add(
            new Entry(placement, MessageRows.decode(rows.getBytes(4), rows.getBytes(5), formats)));
      }
    }
  }

  private static PreparedStatement prepare(
      Connection connection, String select, Stretch stretch, int limit) throws SQLException {
    Slot after = stretch.page().after();
    long expiredByMs = stretch.page().expiredByMs();
    PreparedStatement query =
        connection.prepareStatement(
            select
                + (stretch.laterDue()
                    ? " and e.due_ms > ?"
                    : " and e.due_ms = ? and e.position > ?")
                + (expiredByMs == 0 ? "" : " and e.expires_ms <= ?")
                + ORDER);
    int next = 1;
    query.setLong(next++, after.queueId());
    query.setLong(next++, stretch.spillEpoch());
    query.setLong(next++, after.queueId());
    query.setInt(next++, after.lane());
    query.setLong(next++, after.dueMs());
    if (!stretch.laterDue()) query.setLong(next++, after.position());
    if (expiredByMs != 0) query.setLong(next++, expiredByMs);
    query.setInt(next, limit);
    return query;
  }
}
