package io.letomq.core.internal.history;

import static java.util.Objects.requireNonNull;

import io.letomq.core.budget.MemoryUse;
import io.letomq.core.internal.queue.QueueEntry;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Gives a scan's messages in the order in which they first came to their queue, in bounded memory.
 *
 * <p>They left in another order: by priority, to competing consumers, after redeliveries. A first
 * pass counts them, and notes the earliest place in each page. Pages are then read again in the
 * order of those places. A message is next once no unread page can hold an earlier one. When too
 * many wait for that, the latest are dropped and their pages count as unread again.
 */
public final class FirstOrder {

  private static final int BUFFERED_PAGES = 4;
  private static final int BLOCK_BYTES = 250;

  /** The matches between two cursors. */
  private static final class Block {
    final HistoryScan.Cursor from;
    final HistoryScan.Cursor through;

    /** The earliest of its places that is neither buffered nor passed. */
    FirstPlace earliest;

    Block(HistoryScan.Cursor from, HistoryScan.Cursor through, FirstPlace earliest) {
      this.from = from;
      this.through = through;
      this.earliest = earliest;
    }
  }

  private record Buffered(KeptMessage message, Block block) {}

  private final HistoryScan scan;
  private final Predicate<KeptMessage> wanted;
  private final TreeSet<Block> unread =
      new TreeSet<>(
          Comparator.comparing((Block block) -> block.earliest).thenComparing(block -> block.from));
  private final TreeMap<FirstPlace, Buffered> buffer = new TreeMap<>();
  private FirstPlace passed;
  private long bufferedBytes;
  private long blockBytes;
  private long examined;
  private long count;
  private boolean closed;

  /**
   * @param passed it begins after this place
   */
  public FirstOrder(HistoryScan scan, Predicate<KeptMessage> wanted, FirstPlace passed) {
    this.scan = scan;
    this.wanted = wanted;
    this.passed = passed;
    scan.pin(1);
  }

  /** The first pass. Like {@link #fill}, it never ends if this is closed meanwhile. */
  public void count(Runnable done) {
    count(HistoryScan.Cursor.START, done);
  }

  public long examined() {
    return examined;
  }

  /** How many the first pass has found. */
  public long counted() {
    return count;
  }

  public FirstPlace passed() {
    return passed;
  }

  public boolean isAtEnd() {
    return buffer.isEmpty() && unread.isEmpty();
  }

  /** Null at the end, and when {@link #fill} has to come first. */
  public @Nullable KeptMessage peek() {
    Map.Entry<FirstPlace, Buffered> first = buffer.firstEntry();
    return first != null
            && (unread.isEmpty() || first.getKey().compareTo(unread.first().earliest) < 0)
        ? first.getValue().message()
        : null;
  }

  /** Goes past the message that {@link #peek} has shown. */
  public void advance() {
    passed = buffer.firstKey();
    unbuffer(passed);
  }

  public void fill(Runnable done) {
    Block block = peek() == null ? unread.pollFirst() : null;
    if (block == null) done.run();
    else load(block, block.from, done);
  }

  public void close() {
    closed = true;
    scan.pin(-1);
    scan.budget.charge(MemoryUse.CACHE, -bufferedBytes - blockBytes);
    buffer.clear();
    unread.clear();
  }

  private void count(HistoryScan.Cursor from, Runnable done) {
    scan.read(
        from,
        page -> {
          if (closed) return;
          examined += page.examined();
          List<KeptMessage> found = page.messages().stream().filter(this::isToCome).toList();
          count += found.size();
          found.stream()
              .map(KeptMessage::firstPlace)
              .min(Comparator.naturalOrder())
              .ifPresent(
                  earliest -> {
                    unread.add(new Block(from, found.get(found.size() - 1).cursor(), earliest));
                    blockBytes += BLOCK_BYTES;
                    scan.budget.charge(MemoryUse.CACHE, BLOCK_BYTES);
                  });
          if (page.next() == null) done.run();
          else count(page.next(), done);
        });
  }

  private void load(Block block, HistoryScan.Cursor from, Runnable done) {
    scan.read(
        from,
        page -> {
          if (closed) return;
          for (KeptMessage message : page.messages()) {
            if (isToCome(message)
                && message.cursor().compareTo(block.through) <= 0
                && buffer.putIfAbsent(message.firstPlace(), new Buffered(message, block)) == null)
              charge(message, 1);
          }
          // A store may end the same page sooner than it did the first time.
          if (page.next() != null && page.next().compareTo(block.through) < 0) {
            load(block, page.next(), done);
            return;
          }
          while (buffer.size() > 1 && bufferedBytes > BUFFERED_PAGES * scan.pageBytes) dropLatest();
          done.run();
        });
  }

  private void dropLatest() {
    FirstPlace place = buffer.lastKey();
    Block block = unbuffer(place).block();
    if (!unread.remove(block) || place.compareTo(block.earliest) < 0) block.earliest = place;
    unread.add(block);
  }

  private Buffered unbuffer(FirstPlace place) {
    Buffered buffered = requireNonNull(buffer.remove(place));
    charge(buffered.message(), -1);
    return buffered;
  }

  private void charge(KeptMessage message, int sign) {
    long bytes = sign * QueueEntry.footprint(message.item().message());
    bufferedBytes += bytes;
    scan.budget.charge(MemoryUse.CACHE, bytes);
  }

  private boolean isToCome(KeptMessage message) {
    return message.firstPlace().compareTo(passed) > 0 && wanted.test(message);
  }
}
