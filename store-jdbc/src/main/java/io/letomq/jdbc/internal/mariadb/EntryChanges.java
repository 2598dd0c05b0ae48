package io.letomq.jdbc.internal.mariadb;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.letomq.core.store.Slot;
import io.letomq.jdbc.spi.Writes;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Recounts and removes entries. It first asks for the rows that refer to a shared message, so that
 * it can split those of packs, and delete the messages that lose their last entry.
 */
final class EntryChanges {
  private static final int REMOVED = -1;
  private static final int MOST_SPAN = 128;

  /** Entries that get a delivery count, or go. */
  private record Cut(long spillEpoch, Slot first, long lastPosition, int deliveryCount) {}

  /**
   * @param span 0 unless the message is in a pack
   * @param bounds for each member of the pack, where its record starts and the size of those before
   */
  private record SharedRow(
      long spillEpoch,
      Slot last,
      long sharedId,
      int span,
      int packIndex,
      int deliveryCount,
      byte @Nullable [] bounds) {
    long firstPosition() {
      return last.position() - Math.max(span, 1) + 1;
    }

    boolean meets(Cut cut) {
      Slot first = cut.first();
      return first.position() <= last.position()
          && cut.lastPosition() >= firstPosition()
          && first.queueId() == last.queueId()
          && first.lane() == last.lane()
          && first.dueMs() == last.dueMs()
          && cut.spillEpoch() == spillEpoch;
    }
  }

  private final Statements sql;

  EntryChanges(Statements sql) {
    this.sql = sql;
  }

  void recount(List<Writes.Recount> recounts) throws SQLException {
    List<Cut> cuts =
        recounts.stream()
            .map(
                one ->
                    new Cut(
                        one.spillEpoch(), one.slot(), one.slot().position(), one.deliveryCount()))
            .toList();
    for (List<Cut> some : Statements.slices(cuts)) {
      split(sharedRows(some), some);
      for (List<Cut> alike :
          some.stream().collect(Collectors.groupingBy(Cut::deliveryCount)).values()) {
        sql.append("update store_entries set delivery_count=").append(alike.get(0).deliveryCount());
        where(alike, 0).append(" and span is null").end();
      }
    }
  }

  void remove(List<Writes.Run> runs, UnsharedRuns unshared) throws SQLException {
    for (List<Writes.Run> slice : Statements.slices(runs)) {
      List<Cut> some =
          slice.stream()
              .map(run -> new Cut(run.spillEpoch(), run.first(), run.lastPosition(), REMOVED))
              .toList();
      List<SharedRow> rows =
          slice.stream().allMatch(unshared::covers) ? List.of() : sharedRows(some);
      split(rows, some);
      sql.append("delete from store_entries");
      where(some, 0).end();
      deleteUnused(rows.stream().map(SharedRow::sharedId).distinct().toList());
    }
  }

  /** Gives each entry that is left of these packs a row with its own message. */
  void unpack(List<Long> packIds) throws SQLException {
    for (long id : packIds) {
      // The last entry takes the key of its span's row, which it replaces.
      sql.append(
              """
              replace into store_entries (
                spill_epoch, queue_id, lane, due_ms, position, delivery_count, inline_size, enqueued_ms, payload_offset, payload_length,
                priority, payload_kind, protocol, address, message_id, correlation_id, properties, header, content)
              select 0, queue_id, lane, 0, position, delivery_count, inline_size, enqueued_ms, payload_offset, payload_length,
                priority, payload_kind, protocol, address, message_id, correlation_id, properties,
                substring(content, content_offset + inline_size + 1, header_length), substring(content, content_offset + 1, inline_size)
              from store_members where shared_id =\s""")
          .append(id)
          .end();
    }
    deleteUnused(packIds);
  }

  /** Those that a cut meets. A pack's row has the position of its last entry. */
  private List<SharedRow> sharedRows(List<Cut> cuts) throws SQLException {
    sql.append(
        "select spill_epoch,queue_id,lane,due_ms,position,shared_id,span,pack_index,delivery_count,"
            + "if(span>1,(select header from store_shared_messages where id=shared_id),null) from store_entries force index (primary)");
    return where(cuts, MOST_SPAN - 1)
        .append(" and shared_id+0 is not null")
        .query(
            row ->
                new SharedRow(
                    row.getLong(1),
                    new Slot(row.getLong(2), row.getInt(3), row.getLong(4), row.getLong(5)),
                    row.getLong(6),
                    row.getInt(7),
                    row.getInt(8),
                    row.getInt(9),
                    row.getBytes(10)))
        .stream()
        .filter(row -> cuts.stream().anyMatch(row::meets))
        .toList();
  }

  /** Afterwards no row of a pack has both entries that a cut meets and others. */
  private void split(List<SharedRow> rows, List<Cut> cuts) throws SQLException {
    List<Cut> replaced = new ArrayList<>();
    List<Object[]> pieces = new ArrayList<>();
    for (SharedRow row : rows) {
      if (row.span() == 0) continue;
      int[] counts = countsAfter(cuts, row);
      if (Arrays.stream(counts).allMatch(count -> count == REMOVED)) continue;
      if (row.span() == 1) {
        sql.append("update store_entries set delivery_count=").append(counts[0]);
        where(List.of(at(row)), 0).end();
        continue;
      }
      replaced.add(at(row));
      for (int start = 0, stop = 1; stop <= counts.length; stop++) {
        if (stop < counts.length && counts[stop] == counts[start]) continue;
        if (counts[start] != REMOVED) pieces.add(piece(row, start, stop, counts[start]));
        start = stop;
      }
    }
    for (List<Cut> some : Statements.slices(replaced)) {
      sql.append("delete from store_entries");
      where(some, 0).end();
    }
    for (List<Object[]> some : Statements.slices(pieces)) {
      String joint =
          "insert into store_entries(spill_epoch,queue_id,lane,due_ms,position,shared_id,span,pack_index,delivery_count,"
              + "payload_offset,payload_length,inline_size)values";
      for (Object[] piece : some) {
        sql.append(joint).tuple(piece);
        joint = ",";
      }
      sql.end();
    }
  }

  /** For each of the row's entries. */
  private static int[] countsAfter(List<Cut> cuts, SharedRow row) {
    int[] counts = new int[row.span()];
    Arrays.fill(counts, row.deliveryCount());
    for (Cut cut : cuts) {
      if (!row.meets(cut)) continue;
      long from = Math.max(cut.first().position(), row.firstPosition()) - row.firstPosition();
      long to = Math.min(cut.lastPosition(), row.last().position()) - row.firstPosition();
      Arrays.fill(counts, (int) from, (int) to + 1, cut.deliveryCount());
    }
    return counts;
  }

  private static Object[] piece(SharedRow row, int start, int stop, int deliveryCount) {
    IntBuffer bounds = ByteBuffer.wrap(requireNonNull(row.bounds())).asIntBuffer();
    int from = 2 * (row.packIndex() + start);
    int to = 2 * (row.packIndex() + stop);
    return new Object[] {
      row.spillEpoch(),
      row.last().queueId(),
      row.last().lane(),
      row.last().dueMs(),
      row.firstPosition() + stop - 1,
      row.sharedId(),
      stop - start,
      row.packIndex() + start,
      deliveryCount,
      bounds.get(from),
      bounds.get(to) - bounds.get(from),
      bounds.get(to + 1) - bounds.get(from + 1)
    };
  }

  private void deleteUnused(List<Long> sharedIds) throws SQLException {
    for (List<Long> some : Statements.slices(sharedIds)) {
      sql.append("delete from store_shared_messages where id in (")
          .append(some.stream().map(String::valueOf).collect(joining(",")))
          .append(
              ") and (select 1 from store_entries force index (store_entries_shared) where shared_id=store_shared_messages.id limit 1) is null")
          .end();
    }
  }

  private static Cut at(SharedRow row) {
    return new Cut(row.spillEpoch(), row.last(), row.last().position(), REMOVED);
  }

  /**
   * @param beyond how many positions after each cut to take in
   */
  private Statements where(List<Cut> cuts, int beyond) {
    String joint = " where (";
    for (Cut cut : cuts) {
      Slot first = cut.first();
      long last = Math.min(cut.lastPosition(), Long.MAX_VALUE - beyond) + beyond;
      sql.append(joint)
          .append("spill_epoch=")
          .append(cut.spillEpoch())
          .append(" and queue_id=")
          .append(first.queueId());
      sql.append(" and lane=").append(first.lane()).append(" and due_ms=").append(first.dueMs());
      sql.append(" and position between ").append(first.position()).append(" and ").append(last);
      joint = " or ";
    }
    return sql.append(')');
  }
}
