package io.letomq.core.internal.routing;

import static java.util.Objects.requireNonNullElse;

import io.letomq.core.cluster.Cluster;
import io.letomq.core.internal.queue.Queue;
import io.letomq.core.internal.queue.QueueContext;
import io.letomq.core.internal.rules.Names;
import io.letomq.core.internal.rules.Rules;
import io.letomq.core.message.Destination;
import io.letomq.core.message.Header;
import io.letomq.core.message.LargeBody;
import io.letomq.core.message.Message;
import io.letomq.core.message.RoutingType;
import io.letomq.core.selector.MessageFields;
import io.letomq.core.session.BrokerException;
import io.letomq.core.settings.AddressSettings;
import io.letomq.core.settings.BrokerSettings;
import io.letomq.core.store.Change;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Takes a message that has been let in to its queues, all in the current commit. It refuses
 * nothing.
 */
public final class Router {

  private final QueueContext context;
  private final Topology topology;
  private final Destinations destinations;
  private final DuplicateIds duplicateIds;
  private final Retirement retirement;
  private final Actor broker = Actor.broker();
  private Diverts diverts = new Diverts(List.of());
  private boolean storesDuplicateIds;

  public Router(
      QueueContext context,
      Topology topology,
      Destinations destinations,
      DuplicateIds duplicateIds) {
    this.context = context;
    this.topology = topology;
    this.destinations = destinations;
    this.duplicateIds = duplicateIds;
    this.retirement = new Retirement(context.loop(), topology, this::divertAll);
  }

  public Retirement retirement() {
    return retirement;
  }

  void setDiverts(Diverts inForce) {
    diverts = inForce;
  }

  public void apply(Rules rules) {
    storesDuplicateIds = rules.get(BrokerSettings.PERSIST_ID_CACHE);
  }

  /**
   * Whether a message would be dropped as a duplicate, of an earlier one or of another in this
   * list.
   */
  public boolean hasDuplicate(List<Message> messages) {
    Set<List<String>> seen = new HashSet<>();
    for (Message message : messages) {
      String id = message.header().duplicateId();
      if (id == null) continue;
      Address address = addressOf(message);
      if (duplicateIds.contains(address, id)
          || (address.policy.idCacheSize() > 0 && !seen.add(List.of(address.name, id))))
        return true;
    }
    return false;
  }

  /**
   * Routes a message, unless it is a duplicate or its address drops it.
   *
   * @param senderId the sender's client id, for no-local
   */
  public void route(Message message, String senderId) {
    route(message, senderId, false);
  }

  /** Like {@link #route(Message, String)}, and may insist on a dead letter if no queue takes it. */
  void route(Message message, String senderId, boolean keepUnrouted) {
    Address address = addressOf(message);
    String duplicateId = message.header().duplicateId();
    boolean dropped = address.isFull(AddressSettings.FullPolicy.DROP);
    if (!dropped && (duplicateId == null || !duplicateIds.contains(address, duplicateId))) {
      // The id of a message that a restart loses must go too, or it would turn the resend away.
      if (duplicateId != null)
        duplicateIds.add(address, duplicateId, storesDuplicateIds && message.header().durable());
      deliver(message, senderId, keepUnrouted);
    }
    LargeBody large = message.largeBody();
    if (large != null) context.log().add(new Change.DropChunks(large.id()));
  }

  /** The queues that take a message at this address, and at no divert's. */
  public List<Queue> takers(MessageFields message, Address address, @Nullable String queueName) {
    List<Queue> queues = new ArrayList<>(1);
    collect(address, queueName, message, "", queues);
    return queues;
  }

  /**
   * Finds an anycast queue here for a message whose own, on another member, is gone. Returns why
   * there is none, or null if it is queued.
   */
  public @Nullable String rescue(Message message) {
    Address address = addressOf(message);
    List<Queue> queues = new ArrayList<>(1);
    try {
      if (address.anycastQueues.isEmpty())
        destinations.createOnDemand(broker, address, address.name, RoutingType.ANYCAST);
    } catch (BrokerException refused) {
      return requireNonNullElse(refused.getMessage(), "its queue is gone");
    }
    address.collect(RoutingType.ANYCAST, new MessageFields(message), "", queues);
    if (queues.isEmpty()) return "its queue is gone";
    Queue.enqueue(message, queues, false);
    return null;
  }

  /** Whether something other than its own queues may take a message sent to this address. */
  boolean hasOtherTakers(Address address) {
    return address.policy.deadLettersUnrouted() || !diverts.of(address).isEmpty();
  }

  private boolean isOnlyElsewhere(Address address, @Nullable String queueName) {
    return topology.presenceElsewhere(address, queueName) == OtherMembers.Presence.ELSEWHERE;
  }

  List<Diverts.Divert> divertsOf(Address address) {
    return diverts.of(address);
  }

  Address addressOf(Message message) {
    return topology.address(Names.split(message.header().address()).address());
  }

  private void deliver(Message named, String senderId, boolean keepUnrouted) {
    Destination destination = named.header().destination();
    Names.Qualified name = Names.split(destination.name());
    OtherMembers others = topology.otherMembers();
    if (others != null && name.address().equals(Cluster.ADDRESS)) {
      others.arrived(named);
      return;
    }
    Address address = topology.address(name.address());
    Message message =
        name.queue() == null
            ? named
            : named.withHeader(
                named
                    .header()
                    .withDestination(Destination.of(address.name, destination.routingType())));
    MessageFields fields = new MessageFields(message);
    List<Diverts.Divert> watching = diverts.of(address);
    if (divert(watching, true, fields, senderId)) return;
    boolean copied = divert(watching, false, fields, senderId);
    List<Queue> queues = new ArrayList<>(1);
    String missing = collect(address, name.queue(), fields, senderId, queues);
    boolean shared =
        others != null && others.share(address, name.queue(), fields, senderId, queues);
    boolean unrouted = queues.isEmpty() && !copied && !shared;
    if (address.history != null && name.queue() == null) queues.add(address.history);
    if (!queues.isEmpty())
      Queue.enqueue(message, queues, address.isFull(AddressSettings.FullPolicy.PAGE));
    if (unrouted && (missing != null || keepUnrouted || address.policy.deadLettersUnrouted()))
      retirement.deadLetter(message, requireNonNullElse(missing, "no queue took it"));
  }

  /** Returns whether an exclusive divert took the message. */
  private boolean divertAll(Address address, MessageFields fields) {
    List<Diverts.Divert> watching = diverts.of(address);
    if (divert(watching, true, fields, "")) return true;
    divert(watching, false, fields, "");
    return false;
  }

  private boolean divert(
      List<Diverts.Divert> watching, boolean exclusive, MessageFields fields, String senderId) {
    boolean any = false;
    for (Diverts.Divert divert : watching) {
      if (divert.config().exclusive() != exclusive || !divert.takes(fields)) continue;
      Header header = fields.message().header();
      forward(
          divert,
          Moves.moved(
              fields.message(),
              header.address(),
              divert.config().name(),
              divert.target(header.destination())),
          senderId);
      any = true;
    }
    return any;
  }

  private void forward(Diverts.Divert divert, Message moved, String senderId) {
    Message transformed;
    try {
      transformed = divert.transformed(moved);
    } catch (RuntimeException | LinkageError failure) {
      // A plug-in that trips over one message must neither lose it nor stop the broker.
      retirement.deadLetter(
          moved,
          "the transformer of divert '%s' failed: %s".formatted(divert.config().name(), failure));
      return;
    }
    if (!addressOf(transformed).isFull(AddressSettings.FullPolicy.DROP))
      deliver(transformed, senderId, false);
  }

  /**
   * Adds the queues that take the message. Returns why the queue that it was meant for is missing,
   * if it is.
   */
  private @Nullable String collect(
      Address address,
      @Nullable String queueName,
      MessageFields fields,
      String senderId,
      List<Queue> queues) {
    Destination destination = fields.message().header().destination();
    RoutingType type = destination.routingType();
    try {
      // The queue was there when a client's message was let in, but diverts, dead letters and late
      // commits may find none.
      if (queueName != null) {
        Queue queue = topology.queue(queueName);
        if (queue == null || !address.queues.contains(queue)) {
          if (isOnlyElsewhere(address, queueName)) return null;
          queue = destinations.createOnDemand(broker, address, queueName, type);
        }
        if (queue.admits(fields, senderId)) queues.add(queue);
        return null;
      }
      for (Address pattern : topology.wildcardsMatching(address))
        if (!pattern.isFull(AddressSettings.FullPolicy.DROP))
          pattern.collect(type, fields, senderId, queues);
      boolean needsQueue =
          type == null
              ? address.queues.isEmpty() && address.presumedType() == RoutingType.ANYCAST
              : type == RoutingType.ANYCAST && address.anycastQueues.isEmpty();
      if (needsQueue && !destination.temporary() && !isOnlyElsewhere(address, null))
        destinations.createOnDemand(broker, address, address.name, RoutingType.ANYCAST);
    } catch (BrokerException refused) {
      return refused.getMessage();
    }
    address.collect(type, fields, senderId, queues);
    return null;
  }
}
