package io.letomq.core.internal.history;

import io.letomq.core.budget.MemoryBudget;
import io.letomq.core.budget.MemoryUse;
import io.letomq.core.internal.commit.CommitBatcher;
import io.letomq.core.internal.queue.QueueContext;
import io.letomq.core.internal.rules.Selectors;
import io.letomq.core.management.HistoryPage;
import io.letomq.core.management.HistoryQuery;
import io.letomq.core.selector.MessageFields;
import io.letomq.core.selector.Selector;
import io.letomq.core.store.Entry;
import io.letomq.core.store.Page;
import io.letomq.core.store.Slot;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads the history that a queue had when the scan was made, a page at a time, in the order in
 * which the messages left.
 */
public final class HistoryScan {

  /**
   * A place in a history, which stays valid while that ages.
   *
   * @param sinceMs when its segment began
   * @param after in that segment
   */
  public record Cursor(long sinceMs, Slot after) implements Comparable<Cursor> {

    public static final Cursor START = new Cursor(0, Slot.start(0, 0));

    @Override
    public int compareTo(Cursor other) {
      return sinceMs != other.sinceMs
          ? Long.compare(sinceMs, other.sinceMs)
          : after.compareTo(other.after);
    }
  }

  /**
   * One page's matches.
   *
   * @param next null if nothing follows
   */
  public record Matches(List<KeptMessage> messages, int examined, @Nullable Cursor next) {}

  private static final int PAGE_ENTRIES = 500;
  private static final long LARGEST_PAGE_BYTES = 1 << 20;

  /** A segment, as far as it had been written. */
  private record Part(HistorySegment segment, long lastPosition) {}

  final MemoryBudget budget;
  final long pageBytes;
  private final CommitBatcher log;
  private final HistoryQuery query;
  private final @Nullable Selector selector;

  /** By the cursor after their last lane. */
  private final TreeMap<Cursor, Part> parts = new TreeMap<>();

  /** Whether the store is known to have all that it covers. */
  private boolean written;

  HistoryScan(QueueContext context, List<HistorySegment> segments, HistoryQuery query) {
    this.query = query;
    log = context.log();
    budget = context.budget();
    pageBytes = Math.min(LARGEST_PAGE_BYTES, budget.shareBytes(MemoryUse.CACHE) / 4 + 1);
    selector = Selectors.parse(query.filter());
    for (HistorySegment segment : segments) {
      if (segment.untilMs < query.fromMs() || segment.sinceMs >= query.toMs()) continue;
      // One that has not been written to since the start never will be.
      long lastPosition = segment.lastPosition == 0 ? Long.MAX_VALUE : segment.lastPosition;
      parts.put(
          startOf(segment, segment.ofAll == null ? 1 : Slot.LANE_COUNT),
          new Part(segment, lastPosition));
    }
  }

  public void read(Cursor from, Consumer<Matches> then) {
    if (written) readNow(from, then);
    else log.afterDurable(() -> readNow(from, then));
  }

  private void readNow(Cursor from, Consumer<Matches> then) {
    written = true;
    Map.Entry<Cursor, Part> next = parts.higherEntry(from);
    if (next == null) {
      then.accept(new Matches(List.of(), 0, null));
      return;
    }
    Part part = next.getValue();
    Cursor start = startOf(part.segment(), 0);
    Slot after = from.compareTo(start) < 0 ? start.after() : from.after();
    Page page = Page.after(after, PAGE_ENTRIES, pageBytes);
    budget.whenRoom(
        MemoryUse.READS,
        () -> log.readEntries(page, entries -> then.accept(matches(part, after, entries))));
  }

  /** Makes its segments last longer (1), or no longer does (-1). */
  public void pin(int change) {
    parts.values().forEach(part -> part.segment().pins += change);
  }

  private Matches matches(Part part, Slot after, List<Entry> entries) {
    HistorySegment segment = part.segment();
    Slot last = entries.isEmpty() ? null : entries.get(entries.size() - 1).slot();
    return new Matches(
        entries.stream()
            .filter(entry -> !entry.placement().spilled())
            .filter(entry -> entry.slot().position() <= part.lastPosition())
            .map(entry -> KeptMessage.of(segment, entry))
            .filter(kept -> matches(kept.item()))
            .toList(),
        entries.size(),
        last == null || last.position() >= part.lastPosition()
            ? startOf(segment, after.lane() + 1)
            : new Cursor(segment.sinceMs, last));
  }

  private boolean matches(HistoryPage.Item item) {
    return item.leftAtMs() >= query.fromMs()
        && item.leftAtMs() < query.toMs()
        && (query.outcome() == null || query.outcome() == item.outcome())
        && (selector == null || selector.matches(new MessageFields(item.message())));
  }

  private static Cursor startOf(HistorySegment segment, int lane) {
    return new Cursor(segment.sinceMs, Slot.start(segment.id, lane));
  }
}
