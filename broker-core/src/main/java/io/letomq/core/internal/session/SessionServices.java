package io.letomq.core.internal.session;

import io.letomq.core.internal.commit.Ids;
import io.letomq.core.internal.routing.Destinations;
import io.letomq.core.internal.routing.FlowControl;
import io.letomq.core.internal.routing.Intake;
import io.letomq.core.internal.routing.LinkMemories;
import io.letomq.core.internal.routing.Queries;
import io.letomq.core.internal.routing.Sources;
import io.letomq.core.internal.routing.WaitingRoom;
import io.letomq.core.internal.transaction.Branches;
import io.letomq.core.internal.transaction.Transactions;

/** The parts of the engine that a session's requests are for. */
public record SessionServices(
    Intake intake,
    FlowControl flow,
    WaitingRoom blockedSenders,
    Destinations destinations,
    Sources sources,
    Queries queries,
    LinkMemories links,
    Transactions transactions,
    Branches branches,
    Connections.ManagementHandler management,
    Ids ids) {}
