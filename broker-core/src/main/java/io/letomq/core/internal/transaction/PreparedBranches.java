package io.letomq.core.internal.transaction;

import io.letomq.core.budget.MemoryUse;
import io.letomq.core.internal.commit.CommitBatcher;
import io.letomq.core.internal.intake.Admitted;
import io.letomq.core.internal.intake.BlockReason;
import io.letomq.core.internal.intake.Intake;
import io.letomq.core.internal.queue.Outcome;
import io.letomq.core.internal.queue.Queue;
import io.letomq.core.internal.queue.QueueContext;
import io.letomq.core.internal.queue.QueueEntry;
import io.letomq.core.internal.queue.UnsettledEntry;
import io.letomq.core.internal.routing.DuplicateIds;
import io.letomq.core.internal.topology.Topology;
import io.letomq.core.message.BinaryReader;
import io.letomq.core.message.BinaryWriter;
import io.letomq.core.message.Message;
import io.letomq.core.store.BranchId;
import io.letomq.core.store.Change;
import io.letomq.core.store.PreparedBranch;
import io.letomq.core.store.RecordSpaces;
import io.letomq.core.store.Recovered;
import io.letomq.core.store.Slot;
import io.letomq.core.store.StoredRecord;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The XA branches that are prepared, and those that an operator has finished. Both are in the
 * store.
 */
public final class PreparedBranches {
  private static final String HEURISTIC_SPACE = RecordSpaces.XA_HEURISTICS;

  /** Its id, its lists and its place in the table. */
  private static final int BRANCH_BYTES = 500;

  /**
   * @param kept of the acknowledged entries, those that a rollback leaves with their consumers
   */
  private record Prepared(
      PreparedBranch stored,
      List<Admitted> sends,
      List<QueueEntry> acknowledged,
      Map<QueueEntry, UnsettledEntry> kept,
      DuplicateIds.Lookup idLookup) {}

  /** An operator's decision. */
  private record Heuristic(boolean committed, @Nullable String owner) {}

  private final QueueContext context;
  private final Topology topology;
  private final Intake intake;
  private final DuplicateIds duplicateIds;
  private final CommitBatcher log;

  private final Map<BranchId, Prepared> prepared = new LinkedHashMap<>();

  private final Map<BranchId, Heuristic> heuristics = new LinkedHashMap<>();

  public PreparedBranches(
      QueueContext context, Topology topology, Intake intake, DuplicateIds duplicateIds) {
    this.context = context;
    this.topology = topology;
    this.intake = intake;
    this.duplicateIds = duplicateIds;
    this.log = context.log();
  }

  /**
   * Must finish before anything is delivered, since it hides the entries that the branches
   * acknowledged.
   */
  public CompletableFuture<Void> restore(Recovered recovered) {
    List<CompletableFuture<?>> reads = new ArrayList<>();
    for (PreparedBranch branch : recovered.prepared()) {
      List<QueueEntry> acknowledged = new ArrayList<>();
      List<Admitted> sends = branch.sends().stream().map(intake::recovered).toList();
      keep(new Prepared(branch, sends, acknowledged, Map.of(), duplicateIds.new Lookup()));
      for (Slot slot : branch.acks()) {
        Queue queue = topology.queuesById().get(slot.queueId());
        if (queue != null) reads.add(queue.recoverHeld(slot, acknowledged::add));
      }
    }
    reads.add(log.readSpace(recovered, HEURISTIC_SPACE, this::readHeuristic));

    return CompletableFuture.allOf(reads.toArray(CompletableFuture<?>[]::new));
  }

  public List<PreparedBranch> list() {
    return prepared.values().stream().map(Prepared::stored).toList();
  }

  /**
   * An operator's decision. It is remembered until the transaction manager forgets it. False if the
   * branch is not prepared.
   */
  public boolean resolveByHand(BranchId id, boolean commit, String user) {
    String owner = ownerOf(id);
    if (!resolve(id, commit, user)) return false;
    heuristics.put(id, new Heuristic(commit, owner));

    byte[] value = new BinaryWriter(1).flag(commit).value(owner).toByteArray();
    log.add(new Change.PutRecord(HEURISTIC_SPACE, id.toString(), value));
    return true;
  }

  /**
   * Why committing the branch must wait. Its room was promised at prepare, so only transformers and
   * its duplicate ids can hold it up.
   */
  public BlockReason blockReason(BranchId id) {
    Prepared branch = prepared.get(id);
    if (branch == null) return BlockReason.NONE;
    if (!intake.isTransformed(branch.sends())) return BlockReason.TRANSFORMING;
    boolean atHand = branch.idLookup().isAtHand(branch.stored().sends());
    return atHand ? BlockReason.NONE : BlockReason.READING_IDS;
  }

  /** Completes on the loop once no transformer holds up a commit of the branch. */
  public CompletableFuture<Boolean> transformed(BranchId id) {
    CompletableFuture<Boolean> done = new CompletableFuture<>();
    Prepared branch = prepared.get(id);
    intake.whenTransformed(branch == null ? List.of() : branch.sends(), () -> done.complete(true));
    return done;
  }

  List<BranchId> ids() {
    return Stream.concat(prepared.keySet().stream(), heuristics.keySet().stream()).toList();
  }

  boolean isPrepared(BranchId id) {
    return prepared.containsKey(id);
  }

  @Nullable Boolean heuristicOutcome(BranchId id) {
    Heuristic decision = heuristics.get(id);
    return decision == null ? null : decision.committed();
  }

  @Nullable String ownerOf(BranchId id) {
    Prepared branch = prepared.get(id);
    if (branch != null) return branch.stored().owner();
    Heuristic decision = heuristics.get(id);
    return decision == null ? null : decision.owner();
  }

  void prepare(BranchId id, PendingTransaction work, String owner) {
    work.checkCommittable();
    List<QueueEntry> acknowledged = work.acknowledged();
    List<Slot> slots =
        acknowledged.stream().filter(QueueEntry::isDurable).map(QueueEntry::slot).toList();
    List<Message> sends =
        work.messages().stream()
            .map(message -> message.withIdentity(context.ids().next(), context.loop().nowMs()))
            .toList();
    PreparedBranch branch = new PreparedBranch(id, context.loop().nowMs(), sends, slots, owner);
    List<Admitted> admitted = List.copyOf(work.sends);
    Map<QueueEntry, UnsettledEntry> kept = new HashMap<>(0);
    for (UnsettledEntry claim : work.acks) {
      if (claim.isKeptOnRollback()) kept.put(claim.entry(), claim);
    }
    work.finish();
    keep(new Prepared(branch, admitted, acknowledged, kept, duplicateIds.new Lookup()));
    log.add(new Change.Prepare(branch));
  }

  boolean resolve(BranchId id, boolean commit, String user) {
    Prepared branch = prepared.remove(id);
    if (branch == null) return false;
    context.budget().charge(MemoryUse.TRANSACTIONS, -bytesOf(branch));
    if (commit) branch.sends().forEach(intake::route);
    branch.idLookup().close();
    for (QueueEntry entry : branch.acknowledged()) {
      UnsettledEntry claim = branch.kept().get(entry);
      if (commit) entry.queue().remove(entry, Outcome.ACKNOWLEDGED, user);
      else if (claim == null || !claim.returnToConsumer()) entry.queue().fail(entry);
    }
    log.add(new Change.Resolve(id));
    return true;
  }

  boolean forget(BranchId id) {
    if (heuristics.remove(id) == null) return false;

    log.add(new Change.DeleteRecord(HEURISTIC_SPACE, id.toString()));
    return true;
  }

  private void readHeuristic(StoredRecord record) {
    BinaryReader in = new BinaryReader(record.value());
    // What release 0.1 wrote ends before the owner.
    heuristics.put(
        BranchId.parse(record.key()),
        new Heuristic(in.flag(), in.hasRemaining() ? in.optionalText() : null));
  }

  private void keep(Prepared branch) {
    prepared.put(branch.stored().id(), branch);
    context.budget().charge(MemoryUse.TRANSACTIONS, bytesOf(branch));
  }

  private static long bytesOf(Prepared branch) {
    return BRANCH_BYTES
        + (long) PendingTransaction.ACK_BYTES * branch.stored().acks().size()
        + branch.stored().sends().stream().mapToLong(QueueEntry::footprint).sum();
  }
}
