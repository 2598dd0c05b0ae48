package io.letomq.core.internal.access;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.letomq.core.cluster.Cluster;
import io.letomq.core.internal.queue.Queue;
import io.letomq.core.internal.rules.Names;
import io.letomq.core.internal.rules.Selectors;
import io.letomq.core.internal.topology.Address;
import io.letomq.core.internal.topology.HistoryQueues;
import io.letomq.core.internal.topology.OtherMembers;
import io.letomq.core.internal.topology.TemporaryNames;
import io.letomq.core.internal.topology.Topology;
import io.letomq.core.message.Destination;
import io.letomq.core.message.QualifiedName;
import io.letomq.core.message.RoutingType;
import io.letomq.core.security.Permission;
import io.letomq.core.security.User;
import io.letomq.core.selector.Selector;
import io.letomq.core.session.Broker;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.BrokerException.Reason;
import io.letomq.core.session.Lifetime;
import io.letomq.core.session.QueueSpec;
import io.letomq.core.settings.AddressSettings;
import io.letomq.core.settings.Catalogue;
import io.letomq.core.settings.Limit;
import io.letomq.core.settings.Limits;
import io.letomq.core.settings.QueueSettings;
import io.letomq.core.settings.Settings;
import io.letomq.core.settings.UserLimits;
import io.letomq.core.store.AddressDefinition;
import io.letomq.core.store.Origin;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Makes and deletes addresses and queues for someone, if the permissions and settings let them. */
public final class Destinations {
  private final Topology topology;
  private final Access access;
  private final RandomGenerator random;
  private final Map<Queue, Actor> queueOwners = new HashMap<>();
  private final Map<Address, Actor> addressOwners = new HashMap<>();

  public Destinations(Topology topology, Access access, RandomGenerator random) {
    this.topology = topology;
    this.access = access;
    this.random = random;
  }

  public String freshName() {
    return new UUID(random.nextLong(), random.nextLong()).toString();
  }

  public void createAddress(
      Actor actor, String name, Set<RoutingType> routingTypes, boolean onDemand) {
    Address address = topology.address(QualifiedName.parse(name).address());
    Set<RoutingType> types = routingTypes.isEmpty() ? Set.of(address.presumedType()) : routingTypes;
    types.forEach(type -> checkMayHave(actor, address, type, onDemand));
    // Naming what exists needs no permission, so it must not make that any firmer than a send
    // would.
    topology.define(
        address.name(), types, onDemand || address.exists() ? Origin.ON_DEMAND : Origin.EXPLICIT);
  }

  public Queue createQueue(Actor actor, QueueSpec asked) {
    String name = Names.check(QualifiedName.parse(asked.name()).queueOrAddress());
    Address address = topology.address(QualifiedName.parse(asked.address()).address());
    Queue existing = topology.queue(name);
    if (existing != null) {
      if (asked.lifetime() == Lifetime.CONNECTION) adopt(actor, existing);
      throw new BrokerException(
          Reason.QUEUE_EXISTS,
          "Queue '%s' exists already, on address '%s'. Use it, or choose another name."
              .formatted(name, existing.definition().address()));
    }
    QueueSpec spec = checked(actor, address, name, asked);
    topology.checkQueueSettings(spec.settings(), spec.lifetime());
    RoutingType type = requireNonNull(spec.routingType());
    if (!address.exists() && spec.lifetime() == Lifetime.CONNECTION && name.equals(address.name()))
      topology.defineTemporary(name, type, Origin.SUBSCRIPTION);
    else
      topology.define(
          address.name(),
          Set.of(type),
          type == RoutingType.MULTICAST ? Origin.SUBSCRIPTION : Origin.ON_DEMAND);
    User user = actor.user();
    Queue queue =
        topology.create(
            address,
            spec,
            spec.onDemand() ? Origin.ON_DEMAND : Origin.EXPLICIT,
            user == null ? null : user.name());
    if (spec.lifetime() == Lifetime.CONNECTION) own(actor, queue);
    return queue;
  }

  public void deleteQueue(Actor actor, String name) {
    Queue queue = existingQueue(name);
    checkMayDelete(actor, queue);
    delete(queue, actor.userName());
  }

  public Queue existingQueue(String name) {
    QualifiedName parts = QualifiedName.parse(name);
    Queue queue = topology.queue(parts.queueOrAddress());
    if (queue != null
        && (parts.queue() == null || queue.definition().address().equals(parts.address())))
      return queue;
    throw new BrokerException(
        Reason.NO_SUCH_QUEUE,
        "There is no queue '%s'. Check the name, or create it first.".formatted(Names.check(name)));
  }

  /** An operator names a queue as it is listed, and its own name may hold "::". */
  public Queue listedQueue(String name) {
    Queue queue = topology.queue(name);
    return queue != null ? queue : existingQueue(name);
  }

  public Destination createTemporary(Actor actor, RoutingType type) {
    return createTemporary(actor, type, TemporaryNames.PREFIX + freshName());
  }

  public Destination createTemporary(Actor actor, RoutingType type, String name) {
    if (QualifiedName.parse(name).queue() != null
        || topology.rules().wildcards().isPattern(name)
        || Names.isReserved(name)
        || name.equals(Broker.MANAGEMENT_ADDRESS)
        || name.equals(Broker.NOTIFICATION_ADDRESS))
      throw new BrokerException(
          Reason.INVALID_NAME,
          "'%s' cannot name a temporary destination. Choose a plain name."
              .formatted(Names.check(name)));
    if (topology.address(name).exists() || topology.queue(name) != null)
      throw new BrokerException(
          Reason.QUEUE_EXISTS, "'%s' exists already. Choose another name.".formatted(name));

    if (type == RoutingType.ANYCAST)
      createQueue(
          actor, new QueueSpec(name, name, type, null, Lifetime.CONNECTION, false, Settings.NONE));
    else {
      checkMayCreate(actor, topology.address(name));
      topology.defineTemporary(name, type, Origin.EXPLICIT);
    }
    Address address = topology.address(name);
    addressOwners.put(address, actor);
    actor.temporaryAddresses.add(address);
    OtherMembers others = topology.otherMembers();
    if (others != null) address.queues().forEach(others::changed);
    return new Destination(name, type, true);
  }

  /** Whether only the connection that made this address may consume from it. */
  public boolean isOwned(String address) {
    return addressOwners.containsKey(topology.address(address));
  }

  public void deleteTemporary(Actor actor, String name) {
    Address address = topology.address(name);
    if (!actor.temporaryAddresses.contains(address))
      throw new BrokerException(
          Reason.NO_SUCH_ADDRESS,
          "'%s' is not a temporary destination of this connection.".formatted(name));
    deleteTemporary(actor, address);
  }

  /** Deletes all that was to end with this connection. */
  public void release(Actor actor) {
    List.copyOf(actor.temporaryAddresses).forEach(address -> deleteTemporary(actor, address));
    List.copyOf(actor.temporaryQueues).forEach(this::delete);
  }

  public void delete(Queue queue) {
    delete(queue, null);
  }

  public void delete(Queue queue, @Nullable String user) {
    Actor owner = queueOwners.remove(queue);
    if (owner != null) owner.temporaryQueues.remove(queue);
    topology.delete(queue, user);
  }

  /** Makes an anycast or named queue that a client has only mentioned. */
  public Queue createOnDemand(
      Actor actor, Address address, String name, @Nullable RoutingType type) {
    return createQueue(actor, onDemand(address, name, type));
  }

  /** Refuses what {@link #createOnDemand} would, and makes nothing. */
  public void checkOnDemand(Actor actor, Address address, String name, @Nullable RoutingType type) {
    checked(actor, address, Names.check(name), onDemand(address, name, type));
  }

  private QueueSpec onDemand(Address address, String name, @Nullable RoutingType type) {
    if (topology.queue(name) != null) {
      throw new BrokerException(
          Reason.WRONG_ROUTING_TYPE,
          "Queue '%s' exists, but is not %s on address '%s'. Name it as address::queue, or use another name."
              .formatted(
                  name,
                  type == RoutingType.ANYCAST ? "an anycast queue" : "a queue",
                  address.name()));
    }
    return new QueueSpec(name, address.name(), type, null, Lifetime.DURABLE, true, Settings.NONE);
  }

  public void checkMayDelete(Actor actor, Queue queue) {
    if (queueOwners.get(queue) != actor) {
      access.check(
          actor,
          queue.lifetime() == Lifetime.DURABLE
              ? Permission.DELETE_DURABLE_QUEUE
              : Permission.DELETE_NON_DURABLE_QUEUE,
          topology.address(queue.definition().address()),
          queue.name());
    }
    if (queue.dispatcher().consumerCount() > 0)
      throw new BrokerException(
          Reason.QUEUE_IN_USE,
          "Queue '%s' has consumers. Close them first.".formatted(queue.name()));
  }

  void checkMayConsume(Actor actor, Address address) {
    if (address.isOwnedElsewhere() || addressOwners.getOrDefault(address, actor) != actor) {
      throw new BrokerException(
          Reason.NOT_PERMITTED,
          "'%s' is a temporary destination of another connection, which alone may consume from it."
              .formatted(address.name()));
    }
  }

  /** Whether the address has this routing type, or the actor may give it that. */
  public void checkMayHave(
      Actor actor, Address address, RoutingType type, boolean needsAutoCreation) {
    if (address.routingTypes().contains(type)) return;
    AddressDefinition definition = address.definition();
    boolean unwanted = needsAutoCreation && !address.isMadeOnDemand();
    if (definition != null
        && (unwanted || address.isTemporary() || definition.origin() == Origin.CONFIGURED)) {
      throw new BrokerException(
          Reason.WRONG_ROUTING_TYPE,
          "Address '%s' is not %s. Use it as a %s, or give it that routing type."
              .formatted(
                  address.name(),
                  type.name().toLowerCase(Locale.ROOT),
                  type == RoutingType.ANYCAST ? "topic" : "queue"));
    }
    if (unwanted) throw noSuchAddress(address);
    checkMayCreate(actor, address);
  }

  private void checkMayCreate(Actor actor, Address address) {
    access.check(actor, Permission.CREATE_ADDRESS, address);
    if (!address.exists())
      checkRoomFor(
          actor,
          address.name(),
          topology.rules().limits().addresses(),
          topology.addresses().size());
  }

  /** The broker itself is not held back: a dead letter needs its queue. */
  private void checkRoomFor(Actor actor, String name, Limit count, int existing) {
    if (actor.user() == null) return;
    if (count.isPassedBy(existing + 1L)) throw BrokerException.past(count);
    Limit size = topology.rules().limits().nameSize();
    if (size.isPassedBy(name.getBytes(UTF_8).length))
      throw new BrokerException(Reason.INVALID_NAME, size.refusal());
  }

  /**
   * All that can refuse a new queue, apart from its name being taken. Returns the spec with nothing
   * left open.
   */
  QueueSpec checked(Actor actor, Address address, String name, QueueSpec asked) {
    boolean temporary = asked.lifetime() == Lifetime.CONNECTION && name.equals(address.name());
    RoutingType type = asked.routingType();
    if (type == null)
      type =
          address.exists()
              ? address.presumedType()
              : address.policy().settings().get(AddressSettings.DEFAULT_QUEUE_ROUTING_TYPE);
    if (HistoryQueues.isHistory(name)
        || Names.isReserved(name)
        || address.name().equals(Cluster.ADDRESS)
        || address.name().equals(Broker.SCHEDULES)
        || address.name().equals(Broker.MANAGEMENT_ADDRESS))
      throw new BrokerException(
          Reason.INVALID_NAME,
          "'%s' on '%s' is reserved for the broker. Choose another name."
              .formatted(name, address.name()));
    if (asked.onDemand() && address.isEndedTemporary()) throw noSuchAddress(address);
    if (asked.onDemand() && !address.policy().settings().get(AddressSettings.AUTO_CREATE_QUEUES)) {
      throw new BrokerException(
          Reason.NO_SUCH_QUEUE,
          "There is no queue '%s', and auto-create-queues is off for it. Check the name, or create it first."
              .formatted(name));
    }
    checkMayHave(actor, address, type, !temporary && actor.user() != null);
    access.check(
        actor,
        asked.lifetime() == Lifetime.DURABLE
            ? Permission.CREATE_DURABLE_QUEUE
            : Permission.CREATE_NON_DURABLE_QUEUE,
        address,
        name);
    if (address.isPattern()) access.checkReading(actor, Permission.CONSUME, address, name);
    checkMayConsume(actor, address);
    int limit = topology.rules().limitOf(actor.userName(), UserLimits.MAX_QUEUES);
    if (limit >= 0 && topology.queuesMadeBy(actor.userName()) >= limit) {
      throw new BrokerException(
          Reason.LIMIT_EXCEEDED,
          "User '%s' has made %d queues, the most allowed. Delete one, or raise the user's max-queues."
              .formatted(actor.userName(), limit));
    }
    Limits limits = topology.rules().limits();
    checkRoomFor(actor, name, limits.queues(), topology.queues().size());
    Selector filter = Selectors.parse(asked.filter(), limits);
    try {
      address.policy().queuePolicy(asked.settings());
      Catalogue.of(QueueSettings.class).forEach(asked.settings()::find);
    } catch (IllegalArgumentException invalid) {
      throw new BrokerException(
          Reason.INVALID_ARGUMENT,
          "Queue '%s' cannot be made: %s.".formatted(name, invalid.getMessage()));
    }
    Lifetime lifetime =
        address.isTemporary() && asked.lifetime() == Lifetime.DURABLE
            ? Lifetime.PROCESS
            : asked.lifetime();
    return new QueueSpec(
        name,
        address.name(),
        type,
        filter == null ? null : asked.filter(),
        lifetime,
        asked.onDemand(),
        asked.settings());
  }

  public static BrokerException noSuchAddress(Address address) {
    if (address.isEndedTemporary())
      return new BrokerException(
          Reason.NO_SUCH_ADDRESS,
          "The temporary destination '%s' has ended with its connection. Nobody waits there any more."
              .formatted(address.name()));
    return new BrokerException(
        Reason.NO_SUCH_ADDRESS,
        "There is no address '%s', and it is not made on demand. Check the name, or create it first."
            .formatted(address.name()));
  }

  private void deleteTemporary(Actor actor, Address address) {
    actor.temporaryAddresses.remove(address);
    addressOwners.remove(address);
    List.copyOf(address.queues()).forEach(this::delete);
    topology.delete(address);
  }

  /**
   * A client that reconnects makes its temporary queues again, and its old connection must not take
   * them along when it dies.
   */
  private void adopt(Actor actor, Queue queue) {
    Actor owner = queueOwners.get(queue);
    if (owner == null || !owner.userName().equals(actor.userName())) return;
    owner.temporaryQueues.remove(queue);
    own(actor, queue);
  }

  private void own(Actor actor, Queue queue) {
    queueOwners.put(queue, actor);
    actor.temporaryQueues.add(queue);
  }
}
