package io.letomq.core.management;

import org.jspecify.annotations.Nullable;

/**
 * Chooses among the messages that have left a queue. The queue need not exist any more.
 *
 * @param filter a selector, or empty for all
 * @param fromMs only those that left at this time or later
 * @param toMs only those that left before this time
 * @param outcome null for any
 */
public record HistoryQuery(
    String queue, String filter, long fromMs, long toMs, @Nullable HistoryOutcome outcome) {

  /** Less those that left after a time. */
  public HistoryQuery upTo(long lastMs) {
    return lastMs >= toMs ? this : new HistoryQuery(queue, filter, fromMs, lastMs + 1, outcome);
  }
}
