package io.letomq.core.management;

import io.letomq.core.message.RoutingType;
import io.letomq.core.session.Lifetime;
import io.letomq.core.settings.QueueSettings;
import io.letomq.core.store.Origin;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A queue and its counts. The four totals count from the moment that this node went live.
 *
 * @param depth all its messages, the delivering and scheduled ones included
 * @param counted false shortly after a start, while the depth lacks what the store held
 * @param oldestAgeMs of the oldest message that waits or is not yet settled, or 0
 * @param settings the {@link QueueSettings} that it or its address sets
 */
public record QueueView(
    String name,
    String address,
    RoutingType routingType,
    @Nullable String filter,
    Lifetime lifetime,
    Origin origin,
    boolean paused,
    long depth,
    boolean counted,
    long delivering,
    long scheduled,
    long bytes,
    long oldestAgeMs,
    int consumers,
    long sent,
    long acknowledged,
    long expired,
    long deadLettered,
    Map<String, String> settings) {}
