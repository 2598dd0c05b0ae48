package io.letomq.jdbc.internal.mariadb;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.letomq.jdbc.spi.Column;
import io.letomq.jdbc.spi.Dialect.Outcome;
import io.letomq.jdbc.spi.Fence;
import io.letomq.jdbc.spi.Jdbc;
import io.letomq.jdbc.spi.Rows;
import io.letomq.jdbc.spi.Writes;
import io.letomq.migrations.schema.Sql;
import java.io.ByteArrayOutputStream;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Writes one group, behind the fence. */
final class MariaDbCommit {
  /** Newer releases of MariaDB show this setting as a word. */
  static final String READ_ONLY = "concat(@@global.read_only) not in ('0', 'OFF')";

  /** An administrator can change these while the broker runs. */
  private static final String SERVER_IS_FIT =
      "@@global.innodb_flush_log_at_trx_commit in (1, 3) and (@@global.sync_binlog = 1 or not @@global.log_bin) and not ("
          + READ_ONLY
          + ")";

  /**
   * The shared lock makes a takeover wait until this transaction has ended. If the owner or the
   * commit before is not found, the number is null, and that error stops the statements behind it.
   */
  private static final String FENCE =
      " from store_owner o, store_commits c" + " where o.id = 1 and " + SERVER_IS_FIT;

  private static final int NULL_VALUE = 1048;
  private static final int DUPLICATE_KEY = 1062;
  private static final int KEPT_COMMITS = 64;

  /** For each queue with consumers: sql. The script V1 explains them. */
  private static final int RESERVATIONS = 16_384;

  private static final int PIECE_BYTES = 1024 * 1024;

  private final Connection connection;
  private final Statements sql;
  private final UnsharedRuns unshared;

  MariaDbCommit(Connection connection, UnsharedRuns unshared) {
    this.connection = connection;
    this.unshared = unshared;
    sql = new Statements(connection);
  }

  Outcome send(Fence fence, Writes writes) throws SQLException {
    try {
      fence(fence);
      unshared.enter(fence.epoch());
      for (Rows<?> keys : writes.deletes()) {
        if (keys.table().equals(MariaDbClaims.CLAIMS)) drain(keys, fence);
        else delete(keys);
      }
      for (Rows<?> rows : writes.inserts()) {
        if (rows.table().equals(MariaDbClaims.CLAIMS)) copyClaims(rows);
        else insert(rows);
        if (rows.table().equals("store_entries")) unshared.note(rows);
      }
      EntryChanges entries = new EntryChanges(sql);
      entries.recount(writes.recounts());
      entries.remove(writes.removals(), unshared);
      entries.unpack(writes.unpacks());
      sql.append("commit").send();
      return Outcome.DURABLE;
    } catch (SQLException error) {
      if (error.getErrorCode() != NULL_VALUE && error.getErrorCode() != DUPLICATE_KEY) throw error;
      return whyRefused(fence, error);
    }
  }

  private void fence(Fence fence) throws SQLException {
    sql.append("start transaction; insert into store_commits (n, session) select max(c.n) + 1, ")
        .value(fence.session())
        .append(FENCE)
        .append(" and o.epoch = ")
        .append(fence.epoch())
        .append(" and o.owner_token = ")
        .append(fence.token())
        .append(" and c.n = ")
        .append(fence.number() - 1)
        .append(" lock in share mode;");
    if (fence.number() % KEPT_COMMITS == 0) deleteCommitsBefore(fence.number() - KEPT_COMMITS);
  }

  /** An application's open transaction may have locked one, as the script V4 explains. */
  private void deleteCommitsBefore(long number) throws SQLException {
    List<Long> free =
        sql.append("select n from store_commits where n < " + number + " for update skip locked")
            .query(row -> row.getLong(1));
    sql.append(MariaDbSql.deletion("store_commits", "primary", "n", free)).end();
  }

  /** Throws the error if it was not the fence that refused. */
  private Outcome whyRefused(Fence fence, SQLException error) throws SQLException {
    List<String> state =
        MariaDbSql.rows(
                connection,
                "rollback; select epoch = ? and owner_token = ?, (select max(n) from store_commits), "
                    + SERVER_IS_FIT
                    + " from store_owner",
                fence.epoch(),
                fence.token())
            .get(0);
    if (state.get(2).equals("0")) throw unfitServer();
    if (state.get(0).equals("0")) return Outcome.FENCED_OFF;
    long last = Long.parseLong(state.get(1));
    if (last >= fence.number()) return Outcome.APPLIED;
    if (last < fence.number() - 1) return Outcome.REWOUND;
    // If the commit's number was null all the same, a setting has been put right since the fence.
    boolean hadNoNumber = error.getErrorCode() == NULL_VALUE && Jdbc.summary(error).contains("'n'");
    throw hadNoNumber ? unfitServer() : error;
  }

  private static SQLException unfitServer() {
    return MariaDbErrors.unfit(
        "the server is read-only or no longer syncs each commit; 'leto db doctor' names the setting");
  }

  /** Only tables whose key is a number have rows that an application may lock. */
  private <R> void delete(Rows<R> keys) throws SQLException {
    Column<R> first = keys.columns().get(0);
    if (keys.columns().size() > 1 || first.type() != Long.class) {
      forKeys("delete from " + keys.table(), keys);
      return;
    }
    List<?> numbers = keys.values().stream().map(first::of).toList();
    sql.append(MariaDbSql.deletion(keys.table(), "primary", first.name(), numbers)).end();
  }

  /** Under read committed this locks no receipt. */
  private void drain(Rows<?> claims, Fence fence) throws SQLException {
    forKeys(
        "insert ignore into store_drained_receipts (id, commit_n) select id, %d from store_receipts force index (primary)"
            .formatted(fence.number()),
        claims);
  }

  /**
   * Those that a migration brings. Each replaces any receipt from an earlier stay of its message.
   */
  private <R> void copyClaims(Rows<R> claims) throws SQLException {
    Rows<R> keys = new Rows<>("store_receipts", claims.columns().subList(0, 2), claims.values());
    forKeys(
        "delete t, d from store_receipts t force index (primary) left join store_drained_receipts d on d.id = t.id",
        keys);
    insert(new Rows<>(keys.table(), claims.columns(), claims.values()));
  }

  private <R> void forKeys(String statement, Rows<R> keys) throws SQLException {
    for (List<R> some : Statements.slices(keys.values())) {
      sql.append(statement).append(" where false");
      for (R key : some) {
        String joint = " or ";
        for (Column<R> column : keys.columns()) {
          sql.append(joint).append(column.name()).append('=').value(column.of(key));
          joint = " and ";
        }
      }
      sql.end();
    }
  }

  private <R> void insert(Rows<R> rows) throws SQLException {
    List<Column<R>> columns = new ArrayList<>();
    for (Column<R> column : rows.columns()) {
      if (rows.values().stream().anyMatch(row -> column.of(row) != null)) columns.add(column);
    }
    String start =
        columns.stream()
            .map(Column::name)
            .collect(joining(",", "insert into " + rows.table() + "(", ")values"));
    @Nullable Object[] values = new Object[columns.size()];
    boolean isOpen = false;
    for (R row : rows.values()) {
      boolean isLong = false;
      for (int i = 0; i < values.length; i++) {
        values[i] = columns.get(i).of(row);
        isLong |= Statements.bytesOf(values[i]) > PIECE_BYTES;
      }
      if (isOpen && (isLong || sql.isFull())) {
        sql.end();
        isOpen = false;
      }
      if (!isLong) {
        sql.append(isOpen ? "," : start).tuple(values);
        isOpen = true;
      } else if (rows.table().equals("store_branches")) insertLongBranch(start, values);
      else insertLong(start, values);
    }
    if (isOpen) sql.end();
    if (rows.table().equals("store_send_gate"))
      sql.append("insert into store_send_latches () values ();");
    if (rows.table().equals("store_sql_queues")) assignReservations();
  }

  /** Gives each new queue the lowest set of reservations that no other has. */
  private void assignReservations() throws SQLException {
    Map<Long, Long> assigned = new TreeMap<>();
    sql.append("select queue_id, coalesce(first_reservation, -1) from store_sql_queues")
        .query(row -> Map.entry(row.getLong(1), row.getLong(2)))
        .forEach(queue -> assigned.put(queue.getKey(), queue.getValue()));
    long first = 0;
    for (Map.Entry<Long, Long> queue : assigned.entrySet()) {
      if (queue.getValue() >= 0) continue;
      while (assigned.containsValue(first)) first += RESERVATIONS;
      queue.setValue(first);
      sql.append(
              """
              update store_sql_queues set first_reservation = %1$d where queue_id = %2$d;
              insert into store_reservations select %1$d + n - 1
              from json_table(concat('[', repeat('0,', %3$d - 1), '0]'), '$[*]' columns (n for ordinality)) numbers
              where not exists (select 1 from store_reservations where id = %1$d)"""
                  .formatted(first, queue.getKey(), RESERVATIONS))
          .send();
    }
  }

  private void insertLong(String start, @Nullable Object[] values) throws SQLException {
    StringJoiner release = new StringJoiner(",", "set ", "");
    for (int i = 0; i < values.length; i++) {
      if (Statements.bytesOf(values[i]) <= PIECE_BYTES) continue;
      byte[] bytes =
          values[i] instanceof String text
              ? text.getBytes(UTF_8)
              : (byte[]) requireNonNull(values[i]);
      String name = "@piece" + i;
      sql.append("set ").append(name).append("=_binary'';");
      for (int from = 0; from < bytes.length; from += PIECE_BYTES) {
        sql.append("set ").append(name).append("=concat(").append(name).append(',');
        sql.value(piece(bytes, from)).append(')').end();
      }
      // Past max_allowed_packet the value turns null, with only a warning.
      if (sql.append("select length(" + name + ")").query(row -> row.getLong(1)).get(0)
          != bytes.length) {
        throw MariaDbErrors.unfit(
            "a value of %d bytes is more than max_allowed_packet allows; raise that"
                .formatted(bytes.length));
      }
      values[i] = new Statements.Variable(name);
      release.add(name + "=null");
    }
    sql.append(start).tuple(values).append(';').append(release).end();
  }

  /**
   * No setting bounds a transaction's size. Its xid is the first value, and its content the last.
   */
  private void insertLongBranch(String start, @Nullable Object[] values) throws SQLException {
    byte[] content = (byte[]) requireNonNull(values[values.length - 1]);
    values[values.length - 1] = piece(content, 0);
    sql.append(start).tuple(values).end();
    for (int from = PIECE_BYTES; from < content.length; from += PIECE_BYTES) {
      sql.append("insert into store_branch_pieces values");
      sql.tuple(new @Nullable Object[] {values[0], from, piece(content, from)}).end();
    }
  }

  static byte[] wholeBranch(Connection connection, String xid, byte[] start) throws SQLException {
    if (start.length < PIECE_BYTES) return start;
    ByteArrayOutputStream whole = new ByteArrayOutputStream();
    whole.writeBytes(start);
    String pieces = "select content from store_branch_pieces where xid = ? order by start";
    Sql.query(connection, pieces, row -> row.getBytes(1), xid).forEach(whole::writeBytes);
    return whole.toByteArray();
  }

  private static byte[] piece(byte[] bytes, int from) {
    return Arrays.copyOfRange(bytes, from, Math.min(bytes.length, from + PIECE_BYTES));
  }
}
