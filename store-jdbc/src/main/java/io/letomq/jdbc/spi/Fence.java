package io.letomq.jdbc.spi;

import org.jspecify.annotations.Nullable;

/**
 * What the fence checks and records: whose commit it is, its number, and the connection that
 * brought it.
 */
public record Fence(long epoch, long token, long number, @Nullable String session) {}
