package io.letomq.core.internal.queue;

import io.letomq.core.budget.MemoryUse;
import io.letomq.core.internal.queue.PageReader.Stretch;
import io.letomq.core.message.Message;
import io.letomq.core.store.Entry;
import io.letomq.core.store.Page;
import io.letomq.core.store.Slot;
import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One priority of a queue. An entry is <i>ready</i> or <i>held</i> in memory, or else <i>paged</i>:
 * in the store alone. Every entry up to {@code loadedThrough} is in memory, and so is every one
 * after {@code lastPaged}. Between the two, some are: those that a selector found, and non-durable
 * ones. An entry never goes back to being paged; it can only drop its message.
 *
 * <p>The scheduled lane keeps nothing in memory.
 */
final class Lane {
  static final int PAGE_ENTRIES = 1000;

  /** Each tests the whole page in one task, so more would hold up other queues. */
  private static final int MAX_READERS_OF_PAGE = 100;

  private final Queue queue;
  private final int index;
  private final PageReader reader;
  private final TreeMap<Long, QueueEntry> ready = new TreeMap<>();
  private final Long2ObjectMap<QueueEntry> held = new Long2ObjectOpenHashMap<>(0);

  /** By the position that a page follows: what its readers want, and whom to tell. */
  private final Long2ObjectMap<Map<Predicate<QueueEntry>, LongConsumer>> loading =
      new Long2ObjectOpenHashMap<>(0);

  private final TreeMap<Long, Consumer<Message>> wantingMessages = new TreeMap<>();
  private final OldestEntry head = new OldestEntry(this);
  private boolean refilling;
  private long loadedThrough;
  private long lastPaged;

  /** Readers have nearly caught up, so new entries stay in memory and the gap can close. */
  private boolean catchingUp;

  /**
   * @param storedThrough the highest position that the store may hold from before, or 0
   */
  Lane(Queue queue, int index, long storedThrough) {
    this.queue = queue;
    this.index = index;
    this.reader = new PageReader(queue.context.log(), queue.context.budget(), storedThrough);
    this.lastPaged = storedThrough;
  }

  Slot slot(long position) {
    return new Slot(queue.id(), index, 0, position);
  }

  Collection<QueueEntry> held() {
    return held.values();
  }

  /**
   * How far a reader can go in memory, given that nothing it wants is paged up to {@code
   * scannedThrough}.
   */
  long horizon(long scannedThrough) {
    long through = Math.max(loadedThrough, scannedThrough);
    return through >= lastPaged ? Long.MAX_VALUE : through;
  }

  boolean hasAfter(long position) {
    return horizon(position) != Long.MAX_VALUE || (!ready.isEmpty() && ready.lastKey() > position);
  }

  @Nullable QueueEntry readyAfter(long position) {
    Map.Entry<Long, QueueEntry> next = ready.higherEntry(position);
    return next == null ? null : next.getValue();
  }

  /** The entry at this position, if it is ready in memory. */
  @Nullable QueueEntry readyAt(long position) {
    return ready.get(position);
  }

  /** The entry at this position, if it is ready or held in memory. */
  @Nullable QueueEntry residentAt(long position) {
    QueueEntry entry = held.get(position);
    return entry != null ? entry : ready.get(position);
  }

  /** Whether the store alone may have an entry at this position. */
  boolean mayBePaged(long position) {
    return index == Slot.SCHEDULED_LANE || (position > loadedThrough && position <= lastPaged);
  }

  /** Of the first waiting entry or of any held one, or 0. */
  long oldestAgeMs(long nowMs) {
    long after = ready.isEmpty() ? loadedThrough : Math.min(loadedThrough, ready.firstKey() - 1);
    long headMs = hasAfter(0) ? head.enqueuedAtMs(after) : 0;
    long oldestMs = headMs == 0 ? nowMs : headMs;
    for (QueueEntry entry : held.values()) oldestMs = Math.min(oldestMs, entry.enqueuedAtMs);
    return Math.max(0, nowMs - oldestMs);
  }

  boolean isHeld(long position) {
    return held.containsKey(position);
  }

  void publish(QueueEntry entry, boolean keep) {
    long position = entry.position();
    reader.published(position);
    head.changed(position);
    if (index == Slot.SCHEDULED_LANE) return;
    boolean whole = loadedThrough >= lastPaged;
    if (!entry.isStored() || (keep && (whole || catchingUp))) {
      addReady(entry);
      return;
    }
    if (whole) loadedThrough = position - 1;
    lastPaged = position;
    catchingUp = false;
  }

  /** Takes a ready entry, or one just read from the store, out of other consumers' reach. */
  void hold(QueueEntry entry) {
    forget(entry.position());
    // A refill reads by position, which is not the order of the scheduled lane.
    if (entry.isStored() && index != Slot.SCHEDULED_LANE && queue.context.memory().isTight())
      entry.message = null;

    held.put(entry.position(), entry);
    queue.context.memory().retain(entry);
  }

  void putBack(QueueEntry entry) {
    forget(entry.position());
    addReady(entry);
  }

  void remove(long position) {
    QueueEntry resident = forget(position);
    if (resident != null) resident.gone = true;
    if (!wantingMessages.isEmpty()) wantingMessages.remove(position);
    reader.removed(position);
  }

  void clear() {
    for (long position : List.copyOf(ready.keySet())) remove(position);
    for (long position : held.keySet().toLongArray()) remove(position);
  }

  /** Starts on the next page before consumers have emptied this one. */
  void readAhead() {
    if (loadedThrough < lastPaged && ready.size() < PAGE_ENTRIES / 2 && queue.mayCache())
      load(loadedThrough, entry -> false, through -> {});
  }

  /**
   * Reads the page after a position, keeping the entries that are wanted and, while memory lasts,
   * the others too. Tells how far it got, unless too many share that read already; then asks for a
   * dispatch.
   */
  void load(long after, Predicate<QueueEntry> wanted, LongConsumer scannedThrough) {
    Map<Predicate<QueueEntry>, LongConsumer> readers =
        loading.computeIfAbsent(after, unused -> new LinkedHashMap<>());
    boolean underWay = !readers.isEmpty();
    if (readers.size() < MAX_READERS_OF_PAGE) readers.put(wanted, scannedThrough);
    if (underWay) return;
    read(
        keptPage(slot(after), PAGE_ENTRIES),
        deliveries(),
        stretch -> {
          loading.remove(after);
          boolean unbroken = after <= loadedThrough;
          for (Entry stored : stretch.entries()) {
            long position = stored.slot().position();
            if (!ready.containsKey(position) && !held.containsKey(position)) {
              QueueEntry entry = queue.entryOf(stored);
              if ((unbroken && queue.mayCache())
                  || readers.keySet().stream().anyMatch(wants -> wants.test(entry)))
                addReady(entry);
              else unbroken = false;
            }
            if (unbroken) loadedThrough = Math.max(loadedThrough, position);
          }
          if (unbroken) {
            loadedThrough = Math.max(loadedThrough, stretch.through().position());
            catchingUp = stretch.end();
          }
          readers.values().forEach(reader -> reader.accept(stretch.through().position()));
          queue.dispatcher.request();
        });
  }

  /**
   * Gives the next waiting entries, with their messages, without keeping them. It may answer at
   * once.
   */
  void peek(Slot after, int maxCount, long expiredByMs, Consumer<Stretch<QueueEntry>> then) {
    Page page = new Page(after, maxCount, queue.context.memory().scanPageBytes(), expiredByMs);
    // Whoever looks may move all that it sees.
    queue.context.budget().whenRoom(MemoryUse.COMMITS, () -> peek(page, MemoryUse.COMMITS, then));
  }

  /** The same for a browser, which keeps the page. */
  void peekToDeliver(Slot after, int maxCount, Consumer<Stretch<QueueEntry>> then) {
    peek(keptPage(after, maxCount), deliveries(), then);
  }

  /** What a read for a consumer has to wait for. */
  private MemoryUse deliveries() {
    return queue.counters().hasSmallMessages() ? MemoryUse.READS : MemoryUse.DELIVERIES;
  }

  private Page keptPage(Slot after, int maxCount) {
    long bytes = queue.context.memory().keptPageBytes();
    long fitting = bytes / (QueueEntry.OWN_BYTES + QueueEntry.MESSAGE_OVERHEAD_BYTES);
    return Page.after(after, (int) Math.max(1, Math.min(maxCount, fitting)), bytes);
  }

  private void peek(Page page, MemoryUse feeds, Consumer<Stretch<QueueEntry>> then) {
    Slot after = page.after();
    if (index != Slot.SCHEDULED_LANE && peekInMemory(page, then)) return;
    read(
        page,
        feeds,
        stretch -> {
          TreeMap<Slot, QueueEntry> merged = new TreeMap<>();
          for (Entry stored : stretch.entries()) {
            if (!held.containsKey(stored.slot().position()))
              merged.put(stored.slot(), queue.entryOf(stored));
          }
          if (!ready.isEmpty()) {
            long through = stretch.through().position();
            for (QueueEntry entry : ready.subMap(after.position(), false, through, true).values()) {
              if (entry.message != null) merged.put(entry.slot, entry);
            }
          }
          then.accept(
              new Stretch<>(List.copyOf(merged.values()), stretch.through(), stretch.end()));
        });
  }

  /**
   * Hands over an entry's message, reading it again if it was dropped; not if the entry is removed
   * first.
   */
  void withMessage(QueueEntry entry, Consumer<Message> then) {
    if (entry.gone) return;
    if (entry.message != null) {
      then.accept(entry.message);
      return;
    }
    wantingMessages.put(entry.position(), then);
    refill();
  }

  private boolean peekInMemory(Page page, Consumer<Stretch<QueueEntry>> then) {
    Slot after = page.after();
    long bytes = 0;
    long horizon = horizon(after.position());
    boolean end = horizon == Long.MAX_VALUE;
    List<QueueEntry> entries = new ArrayList<>();
    for (QueueEntry entry : ready.tailMap(after.position(), false).values()) {
      if (entry.position() > horizon
          || entry.message == null
          || entries.size() == page.maxCount()
          || bytes >= page.maxBytes()) {
        end = false;
        break;
      }
      entries.add(entry);
      bytes += entry.message().bytes().length;
    }
    if (entries.isEmpty() && !end) return false;
    then.accept(
        new Stretch<>(
            entries, entries.isEmpty() ? after : entries.get(entries.size() - 1).slot, end));
    return true;
  }

  /** One page at a time, so that a rollback of a million entries does not read them all at once. */
  private void refill() {
    if (refilling || wantingMessages.isEmpty()) return;
    refilling = true;
    long first = wantingMessages.firstKey();
    read(
        keptPage(slot(first - 1), PAGE_ENTRIES),
        MemoryUse.COMMITS,
        stretch -> {
          boolean found = !wantingMessages.containsKey(first);
          for (Entry stored : stretch.entries()) {
            long position = stored.slot().position();
            found |= position == first;
            QueueEntry waiting = ready.get(position);
            if (waiting != null && waiting.message == null) {
              queue.releaseReady(waiting);
              waiting.message = stored.message();
              queue.retainReady(waiting);
            }
            Consumer<Message> wanting = wantingMessages.remove(position);
            if (wanting != null) wanting.accept(stored.message());
          }
          if (!found)
            throw new IllegalStateException(
                "the store no longer has position %d of queue '%s'".formatted(first, queue.name()));
          refilling = false;
          refill();
          queue.dispatcher.request();
        });
  }

  private void read(Page page, MemoryUse feeds, Consumer<Stretch<Entry>> then) {
    reader.read(
        page,
        feeds,
        stretch ->
            then.accept(
                queue.isDeleted() ? new Stretch<>(List.of(), stretch.through(), true) : stretch));
  }

  private void addReady(QueueEntry entry) {
    ready.put(entry.position(), entry);
    queue.retainReady(entry);
  }

  private @Nullable QueueEntry forget(long position) {
    head.changed(position);
    QueueEntry entry = held.remove(position);
    if (entry != null) {
      queue.context.memory().release(entry);
      return entry;
    }
    entry = ready.remove(position);
    if (entry != null) queue.releaseReady(entry);
    return entry;
  }
}
