package io.letomq.jdbc.internal.write;

import io.letomq.core.message.LargeBody;
import io.letomq.core.message.Message;
import io.letomq.core.settings.QueueSettings;
import io.letomq.core.store.Change;
import io.letomq.core.store.Placement;
import io.letomq.core.store.QueueDefinition;
import io.letomq.core.store.Slot;
import io.letomq.core.store.StoreException;
import io.letomq.jdbc.internal.database.SqlSafe;
import io.letomq.jdbc.internal.lease.LeaseTerm;
import io.letomq.jdbc.internal.lease.Tallies;
import io.letomq.jdbc.internal.lease.Tally;
import io.letomq.jdbc.spi.Rows;
import io.letomq.jdbc.spi.Writes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Commits that share one transaction, folded into their net effect as they arrive. */
public final class CommitGroup implements Change.Target {
  /** Counted for each change besides its bytes, so that a group of tiny ones has a bound too. */
  private static final int CHANGE_BYTES = 128;

  private final LeaseTerm term;
  private final BranchRows branches;
  private final List<CompletableFuture<Void>> waiting = new ArrayList<>();
  private final MessageRows messages;
  private final KeyedRows keyed = new KeyedRows();
  private final Set<Slot> removed = new HashSet<>();
  private final Map<Slot, Integer> counts = new HashMap<>();
  private final List<Writes.Run> swept = new ArrayList<>();
  private final List<Long> unpacks = new ArrayList<>();
  private final Set<Long> unstaged = new HashSet<>();
  private long bytes;
  private boolean hasChanges;
  private boolean spoiled;
  private @Nullable Writes writes;

  public CommitGroup(LeaseTerm term, BranchRows branches) {
    this.branches = branches;
    this.term = term;
    messages = new MessageRows(term);
  }

  long bytes() {
    return bytes;
  }

  int removalCount() {
    return removed.size();
  }

  boolean hasChanges() {
    return hasChanges;
  }

  /** If the changes fail, the group holds part of a commit, and can never be sent. */
  void add(Consumer<CommitGroup> changes, CompletableFuture<Void> durable) {
    waiting.add(durable);
    boolean wasSpoiled = spoiled;
    spoiled = true;
    changes.accept(this);
    spoiled = wasSpoiled;
  }

  public void apply(List<Change> changes) {
    hasChanges = true;
    bytes += (long) CHANGE_BYTES * changes.size();
    for (Change change : changes) change.applyTo(this);
  }

  void complete() {
    if (!unstaged.isEmpty()) term.stagedBodies().removeAll(unstaged);
    for (CompletableFuture<Void> future : waiting) future.complete(null);
  }

  void fail(StoreException cause) {
    for (CompletableFuture<Void> future : waiting) future.completeExceptionally(cause);
  }

  /** The first call settles them, so that every copy that is sent is the same. */
  public Writes writes() {
    if (writes != null) return writes;
    if (spoiled) throw new IllegalStateException("a commit could not be encoded");
    List<Rows<?>> deletes = new ArrayList<>();
    List<Rows<?>> inserts = new ArrayList<>();
    keyed.addTo(deletes, inserts);
    messages.addTo(inserts);
    List<Writes.Recount> recounts = new ArrayList<>();
    counts.forEach(
        (slot, count) -> {
          for (long spillEpoch : term.spillEpochsOf(slot.queueId()))
            recounts.add(new Writes.Recount(spillEpoch, slot, count));
        });
    writes = new Writes(deletes, inserts, recounts, removals(), unpacks);
    return writes;
  }

  private List<Writes.Run> removals() {
    List<Writes.Run> runs = new ArrayList<>(swept);
    Slot[] slots = removed.toArray(Slot[]::new);
    Arrays.sort(slots);
    for (int first = 0, last = 0; first < slots.length; first = ++last) {
      while (last + 1 < slots.length && areNeighbours(slots[last], slots[last + 1])) last++;
      for (long spillEpoch : term.spillEpochsOf(slots[first].queueId())) {
        runs.add(new Writes.Run(spillEpoch, slots[first], slots[last].position()));
      }
    }
    return runs;
  }

  static boolean areNeighbours(Slot slot, Slot next) {
    return next.position() == slot.position() + 1
        && next.queueId() == slot.queueId()
        && next.lane() == slot.lane()
        && next.dueMs() == slot.dueMs();
  }

  public void sweep(List<Writes.Run> runs) {
    swept.addAll(runs);
  }

  public void unpack(List<Long> packIds) {
    unpacks.addAll(packIds);
  }

  public void tally(Tallies.Lane lane, List<Tally> counted) {
    for (Tally tally : counted) {
      if (term.tallies().accept(lane, tally)) keyed.put(StoreTables.TALLIES, tally);
    }
  }

  private void untally(@Nullable Tally tally) {
    if (tally != null) keyed.delete(StoreTables.TALLIES, StoreTables.TALLIES.keyOf().apply(tally));
  }

  public void sweepChunks(long largeBodyId, List<Integer> indexes) {
    for (int index : indexes)
      keyed.delete(StoreTables.CHUNKS, new StoreTables.ChunkKey(largeBodyId, index));
  }

  public void forgetDroppedQueue(long queueId) {
    keyed.delete(StoreTables.DROPPED_QUEUES, queueId);
  }

  @Override
  public void raiseMark(Change.RaiseMark change) {
    keyed.put(StoreTables.MARK, change.mark());
  }

  @Override
  public void putAddress(Change.PutAddress change) {
    keyed.put(StoreTables.ADDRESSES, change.address());
  }

  @Override
  public void deleteAddress(Change.DeleteAddress change) {
    keyed.delete(StoreTables.ADDRESSES, SqlSafe.text(change.name()));
  }

  @Override
  public void putQueue(Change.PutQueue change) {
    QueueDefinition queue = change.queue();
    keyed.put(StoreTables.QUEUES, queue);
    if (!term.hasReceive()) return;
    if (QueueSettings.hasSqlConsumers(queue.settings())) keyed.put(StoreTables.SQL_QUEUES, queue);
    else keyed.delete(StoreTables.SQL_QUEUES, queue.id());
  }

  /** Only marks the queue, since it may hold millions. The cleaner deletes them. */
  @Override
  public void deleteQueue(Change.DeleteQueue change) {
    keyed.delete(StoreTables.QUEUES, change.queueId());
    keyed.put(StoreTables.DROPPED_QUEUES, change.queueId());
    if (term.hasReceive()) keyed.delete(StoreTables.SQL_QUEUES, change.queueId());
    term.tallies().deleteQueue(change.queueId()).forEach(this::untally);
  }

  @Override
  public void enqueue(Change.Enqueue change) {
    Message message = change.message();
    for (Placement placement : change.placements()) {
      if (placement.spilled()) term.spillingQueues().add(placement.slot().queueId());
      untally(term.tallies().change(placement.slot(), 1));

      // These are applied after the inserts, and must not reach an entry that came later than they
      // did.
      if (!removed.isEmpty()) removed.remove(placement.slot());
      if (!counts.isEmpty()) counts.remove(placement.slot());
    }
    messages.add(message, change.placements());
    bytes += message.bytes().length + (long) CHANGE_BYTES * change.placements().size();
    publish(message);
  }

  @Override
  public void remove(Change.Remove change) {
    removed.add(change.slot());
    untally(term.tallies().change(change.slot(), -1));
  }

  @Override
  public void setDeliveryCount(Change.SetDeliveryCount change) {
    counts.put(change.slot(), change.deliveryCount());
  }

  @Override
  public void putChunk(Change.PutChunk change) {
    term.stagedBodies().add(change.largeBodyId());
    unstaged.remove(change.largeBodyId());
    keyed.put(StoreTables.CHUNKS, change);
    bytes += change.bytes().length;
  }

  @Override
  public void dropChunks(Change.DropChunks change) {
    unstaged.add(change.largeBodyId());
  }

  @Override
  public void putRecord(Change.PutRecord change) {
    RecordRows.put(change.record(), term, keyed);
    bytes += change.record().value().length;
  }

  @Override
  public void deleteRecord(Change.DeleteRecord change) {
    RecordRows.delete(change.space(), change.key(), term, keyed);
  }

  @Override
  public void prepare(Change.Prepare change) {
    bytes += branches.insert(change.branch(), keyed);
    change.branch().sends().forEach(this::publish);
  }

  @Override
  public void resolve(Change.Resolve change) {
    branches.delete(change.id(), keyed);
  }

  private void publish(Message message) {
    LargeBody large = message.largeBody();
    if (large != null) unstaged.add(large.id());
  }
}
