package io.letomq.core.management;

import org.jspecify.annotations.Nullable;

/**
 * A message that a consumer has got and not settled.
 *
 * @param item null if the broker has dropped it from memory
 */
public record HeldMessage(ConsumerView holder, long enqueuedAtMs, MessagePage.@Nullable Item item) {
  public static final int MAX_LISTED = 50;
}
