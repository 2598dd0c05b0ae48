package io.letomq.amqpcodec.types;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Values that share one constructor.
 *
 * @param descriptors what describes every element, outermost first; usually empty
 * @param code the elements' format code; for lists, maps and arrays never the one-byte-size form
 */
public record ValueArray(
    List<? extends @Nullable Object> descriptors,
    int code,
    List<? extends @Nullable Object> elements) {}
