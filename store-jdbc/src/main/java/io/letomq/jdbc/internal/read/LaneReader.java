package io.letomq.jdbc.internal.read;

import io.letomq.core.message.Message;
import io.letomq.core.message.MessageFormats;
import io.letomq.core.store.Entry;
import io.letomq.core.store.Page;
import io.letomq.core.store.Placement;
import io.letomq.core.store.SharedMessages;
import io.letomq.core.store.Slot;
import io.letomq.jdbc.internal.lease.LeaseTerm;
import io.letomq.jdbc.internal.write.MessageRows;
import io.letomq.jdbc.internal.write.Pack;
import io.letomq.jdbc.spi.Dialect;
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
import org.jooq.impl.DSL;
import org.jooq.impl.SQLDataType;

/**
 * Reads a lane from a cursor: first the keys and sizes, to see where the page ends, and then just
 * those messages, less those that another queue has just read. A row that stands for a span of
 * entries is read whole, and cut to the page.
 */
public final class LaneReader {
  private static final String ORDER =
      " order by e.spill_epoch, e.queue_id, e.lane, e.due_ms, e.position limit ?";

  private static final int MOST_ENTRIES = 50_000;

  private final LeaseTerm term;
  private final MessageFormats formats;
  private final SharedMessages byId = new SharedMessages();
  private final String selectKeys;
  private final String selectEntries;

  /** One unbroken stretch of the index. */
  private record Stretch(long spillEpoch, Page page, boolean laterDue) {}

  /** A row, which stands for {@code span} entries up to its position. */
  private record Key(
      Stretch stretch,
      int row,
      long dueMs,
      long position,
      int size,
      int deliveryCount,
      long sharedId,
      int span,
      int packIndex) {
    Placement placement(int member) {
      Slot after = stretch.page().after();
      return new Placement(
          new Slot(after.queueId(), after.lane(), dueMs, position - span + 1 + member),
          deliveryCount,
          stretch.spillEpoch() != Writes.DURABLE);
    }

    /** How many of its entries lie before the page. */
    int passed() {
      return span == 1 ? 0 : (int) Math.max(0, stretch.page().after().position() - position + span);
    }

    long messageKey(int member) {
      return Pack.isPack(sharedId) ? Pack.memberKey(sharedId, packIndex + member) : sharedId;
    }
  }

  public LaneReader(Dialect dialect, LeaseTerm term, MessageFormats formats) {
    Schema schema = dialect.schema();
    this.term = term;
    this.formats = formats;
    String from =
        """
         from %1$s.store_entries e
        where not exists (select 1 from %1$s.store_dropped_queues where queue_id = ?)
          and e.spill_epoch = ? and e.queue_id = ? and e.lane = ?"""
            .formatted(schema.quoted());
    selectKeys =
        "select e.due_ms, e.position, e.inline_size, e.delivery_count, e.shared_id, "
            + (term.hasPacks() ? "coalesce(e.span, 1), e.pack_index" : "1, 0")
            + from;
    String partOfPack =
        """
        else (
          select substring(content from cast(e.payload_offset as %2$s) + 1 for cast(e.payload_length as %2$s))
          from %1$s.store_shared_messages where id = e.shared_id)"""
            .formatted(
                schema.quoted(),
                SQLDataType.INTEGER.getCastTypeName(
                    DSL.using(dialect.sqlDialect()).configuration()));
    selectEntries =
        """
        select
          case when e.shared_id is null then e.header
            when e.shared_id >= 0 then (select header from %1$s.store_shared_messages where id = e.shared_id) end,
          case when e.shared_id is null then e.content
            when e.shared_id >= 0 then (select content from %1$s.store_shared_messages where id = e.shared_id)
            %2$s end"""
                .formatted(schema.quoted(), term.hasPacks() ? partOfPack : "")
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

    List<Entry> entries = new ArrayList<>();
    Map<Stretch, List<Key>> unread = new HashMap<>();
    long bytes = 0;
    long count = 0;
    for (Key key : keys) {
      // A stretch is read unbroken from its first unknown message on.
      if (key.sharedId() == 0 || unread.containsKey(key.stretch()) || !addKnown(key, entries))
        unread.computeIfAbsent(key.stretch(), stretch -> new ArrayList<>()).add(key);
      count += key.span() - key.passed();
      // The size of a row that began before the page says nothing about its part in the page.
      if (key.passed() == 0) bytes += key.size();
      if (count >= limit(page) || bytes >= page.maxBytes()) break;
    }
    for (List<Key> run : unread.values()) addEntries(connection, run, entries);
    entries.sort(Comparator.comparing(Entry::slot));
    return cut(entries, page);
  }

  /** Adds the row's entries if all of their messages are at hand. */
  private boolean addKnown(Key key, List<Entry> entries) {
    List<Entry> known = new ArrayList<>();
    for (int member = key.passed(); member < key.span(); member++) {
      Message message = byId.get(key.messageKey(member));
      if (message == null) return false;
      known.add(new Entry(key.placement(member), message));
    }
    return entries.addAll(known);
  }

  private static List<Entry> cut(List<Entry> entries, Page page) {
    int count = 0;
    long bytes = 0;
    for (Entry entry : entries) {
      bytes += entry.message().bytes().length;
      if (++count == limit(page) || bytes >= page.maxBytes()) break;
    }
    return List.copyOf(entries.subList(0, count));
  }

  private static int limit(Page page) {
    return Math.min(MOST_ENTRIES, page.maxCount());
  }

  private void addKeys(Connection connection, Stretch stretch, List<Key> keys) throws SQLException {
    try (PreparedStatement query =
            prepare(connection, selectKeys, stretch, 0, limit(stretch.page()));
        ResultSet rows = query.executeQuery()) {
      for (int row = 0; rows.next(); row++)
        keys.add(
            new Key(
                stretch,
                row,
                rows.getLong(1),
                rows.getLong(2),
                rows.getInt(3),
                rows.getInt(4),
                rows.getLong(5),
                rows.getInt(6),
                rows.getInt(7)));
    }
  }

  private void addEntries(Connection connection, List<Key> run, List<Entry> entries)
      throws SQLException {
    Key first = run.get(0);
    try (PreparedStatement query =
            prepare(connection, selectEntries, first.stretch(), first.row(), run.size());
        ResultSet rows = query.executeQuery()) {
      for (int i = 0; rows.next(); i++) {
        Key key = run.get(i);
        List<Message> messages =
            Pack.isPack(key.sharedId())
                ? Pack.decode(rows.getBytes(2), formats)
                : List.of(MessageRows.decode(rows.getBytes(1), rows.getBytes(2), formats));
        for (int member = key.passed(); member < key.span(); member++) {
          if (key.sharedId() != 0) byId.put(key.messageKey(member), messages.get(member));
          entries.add(new Entry(key.placement(member), messages.get(member)));
        }
      }
    }
  }

  private static PreparedStatement prepare(
      Connection connection, String select, Stretch stretch, int skipped, int limit)
      throws SQLException {
    Slot after = stretch.page().after();
    long expiredByMs = stretch.page().expiredByMs();
    PreparedStatement query =
        connection.prepareStatement(
            select
                + (stretch.laterDue()
                    ? " and e.due_ms > ?"
                    : " and e.due_ms = ? and e.position > ?")
                + (expiredByMs == 0 ? "" : " and e.expires_ms <= ?")
                + ORDER
                + (skipped == 0 ? "" : " offset ?"));
    int next = 1;
    query.setLong(next++, after.queueId());
    query.setLong(next++, stretch.spillEpoch());
    query.setLong(next++, after.queueId());
    query.setInt(next++, after.lane());
    query.setLong(next++, after.dueMs());
    if (!stretch.laterDue()) query.setLong(next++, after.position());
    if (expiredByMs != 0) query.setLong(next++, expiredByMs);
    query.setInt(next++, limit);
    if (skipped != 0) query.setInt(next, skipped);
    return query;
  }
}
