package io.letomq.core.internal.queue;

import io.letomq.core.management.HistoryOutcome;
import io.letomq.core.message.Message;
import io.letomq.core.store.Slot;
import org.jspecify.annotations.Nullable;

/**
 * An entry that the current commit removes.
 *
 * @param message null if only the store has it
 * @param failures valid only with the message
 * @param user who removed it, or null for the broker
 */
public record RemovedEntry(
    Slot slot,
    long size,
    @Nullable Message message,
    int failures,
    HistoryOutcome why,
    @Nullable String user) {}
