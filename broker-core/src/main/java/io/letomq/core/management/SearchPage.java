package io.letomq.core.management;

import io.letomq.core.message.Message;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one bounded part of a search has found.
 *
 * @param examined the messages that it looked at
 * @param unsearched those that consumers or transactions hold, and that it could not look at
 * @param next where to go on if it stopped early, or else null
 */
public record SearchPage(List<Hit> hits, long examined, long unsearched, @Nullable String next) {
  /** Where a message is. */
  public enum Place {
    WAITING,
    /** With a consumer, or in a transaction. */
    HELD,
    HISTORY
  }

  /**
   * A message that matches.
   *
   * @param left how it left its queue, if it is in the history
   */
  public record Hit(
      String queue, Place place, Message message, int failures, HistoryPage.@Nullable Item left) {}
}
