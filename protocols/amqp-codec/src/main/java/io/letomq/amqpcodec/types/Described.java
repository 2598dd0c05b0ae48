package io.letomq.amqpcodec.types;

import org.jspecify.annotations.Nullable;

/** A value with a descriptor that says what it means. */
public record Described(@Nullable Object descriptor, @Nullable Object value) {}
