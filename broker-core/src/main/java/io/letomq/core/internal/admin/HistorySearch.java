package io.letomq.core.internal.admin;

import io.letomq.core.internal.history.HistoryScan;
import io.letomq.core.internal.history.KeptMessage;
import io.letomq.core.management.HistoryPage;
import io.letomq.core.store.Slot;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Collects one page of a history, within the bounds of a {@link QueueBrowser}'s. */
final class HistorySearch {

  private static final String CURSOR = "(\\d{1,18}-){2}((\\d|11)-0|10-\\d{1,19})-\\d{1,18}";

  private final HistoryScan scan;
  private final int maxCount;
  private final List<HistoryPage.Item> items = new ArrayList<>();
  private final CompletableFuture<HistoryPage> found = new CompletableFuture<>();
  private int examined;
  private long bytes;

  HistorySearch(HistoryScan scan, int maxCount) {
    this.scan = scan;
    this.maxCount = maxCount;
  }

  CompletableFuture<HistoryPage> run(HistoryScan.Cursor from) {
    scan.read(
        from,
        page -> {
          examined += page.examined();
          for (KeptMessage kept : page.messages()) {
            items.add(kept.item());
            bytes += kept.item().message().bytes().length;
            if (items.size() == maxCount || bytes >= QueueBrowser.MAX_PAGE_BYTES) {
              endBefore(kept.cursor());
              return;
            }
          }
          HistoryScan.Cursor next = page.next();
          if (next == null || examined >= QueueBrowser.MAX_EXAMINED) endBefore(next);
          else run(next);
        });
    return found;
  }

  private void endBefore(HistoryScan.@Nullable Cursor next) {
    found.complete(new HistoryPage(items, next == null ? null : text(next)));
  }

  static String text(HistoryScan.Cursor cursor) {
    Slot slot = cursor.after();
    return cursor.sinceMs() + "-" + slot.queueId() + "-" + QueueBrowser.cursorOf(slot);
  }

  /** An empty text is the start of the history. */
  static HistoryScan.Cursor parse(String text) {
    if (text.isEmpty()) return HistoryScan.Cursor.START;
    if (!text.matches(CURSOR)) throw QueueBrowser.notACursor();
    long[] parts =
        Arrays.stream(text.split("-", -1))
            .mapToLong(Long::parseUnsignedLong)
            .map(part -> part < 0 ? Long.MAX_VALUE : part)
            .toArray();
    return new HistoryScan.Cursor(parts[0], new Slot(parts[1], (int) parts[2], parts[3], parts[4]));
  }
}
