package io.letomq.amqp.internal;

import io.letomq.amqpcodec.frame.AmqpError;
import io.letomq.amqpcodec.frame.AmqpException;
import io.letomq.amqpcodec.frame.DeliveryState;
import io.letomq.amqpcodec.frame.Performative;
import io.letomq.amqpcodec.frame.SessionFrames;
import io.letomq.amqpcodec.frame.TargetTerminus;
import io.letomq.amqpcodec.message.LinkEnvelope;
import io.letomq.core.session.Session;
import io.netty.buffer.ByteBuf;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An AMQP session: its windows, its links and the numbering of its deliveries. */
final class AmqpSession {
  final SessionFrames frames;

  final AmqpConnection connection;
  final AmqpSocket socket;

  final Session broker;
  private final Map<Long, AmqpLink> links = new HashMap<>();
  private final Set<OutgoingLink> waitingForWindow = new LinkedHashSet<>();
  final UnsettledDeliveries unsettled = new UnsettledDeliveries(this);

  private int nextDeliveryId;
  private boolean ended;

  AmqpSession(AmqpConnection connection, int channel, Session broker, Performative.Begin begin) {
    this.connection = connection;
    this.socket = connection.socket;

    this.broker = broker;
    frames = new SessionFrames(socket.output, channel);
    frames.onBegin(begin);
    frames.sayBegin(channel, Performative.UINT_MAX);
  }

  void onFrame(Performative performative, ByteBuf buffer, int from, int to) {
    if (ended) {
      if (performative instanceof Performative.Transfer transfer) failTransactionOf(transfer);
      return; // Frames that were on their way when the broker ended the session, or the client's
      // end.
    }
    if (performative instanceof Performative.Transfer transfer) {
      onTransfer(transfer, buffer, from, to);
    } else if (performative instanceof Performative.Disposition disposition) {
      // The broker settles what it receives at once, so only a receiver has anything to tell it.
      if (disposition.isReceiver()) unsettled.onDisposition(disposition);
    } else if (performative instanceof Performative.Flow flow) {
      onFlow(flow);
    } else if (performative instanceof Performative.Attach attach) {
      onAttach(attach);
    } else if (performative instanceof Performative.Detach detach) {
      onDetach(detach);
    } else {
      end(null);
    }
  }

  /** Writes a frame, behind the outcomes that were decided before it. */
  void say(Performative performative) {
    if (!ended) frames.say(performative);
  }

  void settle(int deliveryId, DeliveryState outcome) {
    if (!ended && frames.settle(deliveryId, outcome)) connection.hasDispositions(frames);
  }

  /** Whether a transfer may be written now. If not, the link is pumped again when one may. */
  boolean mayTransfer(OutgoingLink link) {
    if (!frames.hasWindow()) {
      waitingForWindow.add(link);
      return false;
    }
    if (!socket.output.takesMore()) {
      connection.waitForSocket(link);
      return false;
    }
    return true;
  }

  int takeDeliveryId() {
    return nextDeliveryId++;
  }

  /** Silences the links of a connection that the broker is about to close as a whole. */
  void abandonLinks() {
    links.values().forEach(AmqpLink::abandon);
  }

  private void onTransfer(Performative.Transfer transfer, ByteBuf buffer, int from, int to) {
    frames.onTransfer();
    AmqpLink link = attached(transfer.handle());
    if (link != null && !link.isDetached()) link.onTransfer(transfer, buffer, from, to);
    if (link == null || link.isDetached()) failTransactionOf(transfer);
  }

  /** A client may send on, and commit, before it learns that the broker has closed its link. */
  private void failTransactionOf(Performative.Transfer dropped) {
    if (dropped.state() instanceof DeliveryState.Transactional state) {
      connection.transactions.markRollbackOnly(
          state.transactionId(),
          new AmqpException(
              AmqpError.ILLEGAL_STATE,
              "One of its messages came on a link that had ended. Attach a new link and try again."));
    }
  }

  private void onFlow(Performative.Flow flow) {
    frames.onFlow(flow);
    if (flow.handle() != Performative.ABSENT) {
      AmqpLink link = attached(flow.handle());
      if (link != null && !link.isDetached()) link.onFlow(flow);
    } else if (flow.echo()) {
      frames.sayOwnFlow();
    }
    while (frames.hasWindow() && !waitingForWindow.isEmpty()) {
      OutgoingLink link = waitingForWindow.iterator().next();
      waitingForWindow.remove(link);
      link.pump();
    }
  }

  private void onAttach(Performative.Attach attach) {
    if (links.containsKey(attach.handle())) {
      throw new AmqpException(
          AmqpError.HANDLE_IN_USE, "Handle " + attach.handle() + " already belongs to a link.");
    }
    connection.countLink(1);
    AmqpLink link;
    if (attach.isReceiver()) {
      link = new OutgoingLink(this, attach);
    } else if (attach.target() instanceof TargetTerminus.Coordinator) {
      link = new CoordinatorLink(this, attach);
    } else if (LinkEnvelope.isWantedBy(attach)) {
      link = new InletLink(this, attach);
    } else {
      link = new ProducerLink(this, attach);
    }
    links.put(attach.handle(), link);
    link.attach();
  }

  private void onDetach(Performative.Detach detach) {
    AmqpLink link = attached(detach.handle());
    if (link != null) {
      links.remove(detach.handle());
      connection.countLink(-1);
      link.onDetach(detach);
    }
  }

  private @Nullable AmqpLink attached(long handle) {
    AmqpLink link = links.get(handle);
    if (link == null) {
      end(
          new AmqpError(
              AmqpError.UNATTACHED_HANDLE,
              "Handle " + handle + " belongs to no link. Attach one first."));
    }
    return link;
  }

  private void end(@Nullable AmqpError error) {
    unsettled.clear();
    links.values().forEach(link -> link.endWithSession(error != null));
    connection.countLink(-links.size());
    links.clear();
    socket.await(
        broker.close(),
        (closed, failure) -> {
          say(new Performative.End(error));
          ended = true;
        });
  }
}
