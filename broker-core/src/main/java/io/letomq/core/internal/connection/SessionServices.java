package io.letomq.core.internal.connection;

import io.letomq.core.internal.access.ConsumerSources;
import io.letomq.core.internal.access.DestinationQueries;
import io.letomq.core.internal.access.Destinations;
import io.letomq.core.internal.commit.Ids;
import io.letomq.core.internal.intake.BlockedSenders;
import io.letomq.core.internal.intake.FlowControl;
import io.letomq.core.internal.intake.Intake;
import io.letomq.core.internal.intake.ScheduleRequests;
import io.letomq.core.internal.link.LinkTicketStore;
import io.letomq.core.internal.transaction.Branches;
import io.letomq.core.internal.transaction.Transactions;

/** The parts of the engine that a session's requests are for. */
public record SessionServices(
    Intake intake,
    FlowControl flow,
    BlockedSenders blockedSenders,
    Destinations destinations,
    ConsumerSources sources,
    DestinationQueries queries,
    LinkTicketStore links,
    Transactions transactions,
    Branches branches,
    Connections.ManagementHandler management,
    ScheduleRequests schedules,
    Ids ids) {}
