package io.letomq.core.internal.routing;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.letomq.core.cluster.Cluster;
import io.letomq.core.internal.access.Actor;
import io.letomq.core.internal.access.Destinations;
import io.letomq.core.internal.commit.CommitBatcher;
import io.letomq.core.internal.events.Notifier;
import io.letomq.core.internal.queue.PendingReroute;
import io.letomq.core.internal.queue.Queue;
import io.letomq.core.internal.topology.Address;
import io.letomq.core.internal.topology.OtherMembers;
import io.letomq.core.internal.topology.SendTarget;
import io.letomq.core.internal.topology.Topology;
import io.letomq.core.loop.Loop;
import io.letomq.core.management.LinkView;
import io.letomq.core.management.RouteStep;
import io.letomq.core.message.Destination;
import io.letomq.core.message.LargeBody;
import io.letomq.core.message.Message;
import io.letomq.core.message.Recurrence;
import io.letomq.core.message.RoutingType;
import io.letomq.core.plugin.BrokerObserver;
import io.letomq.core.selector.MessageFields;
import io.letomq.core.session.BrokerException;
import io.letomq.core.settings.AddressSettings;
import io.letomq.core.store.Change;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Takes a message to its queues, all in the current commit. It refuses nothing. */
public final class Router {
  /** A quick transformer answers within this, which spares its sender a turn of waiting. */
  private static final long QUICK_MS = 1;

  /**
   * The work of transformers on one message, begun ahead of its routing. It stands even if the
   * diverts change meanwhile, since the loop would have to wait for a second one.
   *
   * @param done completes on any thread, and never fails
   */
  public record Transformation(CompletableFuture<DivertPlan> done) {

    /** Once it is done: why the transformer of the first divert gave no result, if it gave none. */
    public @Nullable String failure() {
      return done.join().forwards().get(0).failure();
    }

    /** Once it is done: the addresses that its diverts forward to. */
    public List<String> targets() {
      return done.join().targets().toList();
    }

    /** Holds up the loop for a moment at most. */
    public void awaitBriefly() {
      if (!done.isDone())
        done.copy().completeOnTimeout(DivertPlan.NONE, QUICK_MS, MILLISECONDS).join();
    }
  }

  private final CommitBatcher log;
  private final Topology topology;
  private final Destinations destinations;
  private final DuplicateIds duplicateIds;
  private final DivertTable diverts;
  private final DeadLetterRouter deadLetters;
  private final ScheduleQueue schedules;
  private final @Nullable BrokerObserver observer;
  private final Actor broker = Actor.broker();
  private final RoutingEffects forReal = new ForReal();

  public Router(
      Loop loop,
      CommitBatcher log,
      Topology topology,
      Notifier notifier,
      Destinations destinations,
      DuplicateIds duplicateIds,
      DivertTable diverts,
      @Nullable BrokerObserver observer) {
    this.observer = observer;
    this.log = log;
    this.topology = topology;
    this.destinations = destinations;
    this.duplicateIds = duplicateIds;
    this.diverts = diverts;
    this.deadLetters = new DeadLetterRouter(loop, topology, notifier, this);
    this.schedules = new ScheduleQueue(loop, topology, this);
  }

  public DuplicateIds duplicateIds() {
    return duplicateIds;
  }

  public ScheduleQueue schedules() {
    return schedules;
  }

  public DeadLetterRouter deadLetters() {
    return deadLetters;
  }

  /** Null if no transformer is on its way. */
  public @Nullable Transformation beginTransforming(Message message) {
    return needsTransformer(message)
        ? new Transformation(diverts.current().plan(message, false))
        : null;
  }

  /**
   * The way of a message that is to leave a queue.
   *
   * @param message as it is routed, or null if it goes nowhere
   * @param route is given the work of its transformers, if they ran ahead
   */
  PendingReroute reroute(@Nullable Message message, Consumer<@Nullable Transformation> route) {
    return new PendingReroute() {
      private @Nullable Transformation begun;

      @Override
      public boolean needsTransformer() {
        return message != null && Router.this.needsTransformer(message);
      }

      @Override
      public CompletableFuture<?> transform() {
        begun = message == null ? null : beginTransforming(message);
        return begun == null ? CompletableFuture.allOf() : begun.done();
      }

      @Override
      public void route() {
        route.accept(begun);
      }
    };
  }

  /** Runs one divert again, whose transformer had failed. Null if it is no longer in force. */
  public @Nullable Transformation beginDivert(String name, Message message) {
    CompletableFuture<DivertPlan> plan = diverts.current().planOf(name, message);
    return plan == null ? null : new Transformation(plan);
  }

  /** What no queue takes becomes a dead letter again. */
  public void finishDivert(Transformation transformed) {
    forward(transformed.done.join(), "", true);
  }

  /**
   * Routes a message, unless it is a duplicate or its address drops it.
   *
   * @param senderId the sender's client id, for no-local
   * @param keepUnrouted whether it becomes a dead letter if no queue takes it
   */
  public void route(
      Message message,
      SendTarget target,
      String senderId,
      boolean keepUnrouted,
      @Nullable Transformation begun) {
    Address address = target.address();
    String duplicateId = message.header().duplicateId();
    // The id of a message that a restart loses must go too, or it would turn the resend away.
    if (!address.isDropping()
        && (duplicateId == null
            || duplicateIds.add(address, duplicateId, message.header().durable()))) {
      OtherMembers others = topology.otherMembers();
      if (others != null && address.name().equals(Cluster.ADDRESS)) others.arrived(message);
      else if (Recurrence.isSchedule(message.header())) schedules.add(message);
      else deliver(message, target, planFor(message, begun), senderId, keepUnrouted);
    }
    LargeBody large = message.largeBody();
    if (large != null) log.add(new Change.DropChunks(large.id()));
  }

  /**
   * The one way into a queue.
   *
   * @param failures its failed deliveries on another member
   */
  public void place(Message message, List<Queue> queues, int failures) {
    boolean page = false;
    String asked = "";
    for (int i = 0; i < queues.size() && !page; i++) {
      String address = queues.get(i).definition().address();
      page =
          !address.equals(asked)
              && topology.address(address).isFull(AddressSettings.FullPolicy.PAGE);
      asked = address;
    }
    Runnable committed = observer == null ? null : observer.enqueued(message);
    if (committed != null) log.afterDurable(committed);
    Queue.enqueue(message, queues, failures, page);
  }

  /** The queues that take a message at this address, and at no divert's. */
  public List<Queue> takers(Message message, SendTarget target) {
    List<Queue> queues = new ArrayList<>(1);
    collect(target.address(), target.queueName(), new MessageFields(message), "", queues, forReal);
    return queues;
  }

  /**
   * Finds an anycast queue here for a message whose own, on another member, is gone. Returns why
   * there is none, or null if it is queued.
   */
  public @Nullable String rescue(Message message) {
    Address address = topology.target(message.header().address()).address();
    List<Queue> queues = new ArrayList<>(1);
    try {
      if (address.anycastQueues().isEmpty())
        destinations.createOnDemand(broker, address, address.name(), RoutingType.ANYCAST);
    } catch (BrokerException refused) {
      return requireNonNullElse(refused.getMessage(), "its queue is gone");
    }
    address.collect(RoutingType.ANYCAST, new MessageFields(message), "", queues);
    if (queues.isEmpty()) return "its queue is gone";
    place(message, queues, 0);
    return null;
  }

  /** Whether anything would become of a message that is sent to this address. */
  public boolean isHeard(Address address) {
    return !address.queues().isEmpty()
        || !topology.wildcardsMatching(address).isEmpty()
        || diverts.current().watch(address.name());
  }

  /**
   * Where a message would go. Nothing changes.
   *
   * @param refusal why it would not be let in, if it would not
   */
  public RouteStep preview(Message message, @Nullable String refusal, List<LinkView> links) {
    return new RoutePreview(this, topology, destinations, diverts, links).of(message, refusal);
  }

  /** Runs the diverts of a message's address. Returns whether one took it away. */
  boolean divert(Message message, @Nullable Transformation begun) {
    return forward(planFor(message, begun), "", false);
  }

  private boolean needsTransformer(Message message) {
    return diverts.current().transforms(message) && !Recurrence.isSchedule(message.header());
  }

  private DivertPlan planFor(Message message, @Nullable Transformation begun) {
    return (begun != null ? begun.done : diverts.current().plan(message, true)).join();
  }

  private void deliver(
      Message named, SendTarget target, DivertPlan plan, String senderId, boolean keepUnrouted) {
    target.address().countRouted();
    if (forward(plan, senderId, false)) return;
    Message message = target.queueName() == null ? named : OriginNotes.toBareAddress(named);
    List<Queue> queues = new ArrayList<>(1);
    boolean diverted = !plan.forwards().isEmpty();
    String unrouted = choose(message, target, diverted, senderId, keepUnrouted, queues, forReal);
    if (!queues.isEmpty()) place(message, queues, 0);
    if (unrouted != null) deadLetters.deadLetter(message, unrouted);
  }

  /**
   * Adds the queues of its address for a message that no exclusive divert took. Returns why it is a
   * dead letter, if it is.
   *
   * @param diverted whether a divert has had a copy
   */
  @Nullable String choose(
      Message message,
      SendTarget target,
      boolean diverted,
      String senderId,
      boolean keepUnrouted,
      List<Queue> queues,
      RoutingEffects effects) {
    String queueName = target.queueName();
    // A diverted copy may have made the address.
    Address address = diverted ? topology.address(target.address().name()) : target.address();
    MessageFields fields = new MessageFields(message);
    String missing = collect(address, queueName, fields, senderId, queues, effects);
    boolean shared =
        topology.otherMembers() != null
            && !Topology.isBuiltIn(address.name())
            && effects.share(address, queueName, fields, senderId, queues);
    boolean unrouted = queues.isEmpty() && !diverted && !shared;
    Queue history = address.history();
    if (history != null && queueName == null) queues.add(history);
    if (!unrouted) return null;
    return missing == null && keepUnrouted ? "no queue took it" : missing;
  }

  private boolean forward(DivertPlan plan, String senderId, boolean keepUnrouted) {
    for (DivertPlan.Forward forward : plan.forwards()) {
      if (forward.failure() == null) diverts.countForwarded(forward.divert());
      SendTarget target = topology.target(forward.message().header().address());
      if (forward.failure() != null)
        deadLetters.deadLetter(
            target.address().name(), forward.divert(), forward.message(), forward.failure());
      else if (!target.address().isDropping())
        deliver(
            forward.message(),
            target,
            forward.next(),
            senderId,
            keepUnrouted || target.address().policy().deadLettersUnrouted());
    }
    return plan.takenAway();
  }

  private boolean isOnlyElsewhere(Address address, @Nullable String queueName) {
    return topology.presenceElsewhere(address, queueName) == OtherMembers.Presence.ELSEWHERE;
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
      List<Queue> queues,
      RoutingEffects effects) {
    Destination destination = fields.message().header().destination();
    RoutingType type = destination.routingType();
    try {
      // The queue was there when a client's message was let in, but diverts, dead letters and late
      // commits may find none.
      if (queueName != null) {
        Queue queue = topology.queue(queueName);
        if (queue == null || !address.queues().contains(queue)) {
          if (isOnlyElsewhere(address, queueName)) return null;
          queue = effects.createQueue(address, queueName, type);
        }
        if (queue != null && queue.admits(fields, senderId)) queues.add(queue);
        return null;
      }
      for (Address pattern : topology.wildcardsMatching(address))
        if (!pattern.isFull(AddressSettings.FullPolicy.DROP))
          pattern.collect(type, fields, senderId, queues, effects.takesEveryTurn());

      if (address.lacksQueueFor(type)
          && !destination.temporary()
          && !isOnlyElsewhere(address, null))
        effects.createQueue(address, address.name(), RoutingType.ANYCAST);
    } catch (BrokerException refused) {
      return refused.getMessage();
    }
    address.collect(type, fields, senderId, queues, effects.takesEveryTurn());
    return null;
  }

  private final class ForReal implements RoutingEffects {
    @Override
    public boolean takesEveryTurn() {
      return false;
    }

    @Override
    public Queue createQueue(Address address, String name, @Nullable RoutingType type) {
      return destinations.createOnDemand(broker, address, name, type);
    }

    @Override
    public boolean share(
        Address address,
        @Nullable String queueName,
        MessageFields fields,
        String senderId,
        List<Queue> here) {
      return requireNonNull(topology.otherMembers())
          .share(address, queueName, fields, senderId, here);
    }
  }
}
