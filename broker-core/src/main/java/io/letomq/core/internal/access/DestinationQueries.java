package io.letomq.core.internal.access;

import io.letomq.core.internal.queue.Queue;
import io.letomq.core.internal.topology.Address;
import io.letomq.core.internal.topology.Topology;
import io.letomq.core.message.QualifiedName;
import io.letomq.core.message.RoutingType;
import io.letomq.core.security.Permission;
import io.letomq.core.session.AddressInfo;
import io.letomq.core.session.Broker;
import io.letomq.core.session.Lifetime;
import io.letomq.core.session.QueueInfo;
import io.letomq.core.settings.Settings;
import io.letomq.core.store.Origin;
import io.letomq.core.store.QueueDefinition;
import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Tells a client about an address or a queue. A user with no permission there learns only that it
 * exists: clients ask before anything else, and expect the refusal from what they do next.
 */
public record DestinationQueries(Topology topology, Access access) {

  public AddressInfo address(Actor actor, String name) {
    Address address = topology.address(QualifiedName.parse(name).address());
    AddressInfo info = address.info();
    if (mayKnow(actor, address, null)) return info;
    return new AddressInfo(
        info.name(),
        info.exists(),
        info.routingTypes(),
        info.consumedAs(),
        info.queues().stream()
            .filter(queue -> queue.equals(address.name()) || mayKnow(actor, address, queue))
            .toList(),
        info.settings());
  }

  public Optional<QueueInfo> queue(Actor actor, String name) {
    String queueName = QualifiedName.parse(name).queueOrAddress();
    Queue queue = topology.queue(queueName);
    if (queue == null) return standIn(queueName);
    QueueDefinition definition = queue.definition();
    return Optional.of(
        mayKnow(actor, topology.address(definition.address()), queueName)
            ? queue.info()
            : outline(
                queue.name(),
                definition.address(),
                definition.routingType(),
                Origin.CONFIGURED,
                queue.lifetime()));
  }

  public boolean permits(Actor actor, Permission permission, String address) {
    return access.permits(actor, permission, topology.address(address));
  }

  /** Clients look for a queue before they send to it, and make one if they find none. */
  private Optional<QueueInfo> standIn(String name) {
    if (name.equals(Broker.MANAGEMENT_ADDRESS))
      return Optional.of(
          outline(name, name, RoutingType.ANYCAST, Origin.CONFIGURED, Lifetime.DURABLE));
    return topology.isTemporaryQueueElsewhere(name)
        ? Optional.of(
            outline(name, name, RoutingType.ANYCAST, Origin.EXPLICIT, Lifetime.CONNECTION))
        : Optional.empty();
  }

  private boolean mayKnow(Actor actor, Address address, @Nullable String queue) {
    return Arrays.stream(Permission.values())
        .anyMatch(permission -> access.permits(actor, permission, address, queue));
  }

  private static QueueInfo outline(
      String name, String address, RoutingType type, Origin origin, Lifetime lifetime) {
    return new QueueInfo(
        new QueueDefinition(0, name, address, type, null, origin, null, Settings.NONE),
        lifetime,
        0,
        0);
  }
}
