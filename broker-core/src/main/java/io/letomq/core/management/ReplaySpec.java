package io.letomq.core.management;

/**
 * Asks for copies of messages from a queue's history. If a replay with the same query and target is
 * remembered, that one goes on.
 *
 * @param target the queue that gets the copies
 * @param countedAtMs when the count that the operator agreed to was taken, or 0 for now
 * @param dryRun only counts
 * @param restart begins anew even if such a replay has stopped or finished
 */
public record ReplaySpec(
    HistoryQuery query, String target, long countedAtMs, boolean dryRun, boolean restart) {}
