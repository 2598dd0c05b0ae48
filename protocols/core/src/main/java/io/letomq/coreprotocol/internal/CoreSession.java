package io.letomq.coreprotocol.internal;

import io.letomq.core.session.Session;
import io.letomq.coreprotocol.internal.consume.Consumers;
import io.letomq.coreprotocol.internal.destination.DestinationRequests;
import io.letomq.coreprotocol.internal.request.ConsumerRequest;
import io.letomq.coreprotocol.internal.request.QueueRequest;
import io.letomq.coreprotocol.internal.request.SessionRequest;
import io.letomq.coreprotocol.internal.send.Producers;
import io.letomq.coreprotocol.internal.session.SessionChannel;
import io.letomq.coreprotocol.internal.session.SessionContext;
import io.letomq.coreprotocol.internal.session.TransactionScopes;
import io.letomq.coreprotocol.internal.session.UserLogin;
import io.letomq.coreprotocol.internal.wire.CorePacket;
import io.letomq.coreprotocol.internal.wire.CoreTypes;
import io.letomq.coreprotocol.internal.wire.ProtocolViolation;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.ArrayDeque;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One session of a client: hands each packet, in order, to the part that it concerns. */
final class CoreSession {
  private static final Logger LOG = LoggerFactory.getLogger(CoreSession.class);

  /** Counted for each packet that is put off, so that empty ones have a bound too. */
  private static final int HELD_OVERHEAD_BYTES = 64;

  private record Held(byte type, byte[] payload) {}

  private final CoreConnection connection;
  private final SessionChannel channel;
  private final UserLogin login;
  private final Session session;
  private final Metadata metadata;
  private final DestinationRequests destinations;
  private final Producers producers;
  final Consumers consumers;
  private final TransactionRequests transactions;
  private final ArrayDeque<Held> held = new ArrayDeque<>();
  private boolean waiting;

  /**
   * @throws BrokerException if the user may have no more sessions
   */
  CoreSession(
      CoreConnection connection, SessionChannel channel, UserLogin login, SessionRequest request) {
    this.connection = connection;
    this.channel = channel;
    this.login = login;
    this.session = login.openSession();
    var scopes = new TransactionScopes(session, request);
    var context =
        new SessionContext(
            connection.host, channel, login, session, request, scopes, this::holdUntil);
    this.metadata = new Metadata(context, connection.service.uniqueMetadata);
    this.destinations = new DestinationRequests(context);
    this.producers = new Producers(context);
    this.consumers = new Consumers(context);
    this.transactions = new TransactionRequests(context, consumers);
  }

  void receive(byte type, ByteBuf in) {
    if (!waiting) {
      handle(type, in);
      return;
    }
    held.add(new Held(type, ByteBufUtil.getBytes(in)));
    connection.heldBytesChanged(HELD_OVERHEAD_BYTES + in.readableBytes());
  }

  /** Keeps a client that was cut off for being slow from coming straight back. */
  void forbidReconnecting() {
    if (channel.version().isLegacy()) return;
    String nodeId = connection.service.broker.nodeId().toString();
    CoreTypes.writeOptionalName(channel.begin(CorePacket.SLOW_CONSUMER_KILLED), nodeId);
    channel.end();
  }

  /** Lets go of what it holds here. The broker's side is closed by the caller. */
  void discard() {
    while (!held.isEmpty()) takeHeld();
    metadata.release();
    producers.discard();
    consumers.discard();
  }

  private void handle(byte type, ByteBuf in) {
    channel.received(type, in);
    switch (type) {
      case CorePacket.SEND -> producers.send(in);
      case CorePacket.SEND_LARGE -> producers.beginLarge(in);
      case CorePacket.SEND_CONTINUATION -> producers.continueLarge(in);
      case CorePacket.CREDIT_REQUEST -> producers.requestCredit(in);
      case CorePacket.ACKNOWLEDGE_UP_TO -> consumers.acknowledge(in, true);
      case CorePacket.ACKNOWLEDGE_ONE -> consumers.acknowledge(in, false);
      case CorePacket.EXPIRED -> consumers.expire(in);
      case CorePacket.CONSUMER_CREDIT -> consumers.credit(in);
      case CorePacket.FORCE_DELIVERY -> consumers.forceDelivery(in);
      case CorePacket.CREATE_CONSUMER -> consumers.create(ConsumerRequest.read(in));
      case CorePacket.CLOSE_CONSUMER -> consumers.close(in.readLong());
      case CorePacket.START -> consumers.start();
      case CorePacket.STOP -> consumers.stop();
      case CorePacket.CLOSE -> close();
      case CorePacket.QUEUE_QUERY -> destinations.describeQueue(CoreTypes.readName(in));
      case CorePacket.ADDRESS_QUERY -> destinations.describeAddress(CoreTypes.readName(in));
      case CorePacket.CREATE_ADDRESS -> destinations.createAddress(in);
      case CorePacket.CREATE_QUEUE,
          CorePacket.CREATE_QUEUE_V2,
          CorePacket.CREATE_SHARED_QUEUE,
          CorePacket.CREATE_SHARED_QUEUE_V2 ->
          destinations.createQueue(QueueRequest.read(type, in));
      case CorePacket.DELETE_QUEUE -> destinations.deleteQueue(CoreTypes.readName(in));
      case CorePacket.METADATA, CorePacket.METADATA_V2 -> metadata.add(in);
      case CorePacket.UNIQUE_METADATA -> metadata.claim(in);
      // Nothing is kept for resending, and nothing is known of a producer but its sends.
      case CorePacket.CONFIRMED, CorePacket.PRODUCER_ADDED, CorePacket.PRODUCER_REMOVED -> {}
      default -> transactions.handle(type, in);
    }
  }

  private void close() {
    consumers.closeAll();
    discard();
    connection.forget(channel.id());
    channel.answer(
        true,
        session.close().thenCompose(closed -> login.sessionClosed()).thenRun(channel::confirm));
  }

  /** Puts off later packets until a request that takes several steps has taken them all. */
  private void holdUntil(CompletableFuture<?> work) {
    if (work.isDone()) return;
    waiting = true;
    work.whenCompleteAsync(
        (result, failure) -> resume(), connection.host.endpoint().channel().eventLoop());
  }

  private void resume() {
    waiting = false;
    try {
      while (!waiting && !held.isEmpty()) {
        Held next = takeHeld();
        handle(next.type(), Unpooled.wrappedBuffer(next.payload()));
      }
    } catch (ProtocolViolation | IndexOutOfBoundsException violation) {
      connection.abandon(String.valueOf(violation.getMessage()));
    } catch (RuntimeException fault) {
      LOG.warn("A Core packet could not be handled", fault);
      connection.abandon("one of its packets could not be handled");
    }
  }

  private Held takeHeld() {
    Held next = held.remove();
    connection.heldBytesChanged(-HELD_OVERHEAD_BYTES - next.payload().length);
    return next;
  }
}
