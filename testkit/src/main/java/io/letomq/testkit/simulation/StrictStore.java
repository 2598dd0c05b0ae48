package io.letomq.testkit.simulation;

import io.letomq.core.message.LargeBody;
import io.letomq.core.store.BranchId;
import io.letomq.core.store.Change;
import io.letomq.core.store.Depth;
import io.letomq.core.store.Entry;
import io.letomq.core.store.Page;
import io.letomq.core.store.Placement;
import io.letomq.core.store.QueueDefinition;
import io.letomq.core.store.Recovered;
import io.letomq.core.store.Slot;
import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoreSnapshot;
import io.letomq.core.store.StoredRecord;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;

/**
 * Passes everything on to a store, and holds the engine to the rules of the SPI, on which other
 * stores rely more.
 */
final class StrictStore implements StorageManager {
  private final StorageManager store;
  private final Recovered recovered;
  private final Set<Long> largeBodyIds;
  private final java.util.function.Consumer<String> complain;
  private final Set<Long> messageIds = new HashSet<>();
  private final Map<Slot, Long> lastPositions = new HashMap<>();
  private final Set<Long> queueIds = new HashSet<>();
  private final Set<BranchId> branchIds = new HashSet<>();
  private long mark;

  /** The id of every large body that it sees is added to the set. */
  StrictStore(
      StorageManager store, Set<Long> largeBodyIds, java.util.function.Consumer<String> complain) {
    this.store = store;
    this.largeBodyIds = largeBodyIds;
    this.complain = complain;
    recovered = store.recover();
    mark = recovered.mark();
    recovered.prepared().forEach(branch -> branchIds.add(branch.id()));

    for (QueueDefinition queue : recovered.queues()) {
      queueIds.add(queue.id());
      for (int lane = 0; lane < Slot.SCHEDULED_LANE; lane++)
        lastPositions.put(Slot.start(queue.id(), lane), mark);
    }
  }

  /** Every stored entry, by the name of its queue. Reads must be answered at once. */
  Map<String, List<Entry>> entriesByQueue() {
    Map<String, List<Entry>> byQueue = new TreeMap<>();
    for (QueueDefinition queue : recovered.queues()) {
      List<Entry> entries = new ArrayList<>();
      for (int lane = 0; lane < Slot.LANE_COUNT; lane++)
        entries.addAll(
            read(Page.after(Slot.start(queue.id(), lane), Integer.MAX_VALUE, Long.MAX_VALUE))
                .join());
      for (Entry entry : entries) {
        LargeBody body = entry.message().largeBody();
        if (body != null && readChunk(body.id(), body.chunkCount() - 1).join().isEmpty())
          complain.accept("the large body of " + entry + " is lost");
      }
      byQueue.put(queue.name(), entries);
    }
    return byQueue;
  }

  @Override
  public CompletableFuture<Void> commit(List<Change> changes) {
    for (Change change : changes) {
      if (change instanceof Change.RaiseMark raise) mark = raise.mark();
    }
    for (Change change : changes) {
      if (change instanceof Change.PutQueue put) queueIds.add(requireFresh(put.queue().id()));
      if (change instanceof Change.DeleteQueue delete) queueIds.remove(delete.queueId());
      if (change instanceof Change.PutChunk chunk)
        largeBodyIds.add(requireFresh(chunk.largeBodyId()));
      if (change instanceof Change.Enqueue enqueue) check(enqueue);
      if (change instanceof Change.Resolve resolve) branchIds.remove(resolve.id());
      if (change instanceof Change.Prepare prepare && !branchIds.add(prepare.branch().id()))
        complain.accept("the branch " + prepare.branch().id() + " is prepared twice");
    }
    return store.commit(changes);
  }

  private long requireFresh(long id) {
    if (id > mark) complain.accept("the id or position " + id + " is above the mark " + mark);
    return id;
  }

  private void check(Change.Enqueue enqueue) {
    long id = requireFresh(enqueue.message().id());
    if (!messageIds.add(id)) complain.accept("the message id " + id + " is enqueued twice");
    for (Placement placement : enqueue.placements()) {
      Slot slot = placement.slot();
      requireFresh(slot.position());
      if (!placement.spilled() && !queueIds.contains(slot.queueId()))
        complain.accept(slot + " is in a queue that is not stored");
      if ((slot.lane() == Slot.SCHEDULED_LANE) != (slot.dueMs() != 0))
        complain.accept(slot + " has the wrong due time for its lane");
      if (slot.lane() == Slot.SCHEDULED_LANE) continue;
      Long last = lastPositions.put(Slot.start(slot.queueId(), slot.lane()), slot.position());
      if (last != null && slot.position() <= last)
        complain.accept(slot + " is not behind all earlier entries of its lane");
    }
  }

  @Override
  public Recovered recover() {
    return recovered;
  }

  @Override
  public CompletableFuture<Map<Long, Depth>> census() {
    return store.census();
  }

  @Override
  public CompletableFuture<List<Entry>> read(Page page) {
    return store.read(page);
  }

  @Override
  public CompletableFuture<Optional<byte[]>> readChunk(long largeBodyId, int index) {
    return store.readChunk(largeBodyId, index);
  }

  @Override
  public CompletableFuture<List<StoredRecord>> readRecords(
      String space, String afterKey, int maxCount) {
    return store.readRecords(space, afterKey, maxCount);
  }

  @Override
  public CompletableFuture<StoreSnapshot> snapshot() {
    return store.snapshot();
  }

  @Override
  public void close() {
    store.close();
  }
}
