package io.letomq.core.internal.topology;

import org.jspecify.annotations.Nullable;

/**
 * What a destination's name means here.
 *
 * @param queueName the one queue of {@code address::queue}, or null
 */
public record SendTarget(Address address, @Nullable String queueName) {}
