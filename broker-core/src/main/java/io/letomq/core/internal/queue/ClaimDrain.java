package io.letomq.core.internal.queue;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.letomq.core.internal.commit.CommitBatcher;
import io.letomq.core.internal.commit.Ids;
import io.letomq.core.loop.Loop;
import io.letomq.core.store.Change;
import io.letomq.core.store.Claim;
import io.letomq.core.store.Receipt;
import io.letomq.core.store.RecordSpaces;
import io.letomq.core.store.Slot;
import io.letomq.core.store.StoredRecord;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Removes the messages that applications have consumed in SQL. A claim is deleted with its entry or
 * after it, never before, so that no second claim can succeed.
 */
public final class ClaimDrain {
  private static final int PAGE = 5000;

  /** From one read to the next, so that a stream comes in batches. */
  private static final long PACE_MS = 100;

  /** Paged entries that are at most this far apart are read together. */
  private static final int GAP = 16;

  private static final int READS_AT_ONCE = 4;

  private final Loop loop;
  private final CommitBatcher log;
  private final Ids ids;
  private final Receipts receipts;
  private final LongFunction<@Nullable Queue> queues;

  /** Completes with the first pass that begins from now on. */
  private @Nullable CompletableFuture<Boolean> asked;

  private @Nullable Round round;
  private boolean draining;

  public ClaimDrain(
      Loop loop,
      CommitBatcher log,
      Ids ids,
      Receipts receipts,
      LongFunction<@Nullable Queue> queues) {
    this.loop = loop;
    this.log = log;
    this.ids = ids;
    this.receipts = receipts;
    this.queues = queues;
  }

  /** Completes, on the loop, once the claims that are committed now have been carried out. */
  public CompletableFuture<?> drain() {
    if (asked == null) asked = new CompletableFuture<>();
    if (!draining) loop.execute(this::beginPass);
    draining = true;
    return asked;
  }

  /** A delay has given an entry a new slot, which a claim that has been read does not know. */
  void moved(QueueEntry entry) {
    if (round != null) round.moved.add(entry.receipt());
  }

  private void beginPass() {
    CompletableFuture<Boolean> pass = asked == null ? new CompletableFuture<>() : asked;
    asked = null;
    new Round(pass).read();
  }

  /** A claim, and the queue and slot that it names. */
  private record ClaimedSlot(Queue queue, Claim claim, Slot slot) {
    Lane lane() {
      return queue.lane(slot.lane());
    }

    boolean isCloseBefore(ClaimedSlot next) {
      return next.queue == queue
          && next.slot.lane() == slot.lane()
          && next.slot.dueMs() == slot.dueMs()
          && next.slot.position() - slot.position() <= GAP;
    }
  }

  /** One page of claims. */
  private final class Round {
    final Set<Receipt> moved = new HashSet<>();
    private final CompletableFuture<Boolean> pass;
    private final long beganNanos = loop.nanoTime();
    private final Set<Receipt> removed = new HashSet<>();

    /** Entries that only the store may have, as runs of near neighbours. */
    private final ArrayDeque<ArrayDeque<ClaimedSlot>> paged = new ArrayDeque<>();

    private List<Claim> claims = List.of();
    private int readers = READS_AT_ONCE;

    Round(CompletableFuture<Boolean> pass) {
      this.pass = pass;
    }

    void read() {
      round = this;
      // SQL shows an entry a moment before the loop hears that its commit is durable.
      Consumer<List<StoredRecord>> takeLater = page -> log.afterDurable(() -> take(page));
      log.afterDurable(() -> log.await(log.store().readClaims(PAGE), takeLater));
    }

    private void take(List<StoredRecord> page) {
      claims = page.stream().map(Claim::of).toList();
      for (ClaimedSlot target : targets()) {
        if (removeIfResident(target) || !target.lane().mayBePaged(target.slot.position())) continue;
        if (paged.isEmpty() || !paged.getLast().getLast().isCloseBefore(target))
          paged.add(new ArrayDeque<>());
        paged.getLast().add(target);
      }
      for (int i = 0; i < READS_AT_ONCE; i++) readNextRun();
    }

    /** In the order of their slots. */
    private Iterable<ClaimedSlot> targets() {
      Map<Slot, ClaimedSlot> targets = new TreeMap<>();
      for (Claim claim : claims) {
        for (long id = claim.receipt().queueKey(); id <= ids.mark(); id += Receipt.QUEUE_KEYS) {
          Queue queue = queues.apply(id);
          Slot slot = claim.slot(id);
          if (queue != null) targets.put(slot, new ClaimedSlot(queue, claim, slot));
        }
      }
      return targets.values();
    }

    private void readNextRun() {
      ArrayDeque<ClaimedSlot> run = paged.poll();
      if (run != null) readRun(run);
      else if (--readers == 0) finish();
    }

    private void readRun(ArrayDeque<ClaimedSlot> run) {
      Slot first = run.getFirst().slot;
      long span = run.getLast().slot.position() - first.position() + 1;
      int count = (int) Math.min(span, Lane.PAGE_ENTRIES);
      run.getFirst().lane().peek(first.shifted(-1), count, 0, stretch -> removeFrom(run, stretch));
    }

    private void removeFrom(ArrayDeque<ClaimedSlot> run, PageReader.Stretch<QueueEntry> stretch) {
      Map<Slot, QueueEntry> found = new TreeMap<>();
      for (QueueEntry entry : stretch.entries()) found.put(entry.slot, entry);
      while (!run.isEmpty()
          && (stretch.end() || run.getFirst().slot.compareTo(stretch.through()) <= 0)) {
        ClaimedSlot target = run.remove();
        if (!removeIfResident(target)) remove(target, found.get(target.slot));
      }
      loop.execute(run.isEmpty() ? this::readNextRun : () -> readRun(run));
    }

    private void finish() {
      round = null;
      // A store may keep neighbouring claims as one, so none goes while an entry has slipped away.
      moved.removeAll(removed);
      boolean slipped = claims.stream().anyMatch(claim -> moved.contains(claim.receipt()));
      if (!slipped) claims.forEach(claim -> delete(claim.receipt()));
      if (slipped || claims.size() >= PAGE) {
        new Round(pass).read();
        return;
      }
      pass.complete(true);
      long sinceMs = NANOSECONDS.toMillis(loop.nanoTime() - beganNanos);
      if (!claims.isEmpty())
        loop.schedule(ClaimDrain.this::beginPass, Math.max(0, PACE_MS - sinceMs));
      else if (asked != null) beginPass();
      else draining = false;
    }

    private void delete(Receipt receipt) {
      if (!removed.contains(receipt)) receipts.claimedLate(receipt);
      log.add(new Change.DeleteRecord(RecordSpaces.CLAIMS, receipt.key()));
    }

    private boolean removeIfResident(ClaimedSlot target) {
      return remove(target, target.lane().residentAt(target.slot.position()));
    }

    private boolean remove(ClaimedSlot target, @Nullable QueueEntry entry) {
      Claim claim = target.claim;
      if (entry == null || !entry.receipt().equals(claim.receipt())) return false;
      if (target.queue.removeClaimed(entry, claim.user())) removed.add(claim.receipt());
      return true;
    }
  }
}
