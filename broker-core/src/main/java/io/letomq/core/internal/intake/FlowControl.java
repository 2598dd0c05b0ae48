package io.letomq.core.internal.intake;

import io.letomq.core.budget.MemoryBudget;
import io.letomq.core.budget.MemoryUse;
import io.letomq.core.internal.queue.Queue;
import io.letomq.core.internal.routing.DivertTable;
import io.letomq.core.internal.routing.Diverts;
import io.letomq.core.internal.topology.Address;
import io.letomq.core.internal.topology.OtherMembers;
import io.letomq.core.internal.topology.Topology;
import io.letomq.core.message.Destination;
import io.letomq.core.message.Header;
import io.letomq.core.message.Message;
import io.letomq.core.message.QualifiedName;
import io.letomq.core.message.RoutingType;
import io.letomq.core.selector.MessageFields;
import io.letomq.core.session.Broker;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.BrokerException.Reason;
import io.letomq.core.settings.AddressSettings.FullPolicy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Says whether there is room for a message, in the store and in the addresses on its way. */
public final class FlowControl {
  /** How far senders that leave without waiting for their answers may overfill an address. */
  private static final int OVERFILL_MESSAGES = 1000;

  private static final int OVERFILL_BYTES = 4 << 20;

  private static final long LEAST_KEY_BYTES = 8 << 20;

  /** What a transaction adds to one address. */
  private static final class Growth {
    long messages;
    long bytes;
  }

  private final MemoryBudget budget;
  private final Topology topology;
  private final DivertTable diverts;

  private boolean storeFull;
  private boolean counting = true;

  public FlowControl(Topology topology, DivertTable diverts, MemoryBudget budget) {
    this.budget = budget;
    this.topology = topology;
    this.diverts = diverts;
  }

  public boolean isStoreFull() {
    return storeFull;
  }

  public void setStoreFull(boolean full) {
    storeFull = full;
  }

  /** Whether senders have to wait until this queue is counted. */
  public boolean awaitsCountOf(Queue queue) {
    return !queue.counters().isComplete()
        && topology.address(queue.definition().address()).awaitsCount();
  }

  /** Every queue now knows what the store held at the start. */
  public void counted() {
    counting = false;
  }

  public BlockReason blockReason(Message message) {
    return blockReason(message, Set.of());
  }

  /** For a sender that makes room in these addresses itself, and so must not wait for them. */
  public BlockReason blockReason(Message message, Set<String> consumedFrom) {
    return blockReason(message.header(), message, consumedFrom);
  }

  /** For a message of which no more is known. */
  public BlockReason blockReason(Header header) {
    return blockReason(header, null, Set.of());
  }

  /** The full address on its way that holds senders, if there is one. */
  public @Nullable Address blockingAddress(Message message) {
    return find(message, Address::isBlocking);
  }

  /** How many subscriptions would get the message. */
  public int fanOut(Message message) {
    int[] count = {0};
    find(
        message,
        address -> {
          if (address.queues().size() == address.anycastQueues().size()) return false;
          List<Queue> takers = new ArrayList<>();
          address.collect(RoutingType.MULTICAST, new MessageFields(message), "", takers);
          count[0] += takers.size();
          return false;
        });
    return count[0];
  }

  /** Whether any address holds its senders when it is full. */
  public boolean mayBlock() {
    return topology.mayBeFull(FullPolicy.BLOCK);
  }

  /**
   * Refuses a transaction's sends if one of them would have been refused had they come singly.
   *
   * @throws BrokerException ADDRESS_FULL
   */
  public void checkRoomFor(List<Message> sends, Supplier<Set<String>> consumedFrom) {
    if (sends.isEmpty() || !topology.mayBeFull(FullPolicy.FAIL)) return;
    Set<String> exempt = consumedFrom.get();
    Map<Address, Growth> growths = new HashMap<>();
    for (Message message : sends) {
      boolean published = message.header().destination().routingType() == RoutingType.MULTICAST;
      refuseIfAny(
          message,
          address -> {
            if (exempt.contains(address.name()) || (published && address.queues().isEmpty()))
              return false;
            Growth before = growths.computeIfAbsent(address, key -> new Growth());
            boolean full = address.isFull(FullPolicy.FAIL, before.messages, before.bytes);
            before.messages++;
            before.bytes += message.size();
            return full;
          });
    }
  }

  private BlockReason blockReason(
      Header header, @Nullable Message message, Set<String> consumedFrom) {
    // An operator must be able to purge a queue when the store is full, and reads depths.
    if (header.address().equals(Broker.MANAGEMENT_ADDRESS))
      return counting ? BlockReason.BROKER_NOT_READY : BlockReason.NONE;
    if (storeFull) return BlockReason.BROKER_NOT_READY;
    Destination destination = header.destination();
    try {
      if (topology.target(header.address()).address().isReplaying())
        return BlockReason.BROKER_NOT_READY;
      Address full =
          mayBlock()
              ? find(
                  destination,
                  message,
                  address -> address.isBlocking() && !consumedFrom.contains(address.name()))
              : null;
      if (full != null && full.isFull(FullPolicy.BLOCK, -OVERFILL_MESSAGES, -OVERFILL_BYTES))
        return BlockReason.ADDRESS_OVERFULL;
      if (awaitsCount(destination, message)) return BlockReason.ADDRESS_UNCOUNTED;
      return full == null ? BlockReason.NONE : BlockReason.ADDRESS_FULL;
    } catch (BrokerException invalidName) {
      return BlockReason.NONE; // Its refusal need not wait.
    }
  }

  private boolean awaitsCount(Destination destination, @Nullable Message message) {
    OtherMembers others = topology.otherMembers();
    if (others != null
        && others.isCounting()
        && find(destination, message, address -> address.policy().enforcesLimit()) != null)
      return true;
    return counting && find(destination, message, Address::awaitsCount) != null;
  }

  private void refuseIfAny(Message message, Predicate<Address> isFull) {
    Address full = find(message, isFull);
    if (full != null)
      throw new BrokerException(
          Reason.ADDRESS_FULL,
          "Address '%s' is full. Send again once its consumers have caught up, or raise its max-size-bytes or max-size-messages."
              .formatted(full.name()));
  }

  /** Last-value keys cannot leave memory, and waiting would hold up the updates of known keys. */
  private void checkRoomForKey(Message message) {
    long usedBytes = budget.usedBytes(MemoryUse.INDEXES);
    long spareBytes = Math.max(LEAST_KEY_BYTES, budget.limitBytes() / 2) - usedBytes;
    // A table grows by its own size at most.
    if (spareBytes >= usedBytes) return;
    Predicate<Queue> overgrows = queue -> queue.needsMoreForKey(spareBytes, message);
    Address full = find(message, address -> address.queues().stream().anyMatch(overgrows));
    if (full != null)
      throw new BrokerException(
          Reason.ADDRESS_FULL,
          "Address '%s' can take no new last-value key, because keys may have half of global-max-size. Consume some of its messages, or raise that."
              .formatted(full.name()));
  }

  /** Refuses a message that meets a full address under FAIL, or has no room for its key. */
  void checkRoomFor(Message message) {
    checkRoomForKey(message);
    if (topology.mayBeFull(FullPolicy.FAIL))
      refuseIfAny(message, address -> address.isFull(FullPolicy.FAIL));
  }

  private @Nullable Address find(Message message, Predicate<Address> test) {
    return find(message.header().destination(), message, test);
  }

  /**
   * The first address that passes the test, of those that a message would fill: its own, the
   * wildcards that subscribe to it here or on other members, and the targets of its diverts.
   *
   * @param message null for one that is not known yet, which no divert with a filter takes
   */
  private @Nullable Address find(
      Destination destination, @Nullable Message message, Predicate<Address> test) {
    QualifiedName name = QualifiedName.parse(destination.name());
    Address address = topology.address(name.address());
    List<Diverts.LiveDivert> taking = diverts.current().taking(address.name(), message);
    if (!Diverts.takeAway(taking)) {
      if (test.test(address)) return address;
      RoutingType type = destination.routingType();
      for (Address pattern :
          name.queue() == null ? topology.wildcardsMatching(address) : List.<Address>of()) {
        if ((type == null || pattern.routingTypes().contains(type)) && test.test(pattern))
          return pattern;
      }
      OtherMembers others = topology.otherMembers();
      if (others != null && name.queue() == null) {
        for (Address pattern : others.wildcardsMatching(address, type)) {
          if (!topology.wildcardsMatching(address).contains(pattern) && test.test(pattern))
            return pattern;
        }
      }
    }
    for (Diverts.LiveDivert divert : taking) {
      Destination target = divert.target(destination);
      Message moved = message == null ? null : divert.forwarded(message, address.name());
      Address found = find(target, moved, test);
      if (found != null) return found;
    }
    return null;
  }
}
