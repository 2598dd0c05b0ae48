package io.letomq.core.management;

import org.jspecify.annotations.Nullable;

/** A consumer or a browser. */
public record ConsumerView(
    String id,
    String queue,
    String connectionId,
    String protocol,
    String remoteAddress,
    String user,
    String clientId,
    @Nullable String filter,
    boolean browser,
    long delivered,
    int unsettled) {}
