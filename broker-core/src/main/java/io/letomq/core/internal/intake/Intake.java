package io.letomq.core.internal.intake;

import io.letomq.core.cluster.Cluster;
import io.letomq.core.internal.access.Actor;
import io.letomq.core.internal.queue.PendingReroute;
import io.letomq.core.internal.queue.Queue;
import io.letomq.core.internal.queue.QueueEntry;
import io.letomq.core.internal.routing.Router;
import io.letomq.core.internal.topology.Address;
import io.letomq.core.internal.topology.SendTarget;
import io.letomq.core.internal.topology.Topology;
import io.letomq.core.loop.Loop;
import io.letomq.core.management.LinkView;
import io.letomq.core.management.RouteStep;
import io.letomq.core.message.Destination;
import io.letomq.core.message.Header;
import io.letomq.core.message.Message;
import io.letomq.core.message.Recurrence;
import io.letomq.core.message.RoutingType;
import io.letomq.core.plugin.ClientInfo;
import io.letomq.core.session.Broker;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.BrokerException.Reason;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The one way in: whatever enters a queue passes here, be it a client's send, a link's message, an
 * outbox row, a notification, a dead letter or an operator's move. Owned by the loop.
 */
public final class Intake {
  private final Loop loop;
  private final Topology topology;
  private final Admission admission;
  private final FlowControl flow;
  private final Router router;
  private final BlockedSenders blockedSenders;
  private final UnattendedSends unattended;
  private final @Nullable Interceptors interceptors;
  private final Actor broker = Actor.broker();

  public Intake(
      Loop loop,
      Admission admission,
      FlowControl flow,
      Router router,
      BlockedSenders blockedSenders,
      @Nullable Interceptors interceptors) {
    this.interceptors = interceptors;
    this.loop = loop;
    this.topology = admission.topology();
    this.admission = admission;
    this.flow = flow;
    this.router = router;
    this.blockedSenders = blockedSenders;
    unattended = new UnattendedSends(blockedSenders);
  }

  /** Readies a producer, and returns its destination with the routing type. */
  public Destination open(Actor actor, Destination destination) {
    return admission.open(actor, destination);
  }

  /** Refuses what could not be sent there at this size, before all of it has arrived. */
  public void check(Actor actor, Destination destination, long bytes) {
    topology.rules().checkMessageSize(bytes);
    admission.check(actor, destination, false);
  }

  /**
   * Makes a queue of an address that is new and of no stated type, whatever the default. As a topic
   * it would drop what a link has taken out of a queue elsewhere.
   */
  public Destination keptIfUnknown(Destination destination) {
    return destination.routingType() != null
            || topology.target(destination.name()).address().exists()
        ? destination
        : new Destination(destination.name(), RoutingType.ANYCAST, destination.temporary());
  }

  /**
   * Lets a message in, for a sender that can wait until it {@link Admitted#isReady}. Whether it
   * must wait for room first is for {@link FlowControl} to say.
   *
   * @param senderId the sender's client id, for no-local
   * @throws BrokerException with the reason for a refusal
   */
  public Admitted admit(Actor from, String senderId, Message message) {
    Admitted admitted = letIn(from, senderId, message, false);
    if (interceptors == null || !beginIntercepting(from.info(), admitted))
      beginTransforming(admitted);
    if (admitted.transformation != null) admitted.transformation.awaitBriefly();
    return admitted;
  }

  /** For what a prepared branch had let in before a restart. */
  public Admitted recovered(Message message) {
    return new Admitted(
        message, topology.target(message.header().address()), "", router.duplicateIds());
  }

  /**
   * Whether the transformers of a prepared branch's sends are done. It starts those that have not
   * begun, as after a restart. Blocked senders are woken when one ends.
   */
  public boolean isTransformed(List<Admitted> sends) {
    boolean done = true;
    for (Admitted send : sends) {
      if (send.transformation == null) beginTransforming(send);
      done &= send.transformation == null || send.transformation.done().isDone();
    }
    return done;
  }

  /** Runs the task once they are, at once or later. */
  public void whenTransformed(List<Admitted> sends, Runnable task) {
    if (isTransformed(sends)) task.run();
    else blockedSenders.await(() -> whenTransformed(sends, task));
  }

  public void route(Admitted admitted) {
    route(admitted, current(admitted).address().policy().deadLettersUnrouted());
  }

  /**
   * @param keepUnrouted whether it becomes a dead letter if no queue takes it
   */
  void route(Admitted admitted, boolean keepUnrouted) {
    router.route(
        admitted.message(),
        current(admitted),
        admitted.senderId,
        keepUnrouted,
        admitted.transformation);
  }

  /**
   * Admits and routes for a sender that cannot wait for room. Completes on the loop once the
   * message is routed, which waits for its transformers.
   *
   * @throws BrokerException ADDRESS_FULL where another would have waited for room
   */
  public CompletableFuture<Boolean> sendNow(Actor from, Message message) {
    Admitted admitted = admitNow(from, message);
    beginTransforming(admitted);
    return routeWhenReady(admitted);
  }

  /** The same for an operator's message, which an interceptor may refuse. */
  public CompletableFuture<Boolean> sendForOperator(String user, Message message) {
    Admitted admitted = admitNow(broker, message);
    if (!beginIntercepting(operator(user), admitted)) beginTransforming(admitted);
    return routeWhenReady(admitted);
  }

  /** Checks what an operator has made of a message that was let in. Completes on any thread. */
  public CompletableFuture<Message> interceptForOperator(String user, Message message) {
    topology.rules().checkMessageSize(message.size());
    CompletableFuture<Message> verdict =
        interceptors == null
            ? null
            : interceptors.intercept(operator(user), message.header().address(), message);
    return verdict == null ? CompletableFuture.completedFuture(message) : verdict;
  }

  private static ClientInfo operator(String user) {
    return new ClientInfo("", user, "", "operator", "");
  }

  private CompletableFuture<Boolean> routeWhenReady(Admitted admitted) {
    CompletableFuture<Boolean> routed = new CompletableFuture<>();
    unattended.add(
        admitted,
        () -> {
          if (admitted.refusal == null) {
            route(admitted);
            routed.complete(true);
          } else routed.completeExceptionally(admitted.refusal);
        });
    return routed;
  }

  /** Where an operator's message would go, if no plug-in changed it. Nothing changes. */
  public RouteStep preview(Message message, List<LinkView> links) {
    Message admitted = message;
    String refusal = null;
    try {
      admitted = letIn(broker, "", message, true).message();
    } catch (BrokerException refused) {
      refusal = refused.getMessage();
    }
    return router.preview(admitted, refusal, links);
  }

  /** Whether a notification would reach anyone. */
  public boolean wantsNotifications() {
    return router.isHeard(topology.address(Broker.NOTIFICATION_ADDRESS));
  }

  public void sendNotification(Message notification) {
    try {
      Admitted admitted = admitNow(broker, notification);
      beginTransforming(admitted);
      unattended.add(admitted, () -> route(admitted, false));
    } catch (BrokerException noRoom) {
      // Nobody has been promised it.
    }
  }

  /** For a message that a queue has given up on. */
  public PendingReroute deadLetter(Queue from, Message message, String reason) {
    return router.deadLetters().deadLetter(from, message, reason);
  }

  /** For a message that never reached a queue. */
  public void deadLetter(Message message, String reason) {
    router.deadLetters().deadLetter(message, reason);
  }

  /** For a copy that missed this queue, which may be on another member. */
  public void deadLetter(String address, String queue, Message message, String reason) {
    router.deadLetters().deadLetter(address, queue, message, reason);
  }

  public PendingReroute expired(Queue from, Message message) {
    return router.deadLetters().expired(from, message);
  }

  /** For a schedule that is due. Null while there is no room for its occurrence. */
  public @Nullable PendingReroute occurrence(QueueEntry due) {
    Message schedule = due.message();
    Message occurrence =
        schedule.withHeader(Recurrence.occurrence(schedule.header(), loop.nowMs()));
    if (flow.blockReason(occurrence) != BlockReason.NONE) return null;
    try {
      flow.checkRoomFor(occurrence);
    } catch (BrokerException full) {
      return null;
    }
    return router.schedules().due(due, occurrence);
  }

  /** As {@link Router#beginDivert}. */
  public Router.@Nullable Transformation beginDivert(String name, Message message) {
    return router.beginDivert(name, message);
  }

  public void finishDivert(Router.Transformation done) {
    router.finishDivert(done);
  }

  /** The queues that would take a message at this address, and at no divert's. */
  public List<Queue> takers(Message message, SendTarget target) {
    return router.takers(message, target);
  }

  /**
   * For a message that was let in before, and whose queues an operator or the cluster has chosen.
   *
   * @param failures its failed deliveries on another member
   */
  public void transfer(Message message, List<Queue> queues, int failures) {
    router.place(message, queues, failures);
  }

  /** As {@link Router#rescue}. */
  public @Nullable String rescue(Message message) {
    return router.rescue(message);
  }

  private Admitted admitNow(Actor from, Message message) {
    if (flow.blockReason(message) != BlockReason.NONE)
      throw new BrokerException(
          Reason.ADDRESS_FULL,
          "'%s' takes no message now, because it or the store is full, or it is still being counted after a start. Make room, or try again shortly."
              .formatted(message.header().address()));
    if (unattended.isFull())
      throw new BrokerException(
          Reason.ADDRESS_FULL, "Too many messages wait for a plug-in. Try again shortly.");
    return letIn(from, "", message, false);
  }

  private Admitted letIn(Actor from, String senderId, Message sent, boolean dryRun) {
    topology.rules().checkMessageSize(sent.size());
    SendTarget target = admission.check(from, sent.header().destination(), dryRun);
    if (target.address().name().equals(Broker.MANAGEMENT_ADDRESS))
      throw new BrokerException(
          Reason.INVALID_ARGUMENT,
          "Only a client can send to the management address. Choose another.");
    flow.checkRoomFor(sent);
    Message message = isFromMember(target) ? sent : stamped(sent, target.address(), from);
    if (Recurrence.isSchedule(message.header())) message = router.schedules().admit(message);
    return new Admitted(message, target, senderId, router.duplicateIds());
  }

  /** The member that took it from its sender has stamped, intercepted and diverted it. */
  private static boolean isFromMember(SendTarget target) {
    return target.address().name().equals(Cluster.ADDRESS);
  }

  /** False if no interceptor sees it. Otherwise its transformers begin once it is accepted. */
  private boolean beginIntercepting(ClientInfo sender, Admitted admitted) {
    CompletableFuture<Message> verdict =
        interceptors == null
            ? null
            : interceptors.intercept(sender, admitted.target.address().name(), admitted.message());
    if (verdict == null) return false;
    admitted.intercepting = true;
    verdict.whenComplete(
        (accepted, failure) -> loop.execute(() -> endIntercepting(admitted, accepted, failure)));
    return true;
  }

  private void endIntercepting(Admitted admitted, Message accepted, @Nullable Throwable failure) {
    admitted.intercepting = false;
    if (failure == null) {
      admitted.message = accepted;
      beginTransforming(admitted);
      if (admitted.transformation != null) admitted.transformation.awaitBriefly();
    } else if (failure.getCause() instanceof BrokerException refusal) admitted.refusal = refusal;
    else throw new IllegalStateException("A guard let a failure through", failure);
    blockedSenders.verdictGiven();
  }

  private void beginTransforming(Admitted admitted) {
    if (isFromMember(admitted.target)) return;
    admitted.transformation = router.beginTransforming(admitted.message());
    if (admitted.transformation != null)
      admitted.transformation.done().thenRunAsync(blockedSenders::wake, loop);
  }

  private Message stamped(Message message, Address address, Actor from) {
    Header header = message.header();
    Header stamped = address.policy().stamp(header, from.userName(), loop.nowMs());
    if (address.isTemporary() != header.destination().temporary())
      stamped =
          stamped.withDestination(
              new Destination(
                  header.address(), header.destination().routingType(), address.isTemporary()));
    return stamped.equals(header) ? message : message.withHeader(stamped);
  }

  /** The address may have been deleted, or made, since the message was let in. */
  private SendTarget current(Admitted admitted) {
    return admitted.target.address().exists()
        ? admitted.target
        : topology.target(admitted.message().header().address());
  }
}
