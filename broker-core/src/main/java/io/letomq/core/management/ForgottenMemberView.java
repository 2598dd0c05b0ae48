package io.letomq.core.management;

import java.util.List;

/**
 * A {@link MemberView} as it last was, and what became of the messages that waited for it.
 *
 * @param routed never transmitted, and now in or on the way to another twin of their queues
 * @param inDoubt dead letters, since the member may have got them before the link broke
 * @param undeliverable dead letters, since no way is left to one of their queues
 * @param ended only for non-durable queues, which ended with the member
 * @param finished false if the work goes on, so that the log has the final counts
 */
public record ForgottenMemberView(
    String id,
    String name,
    String address,
    List<String> standbys,
    MemberView.State state,
    int hops,
    int queues,
    long consumers,
    long backlog,
    long backlogBytes,
    long routed,
    long inDoubt,
    long undeliverable,
    long ended,
    boolean finished) {}
