package io.letomq.migrations.copy;

import io.letomq.core.message.LargeBody;
import io.letomq.core.message.Message;
import io.letomq.core.store.AddressDefinition;
import io.letomq.core.store.Change;
import io.letomq.core.store.Depth;
import io.letomq.core.store.Placement;
import io.letomq.core.store.PreparedBranch;
import io.letomq.core.store.QueueDefinition;
import io.letomq.core.store.Recovered;
import io.letomq.core.store.Slot;
import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoreReader;
import io.letomq.core.store.StoreSnapshot;
import io.letomq.core.store.StoredRecord;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The contents of a snapshot or of a store at rest, checked for consistency as they are read. */
public final class StoreScan implements Contents {
  private static final int RECORDS_PER_PAGE = 500;

  private final StoreReader store;
  private final Recovered recovered;
  private final Map<Long, Depth> census;
  private final MigrationMarks marks;
  private final boolean withSpilled;
  private final Set<Long> stagedBodies;
  private final Map<Long, QueueDefinition> queues = new TreeMap<>();

  /** Recovers a store that has just been opened. The caller closes it. */
  public StoreScan(StorageManager store) {
    this(store, store.recover(), store.census().join(), false, Set.of());
  }

  /** What a restart at that point would have found. The caller closes the snapshot. */
  public StoreScan(StoreSnapshot snapshot) {
    this(snapshot, snapshot.summary(), snapshot.census().join(), false, Set.of());
  }

  /**
   * Also what only a running engine needs: spilled entries, and the chunks of unfinished uploads.
   */
  public static StoreScan withTransient(StoreSnapshot snapshot) {
    return new StoreScan(
        snapshot, snapshot.summary(), snapshot.census().join(), true, snapshot.stagedBodies());
  }

  private StoreScan(
      StoreReader store,
      Recovered recovered,
      Map<Long, Depth> census,
      boolean withSpilled,
      Set<Long> stagedBodies) {
    this.store = store;
    this.recovered = recovered;
    this.census = census;
    this.withSpilled = withSpilled;
    this.stagedBodies = stagedBodies;
    recovered.queues().forEach(queue -> queues.put(queue.id(), queue));
    marks = new MigrationMarks(store);
  }

  /** Like the constructor, but refuses an unfinished copy. */
  public static StoreScan ofWhole(StorageManager store) {
    return new StoreScan(store).requireWhole();
  }

  /** Refuses an unfinished copy. */
  public StoreScan requireWhole() {
    if (marks.isUnfinished()) {
      throw new CopyException(
          "This store is an unfinished copy. Run the migration or import that was filling it again.");
    }
    return this;
  }

  /** Waiting messages, counted once for each of their queues. */
  public long entryCount() {
    return census.values().stream().mapToLong(Depth::count).sum();
  }

  /** Their sizes, counted in the same way. */
  public long byteCount() {
    return census.values().stream().mapToLong(Depth::bytes).sum();
  }

  public MigrationMarks marks() {
    return marks;
  }

  @Override
  public void streamTo(Consumer<Change> sink) {
    streamTo(
        sink,
        damage -> {
          throw new CopyException(
              "The store is damaged: " + damage + ". Run 'leto data check' to list all damage.");
        });
  }

  /** Reads on past damage, and describes each piece of it to the second consumer. */
  public void streamTo(Consumer<Change> sink, Consumer<String> damage) {
    new Pass(sink, damage).run();
  }

  Recovered recovered() {
    return recovered;
  }

  /** Read page by page. */
  static Stream<StoredRecord> records(StoreReader store, String space) {
    return Stream.iterate(
            store.readRecords(space, "", RECORDS_PER_PAGE).join(),
            page -> !page.isEmpty(),
            page ->
                store.readRecords(space, page.get(page.size() - 1).key(), RECORDS_PER_PAGE).join())
        .flatMap(List::stream);
  }

  /** The outbox comes last and always, since applications may add to it after recovery. */
  List<String> recordSpaces() {
    Stream<String> others =
        recovered.recordSpaces().stream().filter(space -> !space.equals(StoredRecord.OUTBOX_SPACE));
    return Stream.concat(others.sorted(), Stream.of(StoredRecord.OUTBOX_SPACE)).toList();
  }

  private final class Pass {
    private final Consumer<Change> sink;
    private final Consumer<String> damage;
    private final LongSet bodiesPassed = new LongOpenHashSet();
    private final Map<Long, Long> counted = new HashMap<>();

    Pass(Consumer<Change> sink, Consumer<String> damage) {
      this.sink = sink;
      this.damage = damage;
    }

    void run() {
      sink.accept(new Change.RaiseMark(recovered.mark()));
      recovered.addresses().stream()
          .sorted(Comparator.comparing(AddressDefinition::name))
          .forEach(address -> sink.accept(new Change.PutAddress(address)));
      queues.values().forEach(queue -> sink.accept(new Change.PutQueue(queue)));
      new LaneMerge(store, occupiedLanes())
          .streamTo(
              this::pass,
              slot -> damage.accept(describe(slot) + " has a lower id than the one before it"));
      compareWithCensus();
      for (PreparedBranch branch : recovered.prepared()) {
        branch
            .sends()
            .forEach(
                send ->
                    passLargeBody(
                        send, () -> "a message of the prepared transaction " + branch.id()));
        sink.accept(new Change.Prepare(branch));
      }
      stagedBodies.forEach(this::passStagedBody);
      for (String space : recordSpaces()) {
        records(store, space)
            .filter(record -> !record.isMoveMark())
            .forEach(record -> sink.accept(new Change.PutRecord(record)));
      }
    }

    private List<Slot> occupiedLanes() {
      List<Slot> starts = new ArrayList<>();
      for (long queueId : withSpilled ? recovered.occupiedLanes().keySet() : queues.keySet()) {
        int occupied = recovered.occupiedLanes().getOrDefault(queueId, 0);
        for (int lane = 0; lane < Slot.LANE_COUNT; lane++) {
          if ((occupied & (1 << lane)) != 0) starts.add(Slot.start(queueId, lane));
        }
      }
      return starts;
    }

    private void pass(Change.Enqueue found) {
      List<Placement> placements = new ArrayList<>(found.placements());
      if (!withSpilled) placements.removeIf(Placement::spilled);
      if (placements.isEmpty()) return;
      for (Placement placement : placements) {
        if (!placement.spilled()) counted.merge(placement.slot().queueId(), 1L, Long::sum);
      }
      passLargeBody(found.message(), () -> describe(placements.get(0).slot()));
      sink.accept(new Change.Enqueue(found.message(), placements));
    }

    /** An upload stores its chunks in order. */
    private void passStagedBody(long id) {
      for (int index = 0; ; index++) {
        Optional<byte[]> chunk = store.readChunk(id, index).join();
        if (chunk.isEmpty()) return;
        sink.accept(new Change.PutChunk(id, index, chunk.get()));
      }
    }

    private void passLargeBody(Message message, Supplier<String> owner) {
      LargeBody body = message.largeBody();
      if (body == null || !bodiesPassed.add(body.id())) return;
      long found = 0;
      for (int index = 0; index < body.chunkCount(); index++) {
        Optional<byte[]> chunk = store.readChunk(body.id(), index).join();
        if (chunk.isEmpty()) continue;
        found += chunk.get().length;
        sink.accept(new Change.PutChunk(body.id(), index, chunk.get()));
      }
      if (found != body.size()) {
        damage.accept(
            "%s has %d of the %d bytes of its large body"
                .formatted(owner.get(), found, body.size()));
      }
    }

    private void compareWithCensus() {
      Set<Long> queueIds = new TreeSet<>(census.keySet());
      queueIds.addAll(counted.keySet());
      for (long queueId : queueIds) {
        long expected = census.getOrDefault(queueId, Depth.EMPTY).count();
        long read = counted.getOrDefault(queueId, 0L);
        if (read != expected) {
          damage.accept(
              "%s counts %d messages, but %d can be read"
                  .formatted(describe(queueId), expected, read));
        }
      }
    }
  }

  private String describe(Slot slot) {
    return "the message at position " + slot.position() + " of " + describe(slot.queueId());
  }

  private String describe(long queueId) {
    QueueDefinition queue = queues.get(queueId);
    return queue == null ? "the undefined queue " + queueId : "queue '" + queue.name() + "'";
  }
}
