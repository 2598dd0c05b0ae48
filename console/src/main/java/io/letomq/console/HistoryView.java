package io.letomq.console;

import io.letomq.core.management.HistoryPage;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A page of a queue's history as the API shows it. */
record HistoryView(List<HistoryItem> messages, @Nullable String next) {

  record HistoryItem(long leftAtMs, String outcome, @Nullable String leftBy, MessageView message) {}

  static HistoryView of(HistoryPage page) {
    return new HistoryView(page.items().stream().map(HistoryView::item).toList(), page.next());
  }

  private static HistoryItem item(HistoryPage.Item item) {
    MessageView message = MessageView.of(item.message(), item.failures());
    return new HistoryItem(item.leftAtMs(), item.outcome().word(), item.leftBy(), message);
  }
}
