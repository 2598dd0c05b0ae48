package io.letomq.core.internal.admin;

import io.letomq.core.internal.history.HistoryScan;
import io.letomq.core.internal.history.KeptMessage;
import io.letomq.core.management.HistoryPage;
import io.letomq.core.store.Slot;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Collects one page of a history, within the bounds of a {@link QueueBrowser}'s. */
final class HistorySearch {

  private static final String CURSOR = "(\\d{1,18}-){2}((\\d|11)-0|10-\\d{1,19})-\\d{1,18}";

  private final HistoryScan scan;
  private final HistoryScan.Cursor start;
  private final int maxCount;
  private final List<HistoryPage.Item> items = new ArrayList<>();
  private int examined;
  private long bytes;

  HistorySearch(HistoryScan scan, String after, int maxCount) {
    this.scan = scan;
    this.start = after.isEmpty() ? HistoryScan.Cursor.START : parse(after);
    this.maxCount = maxCount;
  }

  void run(Consumer<HistoryPage> then) {
    read(start, then);
  }

  private void read(HistoryScan.Cursor from, Consumer<HistoryPage> then) {
    scan.read(
        from,
        page -> {
          examined += page.examined();
          for (KeptMessage kept : page.messages()) {
            items.add(kept.item());
            bytes += kept.item().message().bytes().length;
            if (items.size() == maxCount || bytes >= QueueBrowser.MAX_PAGE_BYTES) {
              then.accept(pageBefore(kept.cursor()));
              return;
            }
          }
          HistoryScan.Cursor next = page.next();
          if (next == null || examined >= QueueBrowser.MAX_EXAMINED) then.accept(pageBefore(next));
          else read(next, then);
        });
  }

  private HistoryPage pageBefore(HistoryScan.@Nullable Cursor next) {
    return new HistoryPage(items, next == null ? null : text(next));
  }

  static String text(HistoryScan.Cursor cursor) {
    Slot slot = cursor.after();
    return cursor.sinceMs() + "-" + slot.queueId() + "-" + QueueBrowser.cursorOf(slot);
  }

  static HistoryScan.Cursor parse(String text) {
    if (!text.matches(CURSOR)) throw QueueBrowser.notACursor();
    long[] parts =
        Arrays.stream(text.split("-", -1))
            .mapToLong(Long::parseUnsignedLong)
            .map(part -> part < 0 ? Long.MAX_VALUE : part)
            .toArray();
    return new HistoryScan.Cursor(parts[0], new Slot(parts[1], (int) parts[2], parts[3], parts[4]));
  }
}
