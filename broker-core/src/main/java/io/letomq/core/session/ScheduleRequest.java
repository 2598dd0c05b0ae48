package io.letomq.core.session;

import io.letomq.core.message.Destination;
import io.letomq.core.message.Notes;
import org.jspecify.annotations.Nullable;

/**
 * Lists or cancels messages that have a {@link Notes#SCHEDULED_JOB_ID} and are not yet due.
 *
 * @param listTo where a copy of each goes, or null to cancel them
 * @param jobId null for all
 * @param fromMs the earliest delivery time
 * @param throughMs the latest
 */
public record ScheduleRequest(
    @Nullable Destination listTo, @Nullable String jobId, long fromMs, long throughMs) {}
