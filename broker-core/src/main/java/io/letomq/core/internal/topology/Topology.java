package io.letomq.core.internal.topology;

import static java.util.Objects.requireNonNull;

import io.letomq.core.internal.events.Notifier;
import io.letomq.core.internal.queue.Outcome;
import io.letomq.core.internal.queue.Queue;
import io.letomq.core.internal.queue.QueueContext;
import io.letomq.core.internal.queue.QueuePolicy;
import io.letomq.core.internal.rules.Names;
import io.letomq.core.internal.rules.PatternIndex;
import io.letomq.core.internal.rules.Rules;
import io.letomq.core.message.QualifiedName;
import io.letomq.core.message.RoutingType;
import io.letomq.core.session.Broker;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.Lifetime;
import io.letomq.core.session.QueueSpec;
import io.letomq.core.settings.AddressSettings.FullPolicy;
import io.letomq.core.settings.QueueSettings;
import io.letomq.core.settings.Settings;
import io.letomq.core.store.AddressDefinition;
import io.letomq.core.store.Change;
import io.letomq.core.store.Origin;
import io.letomq.core.store.QueueDefinition;
import io.letomq.core.store.Recovered;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The addresses and queues that exist, kept in step with the store. It checks no permission. */
public final class Topology {
  /** Names that were asked about but do not exist, such as topics that only wildcards listen to. */
  private static final int ABSENT_ADDRESSES_CACHED = 1024;

  private final QueueContext context;
  private final Map<String, Address> addresses = new LinkedHashMap<>();

  /** Least recently used first: one that a caller is about to make must stay the same object. */
  private final Map<String, Address> absent = new LinkedHashMap<>(16, 0.75f, true);

  private final Map<String, Queue> queues = new LinkedHashMap<>();
  private final Map<Long, Queue> queuesById = new LinkedHashMap<>();
  private final Map<String, Integer> queueCountsByUser = new HashMap<>();
  private final PatternIndex<Address> wildcards;
  private final TemporaryNames temporaryNames = new TemporaryNames();
  private final Notifier notifier;
  private final BiConsumer<Address, Queue> queueCreated;
  private Rules rules;
  private @Nullable OtherMembers otherMembers;
  private long wildcardVersion;
  private long sentToDeletedQueues;
  private long acknowledgedInDeletedQueues;

  public Topology(
      QueueContext context,
      Rules rules,
      Notifier notifier,
      BiConsumer<Address, Queue> queueCreated) {
    this.context = context;
    this.rules = rules;
    wildcards = new PatternIndex<>(rules.wildcards());
    this.notifier = notifier;
    this.queueCreated = queueCreated;
    register(address(Broker.MANAGEMENT_ADDRESS), Set.of(RoutingType.values()), Origin.CONFIGURED);
    register(
        address(Broker.NOTIFICATION_ADDRESS), Set.of(RoutingType.MULTICAST), Origin.CONFIGURED);
  }

  public Rules rules() {
    return rules;
  }

  /** Null unless this broker is in a cluster. */
  public @Nullable OtherMembers otherMembers() {
    return otherMembers;
  }

  public void setOtherMembers(OtherMembers value) {
    otherMembers = value;
  }

  /** Whether any address may be full under this policy, here or on another member. */
  public boolean mayBeFull(FullPolicy policy) {
    return rules.uses(policy) || (otherMembers != null && otherMembers.hasFullAddresses());
  }

  public OtherMembers.Presence presenceElsewhere(Address address, @Nullable String queueName) {
    return otherMembers == null
        ? OtherMembers.Presence.NONE
        : otherMembers.presence(address, queueName);
  }

  public Collection<Address> addresses() {
    return Collections.unmodifiableCollection(addresses.values());
  }

  /** Those that clients can name. */
  public Collection<Queue> queues() {
    return Collections.unmodifiableCollection(queues.values());
  }

  /** Also the histories of retroactive addresses. */
  public Map<Long, Queue> queuesById() {
    return Collections.unmodifiableMap(queuesById);
  }

  public boolean hasAddress(String name) {
    return addresses.containsKey(name);
  }

  public @Nullable Queue queue(String name) {
    return queues.get(name);
  }

  public boolean isTemporaryQueueElsewhere(String name) {
    Address address = addresses.get(name);
    return address != null && address.temporaryQueueElsewhere;
  }

  public long sentToDeletedQueues() {
    return sentToDeletedQueues;
  }

  public long acknowledgedInDeletedQueues() {
    return acknowledgedInDeletedQueues;
  }

  public int queuesMadeBy(String user) {
    return queueCountsByUser.getOrDefault(user, 0);
  }

  public static boolean isBuiltIn(String address) {
    return address.equals(Broker.MANAGEMENT_ADDRESS)
        || address.equals(Broker.NOTIFICATION_ADDRESS)
        || address.equals(Broker.SCHEDULES);
  }

  /**
   * The address of that name, whether it exists or not.
   *
   * @throws BrokerException INVALID_NAME
   */
  public Address address(String name) {
    Address address = addresses.get(name);
    if (address == null) address = absent.get(name);
    if (address == null) {
      address = new Address(Names.check(name), rules, this::otherMembers);
      address.endedTemporary = temporaryNames.wasTemporary(name);
      if (absent.size() >= ABSENT_ADDRESSES_CACHED)
        absent.remove(absent.keySet().iterator().next());
      absent.put(name, address);
    }
    return address;
  }

  /**
   * Of a name that may be {@code address::queue}.
   *
   * @throws BrokerException INVALID_NAME
   */
  public SendTarget target(String name) {
    QualifiedName parts = QualifiedName.parse(name);
    return new SendTarget(address(parts.address()), parts.queue());
  }

  /** Tells the other members that a queue, or its consumers, changed. */
  public void share(Queue queue) {
    if (otherMembers != null
        && !HistoryQueues.isHistory(queue.name())
        && !isBuiltIn(queue.definition().address())) otherMembers.changed(queue);
  }

  /** The queues do nothing of their own until {@link #apply}. */
  public void restore(Recovered recovered) {
    for (AddressDefinition definition : recovered.addresses()) {
      Address address = address(definition.name());
      if (!address.exists()) register(address, definition.routingTypes(), definition.origin());
      address.stored = true;
    }
    for (QueueDefinition definition : recovered.queues()) {
      if (definition.origin() == Origin.HISTORY) continue;
      Address address = address(definition.address());
      if (!address.exists()) register(address, Set.of(definition.routingType()), Origin.ON_DEMAND);
      int occupiedLanes = recovered.occupiedLanes().getOrDefault(definition.id(), 0);
      install(address, definition, Lifetime.DURABLE, occupiedLanes);
    }
  }

  /** Gives every address and queue its settings under a new configuration. */
  public void apply(Rules newRules) {
    rules = newRules;
    absent.clear();
    for (Address address : addresses.values()) {
      address.policy = rules.policyOf(address.name);
      address.security = rules.securityOf(address.name);
      for (Queue queue : address.queues) configure(address, queue, queue.definition());
      fitHistory(address);
    }
  }

  /** Makes an address, or adds routing types to it. A firmer origin replaces a weaker one. */
  public Address define(String name, Set<RoutingType> routingTypes, Origin origin) {
    Address address = address(name);
    AddressDefinition old = address.definition;
    Set<RoutingType> types = EnumSet.noneOf(RoutingType.class);
    types.addAll(routingTypes);
    types.addAll(address.routingTypes());
    // A temporary address that outlived its queues would keep later ones out of the store.
    boolean staysTemporary = address.temporary && origin != Origin.CONFIGURED;
    Origin firmest =
        old != null && (staysTemporary || firmness(old.origin()) >= firmness(origin))
            ? old.origin()
            : origin;
    AddressDefinition definition = new AddressDefinition(name, types, firmest);
    if (definition.equals(old)) return address;
    if (old == null) {
      register(address, types, origin);
      notifier.tell(Notifier.Type.ADDRESS_ADDED, details -> details.put(Notifier.ADDRESS, name));
    }
    address.definition = definition;
    if (address.stored || (definition.origin() != Origin.SUBSCRIPTION && !address.temporary))
      store(address);
    if (old == null) fitHistory(address);
    return address;
  }

  /** Makes an address that is never stored. */
  public Address defineTemporary(String name, RoutingType routingType, Origin origin) {
    address(name).temporary = true;
    return define(name, Set.of(routingType), origin);
  }

  /**
   * Makes the address of another member's queue known here, so that senders find it and its routing
   * type. Like a subscription's, it is not stored.
   *
   * @param owned whether only a connection of that member may consume from it
   */
  public void mirror(String name, RoutingType routingType, boolean temporary, boolean owned) {
    Address address = address(name);
    if (!address.exists()) address.temporary = temporary;
    else if (requireNonNull(address.definition).origin() != Origin.SUBSCRIPTION) return;
    address.temporaryQueueElsewhere |= temporary && routingType == RoutingType.ANYCAST;
    address.ownedElsewhere |= owned;
    define(name, Set.of(routingType), Origin.SUBSCRIPTION);
  }

  /** No other member has a queue on this address any more. */
  public void unmirror(String name) {
    Address address = address(name);
    address.temporaryQueueElsewhere = false;
    address.ownedElsewhere = false;
    deleteIfUnused(address);
  }

  /** Deletes an address with its queues. */
  public void delete(Address address) {
    if (addresses.get(address.name) != address || isBuiltIn(address.name)) return;
    address.definition = null;
    List.copyOf(address.queues).forEach(queue -> delete(queue, null));
    if (address.history != null) drop(address.history, null);
    addresses.remove(address.name);
    if (address.temporary) temporaryNames.ended(address.name);
    if (address.isPattern()) {
      wildcards.remove(address.name, address);
      wildcardVersion++;
    }
    if (address.stored) context.log().add(new Change.DeleteAddress(address.name));
    notifier.tell(
        Notifier.Type.ADDRESS_REMOVED, details -> details.put(Notifier.ADDRESS, address.name));
    if (otherMembers != null) otherMembers.addressDeleted(address.name);
  }

  /**
   * Checks a queue's own settings against each other and against the store.
   *
   * @throws BrokerException INVALID_ARGUMENT
   */
  public void checkQueueSettings(Settings own, Lifetime lifetime) {
    QueuePolicy.check(own, lifetime == Lifetime.DURABLE);
    if (QueueSettings.hasSqlConsumers(own) && !context.log().store().offersReceive())
      throw new BrokerException(
          BrokerException.Reason.INVALID_ARGUMENT,
          "A queue with consumers: sql needs the store to be in PostgreSQL, MariaDB or MySQL, since no other has leto.receive. Move the store, or remove that setting.");
  }

  /** The address must exist, the name must be free, and the filter must be valid. */
  public Queue create(Address address, QueueSpec spec, Origin origin, @Nullable String user) {
    QueueDefinition definition = definitionOf(context.ids().next(), spec, origin, user);
    Queue queue = install(address, definition, spec.lifetime(), null);
    queue.configure(definition, queue.policy());
    store(address, queue);
    notifier.tell(Notifier.Type.BINDING_ADDED, details -> Notifier.describe(queue, details));
    queueCreated.accept(address, queue);
    return queue;
  }

  /** Makes a durable queue that the broker itself needs, and its address. */
  public Queue createForBroker(
      String address, String name, RoutingType type, @Nullable String filter, Origin origin) {
    var spec = new QueueSpec(name, address, type, filter, Lifetime.DURABLE, false, Settings.NONE);
    return create(define(address, Set.of(type), origin), spec, origin, null);
  }

  static QueueDefinition definitionOf(
      long id, QueueSpec spec, Origin origin, @Nullable String user) {
    RoutingType type = requireNonNull(spec.routingType());
    return new QueueDefinition(
        id, spec.name(), spec.address(), type, spec.filter(), origin, user, spec.settings());
  }

  /** Changes a queue's definition and keeps its messages. The address that it names must exist. */
  public void update(Queue queue, QueueDefinition definition) {
    if (definition.equals(queue.definition())) return;
    unbind(queue);
    Address address = address(definition.address());
    configure(address, queue, definition);
    bind(address, queue);
    store(address, queue);
    notifier.tell(Notifier.Type.BINDING_UPDATED, details -> Notifier.describe(queue, details));
  }

  public void delete(Queue queue, @Nullable String user) {
    if (queue.isDeleted()) return;
    Address address = unbind(queue);
    sentToDeletedQueues += queue.counters().sent();
    acknowledgedInDeletedQueues += queue.counters().removed(Outcome.ACKNOWLEDGED);
    drop(queue, user);
    notifier.tell(Notifier.Type.BINDING_REMOVED, details -> Notifier.describe(queue, details));
    deleteIfUnused(address);
  }

  private void deleteIfUnused(Address address) {
    AddressDefinition definition = address.definition;
    if (address.queues.isEmpty()
        && definition != null
        && definition.origin() == Origin.SUBSCRIPTION
        && address.history == null) delete(address);
  }

  /** The wildcard addresses, other than itself, whose subscribers get what is sent to this one. */
  public List<Address> wildcardsMatching(Address address) {
    if (address.wildcardVersion != wildcardVersion) {
      address.wildcardVersion = wildcardVersion;
      address.wildcardMatches =
          wildcards.matching(address.name).stream()
              .filter(
                  pattern ->
                      pattern != address && rules.wildcards().mayHear(pattern.name, address.name))
              .toList();
    }
    return address.wildcardMatches;
  }

  private void register(Address address, Set<RoutingType> routingTypes, Origin origin) {
    absent.remove(address.name);
    addresses.put(address.name, address);
    address.endedTemporary = false;
    address.definition = new AddressDefinition(address.name, routingTypes, origin);
    address.emptySinceNanos = context.loop().nanoTime();
    if (address.isPattern()) {
      wildcards.add(address.name, address);
      wildcardVersion++;
    }
  }

  private Queue install(
      Address address,
      QueueDefinition definition,
      Lifetime lifetime,
      @Nullable Integer occupiedLanes) {
    QueuePolicy policy = address.policy.queuePolicy(definition.settings());
    Queue queue = new Queue(context, definition, lifetime, policy, occupiedLanes);
    queuesById.put(queue.id(), queue);
    if (HistoryQueues.isHistory(definition.name())) address.history = queue;
    else bind(address, queue);
    return queue;
  }

  private static void configure(Address address, Queue queue, QueueDefinition definition) {
    queue.configure(definition, address.policy.queuePolicy(definition.settings()));
  }

  private void fitHistory(Address address) {
    int count =
        address.temporary || isBuiltIn(address.name) ? 0 : address.policy.retroactiveCount();
    Queue history = address.history;
    if (count == 0) {
      if (history != null) drop(history, null);
      address.history = null;
      return;
    }
    if (history == null) {
      QueueDefinition definition = HistoryQueues.definition(context.ids().next(), address.name);
      history = install(address, definition, Lifetime.DURABLE, null);
      store(address, history);
    }
    history.configure(history.definition(), HistoryQueues.policy(count));
  }

  private void bind(Address address, Queue queue) {
    queues.put(queue.name(), queue);
    address.queues.add(queue);
    address.totals.add(queue.counters(), queue.definition().routingType() == RoutingType.MULTICAST);
    if (queue.definition().routingType() == RoutingType.ANYCAST) address.anycastQueues.add(queue);
    countFor(queue, 1);
  }

  private Address unbind(Queue queue) {
    Address address = address(queue.definition().address());
    queues.remove(queue.name());
    address.queues.remove(queue);
    address.totals.remove(queue.counters());
    address.anycastQueues.remove(queue);
    address.emptySinceNanos = context.loop().nanoTime();
    countFor(queue, -1);
    return address;
  }

  private void drop(Queue queue, @Nullable String user) {
    queuesById.remove(queue.id());
    queue.delete(user);
  }

  private void countFor(Queue queue, int change) {
    String user = queue.definition().user();
    if (user != null)
      queueCountsByUser.merge(
          user, change, (count, more) -> count + more == 0 ? null : count + more);
  }

  private void store(Address address, Queue queue) {
    if (queue.lifetime() != Lifetime.DURABLE) return;
    if (!address.stored) store(address);
    context.log().add(new Change.PutQueue(queue.definition()));
  }

  private void store(Address address) {
    address.stored = true;
    context.log().add(new Change.PutAddress(requireNonNull(address.definition)));
  }

  private static int firmness(Origin origin) {
    return List.of(Origin.SUBSCRIPTION, Origin.ON_DEMAND, Origin.EXPLICIT, Origin.CONFIGURED)
        .indexOf(origin);
  }
}
