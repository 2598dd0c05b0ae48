package io.letomq.core.management;

import java.util.List;

/**
 * The broker as a whole. Totals count from the moment that this node went live.
 *
 * @param address the advertised host:port of its first acceptor
 * @param deadLetterQueues the queues of every dead-letter and expiry address
 * @param memoryBytes the part of {@code global-max-size} in use
 */
public record Overview(
    String name,
    String nodeId,
    String address,
    long atMs,
    long liveSinceMs,
    List<String> standbys,
    int addresses,
    int queues,
    int connections,
    int consumers,
    int preparedTransactions,
    long depth,
    long sent,
    long acknowledged,
    List<String> deadLetterQueues,
    long memoryBytes,
    long memoryLimitBytes,
    int maxDiskUsagePercent,
    List<MemoryView> memory,
    StoreView store) {}
