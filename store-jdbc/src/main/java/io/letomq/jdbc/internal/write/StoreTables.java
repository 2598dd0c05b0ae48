package io.letomq.jdbc.internal.write;

import static io.letomq.jdbc.internal.Tables.STORE_ADDRESSES;
import static io.letomq.jdbc.internal.Tables.STORE_BRANCHES;
import static io.letomq.jdbc.internal.Tables.STORE_BRANCH_ACKS;
import static io.letomq.jdbc.internal.Tables.STORE_BRANCH_BODIES;
import static io.letomq.jdbc.internal.Tables.STORE_CHUNKS;
import static io.letomq.jdbc.internal.Tables.STORE_DROPPED_QUEUES;
import static io.letomq.jdbc.internal.Tables.STORE_MARK;
import static io.letomq.jdbc.internal.Tables.STORE_OUTBOX;
import static io.letomq.jdbc.internal.Tables.STORE_QUEUES;
import static io.letomq.jdbc.internal.Tables.STORE_RECORDS;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.core.message.RoutingType;
import io.letomq.core.settings.QueueSettings;
import io.letomq.core.store.AddressDefinition;
import io.letomq.core.store.Change;
import io.letomq.core.store.Claim;
import io.letomq.core.store.PreparedBranch;
import io.letomq.core.store.QueueDefinition;
import io.letomq.core.store.Receipt;
import io.letomq.core.store.Slot;
import io.letomq.core.store.StoredRecord;
import io.letomq.jdbc.internal.database.LockSet;
import io.letomq.jdbc.internal.database.SqlSafe;
import io.letomq.jdbc.internal.lease.Tally;
import io.letomq.jdbc.spi.Column;
import java.nio.ByteBuffer;
import java.util.List;
import org.jooq.Field;
import org.jooq.impl.DSL;

/** How definitions, chunks, records and prepared branches fill their tables. */
final class StoreTables {
  record ChunkKey(long largeBodyId, int index) {}

  /** As the database compares it. */
  record RecordKey(String space, ByteBuffer key) {
    static RecordKey of(String space, String key) {
      return new RecordKey(SqlSafe.text(space), ByteBuffer.wrap(key.getBytes(UTF_8)));
    }
  }

  record BranchRow(PreparedBranch branch, byte[] content) {}

  record BranchAckRow(String xid, Slot slot) {}

  record BranchBodyRow(String xid, long largeBodyId) {}

  static final KeyedTable<Integer, Long> MARK =
      KeyedTable.of(
          STORE_MARK, STORE_MARK.ID, mark -> 0, List.of(column(STORE_MARK.MARK, mark -> mark)));

  static final KeyedTable<String, AddressDefinition> ADDRESSES =
      KeyedTable.of(
          STORE_ADDRESSES,
          STORE_ADDRESSES.NAME,
          row -> SqlSafe.text(row.name()),
          List.of(
              column(
                  STORE_ADDRESSES.ANYCAST, row -> row.routingTypes().contains(RoutingType.ANYCAST)),
              column(
                  STORE_ADDRESSES.MULTICAST,
                  row -> row.routingTypes().contains(RoutingType.MULTICAST)),
              column(STORE_ADDRESSES.ORIGIN, row -> row.origin().name())));

  static final KeyedTable<Long, QueueDefinition> QUEUES =
      KeyedTable.of(
          STORE_QUEUES,
          STORE_QUEUES.ID,
          QueueDefinition::id,
          List.of(
              column(STORE_QUEUES.NAME, row -> SqlSafe.text(row.name())),
              column(STORE_QUEUES.ADDRESS, row -> SqlSafe.text(row.address())),
              column(STORE_QUEUES.ROUTING_TYPE, row -> row.routingType().name()),
              column(
                  STORE_QUEUES.FILTER,
                  row -> row.filter() == null ? null : SqlSafe.text(row.filter())),
              column(STORE_QUEUES.ORIGIN, row -> row.origin().name()),
              column(STORE_QUEUES.DETAILS, BinaryColumns::details)));

  static final KeyedTable<Long, QueueDefinition> SQL_QUEUES =
      KeyedTable.of(
          LockSet.SQL_QUEUES_TABLE,
          List.of(new Column<Long>("queue_id", Long.class, id -> id)),
          QueueDefinition::id,
          List.of(
              new Column<>(
                  "paused", Boolean.class, row -> row.settings().get(QueueSettings.PAUSED))));

  static final KeyedTable<Slot, Tally> TALLIES =
      KeyedTable.of(
          LockSet.TALLIES_TABLE,
          List.of(
              new Column<>("queue_id", Long.class, Slot::queueId),
              new Column<>("lane", Integer.class, Slot::lane),
              new Column<>("last_key", Long.class, Slot::position)),
          row -> new Slot(row.range().queueId(), row.range().lane(), 0, row.range().lastKey()),
          List.of(
              new Column<>("first_key", Long.class, row -> row.range().firstKey()),
              new Column<>("entries", Long.class, Tally::entries),
              new Column<>("oldest_ms", Long.class, Tally::oldestMs)));

  static final KeyedTable<Long, Long> DROPPED_QUEUES =
      KeyedTable.ofKeys(STORE_DROPPED_QUEUES.getName(), STORE_DROPPED_QUEUES.QUEUE_ID);

  static final KeyedTable<ChunkKey, Change.PutChunk> CHUNKS =
      KeyedTable.of(
          STORE_CHUNKS.getName(),
          List.of(
              column(STORE_CHUNKS.LARGE_ID, ChunkKey::largeBodyId),
              column(STORE_CHUNKS.CHUNK_INDEX, ChunkKey::index)),
          row -> new ChunkKey(row.largeBodyId(), row.index()),
          List.of(column(STORE_CHUNKS.CONTENT, Change.PutChunk::bytes)));

  static final KeyedTable<RecordKey, StoredRecord> RECORDS =
      KeyedTable.of(
          STORE_RECORDS.getName(),
          List.of(
              column(STORE_RECORDS.SPACE, RecordKey::space),
              column(STORE_RECORDS.RECORD_KEY, StoreTables::bytes)),
          row -> RecordKey.of(row.space(), row.key()),
          List.of(column(STORE_RECORDS.CONTENT, StoredRecord::value)));

  static final KeyedTable<Receipt, Claim> CLAIMS =
      KeyedTable.of(
          LockSet.CLAIMS_TABLE,
          List.of(
              new Column<>("queue_key", Long.class, Receipt::queueKey),
              new Column<>("serial", Long.class, Receipt::serial)),
          Claim::receipt,
          List.of(
              new Column<>("lane", Integer.class, Claim::lane),
              new Column<>("claimed_by", String.class, Claim::user)));

  static final KeyedTable<Long, Long> OUTBOX =
      KeyedTable.ofKeys(STORE_OUTBOX.getName(), STORE_OUTBOX.ID);

  /** Its one row lets send() through. It is there while the store is in service and not fenced. */
  static final KeyedTable<Integer, Integer> SEND_GATE =
      KeyedTable.ofKeys("store_send_gate", DSL.field(DSL.name("id"), Integer.class));

  static final KeyedTable<String, BranchRow> BRANCHES =
      KeyedTable.of(
          STORE_BRANCHES,
          STORE_BRANCHES.XID,
          row -> row.branch().id().toString(),
          List.of(
              column(STORE_BRANCHES.PREPARED_MS, row -> row.branch().preparedAtMs()),
              column(STORE_BRANCHES.SENDS, row -> row.branch().sends().size()),
              column(STORE_BRANCHES.ACKS, row -> row.branch().acks().size()),
              column(STORE_BRANCHES.CONTENT, BranchRow::content)));

  static final KeyedTable<String, BranchAckRow> BRANCH_ACKS =
      KeyedTable.of(
          STORE_BRANCH_ACKS,
          STORE_BRANCH_ACKS.XID,
          BranchAckRow::xid,
          List.of(
              column(STORE_BRANCH_ACKS.QUEUE_ID, row -> row.slot().queueId()),
              column(STORE_BRANCH_ACKS.POSITION, row -> row.slot().position())));

  static final KeyedTable<String, BranchBodyRow> BRANCH_BODIES =
      KeyedTable.of(
          STORE_BRANCH_BODIES,
          STORE_BRANCH_BODIES.XID,
          BranchBodyRow::xid,
          List.of(column(STORE_BRANCH_BODIES.LARGE_ID, BranchBodyRow::largeBodyId)));

  private StoreTables() {}

  /** The compiler holds the value to the type that the schema gives the field. */
  static <R, V> Column<R> column(Field<V> field, Column.Getter<R, V> getter) {
    return new Column<>(field.getName(), field.getType(), getter);
  }

  @SuppressWarnings("ByteBufferBackingArray") // It wraps the whole array.
  private static byte[] bytes(RecordKey key) {
    return key.key().array();
  }
}
