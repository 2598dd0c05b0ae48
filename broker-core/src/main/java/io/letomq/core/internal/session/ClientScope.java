package io.letomq.core.internal.session;

import io.letomq.core.internal.queue.QueueEntry;
import io.letomq.core.internal.routing.Actor;
import io.letomq.core.internal.routing.Admission;
import io.letomq.core.internal.routing.Routing;
import io.letomq.core.internal.rules.Names;
import io.letomq.core.internal.transaction.Work;
import io.letomq.core.message.Message;
import io.letomq.core.session.Broker;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.Scope;
import io.letomq.core.session.Upload;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Sends and acknowledgements, which differ between scopes only in the transaction that they join.
 */
abstract class ClientScope implements Scope {
  abstract ClientSession session();

  /**
   * On the loop: the transaction to join, or null to take effect at once.
   *
   * @throws BrokerException if the scope has ended
   */
  abstract @Nullable Work work();

  /** On the loop: whether a send now would only be gathered, and so need not wait for room. */
  abstract boolean isGathering();

  @Override
  public CompletableFuture<Void> send(Message message) {
    return send(message, () -> message, () -> {});
  }

  @Override
  public CompletableFuture<Void> send(Message start, Upload rest) {
    ClientUpload upload = (ClientUpload) rest;
    upload.finish();
    return send(start, () -> upload.attachTo(start), upload::drop);
  }

  private CompletableFuture<Void> send(Message start, Supplier<Message> whole, Runnable onRefusal) {
    ClientSession session = session();
    Routing routing = session.routing;

    return session.inLine(
        QueueEntry.footprint(start),
        () -> isGathering() ? Admission.Obstacle.NONE : session.reservations.obstacleTo(start),
        () -> {
          Work work = null;
          try {
            work = work();
            Actor actor = session.connection.actor;
            Message message = routing.admission.admit(actor, whole.get());
            if (session.reservations.spend(message) && work != null)
              work.hasRoomOn(message.header().address());
            if (Names.split(message.header().address()).address().equals(Broker.MANAGEMENT_ADDRESS))
              manage(actor, message);
            else if (work == null) routing.router.route(message, actor.clientId());
            else work.send(message, actor.clientId());
          } catch (BrokerException refusal) {
            onRefusal.run();
            if (work != null) work.doom(refusal);
            throw refusal;
          }
        },
        onRefusal);
  }

  private void manage(Actor actor, Message request) {
    if (request.largeBody() != null)
      throw new BrokerException(
          BrokerException.Reason.MESSAGE_TOO_LARGE,
          "A management message may have at most %d bytes.".formatted(Message.MAX_INLINE_BYTES));
    session().connection.broker.management.handle(actor, request);
  }
}
