package io.letomq.core.internal.history;

import io.letomq.core.budget.MemoryBudget;
import io.letomq.core.budget.MemoryUse;
import io.letomq.core.internal.commit.CommitBatcher;
import io.letomq.core.internal.commit.LateChanges;
import io.letomq.core.message.Message;
import io.letomq.core.store.Change;
import io.letomq.core.store.Entry;
import io.letomq.core.store.Page;
import io.letomq.core.store.Slot;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Consumer;

/**
 * The copies of one commit, from the first whose message is not in memory. Their entries are still
 * in the store while the commit waits, and are read from there.
 *
 * <p>A transaction may acknowledge more than memory holds. What does not fit into the commit is
 * staged ahead of it, in segments that only the commit makes visible and that recovery drops.
 */
final class LateCopies implements LateChanges {

  private static final long LARGEST_SLICE_BYTES = 4 << 20;
  private static final int PAGE_ENTRIES = 1000;

  private final CommitBatcher log;
  private final MemoryBudget budget;
  private final long sliceBytes;
  private final List<HistoryCopy> inCommit = new ArrayList<>();
  private final ArrayDeque<HistoryCopy> staged = new ArrayDeque<>();
  private final Set<HistorySegment> stagedSegments = new LinkedHashSet<>();
  private final List<Change> stagedDefinitions = new ArrayList<>();
  private long inCommitBytes;
  private long mark;

  LateCopies(CommitBatcher log, MemoryBudget budget) {
    this.log = log;
    this.budget = budget;
    sliceBytes = Math.min(LARGEST_SLICE_BYTES, budget.shareBytes(MemoryUse.COMMITS) + 1);
  }

  /** Whether the next copy may go into a segment that was begun earlier. */
  boolean mayAddTo(HistorySegment segment) {
    return !isStaging() || stagedSegments.contains(segment);
  }

  /**
   * @param coveringMark no id or position so far is higher
   */
  void add(HistoryCopy copy, HistorySegment segment, long coveringMark) {
    if (!isStaging()) {
      inCommit.add(copy);
      inCommitBytes += weight(copy);
      return;
    }
    if (stagedSegments.add(segment))
      stagedDefinitions.add(new Change.PutQueue(segment.stagedDefinition()));
    staged.add(copy);
    mark = coveringMark;
  }

  @Override
  public void supply(Consumer<List<Change>> then) {
    // No staged slice is much larger than this one.
    budget.charge(MemoryUse.READS, inCommitBytes);
    Runnable finish =
        () ->
            encode(
                inCommit,
                changes -> {
                  budget.charge(MemoryUse.READS, -inCommitBytes);
                  then.accept(changes);
                });
    if (staged.isEmpty()) {
      finish.run();
      return;
    }
    stagedDefinitions.add(0, new Change.RaiseMark(mark));
    log.await(log.store().commit(stagedDefinitions), done -> stage(finish));
  }

  private boolean isStaging() {
    return inCommitBytes >= sliceBytes;
  }

  private void stage(Runnable finish) {
    List<HistoryCopy> slice = new ArrayList<>();
    for (long bytes = 0; bytes < sliceBytes && !staged.isEmpty(); ) {
      bytes += weight(staged.element());
      slice.add(staged.remove());
    }
    if (slice.isEmpty()) finish.run();
    else encode(slice, changes -> log.await(log.store().commit(changes), done -> stage(finish)));
  }

  private void encode(List<HistoryCopy> copies, Consumer<List<Change>> then) {
    TreeSet<Slot> wanted = new TreeSet<>();
    for (HistoryCopy copy : copies) {
      if (copy.removed().message() == null) wanted.add(copy.removed().slot());
    }
    Map<Slot, Entry> found = new HashMap<>();
    read(
        wanted,
        found,
        () -> {
          List<Change> changes = new ArrayList<>(copies.size());
          for (HistoryCopy copy : copies) {
            Message atHand = copy.removed().message();
            Entry stored = found.get(copy.removed().slot());
            if (atHand != null) changes.add(copy.enqueue(atHand, copy.removed().failures()));
            else if (stored != null)
              changes.add(copy.enqueue(stored.message(), stored.placement().deliveryCount()));
            else throw new IllegalStateException("the store has lost " + copy.removed().slot());
          }
          then.accept(changes);
        });
  }

  private void read(SortedSet<Slot> wanted, Map<Slot, Entry> found, Runnable done) {
    if (wanted.isEmpty()) {
      done.run();
      return;
    }
    Slot first = wanted.first();
    int near = wanted.headSet(first.shifted(PAGE_ENTRIES)).size();
    log.await(
        log.store().read(Page.after(first.shifted(-1), near, sliceBytes)),
        page -> {
          for (Entry entry : page) {
            if (wanted.remove(entry.slot())) found.put(entry.slot(), entry);
          }
          wanted.remove(first);
          read(wanted, found, done);
        });
  }

  private static long weight(HistoryCopy copy) {
    return CommitBatcher.CHANGE_BYTES + copy.inlineBytes();
  }
}
