package io.letomq.core.management;

/**
 * One use of {@code global-max-size}.
 *
 * @param waiting how many senders, consumers or tasks wait for room in it
 */
public record MemoryView(String use, long usedBytes, long shareBytes, int waiting) {}
