package io.letomq.core.management;

import io.letomq.core.settings.BrokerConfig.DivertRouting;
import org.jspecify.annotations.Nullable;

/**
 * A divert.
 *
 * @param stored whether an operator put it in the store, and not in the configuration
 * @param problem why it is suspended, or empty
 * @param forwarded the messages since this node went live
 */
public record DivertView(
    String name,
    String address,
    String forwardingAddress,
    @Nullable String filter,
    boolean exclusive,
    DivertRouting routingType,
    boolean stored,
    String problem,
    long forwarded) {}
