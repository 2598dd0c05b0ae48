package io.letomq.amqp.internal;

import static java.util.Objects.requireNonNull;

import io.letomq.amqpcodec.frame.AmqpError;
import io.letomq.amqpcodec.frame.Performative;
import io.letomq.amqpcodec.frame.SourceTerminus;
import io.letomq.amqpcodec.frame.TargetTerminus;
import io.letomq.core.message.Destination;
import io.letomq.core.message.RoutingType;
import io.letomq.core.session.BrokerException;
import io.netty.buffer.ByteBuf;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What all links share: attaching and detaching. A link has the same handle in both directions. */
abstract class AmqpLink {
  /** How a link ends. */
  enum Ending {
    /** The client is done with it for good, and with a durable subscription behind it. */
    CLOSED,
    /** The client may come back. */
    DETACHED,
    /** Something went wrong, at either end. */
    FAILED
  }

  final AmqpSession session;
  final AmqpSocket socket;
  final Performative.Attach request;
  private @Nullable String dynamicNode;
  private boolean detached;

  AmqpLink(AmqpSession session, Performative.Attach request) {
    this.session = session;
    this.socket = session.socket;
    this.request = request;
  }

  /** Asks the broker for what the link needs, and completes with the answer to the attach. */
  abstract CompletableFuture<Performative.Attach> open();

  /** The attach has been answered. */
  void opened() {}

  /** Gives back what the link holds in the broker. */
  abstract CompletableFuture<Void> release(Ending ending);

  abstract void onFlow(Performative.Flow flow);

  void onTransfer(Performative.Transfer transfer, ByteBuf buffer, int from, int to) {
    fail(
        new AmqpError(
            AmqpError.NOT_ALLOWED, "Only a link's sender may transfer. Attach a sender."));
  }

  final boolean isDetached() {
    return detached;
  }

  final void attach() {
    socket.await(
        CompletableFuture.allOf().thenCompose(now -> open()),
        (answer, failure) -> {
          if (answer != null) {
            session.say(answer);
            opened();
          } else {
            // A refusal is an attach without the broker's terminus, and then a detach with the
            // reason.
            boolean sends = request.isReceiver();
            session.say(answer(sends ? null : request.source(), sends ? request.target() : null));
            fail(requireNonNull(failure));
          }
        });
  }

  final void onDetach(Performative.Detach detach) {
    if (detached) return;
    Ending orderly = detach.closed() ? Ending.CLOSED : Ending.DETACHED;
    socket.await(
        end(detach.error() == null ? orderly : Ending.FAILED),
        (released, failure) ->
            session.say(
                new Performative.Detach(
                    request.handle(),
                    detach.closed(),
                    failure == null ? null : socket.output.fit(Errors.of(failure)))));
  }

  /**
   * Closes the link, or the connection if the broker is going away and the client should move on.
   */
  final void fail(Throwable cause) {
    if (Errors.is(cause, BrokerException.Reason.SHUTTING_DOWN)) {
      socket.fail(cause);
    } else {
      fail(Errors.of(cause));
    }
  }

  final void fail(AmqpError error) {
    if (!detached) {
      end(Ending.FAILED);
      session.say(new Performative.Detach(request.handle(), true, socket.output.fit(error)));
    }
  }

  final void endWithSession(boolean failed) {
    if (!detached) end(failed ? Ending.FAILED : Ending.DETACHED);
  }

  final void abandon() {
    detached = true;
  }

  final void sayFlow(int deliveryCount, long credit, boolean drain) {
    if (!detached)
      session.frames.sayFlow(
          request.handle(), Integer.toUnsignedLong(deliveryCount), credit, drain);
  }

  /** Makes a temporary destination that lasts as long as this link. */
  final CompletableFuture<Destination> createDynamicNode(List<String> capabilities) {
    RoutingType type =
        Objects.requireNonNullElse(Termini.routingType(capabilities), RoutingType.ANYCAST);
    return session
        .broker
        .createTemporary(type)
        .thenApply(
            node -> {
              dynamicNode = node.name();
              return node;
            });
  }

  final Performative.Attach answer(
      @Nullable SourceTerminus source, @Nullable TargetTerminus target) {
    boolean sends = request.isReceiver();
    long messageBytesMax = socket.limits.messageSize().most();
    return new Performative.Attach(
        request.name(),
        request.handle(),
        !sends,
        request.senderSettleMode(),
        sends && request.receiverSettlesSecond(),
        source,
        target,
        sends ? 0 : Performative.ABSENT,
        sends || messageBytesMax == Long.MAX_VALUE ? 0 : messageBytesMax,
        request.desiredCapabilities().stream().filter(Termini.LINK_CAPABILITIES::contains).toList(),
        List.of(),
        Map.of());
  }

  private CompletableFuture<Void> end(Ending ending) {
    detached = true;
    CompletableFuture<Void> released = release(ending);
    return dynamicNode == null
        ? released
        : CompletableFuture.allOf(released, session.broker.deleteTemporary(dynamicNode));
  }
}
