package io.letomq.core.management;

import io.letomq.core.message.Message;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Some of the messages that have left a queue, in the order in which they left.
 *
 * @param next where to go on, or null at the end. A page may be empty and still have a next one
 */
public record HistoryPage(List<Item> items, @Nullable String next) {

  /**
   * A message as it was in its queue, and how it left.
   *
   * @param leftBy the user, or null for the broker
   */
  public record Item(
      Message message,
      int failures,
      long leftAtMs,
      HistoryOutcome outcome,
      @Nullable String leftBy) {}
}
