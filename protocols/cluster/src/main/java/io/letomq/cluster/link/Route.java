package io.letomq.cluster.link;

import io.letomq.core.message.Destination;
import io.letomq.core.message.MalformedMessageException;
import io.letomq.core.message.Message;
import io.letomq.core.message.RoutingType;
import io.letomq.core.plugin.Transformer;
import io.letomq.core.settings.BrokerConfig.DivertRouting;
import org.jspecify.annotations.Nullable;

/**
 * What a link moves, and where to.
 *
 * @param name unique in this broker. The receiver's duplicate memory goes by it, so it must be the
 *     same after a restart
 * @param queue on the broker that the messages leave
 * @param address on the one that they go to; null for each message's own, which only a Leto takes
 * @param transformer runs on the link's loop, and can choose the destination only if the route has
 *     no address
 */
public record Route(
    String name,
    String queue,
    @Nullable String filter,
    @Nullable String address,
    DivertRouting routing,
    @Nullable Transformer transformer) {

  /** The routing type that a message gets, if it had this one. */
  public @Nullable RoutingType routingType(@Nullable RoutingType before) {
    return switch (routing) {
      case STRIP -> null;
      case PASS -> before;
      case ANYCAST -> RoutingType.ANYCAST;
      case MULTICAST -> RoutingType.MULTICAST;
    };
  }

  /**
   * The message as it is to arrive.
   *
   * @throws MalformedMessageException if the transformer fails on it
   */
  public Message prepare(Message message, @Nullable RoutingType type) {
    Message result = transformer == null ? message : transformed(transformer, message);
    return address == null
        ? result
        : result.withHeader(result.header().withDestination(Destination.of(address, type)));
  }

  private static Message transformed(Transformer transformer, Message message) {
    try {
      Message result = transformer.transform(message);
      if (result.bytes().length > Math.max(message.bytes().length, Message.MAX_INLINE_BYTES)
          || (result.largeBody() != null && !result.largeBody().equals(message.largeBody())))
        throw new IllegalArgumentException("its result is over 1 MiB, or has another large body");
      return result;
    } catch (RuntimeException | LinkageError failure) {
      throw new MalformedMessageException("the transformer failed on it: " + failure, failure);
    }
  }
}
