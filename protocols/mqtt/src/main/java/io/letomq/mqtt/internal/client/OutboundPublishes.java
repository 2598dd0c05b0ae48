package io.letomq.mqtt.internal.client;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.allOf;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.letomq.core.message.MalformedMessageException;
import io.letomq.core.message.Message;
import io.letomq.core.session.Delivery;
import io.letomq.core.session.Transaction;
import io.letomq.core.store.Change;
import io.letomq.mqtt.internal.codec.Packet;
import io.letomq.mqtt.internal.codec.PacketType;
import io.letomq.mqtt.internal.codec.Reason;
import io.letomq.mqtt.internal.codec.Subscription;
import io.letomq.mqtt.internal.codec.Violation;
import io.letomq.mqtt.internal.message.Publication;
import io.letomq.mqtt.internal.state.InFlightMessage;
import io.letomq.mqtt.internal.state.InFlightMessage.Loan;
import io.letomq.mqtt.internal.state.SessionRecords;
import io.letomq.transport.body.FlatBody;
import io.letomq.transport.frames.OutboundQueue;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The messages on their way to a client, and their acknowledgements.
 *
 * <p>A QoS 1 message is only lent by its queue until PUBACK. A QoS 2 message passes from its queue
 * to the session, with its packet identifier, in one commit before it is written: so it is repeated
 * under that identifier whatever happens, and no other member of a shared subscription gets it. A
 * large one cannot be copied like that, and stays on loan until PUBREC.
 */
final class OutboundPublishes {
  private static final int MAX_PACKET_ID = 0xFFFF;
  private static final byte[] NO_TAIL = {};

  /** Bounds what a returning client's session reads back into memory. */
  private static final long MAX_OWNED_BYTES = 4 * 1024 * 1024;

  /** Where a message comes from. */
  interface Source {
    Subscription subscription();

    /** Whether the subscription still stands. */
    boolean isOpen();

    /** Its message has been written, or dropped. */
    default void left() {}

    /** Its message needs nothing more from the client. */
    default void settled() {}
  }

  /** A packet identifier in use. */
  private static final class PacketInFlight {
    final int packetId;
    final long sequence;
    int qos;
    @Nullable Loan loan;
    @Nullable Delivery delivery;
    @Nullable Source source;
    long ownedBytes;
    boolean stored;

    /** It was sent on this connection, and so counts against the window. */
    boolean sent;

    boolean released;

    PacketInFlight(int packetId, long sequence) {
      this.packetId = packetId;
      this.sequence = sequence;
    }
  }

  private final MqttContext context;
  private final int window;
  private final Map<Integer, PacketInFlight> flights = new HashMap<>();
  private final Map<Loan, PacketInFlight> awaitingRedelivery = new HashMap<>();
  private int sentCount;
  private long ownedBytes;
  private int lastPacketId;
  private long lastSequence;

  OutboundPublishes(MqttContext context, int window) {
    this.context = context;
    this.window = window;
  }

  int window() {
    return window;
  }

  /** Repeats what an earlier connection left unfinished. What is on loan comes from its queue. */
  void resume(List<InFlightMessage> exchanges) {
    for (InFlightMessage exchange :
        exchanges.stream().sorted(Comparator.comparingLong(InFlightMessage::sequence)).toList()) {
      PacketInFlight flight = new PacketInFlight(exchange.packetId(), exchange.sequence());
      flights.put(flight.packetId, flight);
      lastSequence = exchange.sequence();
      lastPacketId = exchange.packetId();
      flight.qos = exchange.qos();
      flight.loan = exchange.loan();
      flight.stored = flight.loan == null || flight.qos == 2;
      Packet.Publish packet = exchange.packet();
      if (flight.loan != null) {
        awaitingRedelivery.put(flight.loan, flight);
      } else if (packet != null) {
        context.output().add(new RepeatedPublish(flight, packet));
      } else {
        flight.released = true;
        launch(flight);
        sendRelease(flight);
      }
    }
  }

  /** The unacknowledged QoS 1 messages that this connection got from queues. */
  List<InFlightMessage> loans() {
    return flights.values().stream()
        .filter(flight -> flight.sent && flight.loan != null && !flight.stored)
        .map(flight -> exchange(flight, null))
        .toList();
  }

  void deliver(Source source, String queueName, Delivery delivery, Message message) {
    Loan loan = new Loan(queueName, message.id(), message.enqueuedAtMs());
    try {
      context.output().add(new FirstPublish(source, message, delivery, loan));
    } catch (MalformedMessageException unreadable) {
      reject(source, delivery, String.valueOf(unreadable.getMessage()));
    }
  }

  void deliverRetained(Source source, Message message) {
    context.output().add(new FirstPublish(source, message, null, null));
  }

  /** PUBACK, PUBREC or PUBCOMP. */
  void acknowledged(Packet.Acknowledgement ack) {
    PacketInFlight flight = flights.get(ack.packetId());
    if (flight == null) {
      if (ack.type() == PacketType.PUBREC && !ack.failure()) {
        Violation unknown =
            new Violation(Reason.PACKET_ID_NOT_FOUND, "no message was sent under this identifier");
        context.acknowledge(PacketType.PUBREL, ack.packetId(), unknown);
      }
      return;
    }
    // The message is about to be repeated, and will be acknowledged again.
    if (!flight.sent) return;
    boolean expected =
        ack.type() == PacketType.PUBACK
            ? flight.qos == 1
            : flight.qos == 2 && (ack.type() == PacketType.PUBREC || flight.released);
    if (!expected)
      throw Violation.protocolError(
          ack.type() + " does not answer what was sent under identifier " + ack.packetId());
    if (ack.type() == PacketType.PUBREC && !ack.failure()) received(flight);
    else finish(flight);
    context.output().pump();
  }

  /**
   * After PUBREL the client takes this identifier for a new message, so the old must never be
   * repeated.
   */
  private void received(PacketInFlight flight) {
    flight.released = true;
    flight.loan = null;
    context.after(
        handOver(flight, records -> records.put(exchange(flight, null))),
        () -> sendRelease(flight));
  }

  private void finish(PacketInFlight flight) {
    handOver(flight, records -> records.deleteExchange(flight.packetId));
    flights.remove(flight.packetId);
    sentCount--;
    if (flight.source != null) flight.source.settled();
  }

  /** Lets go of the message, wherever it is held, together with a change to the flight's record. */
  private CompletableFuture<Void> handOver(
      PacketInFlight flight, Function<SessionRecords, Change.ToRecord> change) {
    Delivery delivery = flight.delivery;
    flight.delivery = null;
    ownedBytes -= flight.ownedBytes;
    flight.ownedBytes = 0;
    if (!flight.stored) {
      if (delivery != null) context.session().acknowledge(delivery);
      return allOf();
    }
    if (delivery == null) return context.store(change);
    Transaction transaction = context.session().begin();
    transaction.acknowledge(delivery);
    transaction.write(change.apply(requireNonNull(context.records())));
    return transaction.commit();
  }

  private void sendRelease(PacketInFlight flight) {
    context.acknowledge(PacketType.PUBREL, flight.packetId, null);
  }

  private void launch(PacketInFlight flight) {
    flight.sent = true;
    sentCount++;
  }

  private boolean hasRoom() {
    return sentCount < window && ownedBytes < MAX_OWNED_BYTES;
  }

  private int freePacketId() {
    do lastPacketId = lastPacketId % MAX_PACKET_ID + 1;
    while (flights.containsKey(lastPacketId));
    return lastPacketId;
  }

  private static InFlightMessage exchange(PacketInFlight flight, Packet.@Nullable Publish packet) {
    return new InFlightMessage(flight.packetId, flight.sequence, flight.qos, packet, flight.loan);
  }

  private static void reject(Source source, @Nullable Delivery delivery, String reason) {
    if (delivery != null) delivery.reject("It cannot be sent over MQTT: " + reason);
    source.left();
    source.settled();
  }

  /** A message from a queue, or a retained one, which has neither a delivery nor a loan. */
  private final class FirstPublish implements OutboundQueue.PendingMessage {
    private final Source source;
    private final Subscription subscription;
    private final Publication publication;
    private final @Nullable Delivery delivery;
    private final @Nullable Loan loan;
    private final int qos;

    FirstPublish(Source source, Message message, @Nullable Delivery delivery, @Nullable Loan loan) {
      this.source = source;
      this.subscription = source.subscription();
      this.publication = new Publication(message, context.wildcards());
      this.delivery = delivery;
      this.loan = loan;
      this.qos = publication.qosFor(subscription);
    }

    @Override
    public boolean mayGo() {
      return qos == 0
          || (hasRoom()
              && (flights.size() < MAX_PACKET_ID || awaitingRedelivery.containsKey(loan)));
    }

    @Override
    public CompletableFuture<FlatBody> body() {
      return publication.body(delivery);
    }

    @Override
    public OutboundQueue.@Nullable Frame frame(FlatBody body) {
      long nowMs = System.currentTimeMillis();
      if (!source.isOpen() || publication.isExpiredAt(nowMs)) {
        if (delivery != null && source.isOpen()) delivery.expire();
        source.left();
        source.settled();
        return null;
      }
      PacketInFlight earlier =
          awaitingRedelivery.isEmpty() ? null : awaitingRedelivery.remove(loan);
      if (earlier != null && earlier.qos != qos) earlier = null;
      int packetId = qos == 0 ? 0 : earlier != null ? earlier.packetId : freePacketId();
      Packet.Publish packet =
          publication.packet(subscription, delivery == null, packetId, body, nowMs);
      byte[] head = context.encoder().publishHead(packet, earlier != null, body.length());
      if (qos == 0)
        return new OutboundQueue.Frame(head, body, NO_TAIL, allOf(), this::writtenAtMostOnce);
      PacketInFlight flight =
          earlier != null ? earlier : new PacketInFlight(packetId, ++lastSequence);
      return new OutboundQueue.Frame(
          head, body, NO_TAIL, startFlight(flight, packet, body), this::written);
    }

    /** Completes when the packet may be written. */
    private CompletableFuture<Void> startFlight(
        PacketInFlight flight, Packet.Publish packet, FlatBody body) {
      flights.put(flight.packetId, flight);
      launch(flight);
      flight.qos = qos;
      flight.source = source;
      flight.delivery = delivery;
      flight.stored = context.records() != null && (qos == 2 || delivery == null);
      ByteBuffer payload = body.whole();
      if (payload == null
          || (delivery != null && (qos == 1 || body.length() > Message.MAX_INLINE_BYTES))) {
        flight.loan = loan;
        return flight.stored
            ? context.store(records -> records.put(exchange(flight, null)))
            : allOf();
      }
      flight.loan = null;
      CompletableFuture<Void> owned =
          handOver(
              flight, records -> records.put(exchange(flight, packet.withWholePayload(payload))));
      flight.ownedBytes = flight.stored ? body.length() : 0;
      ownedBytes += flight.ownedBytes;
      return owned;
    }

    private void written() {
      if (delivery != null) delivery.sent();
      source.left();
    }

    private void writtenAtMostOnce() {
      if (delivery != null) context.session().acknowledge(delivery);
      source.left();
      source.settled();
    }

    @Override
    public void unconvertible(String reason) {
      reject(source, delivery, reason);
    }
  }

  /** A message that the session owns, and that an earlier connection may have got. */
  private final class RepeatedPublish implements OutboundQueue.PendingMessage {
    private final PacketInFlight flight;
    private final Packet.Publish packet;

    RepeatedPublish(PacketInFlight flight, Packet.Publish packet) {
      this.flight = flight;
      this.packet = packet;
    }

    @Override
    public boolean mayGo() {
      return hasRoom();
    }

    @Override
    public CompletableFuture<FlatBody> body() {
      return completedFuture(FlatBody.of(packet.payload()));
    }

    @Override
    public OutboundQueue.Frame frame(FlatBody body) {
      launch(flight);
      byte[] head = context.encoder().publishHead(packet, true, body.length());
      return new OutboundQueue.Frame(head, body, NO_TAIL, allOf(), () -> {});
    }

    /** The client has lowered its maximum packet size. It may still hold the identifier. */
    @Override
    public void unconvertible(String reason) {
      launch(flight);
      if (flight.qos == 2) received(flight);
      else finish(flight);
    }
  }
}
