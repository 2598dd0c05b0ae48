package io.letomq.core.internal.queue;

import io.letomq.core.budget.MemoryBudget;
import io.letomq.core.budget.MemoryUse;
import io.letomq.core.internal.commit.CommitBatcher;
import io.letomq.core.store.Entry;
import io.letomq.core.store.Page;
import io.letomq.core.store.Slot;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Reads a lane from the store as the loop sees it. The store runs both behind the loop, which has
 * removed entries that it still holds, and ahead of it, with entries that are not yet published.
 */
final class PageReader {
  /**
   * The lane's stored entries up to a slot. With {@code end}, none followed when the read began.
   */
  record Stretch<T>(List<T> entries, Slot through, boolean end) {}

  private final CommitBatcher log;
  private final MemoryBudget budget;
  private final List<LongSet> removedDuringReads = new ArrayList<>(0);
  private long published;

  PageReader(CommitBatcher log, MemoryBudget budget, long published) {
    this.budget = budget;
    this.log = log;
    this.published = published;
  }

  void published(long position) {
    published = position;
  }

  void removed(long position) {
    for (int i = 0; i < removedDuringReads.size(); i++) removedDuringReads.get(i).add(position);
  }

  /**
   * @param feeds what the entries will draw on, which must have room when the read begins
   */
  void read(Page page, MemoryUse feeds, Consumer<Stretch<Entry>> then) {
    LongSet removed = new LongOpenHashSet();
    removedDuringReads.add(removed);
    // Earlier removals reach the store first; later ones are noted.
    log.afterDurable(() -> whenRoom(feeds, () -> readNow(page, removed, then)));
  }

  private void whenRoom(MemoryUse feeds, Runnable read) {
    Runnable readIfFed =
        () -> {
          if (budget.hasRoom(feeds)) read.run();
          else whenRoom(feeds, read);
        };
    budget.whenRoom(feeds, () -> budget.whenRoom(MemoryUse.READS, readIfFed));
  }

  private void readNow(Page page, LongSet removed, Consumer<Stretch<Entry>> then) {
    long limit = published;
    log.readEntries(
        page,
        entries -> {
          removedDuringReads.removeIf(set -> set == removed);
          log.traffic().countPage(entries.size());
          then.accept(stretchOf(entries, page.after(), limit, removed));
        });
  }

  private static Stretch<Entry> stretchOf(
      List<Entry> read, Slot after, long limit, LongSet removed) {
    List<Entry> present = new ArrayList<>(read.size());
    for (Entry entry : read) {
      long position = entry.slot().position();
      if (position <= limit && !removed.contains(position)) present.add(entry);
    }
    Slot last = read.isEmpty() ? after : read.get(read.size() - 1).slot();
    if (after.lane() == Slot.SCHEDULED_LANE) return new Stretch<>(present, last, read.isEmpty());
    if (!read.isEmpty() && last.position() < limit) return new Stretch<>(present, last, false);
    Slot end = new Slot(after.queueId(), after.lane(), 0, Math.max(limit, after.position()));
    return new Stretch<>(present, end, true);
  }
}
