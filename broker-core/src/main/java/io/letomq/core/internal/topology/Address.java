package io.letomq.core.internal.topology;

import io.letomq.core.internal.queue.AddressTotals;
import io.letomq.core.internal.queue.Queue;
import io.letomq.core.internal.rules.AddressPolicy;
import io.letomq.core.internal.rules.Rules;
import io.letomq.core.message.RoutingType;
import io.letomq.core.selector.MessageFields;
import io.letomq.core.session.AddressInfo;
import io.letomq.core.settings.AddressSettings;
import io.letomq.core.settings.BrokerConfig.SecurityRule;
import io.letomq.core.store.AddressDefinition;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A name that messages are sent to. One that does not exist still has settings, permissions and
 * wildcard subscribers.
 */
public final class Address {
  final String name;
  private final boolean isPattern;
  final Set<Queue> queues = new LinkedHashSet<>();
  private final Set<Queue> queuesToRead = Collections.unmodifiableSet(queues);

  final AddressTotals totals = new AddressTotals();

  /** Whoever is served goes to the back. */
  final ArrayDeque<Queue> anycastQueues = new ArrayDeque<>(1);

  @Nullable AddressDefinition definition;

  /** Whether the store has the definition. */
  boolean stored;

  /** Ends with its queues, and is never stored. */
  boolean temporary;

  /** The name was a temporary destination's, so a late reply must not bring it back. */
  boolean endedTemporary;

  /** Whether another member has the temporary queue of this name. */
  boolean temporaryQueueElsewhere;

  /** Whether it belongs to a connection of another member. */
  boolean ownedElsewhere;

  /** Keeps its latest messages, if it is retroactive. */
  @Nullable Queue history;

  /** Queues that are still being given that history; senders wait for them. */
  private int replays;

  private long routedCount;

  long emptySinceNanos;

  AddressPolicy policy;
  SecurityRule security;
  List<Address> wildcardMatches = List.of();
  long wildcardVersion = -1;

  private final Supplier<@Nullable OtherMembers> otherMembers;

  Address(String name, Rules rules, Supplier<@Nullable OtherMembers> otherMembers) {
    this.otherMembers = otherMembers;
    this.name = name;
    this.isPattern = rules.wildcards().isPattern(name);
    this.policy = rules.policyOf(name);
    this.security = rules.securityOf(name);
  }

  public String name() {
    return name;
  }

  /** Whether its name has a wildcard. */
  public boolean isPattern() {
    return isPattern;
  }

  public @Nullable AddressDefinition definition() {
    return definition;
  }

  public boolean exists() {
    return definition != null;
  }

  public boolean isTemporary() {
    return temporary;
  }

  public Set<RoutingType> routingTypes() {
    return definition == null ? Set.of() : definition.routingTypes();
  }

  public Set<Queue> queues() {
    return queuesToRead;
  }

  public AddressTotals totals() {
    return totals;
  }

  public Collection<Queue> anycastQueues() {
    return anycastQueues;
  }

  public SecurityRule security() {
    return security;
  }

  public @Nullable Queue history() {
    return history;
  }

  public boolean isReplaying() {
    return replays > 0;
  }

  public void countReplays(int change) {
    replays += change;
  }

  /** The messages that were sent or diverted here since this node went live. */
  public long routedCount() {
    return routedCount;
  }

  public void countRouted() {
    routedCount++;
  }

  public boolean isEndedTemporary() {
    return endedTemporary;
  }

  public boolean isOwnedElsewhere() {
    return ownedElsewhere;
  }

  public long emptySinceNanos() {
    return emptySinceNanos;
  }

  /** Whether a message of this type, or of none, has no queue here until one is made. */
  public boolean lacksQueueFor(@Nullable RoutingType type) {
    return type == null
        ? queues.isEmpty() && presumedType() == RoutingType.ANYCAST
        : type == RoutingType.ANYCAST && anycastQueues.isEmpty();
  }

  public AddressPolicy policy() {
    return policy;
  }

  public AddressInfo info() {
    return new AddressInfo(
        name,
        exists(),
        routingTypes(),
        consumedAs(),
        // A client that saw no queue would make one of its own.
        temporaryQueueElsewhere && queues.isEmpty()
            ? List.of(name)
            : queues.stream().map(Queue::name).toList(),
        policy.settings());
  }

  /** Whether it is full, and takes no more: it blocks, refuses or drops. */
  public boolean isAtLimit() {
    return policy.enforcesLimit() && isFull(policy.fullPolicy());
  }

  /** Whether it is full, and holds its senders. */
  public boolean isBlocking() {
    return isFull(AddressSettings.FullPolicy.BLOCK);
  }

  /** Whether it is full, and drops what is sent to it. */
  public boolean isDropping() {
    return isFull(AddressSettings.FullPolicy.DROP);
  }

  public boolean isFull(AddressSettings.FullPolicy withPolicy) {
    return isFull(withPolicy, 0, 0);
  }

  public boolean isFull(AddressSettings.FullPolicy withPolicy, long moreMessages, long moreBytes) {
    OtherMembers others = otherMembers.get();
    if (others != null && others.isFullElsewhere(name, withPolicy, moreMessages, moreBytes))
      return true;
    if (policy.fullPolicy() != withPolicy) return false;
    AddressLoad inLinks =
        others != null && policy.enforcesLimit() ? others.loadInLinks(name) : AddressLoad.NONE;
    return policy.isFull(totals, inLinks.messages() + moreMessages, inLinks.bytes() + moreBytes);
  }

  /**
   * Whether its limit, or a ring's size, cannot be kept yet because a queue is still being counted.
   */
  public boolean awaitsCount() {
    for (Queue queue : queues) {
      if (!queue.counters().isComplete() && (policy.enforcesLimit() || queue.policy().isRing()))
        return true;
    }
    return false;
  }

  public boolean isMadeOnDemand() {
    return !endedTemporary && policy.autoCreatesAddresses();
  }

  /** Adds those of its own queues that take the message. */
  public void collect(
      @Nullable RoutingType type, MessageFields fields, String senderId, List<Queue> takers) {
    collect(type, fields, senderId, takers, false);
  }

  /**
   * The same, perhaps for a preview.
   *
   * @param everyTurn adds each anycast queue that would take it, which leaves their order as it was
   */
  public void collect(
      @Nullable RoutingType type,
      MessageFields fields,
      String senderId,
      List<Queue> takers,
      boolean everyTurn) {
    if (type != RoutingType.ANYCAST) {
      for (Queue queue : queues) {
        if (queue.definition().routingType() == RoutingType.MULTICAST
            && queue.admits(fields, senderId)) takers.add(queue);
      }
    }
    if (type == RoutingType.MULTICAST) return;
    for (int left = anycastQueues.size(); left > 0; left--) {
      Queue queue = anycastQueues.remove();
      anycastQueues.add(queue);
      if (queue.admits(fields, senderId)) {
        takers.add(queue);
        if (!everyTurn) return;
      }
    }
  }

  /** What the address is to a client that does not say. */
  public RoutingType presumedType() {
    if (definition == null)
      return policy.settings().get(AddressSettings.DEFAULT_ADDRESS_ROUTING_TYPE);
    return definition.routingTypes().contains(RoutingType.ANYCAST)
        ? RoutingType.ANYCAST
        : RoutingType.MULTICAST;
  }

  public RoutingType consumedAs() {
    return isPattern ? RoutingType.MULTICAST : presumedType();
  }
}
