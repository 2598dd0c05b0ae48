package io.letomq.core.internal.admin;

import io.letomq.core.internal.history.HistoryScan;
import io.letomq.core.internal.queue.Queue;
import io.letomq.core.internal.queue.QueueEntry;
import io.letomq.core.internal.queue.QueueScan;
import io.letomq.core.internal.rules.Selectors;
import io.letomq.core.management.DeadLetters;
import io.letomq.core.management.HistoryPage;
import io.letomq.core.management.MessagePage;
import io.letomq.core.management.MessagePage.QueuedMessage;
import io.letomq.core.management.SearchPage;
import io.letomq.core.message.Header;
import io.letomq.core.selector.MessageFields;
import io.letomq.core.selector.Selector;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.BrokerException.Reason;
import io.letomq.core.store.Slot;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Looks at a queue's waiting messages. Each look reads a bounded part, however deep the queue is.
 */
final class QueueBrowser {
  static final int MAX_EXAMINED = 100_000;
  static final int MAX_PAGE_BYTES = 4 << 20;
  private static final int MAX_GROUPS = 1000;
  private static final int MAX_AT_ONCE = 32;

  /** Each keeps one read of the store going, and consumers need the store too. */
  private static final int MAX_SEARCHES = 4;

  private static final Pattern CURSOR = Pattern.compile("(\\d|10)-(\\d{1,19})-(\\d{1,19})");

  private int underWay;
  private int searches;

  CompletableFuture<MessagePage> page(Queue queue, String filter, String after, int maxCount) {
    checkPageSize(maxCount);
    PageCollector page = new PageCollector(Selectors.parse(filter), maxCount);
    return walk(queue, slotOf(queue, after), page, page::result);
  }

  /** The same for the messages that have left a queue. */
  CompletableFuture<HistoryPage> page(HistoryScan scan, String after, int maxCount) {
    checkPageSize(maxCount);
    HistorySearch search = new HistorySearch(scan, maxCount);
    HistoryScan.Cursor start = HistorySearch.parse(after);
    return limited(() -> search.run(start));
  }

  /** The same for a search across queues. */
  CompletableFuture<SearchPage> page(MessageSearch search, int maxCount) {
    checkPageSize(maxCount);
    checkRoom(searches, MAX_SEARCHES);
    searches++;
    return search.run().whenComplete((page, failure) -> searches--);
  }

  CompletableFuture<DeadLetters> deadLetters(Queue queue) {
    GroupCollector groups = new GroupCollector();
    return walk(queue, head(queue), groups, groups::result);
  }

  static Slot head(Queue queue) {
    return Slot.start(queue.id(), Header.MAX_PRIORITY);
  }

  private static void checkPageSize(int maxCount) {
    if (maxCount < 1 || maxCount > MessagePage.MAX_ITEMS)
      throw new BrokerException(
          Reason.INVALID_ARGUMENT,
          "A page has 1 to %d messages, not %d.".formatted(MessagePage.MAX_ITEMS, maxCount));
  }

  private <T> CompletableFuture<T> limited(Supplier<CompletableFuture<T>> look) {
    checkRoom(underWay, MAX_AT_ONCE);
    underWay++;
    return look.get().whenComplete((result, failure) -> underWay--);
  }

  private static void checkRoom(int running, int most) {
    if (running == most)
      throw new BrokerException(
          Reason.LIMIT_EXCEEDED, most + " searches are under way. Try again when one has ended.");
  }

  private <T> CompletableFuture<T> walk(
      Queue queue, Slot after, QueueScan.Visitor visitor, Supplier<T> result) {
    return limited(
        () -> {
          CompletableFuture<T> walked = new CompletableFuture<>();
          QueueScan.from(queue, after, visitor, () -> walked.complete(result.get()));
          return walked;
        });
  }

  static String cursorOf(Slot slot) {
    return slot.lane() + "-" + slot.dueMs() + "-" + slot.position();
  }

  /** An empty cursor is the queue's head. */
  static Slot slotOf(Queue queue, String cursor) {
    if (cursor.isEmpty()) return head(queue);
    Matcher parts = CURSOR.matcher(cursor);
    if (parts.matches()) {
      int lane = Integer.parseInt(parts.group(1));
      long dueMs = Long.parseUnsignedLong(parts.group(2));
      long position = Long.parseUnsignedLong(parts.group(3));
      if (position >= 0 && (lane == Slot.SCHEDULED_LANE ? dueMs >= 0 : dueMs == 0))
        return new Slot(queue.id(), lane, dueMs, Math.min(position, queue.lastPosition()));
    }
    throw notACursor();
  }

  static BrokerException notACursor() {
    return new BrokerException(
        Reason.INVALID_ARGUMENT, "'after' takes the 'next' of an earlier page.");
  }

  private static final class PageCollector implements QueueScan.Visitor {
    private final @Nullable Selector selector;
    private final int maxCount;
    private final List<QueuedMessage> items = new ArrayList<>();
    private @Nullable Slot last;
    private int examined;
    private long bytes;
    private boolean more;

    PageCollector(@Nullable Selector selector, int maxCount) {
      this.selector = selector;
      this.maxCount = maxCount;
    }

    @Override
    public boolean visit(QueueEntry entry) {
      more = items.size() == maxCount || bytes >= MAX_PAGE_BYTES || examined == MAX_EXAMINED;
      if (more) return false;
      examined++;
      last = entry.slot();
      if (selector == null || selector.matches(new MessageFields(entry.message()))) {
        items.add(new QueuedMessage(entry.message(), entry.failures()));
        bytes += entry.message().bytes().length;
      }
      return true;
    }

    MessagePage result() {
      return new MessagePage(items, more && last != null ? cursorOf(last) : null);
    }
  }

  private static final class GroupCollector implements QueueScan.Visitor {
    private final Map<MessageOrigin, Long> counts = new LinkedHashMap<>();
    private int examined;
    private boolean more;

    @Override
    public boolean visit(QueueEntry entry) {
      more = examined++ == MAX_EXAMINED || counts.size() == MAX_GROUPS;
      if (!more) counts.merge(MessageOrigin.of(new MessageFields(entry.message())), 1L, Long::sum);
      return !more;
    }

    DeadLetters result() {
      return new DeadLetters(
          counts.entrySet().stream()
              .sorted(Map.Entry.<MessageOrigin, Long>comparingByValue().reversed())
              .map(counted -> counted.getKey().group(counted.getValue()))
              .toList(),
          !more);
    }
  }
}
