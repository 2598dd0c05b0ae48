package io.letomq.jdbc.internal.postgres;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.letomq.core.store.Slot;
import io.letomq.jdbc.spi.Column;
import io.letomq.jdbc.spi.Fence;
import io.letomq.jdbc.spi.Rows;
import io.letomq.jdbc.spi.Writes;
import java.lang.reflect.Array;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.PSQLWarning;
import org.postgresql.util.ServerErrorMessage;

/**
 * Sends a group to PostgreSQL as one string of statements, in one round trip, with an array for
 * each column.
 */
final class PostgresCommit {
  /** The driver copies all that it sends at once, so a larger transaction goes in several trips. */
  private static final long TRIP_BYTES = 8 * 1024 * 1024;

  /** A value, boxed and then encoded, so that a million short rows take several trips too. */
  private static final int VALUE_BYTES = 16;

  private static final Map<Class<?>, String> TYPES =
      Map.of(
          Long.class,
          "int8",
          Integer.class,
          "int4",
          Boolean.class,
          "bool",
          String.class,
          "varchar",
          byte[].class,
          "bytea");

  private final Connection connection;
  private final String schema;
  private final StringBuilder sql = new StringBuilder(768);
  private final List<Object> parameters = new ArrayList<>(40);
  private long unsentBytes;

  PostgresCommit(Connection connection, String schema) {
    this.connection = connection;
    this.schema = schema;
  }

  /**
   * Returns whether the commit came with a warning that it may not have been replicated.
   *
   * @param timeouts statements that set them for this transaction
   */
  boolean send(Fence fence, Writes writes, String timeouts) throws SQLException {
    sql.append("begin isolation level read committed;").append(timeouts);
    if (fence.overlaps()) {
      sql.append("select ").append(schema).append(".store_await_turn(?,?);");
      Collections.addAll(parameters, fence.token(), fence.number());
    }
    sql.append("select ").append(schema).append(".store_fence(?,?,?,nullif(?,''));");
    Collections.addAll(
        parameters,
        fence.epoch(),
        fence.token(),
        fence.number(),
        requireNonNullElse(fence.session(), ""));
    for (Rows<?> keys : writes.deletes()) delete(keys);
    for (Rows<?> rows : writes.inserts()) insert(rows);
    if (!writes.recounts().isEmpty()) recount(writes.recounts());
    if (!writes.removals().isEmpty()) remove(writes.removals());
    if (!writes.unpacks().isEmpty()) unpack(writes.unpacks());
    sql.append("commit");
    return flush();
  }

  /**
   * Looks the rows up and deletes them by address, which leaves the planner no join to get wrong.
   */
  private <R> void delete(Rows<R> keys) {
    String table = schema + "." + keys.table();
    StringJoiner arrays = new StringJoiner(",");
    StringJoiner match = new StringJoiner(" and ");
    for (int column = 0; column < keys.columns().size(); column++) {
      Column<R> field = keys.columns().get(column);
      arrays.add("unnest(?::" + TYPES.get(field.type()) + "[]) k" + column);
      match.add(field.name() + " = k" + column);
      parameters.add(array(keys.values(), field));
    }
    sql.append("delete from ")
        .append(table)
        .append(" where ctid = any(array(select hit.ctid from (select ")
        .append(arrays)
        .append(") keys, lateral (select ctid from ")
        .append(table)
        .append(" where ")
        .append(match)
        .append(" offset 0) hit));");
  }

  private <R> void insert(Rows<R> rows) throws SQLException {
    List<R> values = rows.values();
    int first = 0;
    for (int row = 0; row < values.size(); row++) {
      if (unsentBytes > TRIP_BYTES) {
        if (first < row) insert(rows, values.subList(first, row));
        flush();
        first = row;
      }
      for (Column<R> field : rows.columns()) {
        unsentBytes += VALUE_BYTES;
        if (field.type() == byte[].class && field.of(values.get(row)) instanceof byte[] bytes)
          unsentBytes += bytes.length;
        else if (field.type() == String.class && field.of(values.get(row)) instanceof String text)
          unsentBytes += text.length();
      }
    }
    insert(rows, values.subList(first, values.size()));
  }

  /** Leaves out the columns that are null in every row, and sends a lone row without arrays. */
  private <R> void insert(Rows<R> rows, List<R> values) {
    boolean lone = values.size() == 1;
    StringBuilder selected = new StringBuilder(lone ? 64 : 512);
    sql.append("insert into ").append(schema).append('.').append(rows.table()).append('(');
    for (Column<R> field : rows.columns()) {
      if (isAllNull(values, field)) continue;
      if (!selected.isEmpty()) {
        sql.append(',');
        selected.append(',');
      }
      sql.append(field.name());
      if (lone) selected.append('?');
      else selected.append("unnest(?::").append(TYPES.get(field.type())).append("[])");
      parameters.add(lone ? requireNonNull(field.of(values.get(0))) : array(values, field));
    }
    sql.append(") select ").append(selected).append(';');
  }

  private void recount(List<Writes.Recount> recounts) {
    sql.append("select ").append(schema).append(".store_recount(?,?,?,?,?,?);");
    addSlots(recounts, Writes.Recount::spillEpoch, Writes.Recount::slot);
    parameters.add(recounts.stream().mapToInt(Writes.Recount::deliveryCount).toArray());
  }

  private void remove(List<Writes.Run> runs) {
    sql.append("select ").append(schema).append(".store_remove(?,?,?,?,?,?);");
    addSlots(runs, Writes.Run::spillEpoch, Writes.Run::first);
    long[] lasts = new long[runs.size()];
    Arrays.setAll(lasts, i -> runs.get(i).lastPosition());
    parameters.add(lasts);
  }

  private void unpack(List<Long> packIds) {
    sql.append("select ").append(schema).append(".store_unpack(?);");
    parameters.add(packIds.toArray(Long[]::new));
  }

  private <T> void addSlots(List<T> items, ToLongFunction<T> spillEpoch, Function<T, Slot> slotOf) {
    int count = items.size();
    long[] spillEpochs = new long[count];
    long[] queueIds = new long[count];
    int[] lanes = new int[count];
    long[] duesMs = new long[count];
    long[] positions = new long[count];
    for (int i = 0; i < count; i++) {
      Slot slot = slotOf.apply(items.get(i));
      spillEpochs[i] = spillEpoch.applyAsLong(items.get(i));
      queueIds[i] = slot.queueId();
      lanes[i] = slot.lane();
      duesMs[i] = slot.dueMs();
      positions[i] = slot.position();
    }
    Collections.addAll(parameters, spillEpochs, queueIds, lanes, duesMs, positions);
  }

  private boolean flush() throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql.toString())) {
      for (int i = 0; i < parameters.size(); i++) statement.setObject(i + 1, parameters.get(i));
      statement.execute();
      sql.setLength(0);
      parameters.clear();
      unsentBytes = 0;
      for (SQLWarning warning = statement.getWarnings();
          warning != null;
          warning = warning.getNextWarning()) {
        if (mayConcernReplication(warning)) return true;
      }
      return false;
    }
  }

  /**
   * Its text is translated, so the routine that raised it has to tell. Other warnings, such as that
   * of a coming wraparound, come with every commit, and none would ever be confirmed.
   */
  private static boolean mayConcernReplication(SQLWarning warning) {
    ServerErrorMessage report =
        warning instanceof PSQLWarning fromServer ? fromServer.getServerErrorMessage() : null;
    String routine = report == null ? null : report.getRoutine();
    return routine == null
        ? requireNonNullElse(warning.getSQLState(), "01").startsWith("01")
        : routine.startsWith("SyncRep");
  }

  private static <R> boolean isAllNull(List<R> rows, Column<R> field) {
    for (R row : rows) {
      if (field.of(row) != null) return false;
    }
    return true;
  }

  private static <R> Object array(List<R> rows, Column<R> field) {
    @Nullable Object[] array = (Object[]) Array.newInstance(field.type(), rows.size());
    for (int row = 0; row < array.length; row++) array[row] = field.of(rows.get(row));
    return array;
  }
}
