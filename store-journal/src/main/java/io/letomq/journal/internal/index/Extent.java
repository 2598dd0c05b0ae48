package io.letomq.journal.internal.index;

/** Where a frame starts in the journal, and its length. */
public record Extent(long location, int bytes) {}
