package io.letomq.jdbc.spi;

import io.letomq.core.store.Slot;
import io.letomq.migrations.schema.Sql;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Applies a group in standard SQL, a statement at a time, within the caller's transaction. */
public final class PortableCommit {
  private static final int KEPT_COMMITS = 64;
  private static final String IN_LANE =
      " where spill_epoch = ? and queue_id = ? and lane = ? and due_ms = ? and position ";

  private final Connection connection;
  private final String prefix;

  public PortableCommit(Connection connection, String schema) {
    this.connection = connection;
    this.prefix = schema + ".";
  }

  /** Changes nothing unless it returns DURABLE, which it is up to the caller to make true. */
  public Dialect.Outcome send(Fence fence, Writes writes) throws SQLException {
    // Locks the row, so that a takeover waits for this transaction.
    String lock =
        "update " + prefix + "store_owner set epoch = epoch where epoch = ? and owner_token = ?";
    if (update(lock, fence.epoch(), fence.token()) == 0) return Dialect.Outcome.FENCED_OFF;
    long last = numbers("select max(n) from " + prefix + "store_commits").get(0);
    if (last >= fence.number()) return Dialect.Outcome.APPLIED;
    if (last < fence.number() - 1) return Dialect.Outcome.REWOUND;
    update(
        "insert into " + prefix + "store_commits (n, session) values (?, ?)",
        fence.number(),
        fence.session());
    if (fence.number() % KEPT_COMMITS == 0)
      update("delete from " + prefix + "store_commits where n < ?", fence.number() - KEPT_COMMITS);

    for (Rows<?> keys : writes.deletes()) {
      String match =
          keys.columns().stream()
              .map(column -> column.name() + " = ?")
              .collect(Collectors.joining(" and "));
      batch("delete from " + prefix + keys.table() + " where " + match, keys);
    }
    for (Rows<?> rows : writes.inserts()) {
      String names = rows.columns().stream().map(Column::name).collect(Collectors.joining(","));
      String marks = "?" + ",?".repeat(rows.columns().size() - 1);
      batch(
          "insert into " + prefix + rows.table() + " (" + names + ") values (" + marks + ")", rows);
    }
    for (Writes.Recount recount : writes.recounts()) {
      Slot slot = recount.slot();
      update(
          "update " + prefix + "store_entries set delivery_count = ?" + IN_LANE + "= ?",
          recount.deliveryCount(),
          recount.spillEpoch(),
          slot.queueId(),
          slot.lane(),
          slot.dueMs(),
          slot.position());
    }
    remove(writes.removals());
    return Dialect.Outcome.DURABLE;
  }

  private void remove(List<Writes.Run> runs) throws SQLException {
    String entries = prefix + "store_entries" + IN_LANE + "between ? and ?";
    Set<Long> sharedIds = new HashSet<>();
    for (Writes.Run run : runs) {
      Slot first = run.first();
      Object[] range = {
        run.spillEpoch(),
        first.queueId(),
        first.lane(),
        first.dueMs(),
        first.position(),
        run.lastPosition()
      };
      sharedIds.addAll(numbers("select shared_id from " + entries, range));
      update("delete from " + entries, range);
    }
    String shared = prefix + "store_shared_messages where id = ?";
    String uses = "select 1 from " + prefix + "store_entries where shared_id = ?";
    for (long id : sharedIds)
      update("delete from " + shared + " and not exists (" + uses + ")", id, id);
  }

  private <R> void batch(String sql, Rows<R> rows) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (R row : rows.values()) {
        int index = 1;
        for (Column<R> column : rows.columns()) statement.setObject(index++, column.of(row));
        statement.executeUpdate();
      }
    }
  }

  private int update(String sql, @Nullable Object... values) throws SQLException {
    try (PreparedStatement statement = Sql.prepare(connection, sql, values)) {
      return statement.executeUpdate();
    }
  }

  /** The first column's values, without nulls. */
  private List<Long> numbers(String sql, Object... values) throws SQLException {
    try (PreparedStatement statement = Sql.prepare(connection, sql, values);
        ResultSet rows = statement.executeQuery()) {
      List<Long> numbers = new ArrayList<>();
      while (rows.next()) {
        long number = rows.getLong(1);
        if (!rows.wasNull()) numbers.add(number);
      }
      return numbers;
    }
  }
}
