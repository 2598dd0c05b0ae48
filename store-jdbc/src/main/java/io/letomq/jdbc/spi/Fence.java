package io.letomq.jdbc.spi;

import org.jspecify.annotations.Nullable;

/**
 * What the fence checks and records: whose commit it is, its number, and the connection that
 * brought it.
 *
 * @param overlaps the commit before it may still be on its way, and is waited for
 */
public record Fence(
    long epoch, long token, long number, @Nullable String session, boolean overlaps) {
  public Fence(long epoch, long token, long number, @Nullable String session) {
    this(epoch, token, number, session, false);
  }
}
