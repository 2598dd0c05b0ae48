package io.letomq.core.management;

import io.letomq.core.management.MessagePage.QueuedMessage;
import org.jspecify.annotations.Nullable;

/**
 * A message that a consumer has got and not settled.
 *
 * @param item null if the broker has dropped it from memory
 */
public record HeldMessage(ConsumerView holder, long enqueuedAtMs, @Nullable QueuedMessage item) {
  public static final int MAX_LISTED = 50;
}
