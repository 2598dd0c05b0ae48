package io.letomq.core.internal.connection;

import io.letomq.core.internal.access.Actor;
import io.letomq.core.internal.intake.Admitted;
import io.letomq.core.internal.intake.BlockReason;
import io.letomq.core.internal.intake.Intake;
import io.letomq.core.internal.link.LinkTicketStore;
import io.letomq.core.internal.link.LinkTickets;
import io.letomq.core.message.Destination;
import io.letomq.core.message.Header;
import io.letomq.core.message.Message;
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
  private final Intake intake;

  // The loop's side.
  private final LinkTicketStore.UserLinks share;
  private final LinkTickets memory;
  private boolean refused;

  /** On the loop. */
  ClientInlet(ClientSession session, String link, @Nullable Destination target) {
    this.session = session;
    intake = session.services.intake();
    Actor actor = session.actor;
    if (target != null) intake.open(actor, intake.keptIfUnknown(target));
    // Stored tickets are found by this text, so it must never change.
    String scope = target == null ? "user\0" + actor.userName() : "address\0" + target.name();
    share = session.services.links().shareOf(actor);
    memory = share.open(scope + "\0" + link);
    memory.handTo(this);
    // What the earlier connection left waiting for room can now be refused.
    session.services.blockedSenders().wake();
  }

  @Override
  public CompletableFuture<Void> send(@Nullable Ticket ticket, Message message) {
    return session.inLine(new LinkSend(ticket, message, null));
  }

  @Override
  public CompletableFuture<Void> send(@Nullable Ticket ticket, Message start, Upload rest) {
    return session.inLine(new LinkSend(ticket, start, rest));
  }

  private final class LinkSend extends SendRequest {
    private final @Nullable Ticket ticket;

    LinkSend(@Nullable Ticket ticket, Message start, @Nullable Upload rest) {
      super(session.handoff, start, rest);
      this.ticket = ticket;
    }

    @Override
    BlockReason room() {
      if (!session.services.links().isLoaded()) return BlockReason.BROKER_NOT_READY;
      return isShut() || isRepeated()
          ? BlockReason.NONE
          : session.services.flow().blockReason(start);
    }

    @Override
    @Nullable Admitted admit() {
      checkOpen();
      if (isRepeated()) {
        dropUpload();
        remember();
        return null;
      }
      Message message = whole();
      Destination to = intake.keptIfUnknown(message.header().destination());
      Header header = message.header().withDestination(to);
      return intake.admit(session.actor, "", message.withHeader(header));
    }

    @Override
    void accept(Admitted ready) {
      // A newer connection may have brought it again while a transformer was at work.
      checkOpen();
      intake.route(ready);
      remember();
    }

    @Override
    void abandon(BrokerException cause) {
      // That one becomes a dead letter at the other end, so the rest are still in order.
      if (cause.reason() != Reason.MESSAGE_REFUSED) refused = true;
      dropUpload();
    }

    private boolean isRepeated() {
      return ticket != null && memory.contains(ticket);
    }

    private void remember() {
      if (ticket != null) share.add(memory, ticket, start.header().durable());
    }
  }

  private void checkOpen() {
    if (isShut())
      throw new BrokerException(
          Reason.CLOSED,
          "The link has ended, since it refused an earlier message or was opened anew. Open it again.");
  }

  private boolean isShut() {
    // What waits for room is not let through at the end, as a client's is: it will come again.
    return refused || session.isEnding() || !memory.isOwnedBy(this);
  }
}
