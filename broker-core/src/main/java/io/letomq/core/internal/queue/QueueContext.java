package io.letomq.core.internal.queue;

import io.letomq.core.budget.MemoryBudget;
import io.letomq.core.internal.commit.CommitBatcher;
import io.letomq.core.internal.commit.Ids;
import io.letomq.core.loop.Loop;
import java.util.random.RandomGenerator;

/** What all queues share. */
public record QueueContext(
    Loop loop,
    CommitBatcher log,
    Ids ids,
    MemoryBudget budget,
    QueueMemory memory,
    RerouteQueue reroutes,
    Receipts receipts,
    ClaimDrain claims,
    RandomGenerator random,
    QueueHost host) {}
