package io.letomq.stomp.internal.client;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.allOf;

import io.letomq.core.message.Message;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.Consumer;
import io.letomq.core.session.ConsumerSpec;
import io.letomq.core.session.Delivery;
import io.letomq.core.session.Receiver;
import io.letomq.stomp.internal.codec.Input;
import io.letomq.stomp.internal.codec.StompFrameWriter;
import io.letomq.stomp.internal.codec.StompRefusal;
import io.letomq.stomp.internal.codec.StompVersion;
import io.letomq.stomp.internal.message.OutgoingHeaders;
import io.letomq.transport.body.FlatBody;
import io.letomq.transport.frames.OutboundQueue;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One SUBSCRIBE: its consumer, its window, and the messages that the client has yet to acknowledge.
 */
final class StompSubscription implements Receiver {
  private static final byte[] END_OF_FRAME = {0};

  private enum AckMode {
    AUTO,
    CLIENT,
    CLIENT_INDIVIDUAL
  }

  /**
   * A message that the client holds.
   *
   * @param sequence its place among those sent to the subscription
   * @param windowBytes what it takes of the window
   */
  record Unacknowledged(
      StompSubscription owner, Delivery delivery, long sequence, long windowBytes) {}

  private final StompContext context;
  private final long serial;
  private final @Nullable String id;
  private final UnaryOperator<String> shownDestination;
  private final AckMode ackMode;
  private final Map<Long, Unacknowledged> byMessageId = new HashMap<>();
  private final NavigableMap<Long, Unacknowledged> bySequence = new TreeMap<>();
  private CompletableFuture<Void> opened = allOf();
  private @Nullable Consumer consumer;
  private long allowedBytes;
  private long lastSequence;
  private boolean closed;

  /** The serial tells it from all other subscriptions that the connection ever had. */
  StompSubscription(StompContext context, Input.Frame subscribe, long serial) {
    this.context = context;
    this.serial = serial;
    id = subscribe.header("id");
    shownDestination = context.destinations().shownTo(subscribe.required("destination"));
    ackMode =
        switch (subscribe.headers().getOrDefault("ack", "auto")) {
          case "auto" -> AckMode.AUTO;
          case "client" -> AckMode.CLIENT;
          case "client-individual" -> AckMode.CLIENT_INDIVIDUAL;
          default -> throw new StompRefusal("ack must be auto, client or client-individual");
        };
    long standard = context.settings().get(StompSettings.CONSUMER_WINDOW_SIZE);
    long window =
        subscribe.number(
            "consumer-window-size", subscribe.number("activemq.prefetchSize", standard));
    allowedBytes =
        ackMode == AckMode.AUTO || window < 0 || window > Integer.MAX_VALUE
            ? Consumer.UNLIMITED
            : Math.max(1, window);
  }

  long serial() {
    return serial;
  }

  CompletableFuture<Void> open(ConsumerSpec spec) {
    opened =
        context
            .session()
            .consume(spec, this)
            .thenAccept(
                started -> {
                  consumer = started;
                  if (!closed) started.allow(Consumer.UNLIMITED, allowedBytes);
                });
    return opened;
  }

  CompletableFuture<Void> close() {
    closed = true;
    return opened.thenCompose(done -> requireNonNull(consumer).close(false));
  }

  boolean holdsAny() {
    return !byMessageId.isEmpty();
  }

  boolean holds(long messageId) {
    return byMessageId.containsKey(messageId);
  }

  /**
   * Takes the message, and in the mode "client" all before it, and makes room for as much again.
   */
  List<Unacknowledged> take(long messageId) {
    Unacknowledged named = byMessageId.get(messageId);
    if (named == null) return List.of();
    List<Unacknowledged> taken =
        ackMode == AckMode.CLIENT
            ? List.copyOf(bySequence.headMap(named.sequence(), true).values())
            : List.of(named);
    long freedBytes = 0;
    for (Unacknowledged message : taken) {
      byMessageId.remove(message.delivery().messageId());
      bySequence.remove(message.sequence());
      freedBytes += message.windowBytes();
    }
    widenWindow(freedBytes);
    return taken;
  }

  /** Undoes {@link #take}, apart from the room, which has been given. */
  void restore(Unacknowledged message) {
    hold(new Unacknowledged(this, message.delivery(), message.sequence(), 0));
  }

  @Override
  public void deliver(Delivery delivery, Message message) {
    context.output().add(new Outgoing(delivery, message));
  }

  @Override
  public boolean endsWithConnection() {
    return true;
  }

  @Override
  public void ended(BrokerException reason) {
    context.disconnect().accept(reason);
  }

  private void hold(Unacknowledged message) {
    byMessageId.put(message.delivery().messageId(), message);
    bySequence.put(message.sequence(), message);
  }

  private void widenWindow(long bytes) {
    if (allowedBytes == Consumer.UNLIMITED || consumer == null || closed) return;
    allowedBytes += bytes;
    consumer.allow(Consumer.UNLIMITED, allowedBytes);
  }

  private final class Outgoing implements OutboundQueue.PendingMessage {
    private final Delivery delivery;
    private final Message message;
    private @Nullable OutgoingHeaders headers;

    Outgoing(Delivery delivery, Message message) {
      this.delivery = delivery;
      this.message = message;
    }

    @Override
    public CompletableFuture<FlatBody> body() {
      headers = new OutgoingHeaders(message);
      return headers.body(delivery);
    }

    @Override
    public OutboundQueue.@Nullable Frame frame(FlatBody body) {
      if (closed) return null;
      if (message.header().isExpiredAt(System.currentTimeMillis())) {
        delivery.expire();
        widenWindow(message.size());
        return null;
      }
      boolean automatic = ackMode == AckMode.AUTO;
      StompFrameWriter frame =
          new StompFrameWriter("MESSAGE", context.version())
              .header("destination", shownDestination.apply(message.header().address()))
              .header("subscription", id)
              .header("message-id", delivery.messageId())
              .header(
                  "ack",
                  automatic || context.version() != StompVersion.V1_2
                      ? null
                      : serial + "-" + delivery.messageId())
              .header("redelivered", delivery.priorAttempts() > 0)
              .header("JMSXDeliveryCount", delivery.priorAttempts() + 1);
      byte[] head = requireNonNull(headers).describe(frame, body).head();
      if (!automatic)
        hold(new Unacknowledged(StompSubscription.this, delivery, ++lastSequence, message.size()));
      return new OutboundQueue.Frame(
          head,
          body,
          END_OF_FRAME,
          allOf(),
          automatic ? () -> context.session().acknowledge(delivery) : delivery::sent);
    }

    @Override
    public void unconvertible(String reason) {
      delivery.reject("It cannot be sent over STOMP: " + reason);
      widenWindow(message.size());
    }
  }
}
