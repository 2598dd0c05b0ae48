package io.letomq.core.memory;

import io.letomq.core.message.Message;
import io.letomq.core.store.AddressDefinition;
import io.letomq.core.store.BranchId;
import io.letomq.core.store.Change;
import io.letomq.core.store.PreparedBranch;
import io.letomq.core.store.QueueDefinition;
import io.letomq.core.store.Recovered;
import io.letomq.core.store.StoreException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** What a {@link MemoryStore} holds. It outlives the store, so that a test can open it again. */
public final class MemoryState {
  private final AtomicBoolean inUse = new AtomicBoolean();
  private final Map<String, AddressDefinition> addresses = new TreeMap<>();
  private final Map<Long, QueueDefinition> queues = new TreeMap<>();
  private final Map<BranchId, PreparedBranch> prepared = new LinkedHashMap<>();
  final LargeBodies bodies = new LargeBodies();
  final Entries entries = new Entries(bodies);
  final Records records = new Records();
  private final Change.Target applier = new Applier();
  private long mark;
  private long preparedBytes;

  /** Takes the state for one store, and drops what does not survive a restart. */
  void acquire() {
    if (!inUse.compareAndSet(false, true)) {
      throw new StoreException(
          StoreException.Problem.IN_USE, "The store is in use. Close it first.");
    }
    entries.dropSpilled();
    bodies.dropUnreferenced();
  }

  void release() {
    inUse.set(false);
  }

  void apply(List<Change> changes) {
    for (Change change : changes) change.applyTo(applier);
    bodies.endCommit();
  }

  Recovered summary() {
    return new Recovered(
        mark,
        List.copyOf(addresses.values()),
        List.copyOf(queues.values()),
        entries.occupiedLanes(),
        List.copyOf(prepared.values()),
        records.spaces());
  }

  long heapBytes() {
    return entries.heapBytes() + bodies.heapBytes() + records.heapBytes() + preparedBytes;
  }

  private final class Applier implements Change.Target {
    @Override
    public void raiseMark(Change.RaiseMark change) {
      mark = change.mark();
    }

    @Override
    public void putAddress(Change.PutAddress change) {
      addresses.put(change.address().name(), change.address());
    }

    @Override
    public void deleteAddress(Change.DeleteAddress change) {
      addresses.remove(change.name());
    }

    @Override
    public void putQueue(Change.PutQueue change) {
      queues.put(change.queue().id(), change.queue());
    }

    @Override
    public void deleteQueue(Change.DeleteQueue change) {
      queues.remove(change.queueId());
      entries.removeQueue(change.queueId());
    }

    @Override
    public void enqueue(Change.Enqueue change) {
      entries.add(change.message(), change.placements());
    }

    @Override
    public void remove(Change.Remove change) {
      entries.remove(change.slot());
    }

    @Override
    public void setDeliveryCount(Change.SetDeliveryCount change) {
      entries.setDeliveryCount(change.slot(), change.deliveryCount());
    }

    @Override
    public void putChunk(Change.PutChunk change) {
      bodies.put(change.largeBodyId(), change.index(), change.bytes());
    }

    @Override
    public void dropChunks(Change.DropChunks change) {
      bodies.dropUnlessReferenced(change.largeBodyId());
    }

    @Override
    public void putRecord(Change.PutRecord change) {
      records.put(change.record());
    }

    @Override
    public void deleteRecord(Change.DeleteRecord change) {
      records.delete(change.space(), change.key());
    }

    @Override
    public void prepare(Change.Prepare change) {
      forget(prepared.put(change.branch().id(), change.branch()));
      for (Message send : change.branch().sends()) {
        bodies.retain(send);
        preparedBytes += send.bytes().length;
      }
    }

    @Override
    public void resolve(Change.Resolve change) {
      forget(prepared.remove(change.id()));
    }

    private void forget(@Nullable PreparedBranch branch) {
      if (branch == null) return;
      for (Message send : branch.sends()) {
        bodies.release(send);
        preparedBytes -= send.bytes().length;
      }
    }
  }
}
