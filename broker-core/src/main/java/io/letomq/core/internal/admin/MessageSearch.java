package io.letomq.core.internal.admin;

import io.letomq.core.internal.history.HistoryScan;
import io.letomq.core.internal.history.KeptMessage;
import io.letomq.core.internal.history.MessageHistory;
import io.letomq.core.internal.queue.Queue;
import io.letomq.core.internal.queue.QueueEntry;
import io.letomq.core.internal.queue.QueueScan;
import io.letomq.core.internal.rules.Selectors;
import io.letomq.core.internal.topology.Topology;
import io.letomq.core.loop.Loop;
import io.letomq.core.management.HistoryPage;
import io.letomq.core.management.HistoryQuery;
import io.letomq.core.management.SearchPage;
import io.letomq.core.management.SearchPage.Hit;
import io.letomq.core.management.SearchPage.Place;
import io.letomq.core.management.SearchQuery;
import io.letomq.core.message.Message;
import io.letomq.core.selector.MessageFields;
import io.letomq.core.selector.Selector;
import io.letomq.core.session.BrokerException;
import io.letomq.core.store.Slot;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Collects one page of a search. It reads a page of the store at a time, and goes the way that
 * messages do: what waits in a queue, then what is held there, and the histories last.
 */
final class MessageSearch {
  private static final long MAX_NANOS = TimeUnit.SECONDS.toNanos(3);
  private static final long MAX_READ_BYTES = 256 << 20;

  /** Of each queue. They are looked at in one turn of the loop. */
  private static final int MAX_HELD = 5000;

  /** A queue or its history, and the cursor within it, which is empty at its start. */
  private record Stop(boolean history, String queue, String after) {
    static final Comparator<Stop> ORDER =
        Comparator.comparing(Stop::history).thenComparing(Stop::queue);

    static Stop parse(String text) {
      String[] parts = text.split(":", 3);
      if (parts.length < 3 || !parts[0].matches("[qh]")) throw QueueBrowser.notACursor();
      return new Stop(parts[0].equals("h"), parts[2], parts[1]);
    }

    String textAt(String cursor) {
      return (history ? "h:" : "q:") + cursor + ":" + queue;
    }
  }

  private final Loop loop;
  private final Topology topology;
  private final MessageHistory histories;
  private final SearchTerm term;
  private final @Nullable Selector selector;
  private final long leftAtMs;
  private final int maxCount;

  private final Iterator<Stop> stops;
  private final long beganNanos;
  private final List<Hit> hits = new ArrayList<>();
  private final CompletableFuture<SearchPage> found = new CompletableFuture<>();
  private @Nullable Slot spentAt;
  private long examined;
  private long unsearched;
  private long readBytes;
  private long hitBytes;

  MessageSearch(ManagementService service, SearchQuery query, String after, int maxCount) {
    loop = service.loop;
    topology = service.topology;
    histories = service.messageHistory;
    term = new SearchTerm(query.text());
    selector = Selectors.parse(query.filter());
    leftAtMs = query.leftAtMs();
    this.maxCount = maxCount;

    beganNanos = loop.nanoTime();
    stops = plan(query.queue(), after.isEmpty() ? new Stop(false, "", "") : Stop.parse(after));
  }

  CompletableFuture<SearchPage> run() {
    goOn(false);
    return found;
  }

  private Iterator<Stop> plan(String only, Stop first) {
    Queue resumed = topology.queue(first.queue());
    // Read now, while a refusal still reaches the operator.
    if (first.history()) HistorySearch.parse(first.after());
    else if (resumed != null) QueueBrowser.slotOf(resumed, first.after());
    List<String> kept = histories.queueNames();
    if (!only.isEmpty() && topology.queue(only) == null && !kept.contains(only))
      throw MessageHistory.unknown(only);
    return Stream.concat(
            topology.queues().stream()
                .filter(queue -> queue.counters().count() > 0 || !queue.counters().isComplete())
                .map(queue -> new Stop(false, queue.name(), "")),
            kept.stream().map(name -> new Stop(true, name, "")))
        .filter(stop -> stop.history() || leftAtMs == 0)
        .filter(stop -> only.isEmpty() || stop.queue().equals(only))
        .filter(stop -> Stop.ORDER.compare(stop, first) >= 0)
        .map(stop -> Stop.ORDER.compare(stop, first) == 0 ? first : stop)
        .sorted(Stop.ORDER)
        .iterator();
  }

  private void goOn(boolean spent) {
    Stop stop = stops.hasNext() ? stops.next() : null;
    if (stop == null) finish(null);
    else if (spent) finish(stop.textAt(""));
    else if (stop.history()) searchHistory(stop);
    else searchQueue(stop);
  }

  /** In a turn of its own, since thousands of stops may have nothing to wait for. */
  private void leaveStop() {
    loop.execute(() -> goOn(isSpent()));
  }

  private void searchQueue(Stop stop) {
    Queue queue = topology.queue(stop.queue());
    if (queue == null) {
      leaveStop();
      return;
    }
    QueueScan.from(
        queue,
        QueueBrowser.slotOf(queue, stop.after()),
        entry -> {
          examine(entry, Place.WAITING);
          if (isSpent()) spentAt = entry.slot();
          return spentAt == null;
        },
        () -> {
          if (spentAt != null) finish(stop.textAt(QueueBrowser.cursorOf(spentAt)));
          else {
            searchHeld(queue);
            leaveStop();
          }
        });
  }

  private void searchHeld(Queue queue) {
    unsearched += queue.heldCount();
    for (QueueEntry entry : QueueScan.held(queue, MAX_HELD)) {
      if (isFull()) return;
      if (!entry.hasMessage()) continue;
      unsearched--;
      long id = entry.message().id();
      // It may have been delivered since it was found waiting.
      hits.removeIf(hit -> hit.message().id() == id && hit.queue().equals(queue.name()));
      examine(entry, Place.HELD);
    }
  }

  private void searchHistory(Stop stop) {
    long toMs = leftAtMs == 0 ? Long.MAX_VALUE : leftAtMs + 1;
    HistoryScan scan;
    try {
      scan = histories.scan(new HistoryQuery(stop.queue(), "", leftAtMs, toMs, null));
    } catch (BrokerException agedOut) {
      leaveStop();
      return;
    }
    read(stop, scan, HistorySearch.parse(stop.after()));
  }

  private void read(Stop stop, HistoryScan scan, HistoryScan.Cursor from) {
    scan.read(
        from,
        page -> {
          for (KeptMessage kept : page.messages()) {
            HistoryPage.Item item = kept.item();
            examine(new Hit(stop.queue(), Place.HISTORY, item.message(), item.failures(), item));
            if (isSpent()) {
              finish(stop.textAt(HistorySearch.text(kept.cursor())));
              return;
            }
          }
          HistoryScan.Cursor next = page.next();
          if (next == null) leaveStop();
          else if (isSpent()) finish(stop.textAt(HistorySearch.text(next)));
          else read(stop, scan, next);
        });
  }

  private void examine(QueueEntry entry, Place place) {
    examine(new Hit(entry.queue().name(), place, entry.message(), entry.failures(), null));
  }

  private void examine(Hit candidate) {
    Message message = candidate.message();
    MessageFields fields = new MessageFields(message);
    examined++;
    readBytes += message.bytes().length;
    if (!term.matches(fields) || (selector != null && !selector.matches(fields))) return;
    hits.add(candidate);
    hitBytes += message.bytes().length;
  }

  private boolean isFull() {
    return hits.size() >= maxCount || hitBytes >= QueueBrowser.MAX_PAGE_BYTES;
  }

  private boolean isSpent() {
    return isFull()
        || examined >= QueueBrowser.MAX_EXAMINED
        || readBytes >= MAX_READ_BYTES
        || loop.nanoTime() - beganNanos >= MAX_NANOS;
  }

  private void finish(@Nullable String next) {
    found.complete(new SearchPage(hits, examined, unsearched, next));
  }
}
