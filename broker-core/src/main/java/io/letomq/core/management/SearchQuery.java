package io.letomq.core.management;

import io.letomq.core.message.Notes;

/**
 * Chooses among the messages of queues and their histories. A part that is empty chooses all.
 *
 * @param text an id of any kind, a property's value, or {@code name = value}
 * @param filter a selector
 * @param queue the only queue to look at
 * @param leftAtMs looks only at what left a queue then; 0 for any message
 */
public record SearchQuery(String text, String filter, String queue, long leftAtMs) {
  public SearchQuery(String text, String filter, String queue) {
    this(text, filter, queue, 0);
  }

  /** For the message that has this {@link io.letomq.core.message.Message#id}. */
  public static SearchQuery byId(String queue, long id, long leftAtMs) {
    return new SearchQuery("", Notes.ID + " = " + id, queue, leftAtMs);
  }
}
