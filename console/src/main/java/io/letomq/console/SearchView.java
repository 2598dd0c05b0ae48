package io.letomq.console;

import io.letomq.core.management.HistoryPage;
import io.letomq.core.management.SearchPage;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A page of a search as the API shows it. */
record SearchView(List<HitView> hits, long examined, long unsearched, @Nullable String next) {

  record HitView(
      String queue,
      SearchPage.Place place,
      @Nullable Long leftAtMs,
      @Nullable String outcome,
      @Nullable String leftBy,
      MessageView message) {}

  static SearchView of(SearchPage page) {
    return new SearchView(
        page.hits().stream().map(SearchView::hit).toList(),
        page.examined(),
        page.unsearched(),
        page.next());
  }

  private static HitView hit(SearchPage.Hit hit) {
    MessageView message = MessageView.of(hit.message(), hit.failures());
    HistoryPage.Item left = hit.left();
    if (left == null) return new HitView(hit.queue(), hit.place(), null, null, null, message);
    return new HitView(
        hit.queue(), hit.place(), left.leftAtMs(), left.outcome().word(), left.leftBy(), message);
  }
}
