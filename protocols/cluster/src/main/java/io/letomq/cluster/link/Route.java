package io.letomq.cluster.link;

import io.letomq.core.message.Destination;
import io.letomq.core.message.Message;
import io.letomq.core.message.RoutingType;
import io.letomq.core.plugin.GuardedTransformer;
import io.letomq.core.settings.BrokerConfig.DivertRouting;
import org.jspecify.annotations.Nullable;

/**
 * What a link moves, and where to.
 *
 * @param name unique in this broker. The receiver's duplicate memory goes by it, so it must be the
 *     same after a restart
 * @param queue on the broker that the messages leave
 * @param address on the one that they go to; null for each message's own, which only a Leto takes
 * @param transformer can choose the destination only if the route has no address
 */
public record Route(
    String name,
    String queue,
    @Nullable String filter,
    @Nullable String address,
    DivertRouting routing,
    @Nullable GuardedTransformer transformer) {

  /** The message with the destination that it is to arrive at. */
  public Message addressed(Message message, @Nullable RoutingType type) {
    return address == null
        ? message
        : message.withHeader(message.header().withDestination(Destination.of(address, type)));
  }
}
