package io.letomq.cluster.internal.link;

import io.letomq.amqpcodec.frame.AmqpError;
import io.letomq.amqpcodec.frame.DeliveryState;
import io.letomq.amqpcodec.frame.Performative;
import io.letomq.amqpcodec.frame.SourceTerminus;
import io.letomq.amqpcodec.frame.TargetTerminus;
import io.letomq.amqpcodec.frame.TerminusNode;
import io.letomq.amqpcodec.message.LinkEnvelope;
import io.letomq.amqpcodec.message.LinkMessageAssembler;
import io.letomq.amqpcodec.message.OutgoingBytes;
import io.letomq.amqpcodec.message.TransferWriter;
import io.letomq.core.message.MalformedMessageException;
import io.letomq.core.message.Message;
import io.letomq.core.message.RoutingType;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.Consumer;
import io.letomq.core.session.ConsumerSpec;
import io.letomq.core.session.Delivery;
import io.letomq.core.session.QueueInfo;
import io.letomq.core.session.Receiver;
import io.letomq.core.session.Ticket;
import io.letomq.core.store.QueueDefinition;
import io.letomq.transport.Failures;
import io.letomq.transport.body.ConvertedBody;
import io.netty.buffer.ByteBuf;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends a queue's messages, a window at a time, and acknowledges those that are accepted. */
final class SendingSession extends LinkSession implements Receiver, TransferWriter.Link {
  private static final Logger LOG = LoggerFactory.getLogger(SendingSession.class);

  private record Offer(Delivery delivery, Message message, @Nullable ConvertedBody body) {}

  private record Preparation(Delivery delivery, CompletableFuture<Message> message) {}

  private final ArrayDeque<Preparation> preparing = new ArrayDeque<>();
  private final ArrayDeque<Offer> waiting = new ArrayDeque<>();
  private final Map<Integer, Delivery> unsettled = new LinkedHashMap<>();
  private @Nullable RoutingType routingType;
  private @Nullable Consumer consumer;
  private @Nullable TransferWriter current;
  private boolean converting;
  private long farMessageBytesMax;
  private int deliveryCount;
  private long credit;
  private long settled;

  SendingSession(LinkConnection far, BrokerLink link) {
    super(far, link);
  }

  @Override
  void start() {
    when(near.queryQueue(route.queue()), queue -> attachFor(queue.map(QueueInfo::definition)));
  }

  @Override
  void onAttach(Performative.Attach answer) {
    farMessageBytesMax = answer.maxMessageSize();
    var source = new ConsumerSpec.ForLink(route.queue(), link.linkName());
    when(
        near.consume(new ConsumerSpec(source, route.filter(), false, false, 0), this), this::begin);
  }

  @Override
  void onLinkFrame(Performative frame, ByteBuf buffer, int from, int to) {
    if (frame instanceof Performative.Flow flow) onFlow(flow);
    if (frame instanceof Performative.Disposition disposition) onDisposition(disposition);
  }

  @Override
  boolean isSettled() {
    return unsettled.isEmpty();
  }

  @Override
  String farNode() {
    return route.address() == null ? "the link" : "the address '" + route.address() + "'";
  }

  @Override
  public void deliver(Delivery delivery, Message message) {
    CompletableFuture<Message> prepared = prepare(message, routingType);
    preparing.add(new Preparation(delivery, prepared));
    whenDone(prepared, (result, failure) -> takePrepared());
  }

  /** In the order of the queue, however the transformer's answers came. */
  private void takePrepared() {
    while (!preparing.isEmpty() && preparing.element().message().isDone()) {
      Preparation next = preparing.remove();
      try {
        waiting.add(new Offer(next.delivery(), next.message().join(), null));
      } catch (CompletionException failure) {
        giveUp(next.delivery(), String.valueOf(Failures.unwrap(failure).getMessage()));
      }
    }
    pump();
  }

  @Override
  public void ended(BrokerException reason) {
    far.fail(reason);
  }

  @Override
  void pump() {
    while (!converting && mayTransfer()) {
      if (current != null) {
        if (!current.writeSome()) return;
        current = null;
      } else if (waiting.isEmpty() || credit <= 0 || isFinishing()) {
        return;
      } else {
        ship(waiting.remove());
      }
    }
  }

  @Override
  public void writeAgainAfter(CompletableFuture<?> read) {
    whenDone(read, (piece, failure) -> pump());
  }

  @Override
  public void aborted(int deliveryId, Delivery delivery) {
    if (unsettled.remove(deliveryId) == null) return;
    delivery.release();
    onSettled(1);
  }

  private void attachFor(Optional<QueueDefinition> queue) {
    String address = route.address();
    if (far.farId().equals(link.broker.nodeId().toString())
        && queue.map(QueueDefinition::address).orElse(route.queue()).equals(address)) {
      far.fail("That is this broker, so the messages would go round for ever. Change the URL.");
      return;
    }
    routingType =
        route
            .routing()
            .applyTo(queue.map(QueueDefinition::routingType).orElse(RoutingType.ANYCAST));
    // Told nothing, Artemis makes a missing address a topic, and drops what is sent to it.
    if (routingType == null && !far.isLeto()) routingType = RoutingType.ANYCAST;
    attach(
        false,
        new SourceTerminus(
            TerminusNode.at(route.queue()), null, Map.of(), null, List.of(), List.of()),
        new TargetTerminus.Messages(TerminusNode.at(address), capabilitiesOf(routingType)));
  }

  private void begin(Consumer started) {
    consumer = started;
    allow();
    if (!link.isProbing()) far.working();
    else
      when(
          started.drain(false),
          drained -> {
            if (!preparing.isEmpty() || !waiting.isEmpty() || converting || !unsettled.isEmpty())
              return;
            link.onUnblocked(far);
            allow();
          });
  }

  private void onFlow(Performative.Flow flow) {
    credit = flow.creditLeft(deliveryCount, credit);
    pump();
    if (flow.echo()) sayFlow(deliveryCount, credit);
  }

  private void onDisposition(Performative.Disposition disposition) {
    DeliveryState state = disposition.state();
    if (!disposition.settled() && (state == null || state instanceof DeliveryState.Received))
      return;
    int first = (int) disposition.first();
    // A range may name four billion ids, and none past the last delivery can be meant.
    long count =
        Math.min(
            Integer.toUnsignedLong((int) disposition.last() - first) + 1,
            Integer.toUnsignedLong(deliveryCount - first));
    int before = unsettled.size();
    if (count <= before) {
      for (int i = 0; i < count; i++) if (!settle(first + i, state)) return;
    } else {
      for (int id : List.copyOf(unsettled.keySet()))
        if (Integer.toUnsignedLong(id - first) < count && !settle(id, state)) return;
    }
    onSettled(before - unsettled.size());
  }

  /** Returns false if the outcome has ended the connection. */
  private boolean settle(int deliveryId, @Nullable DeliveryState outcome) {
    Delivery delivery = unsettled.remove(deliveryId);
    if (delivery == null) return true;
    AmqpError error = outcome instanceof DeliveryState.Rejected rejected ? rejected.error() : null;
    if (outcome == DeliveryState.Plain.ACCEPTED) {
      near.acknowledge(delivery);
      link.onMoved(far);
    } else if (LinkMessageAssembler.blamesTheMessage(error)) {
      deadLetter(delivery, LinkConnection.describe(error));
    } else {
      // Starting afresh from this message is what keeps the order.
      link.onRefused();
      far.fail(
          "The other broker refused a message for %s: %s"
              .formatted(farNode(), LinkConnection.describe(error)));
      return false;
    }
    return true;
  }

  private void ship(Offer offer) {
    Delivery delivery = offer.delivery();
    OutgoingBytes outgoing;
    try {
      outgoing = bytesOf(delivery.ticket(), offer.message(), offer.body());
    } catch (MalformedMessageException unconvertible) {
      giveUp(delivery, "it cannot be converted to AMQP: " + unconvertible.getMessage());
      return;
    }
    if (outgoing == null) {
      convert(offer);
      return;
    }
    long size = far.isLeto() ? offer.message().size() : outgoing.size();
    if (farMessageBytesMax > 0 && size > farMessageBytesMax) {
      giveUp(
          delivery,
          "it has %d bytes, and the other broker takes %d".formatted(size, farMessageBytesMax));
      return;
    }
    credit--;
    int id = deliveryCount++;
    unsettled.put(id, delivery);
    long format = far.isLeto() ? LinkEnvelope.MESSAGE_FORMAT : 0;
    var whole = Performative.Transfer.of(HANDLE, id, format, false);
    current = new TransferWriter(frames, this, whole, delivery, outgoing);
  }

  private @Nullable OutgoingBytes bytesOf(
      Ticket ticket, Message message, @Nullable ConvertedBody body) {
    if (far.isLeto()) return LinkEnvelope.pack(ticket, message);
    String duplicateId = link.linkName() + "/" + ticket.serial() + "/" + ticket.salt();
    return OutgoingBytes.forBroker(message, body, duplicateId, System.currentTimeMillis());
  }

  private void convert(Offer offer) {
    converting = true;
    whenDone(
        OutgoingBytes.convert(offer.delivery(), offer.message()),
        (body, failure) -> {
          converting = false;
          if (failure == null) {
            waiting.addFirst(new Offer(offer.delivery(), offer.message(), body));
          } else if (Failures.unwrap(failure) instanceof MalformedMessageException why) {
            giveUp(offer.delivery(), "it cannot be converted to AMQP: " + why.getMessage());
          } else {
            offer.delivery().release();
            onSettled(1);
          }
          pump();
        });
  }

  private void giveUp(Delivery delivery, String why) {
    deadLetter(delivery, why);
    onSettled(1);
  }

  /** Trying again would never help, and would hold up every message behind it. */
  private void deadLetter(Delivery delivery, String why) {
    if (link.deadLetterWarnings.isDue())
      LOG.warn(
          "A message of queue '{}' cannot go to {}, and becomes a dead letter: {}",
          route.queue(),
          far.url(),
          why);
    delivery.reject("it cannot go to %s: %s".formatted(far.url(), why));
  }

  private void onSettled(int count) {
    settled += count;
    allow();
    closeIfFinished();
  }

  private void allow() {
    if (consumer != null && !isFinishing())
      consumer.allow(settled + (link.isProbing() ? 1 : link.window), Consumer.UNLIMITED);
  }
}
