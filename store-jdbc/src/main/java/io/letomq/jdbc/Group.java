package io.letomq.jdbc;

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

import io.letomq.core.message.LargeBody;
import io.letomq.core.message.Message;
import io.letomq.core.message.RoutingType;
import io.letomq.core.store.AddressDefinition;
import io.letomq.core.store.Change;
import io.letomq.core.store.Placement;
import io.letomq.core.store.PreparedBranch;
import io.letomq.core.store.QueueDefinition;
import io.letomq.core.store.Slot;
import io.letomq.core.store.StoreException;
import io.letomq.core.store.StoredRecord;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jooq.Table;
import org.jspecify.annotations.Nullable;

/** Commits that share one transaction, folded into their net effect as they arrive. */
final class Group implements Change.Target {
  /** Counted for each change besides its bytes, so that a group of tiny ones has a bound too. */
  private static final int CHANGE_BYTES = 128;

  private final Tenure tenure;
  private final List<CompletableFuture<Void>> waiting = new ArrayList<>();
  private final MessageRows messages = new MessageRows();
  private final KeyedRows keyed = new KeyedRows();
  private final Set<Slot> removed = new HashSet<>();
  private final Map<Slot, Integer> counts = new HashMap<>();
  private final List<Writes.Run> swept = new ArrayList<>();
  private final Set<Long> unstaged = new HashSet<>();
  private long bytes;
  private boolean spoiled;

  Group(Tenure tenure) {
    this.tenure = tenure;
  }

  long bytes() {
    return bytes;
  }

  int commitCount() {
    return waiting.size();
  }

  int removalCount() {
    return removed.size();
  }

  CompletableFuture<Void> newFuture() {
    CompletableFuture<Void> future = new CompletableFuture<>();
    waiting.add(future);
    return future;
  }

  void apply(List<Change> changes) {
    bytes += (long) CHANGE_BYTES * changes.size();
    for (Change change : changes) change.applyTo(this);
  }

  void complete() {
    if (!unstaged.isEmpty()) tenure.stagedBodies().removeAll(unstaged);
    for (CompletableFuture<Void> future : waiting) future.complete(null);
  }

  void fail(StoreException cause) {
    for (CompletableFuture<Void> future : waiting) future.completeExceptionally(cause);
  }

  /** Marks a group that holds only part of a commit. */
  void spoil() {
    spoiled = true;
  }

  Writes writes() {
    if (spoiled) throw new IllegalStateException("a commit could not be encoded");
    List<Rows> deletes = new ArrayList<>();
    List<Rows> inserts = new ArrayList<>();
    keyed.addTo(deletes, inserts);
    if (!messages.shared.values().isEmpty()) inserts.add(messages.shared);
    if (!messages.entries.values().isEmpty()) inserts.add(messages.entries);
    List<Writes.Recount> recounts = new ArrayList<>();
    counts.forEach(
        (slot, count) -> {
          for (long spillEpoch : tenure.spillEpochsOf(slot.queueId()))
            recounts.add(new Writes.Recount(spillEpoch, slot, count));
        });
    return new Writes(deletes, inserts, recounts, removals());
  }

  private List<Writes.Run> removals() {
    List<Writes.Run> runs = new ArrayList<>(swept);
    Slot[] slots = removed.toArray(Slot[]::new);
    Arrays.sort(slots);
    for (int first = 0, last = 0; first < slots.length; first = ++last) {
      while (last + 1 < slots.length && areNeighbours(slots[last], slots[last + 1])) last++;
      for (long spillEpoch : tenure.spillEpochsOf(slots[first].queueId())) {
        runs.add(new Writes.Run(spillEpoch, slots[first], slots[last].position()));
      }
    }
    return runs;
  }

  private static boolean areNeighbours(Slot slot, Slot next) {
    return next.position() == slot.position() + 1
        && next.queueId() == slot.queueId()
        && next.lane() == slot.lane()
        && next.dueMs() == slot.dueMs();
  }

  void sweep(List<Writes.Run> runs) {
    swept.addAll(runs);
  }

  void sweepChunks(long largeBodyId, List<Integer> indexes) {
    for (int index : indexes) keyed.delete(STORE_CHUNKS, largeBodyId, index);
  }

  void forgetDroppedQueue(long queueId) {
    keyed.delete(STORE_DROPPED_QUEUES, queueId);
  }

  @Override
  public void raiseMark(Change.RaiseMark change) {
    keyed.put(STORE_MARK, 1, 0, change.mark());
  }

  @Override
  public void putAddress(Change.PutAddress change) {
    AddressDefinition address = change.address();
    Set<RoutingType> types = address.routingTypes();
    keyed.put(
        STORE_ADDRESSES,
        1,
        SqlSafe.text(address.name()),
        types.contains(RoutingType.ANYCAST),
        types.contains(RoutingType.MULTICAST),
        address.origin().name());
  }

  @Override
  public void deleteAddress(Change.DeleteAddress change) {
    keyed.delete(STORE_ADDRESSES, SqlSafe.text(change.name()));
  }

  @Override
  public void putQueue(Change.PutQueue change) {
    QueueDefinition queue = change.queue();
    String filter = queue.filter();
    keyed.put(
        STORE_QUEUES,
        1,
        queue.id(),
        SqlSafe.text(queue.name()),
        SqlSafe.text(queue.address()),
        queue.routingType().name(),
        filter == null ? null : SqlSafe.text(filter),
        queue.origin().name(),
        Blobs.details(queue));
  }

  /** Only marks the queue, since it may hold millions. The {@link Sweeper} deletes them. */
  @Override
  public void deleteQueue(Change.DeleteQueue change) {
    keyed.delete(STORE_QUEUES, change.queueId());
    keyed.put(STORE_DROPPED_QUEUES, 1, change.queueId());
  }

  @Override
  public void enqueue(Change.Enqueue change) {
    Message message = change.message();
    for (Placement placement : change.placements()) {
      if (placement.spilled()) tenure.spillingQueues().add(placement.slot().queueId());
      // These are applied after the inserts, and must not reach an entry that came later than they
      // did.
      if (!removed.isEmpty()) removed.remove(placement.slot());
      if (!counts.isEmpty()) counts.remove(placement.slot());
    }
    messages.add(message, change.placements(), tenure.epoch());
    bytes += message.bytes().length + (long) CHANGE_BYTES * change.placements().size();
    publish(message);
  }

  @Override
  public void remove(Change.Remove change) {
    removed.add(change.slot());
  }

  @Override
  public void setDeliveryCount(Change.SetDeliveryCount change) {
    counts.put(change.slot(), change.deliveryCount());
  }

  @Override
  public void putChunk(Change.PutChunk change) {
    tenure.stagedBodies().add(change.largeBodyId());
    unstaged.remove(change.largeBodyId());
    keyed.put(STORE_CHUNKS, 2, change.largeBodyId(), change.index(), change.bytes());
    bytes += change.bytes().length;
  }

  @Override
  public void dropChunks(Change.DropChunks change) {
    unstaged.add(change.largeBodyId());
  }

  @Override
  public void putRecord(Change.PutRecord change) {
    StoredRecord record = change.record();
    keyed.put(
        STORE_RECORDS,
        2,
        SqlSafe.text(record.space()),
        record.key().getBytes(UTF_8),
        record.value());
    bytes += record.value().length;
    if (SendGate.isClosedBy(record.space(), record.key())) SendGate.close(keyed);
  }

  @Override
  public void deleteRecord(Change.DeleteRecord change) {
    keyed.delete(STORE_RECORDS, SqlSafe.text(change.space()), change.key().getBytes(UTF_8));
    if (change.space().equals(StoredRecord.OUTBOX_SPACE))
      OutboxRows.idOf(change.key()).ifPresent(id -> keyed.delete(STORE_OUTBOX, id));
    if (SendGate.isClosedBy(change.space(), change.key())) SendGate.open(keyed);
  }

  @Override
  public void prepare(Change.Prepare change) {
    PreparedBranch branch = change.branch();
    String xid = branch.id().toString();
    byte[] content = Blobs.content(branch);
    keyed.put(
        STORE_BRANCHES,
        1,
        xid,
        branch.preparedAtMs(),
        branch.sends().size(),
        branch.acks().size(),
        content);
    bytes += content.length;

    List<@Nullable Object[]> acks = new ArrayList<>();
    for (Slot slot : branch.acks()) acks.add(new Object[] {xid, slot.queueId(), slot.position()});
    keyed.replace(STORE_BRANCH_ACKS, new Object[] {xid}, acks);

    List<@Nullable Object[]> bodies = new ArrayList<>();
    for (Message send : branch.sends()) {
      LargeBody large = send.largeBody();
      if (large != null) bodies.add(new Object[] {xid, large.id()});
      publish(send);
    }
    keyed.replace(STORE_BRANCH_BODIES, new Object[] {xid}, bodies);
  }

  @Override
  public void resolve(Change.Resolve change) {
    for (Table<?> table : List.of(STORE_BRANCHES, STORE_BRANCH_ACKS, STORE_BRANCH_BODIES))
      keyed.delete(table, change.id().toString());
  }

  private void publish(Message message) {
    LargeBody large = message.largeBody();
    if (large != null) unstaged.add(large.id());
  }
}
