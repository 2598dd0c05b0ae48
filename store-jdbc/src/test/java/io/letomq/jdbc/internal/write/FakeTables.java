package io.letomq.jdbc.internal.write;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.message.MessageFormats;
import io.letomq.core.store.Change;
import io.letomq.core.store.Depth;
import io.letomq.core.store.Entry;
import io.letomq.core.store.Page;
import io.letomq.core.store.Placement;
import io.letomq.core.store.QueueDefinition;
import io.letomq.core.store.Recovered;
import io.letomq.core.store.Slot;
import io.letomq.core.store.StoredRecord;
import io.letomq.jdbc.internal.lease.LeaseTerm;
import io.letomq.jdbc.spi.Rows;
import io.letomq.jdbc.spi.Writes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The store's tables in memory: it takes the rows of real groups, and answers reads from them. */
final class FakeTables {
  private static final MessageFormats FORMATS = new MessageFormats(List.of());
  private static final List<KeyedTable<?, ?>> KEYED =
      List.of(
          StoreTables.MARK,
          StoreTables.ADDRESSES,
          StoreTables.QUEUES,
          StoreTables.DROPPED_QUEUES,
          StoreTables.CHUNKS,
          StoreTables.RECORDS,
          StoreTables.BRANCHES,
          StoreTables.BRANCH_ACKS,
          StoreTables.BRANCH_BODIES);

  private final Map<String, Map<Object, List<Object>>> keyed = new HashMap<>();
  private final Map<Long, NavigableMap<Slot, MessageRows.EntryRow>> bySpillEpoch = new HashMap<>();
  private final Map<Long, MessageRows.Content> shared = new HashMap<>();

  void apply(Writes writes) {
    for (Rows<?> keys : writes.deletes()) keys.values().forEach(table(keys.table())::remove);
    for (Rows<?> rows : writes.inserts()) rows.values().forEach(row -> insert(rows.table(), row));
    for (Writes.Recount recount : writes.recounts()) {
      entries(recount.spillEpoch())
          .computeIfPresent(
              recount.slot(),
              (slot, row) ->
                  new MessageRows.EntryRow(
                      row.spillEpoch(), slot, recount.deliveryCount(), row.message(), row.own()));
    }
    for (Writes.Run run : writes.removals()) {
      Slot first = run.first();
      Slot last = new Slot(first.queueId(), first.lane(), first.dueMs(), run.lastPosition());
      entries(run.spillEpoch()).subMap(first, true, last, true).clear();
    }
  }

  Recovered recovered() {
    Map<Long, Integer> lanes = new HashMap<>();
    visible(Writes.DURABLE)
        .forEach(
            row ->
                lanes.merge(
                    row.slot().queueId(), 1 << row.slot().lane(), (some, more) -> some | more));
    return new Recovered(
        rows(StoreTables.MARK).findAny().orElse(0L),
        rows(StoreTables.ADDRESSES).toList(),
        rows(StoreTables.QUEUES).sorted(Comparator.comparingLong(QueueDefinition::id)).toList(),
        lanes,
        rows(StoreTables.BRANCHES)
            .map(
                row ->
                    BinaryColumns.branch(
                        row.branch().id().toString(),
                        row.branch().preparedAtMs(),
                        row.content(),
                        FORMATS))
            .toList(),
        Set.copyOf(rows(StoreTables.RECORDS).map(StoredRecord::space).toList()));
  }

  Map<Long, Depth> census() {
    Map<Long, Depth> depths = new HashMap<>();
    for (MessageRows.EntryRow row : visible(Writes.DURABLE).toList()) {
      Depth before = depths.getOrDefault(row.slot().queueId(), Depth.EMPTY);
      depths.put(
          row.slot().queueId(),
          new Depth(
              before.count() + 1,
              before.scheduledCount() + (row.slot().lane() == Slot.SCHEDULED_LANE ? 1 : 0),
              before.bytes() + row.message().size(),
              Math.max(before.lastExpiryMs(), row.message().header().expiresAtMs())));
    }
    return depths;
  }

  List<Entry> read(Page page, LeaseTerm term) {
    Slot after = page.after();
    Slot end = new Slot(after.queueId(), after.lane(), Long.MAX_VALUE, Long.MAX_VALUE);
    List<MessageRows.EntryRow> following =
        term.spillEpochsOf(after.queueId()).stream()
            .flatMap(epoch -> entries(epoch).subMap(after, false, end, true).values().stream())
            .filter(this::isInLivingQueue)
            .sorted(Comparator.comparing(MessageRows.EntryRow::slot))
            .toList();
    List<Entry> entries = new ArrayList<>();
    long bytes = 0;
    for (MessageRows.EntryRow row : following) {
      long expiresAtMs = row.message().header().expiresAtMs();
      if (page.expiredByMs() != 0 && (expiresAtMs == 0 || expiresAtMs > page.expiredByMs()))
        continue;
      MessageRows.Content content = row.own() != null ? row.own() : shared.get(row.message().id());
      entries.add(
          new Entry(
              new Placement(row.slot(), row.deliveryCount(), row.spillEpoch() != Writes.DURABLE),
              MessageRows.decode(content.header(), content.message().bytes(), FORMATS)));
      bytes += content.message().bytes().length;
      if (entries.size() == page.maxCount() || bytes >= page.maxBytes()) break;
    }
    return entries;
  }

  Optional<byte[]> chunk(long largeBodyId, int index) {
    return Optional.ofNullable(
            table(StoreTables.CHUNKS.name()).get(new StoreTables.ChunkKey(largeBodyId, index)))
        .map(rows -> ((Change.PutChunk) rows.get(0)).bytes());
  }

  boolean isReferredTo(long largeBodyId, LeaseTerm term) {
    return rows(StoreTables.BRANCH_BODIES).anyMatch(row -> row.largeBodyId() == largeBodyId)
        || Stream.concat(visible(Writes.DURABLE), visible(term.epoch()))
            .map(row -> row.message().largeBody())
            .anyMatch(body -> body != null && body.id() == largeBodyId);
  }

  List<StoredRecord> records(String space, String afterKey, int maxCount) {
    return rows(StoreTables.RECORDS)
        .filter(row -> row.space().equals(space) && row.key().compareTo(afterKey) > 0)
        .sorted(Comparator.comparing(StoredRecord::key))
        .limit(maxCount)
        .toList();
  }

  private void insert(String table, Object row) {
    if (row instanceof MessageRows.EntryRow entry) {
      assertThat(entries(entry.spillEpoch()).put(entry.slot(), entry))
          .as("an earlier row in the slot")
          .isNull();
    } else if (row instanceof MessageRows.Content content) {
      shared.put(content.message().id(), content);
    } else {
      KeyedTable<?, ?> layout =
          KEYED.stream().filter(each -> each.name().equals(table)).findAny().orElseThrow();
      table(table).computeIfAbsent(keyOf(layout, row), key -> new ArrayList<>()).add(row);
    }
  }

  @SuppressWarnings("unchecked") // A table holds only its own rows.
  private static <R> Object keyOf(KeyedTable<?, R> table, Object row) {
    return table.keyOf().apply((R) row);
  }

  @SuppressWarnings("unchecked") // A table holds only its own rows.
  private <R> Stream<R> rows(KeyedTable<?, R> table) {
    return table(table.name()).values().stream().flatMap(List::stream).map(row -> (R) row);
  }

  private Stream<MessageRows.EntryRow> visible(long spillEpoch) {
    return entries(spillEpoch).values().stream().filter(this::isInLivingQueue);
  }

  private boolean isInLivingQueue(MessageRows.EntryRow row) {
    return !table(StoreTables.DROPPED_QUEUES.name()).containsKey(row.slot().queueId());
  }

  private Map<Object, List<Object>> table(String name) {
    return keyed.computeIfAbsent(name, unused -> new LinkedHashMap<>());
  }

  private NavigableMap<Slot, MessageRows.EntryRow> entries(long spillEpoch) {
    return bySpillEpoch.computeIfAbsent(spillEpoch, unused -> new TreeMap<>());
  }
}
