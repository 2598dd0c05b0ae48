package io.letomq.core.management;

import io.letomq.core.message.Message;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Some of a queue's messages.
 *
 * @param next where to go on, or null at the end. A page may be empty and still have a next one
 */
public record MessagePage(List<QueuedMessage> items, @Nullable String next) {
  public static final int MAX_ITEMS = 200;

  /** A message, and how often its delivery has failed. */
  public record QueuedMessage(Message message, int failures) {}
}
