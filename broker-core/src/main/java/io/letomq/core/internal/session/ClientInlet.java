package io.letomq.core.internal.session;

import io.letomq.core.internal.queue.QueueEntry;
import io.letomq.core.internal.routing.Actor;
import io.letomq.core.internal.routing.Admission;
import io.letomq.core.internal.routing.LinkMemories;
import io.letomq.core.internal.routing.LinkMemory;
import io.letomq.core.internal.routing.Routing;
import io.letomq.core.internal.rules.Names;
import io.letomq.core.message.Destination;
import io.letomq.core.message.Message;
import io.letomq.core.session.Broker;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.BrokerException.Reason;
import io.letomq.core.session.Inlet;
import io.letomq.core.session.Ticket;
import io.letomq.core.session.Upload;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Lets a link's messages in, each once and in order. */
final class ClientInlet implements Inlet {
  private final ClientSession session;
  private final Routing routing;

  // The loop's side.
  private final LinkMemories.Share share;
  private final LinkMemory memory;
  private boolean refused;

  /** On the loop. */
  ClientInlet(ClientSession session, String link, @Nullable Destination target) {
    this.session = session;
    this.routing = session.routing;
    Actor actor = session.connection.actor;
    if (target != null) routing.admission.open(actor, routing.admission.keptIfUnknown(target));
    // Stored tickets are found by this text, so it must never change.
    String scope = target == null ? "user\0" + actor.userName() : "address\0" + target.name();
    share = routing.linkMemories.shareOf(actor);
    memory = share.open(scope + "\0" + link);
    memory.handTo(this);
    // What the earlier connection left waiting for room can now be refused.
    routing.waitingRoom.wake();
  }

  @Override
  public CompletableFuture<Void> send(@Nullable Ticket ticket, Message message) {
    return inLine(ticket, message, null);
  }

  @Override
  public CompletableFuture<Void> send(@Nullable Ticket ticket, Message start, Upload rest) {
    ClientUpload upload = (ClientUpload) rest;
    upload.finish();
    return inLine(ticket, start, upload);
  }

  private CompletableFuture<Void> inLine(
      @Nullable Ticket ticket, Message start, @Nullable ClientUpload rest) {
    return session.inLine(
        QueueEntry.footprint(start),
        () -> obstacle(ticket, start),
        () -> {
          try {
            take(ticket, start, rest);
          } catch (BrokerException refusal) {
            refused = true;
            if (rest != null) rest.drop();
            throw refusal;
          }
        });
  }

  private Admission.Obstacle obstacle(@Nullable Ticket ticket, Message start) {
    if (!routing.linkMemories.isLoaded()) return Admission.Obstacle.BROKER_NOT_READY;
    if (isShut() || (ticket != null && memory.contains(ticket))) return Admission.Obstacle.NONE;
    return routing.admission.obstacleTo(start);
  }

  private void take(@Nullable Ticket ticket, Message start, @Nullable ClientUpload rest) {
    if (isShut())
      throw new BrokerException(
          Reason.CLOSED,
          "The link has ended, since it refused an earlier message or was opened anew. Open it again.");
    if (Names.split(start.header().address()).address().equals(Broker.MANAGEMENT_ADDRESS))
      throw new BrokerException(
          Reason.INVALID_ARGUMENT, "A link cannot lead to the management address. Choose another.");
    if (ticket == null || !memory.contains(ticket)) {
      Message whole = rest == null ? start : rest.attachTo(start);
      Destination to = routing.admission.keptIfUnknown(whole.header().destination());
      Message addressed = whole.withHeader(whole.header().withDestination(to));
      routing.router.route(routing.admission.admit(session.connection.actor, addressed), "");
    } else if (rest != null) {
      rest.drop();
    }
    if (ticket != null) share.add(memory, ticket, start.header().durable());
  }

  private boolean isShut() {
    // What waits for room is not let through at the end, as a client's is: it will come again.
    return refused || session.isEnding() || !memory.isOwnedBy(this);
  }
}
