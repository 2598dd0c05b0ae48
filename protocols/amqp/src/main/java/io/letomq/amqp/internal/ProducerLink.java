package io.letomq.amqp.internal;

import static java.util.Objects.requireNonNull;

import io.letomq.amqpcodec.frame.AmqpError;
import io.letomq.amqpcodec.frame.AmqpException;
import io.letomq.amqpcodec.frame.DeliveryState;
import io.letomq.amqpcodec.frame.Performative;
import io.letomq.amqpcodec.frame.TargetTerminus;
import io.letomq.amqpcodec.message.AmqpFormat;
import io.letomq.amqpcodec.message.IncomingScan;
import io.letomq.amqpcodec.types.Binary;
import io.letomq.amqpcodec.types.DecodeException;
import io.letomq.core.message.Destination;
import io.letomq.core.message.Message;
import io.letomq.core.message.MessageFormat;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.Scope;
import io.letomq.core.session.Upload;
import io.letomq.core.settings.Limit;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A link that brings messages, for its target or, as the anonymous relay, for each one's address.
 */
final class ProducerLink extends IncomingLink {
  private static final MessageFormat FORMAT = new AmqpFormat();

  /** A large message whose start has been checked, and whose rest goes to the store as it comes. */
  private record Large(Message lead, Upload rest, long announcedBytes) {}

  /**
   * What a link's credit is worth where addresses may block. All that it sends then fits into what
   * the broker reads ahead, and the connection's consumers are still heard.
   */
  private static final long SCARCE_CREDIT_BYTES = 256 << 10;

  private static final int MESSAGE_OVERHEAD_BYTES = 256;

  private final boolean creditIsScarce;
  private @Nullable Destination target;

  /** Rises at once with a larger message and falls slowly; 0 before the first. */
  private long recentMessageBytes;

  // The current delivery: gathered while it is small, then large, unless it is to be refused.
  private @Nullable ByteBuf gathered;
  private @Nullable Large large;
  private @Nullable RuntimeException refusal;
  private long receivedBytes;

  ProducerLink(AmqpSession session, Performative.Attach request) {
    super(session, request);
    creditIsScarce = session.connection.mayBlockSenders();
  }

  @Override
  int allowance() {
    if (!creditIsScarce) return super.allowance();
    long fitting = recentMessageBytes == 0 ? 0 : SCARCE_CREDIT_BYTES / recentMessageBytes;
    return (int) Math.max(1, Math.min(fitting, super.allowance()));
  }

  @Override
  int lowCredit() {
    return (int) ((long) super.lowCredit() * allowance() / super.allowance());
  }

  @Override
  CompletableFuture<Performative.Attach> open() {
    if (!(request.target() instanceof TargetTerminus.Messages wanted)) {
      throw new AmqpException(
          AmqpError.INVALID_FIELD,
          "A sender needs a target. For the anonymous relay, give one without an address.");
    }
    if (wanted.node().dynamic())
      return createDynamicNode(wanted.capabilities()).thenApply(made -> sendTo(made, wanted));
    String address = wanted.node().address();
    if (address == null || address.isEmpty())
      return CompletableFuture.completedFuture(sendTo(null, wanted));
    return session
        .broker
        .openTarget(socket.resolve(address, wanted.capabilities()))
        .thenApply(found -> sendTo(found, wanted));
  }

  @Override
  void onPayload(Incoming delivery, ByteBuf buffer, int from, int to, boolean last) {
    receivedBytes += to - from;
    Limit size = socket.limits.messageSize();
    if (size.isPassedBy(receivedBytes)) {
      var tooLarge = new AmqpException(AmqpError.MESSAGE_SIZE_EXCEEDED, size.refusal());
      failTransaction(delivery, tooLarge);
      fail(tooLarge);
      return;
    }
    try {
      if (refusal == null) take(delivery, buffer, from, to, last);
    } catch (DecodeException | AmqpException | BrokerException problem) {
      discardBytes();
      refusal = problem;
    }
    if (last) {
      recentMessageBytes =
          Math.max(receivedBytes + MESSAGE_OVERHEAD_BYTES, recentMessageBytes * 7 / 8);
      RuntimeException problem = refusal;
      discardPartial();
      if (problem != null) {
        failTransaction(delivery, problem);
        refuse(delivery, problem);
      }
    }
  }

  @Override
  void discardPartial() {
    discardBytes();
    refusal = null;
    receivedBytes = 0;
  }

  private Performative.Attach sendTo(
      @Nullable Destination destination, TargetTerminus.Messages wanted) {
    target = destination;
    return answer(request.source(), Termini.target(wanted, destination));
  }

  private void take(Incoming delivery, ByteBuf buffer, int from, int to, boolean last) {
    if (delivery.messageFormat() != 0)
      throw new AmqpException(AmqpError.NOT_IMPLEMENTED, "Only message-format 0 is supported.");
    if (last && gathered == null && large == null) {
      sendWhole(delivery, ByteBufUtil.getBytes(buffer, from, to - from));
      return;
    }
    if (large != null) {
      large.rest().append(buffer.nioBuffer(from, to - from));
    } else {
      gather(buffer, from, to);
      if (receivedBytes > Message.MAX_INLINE_BYTES) large = startUpload(takeGathered());
    }
    if (last && large != null) {
      sendLarge(delivery, large);
    } else if (last) {
      sendWhole(delivery, takeGathered());
    }
  }

  private void gather(ByteBuf buffer, int from, int to) {
    if (gathered == null) gathered = Unpooled.buffer(to - from);
    gathered.writeBytes(buffer, from, to - from);
    if (!session.connection.countUnfinished(to - from)) {
      throw new AmqpException(
          AmqpError.RESOURCE_LIMIT_EXCEEDED, socket.limits.unfinishedSize().refusal());
    }
  }

  private byte[] takeGathered() {
    byte[] bytes = ByteBufUtil.getBytes(requireNonNull(gathered));
    discardBytes();
    return bytes;
  }

  private void discardBytes() {
    if (gathered != null) {
      session.connection.countUnfinished(-gathered.readableBytes());
      gathered.release();
      gathered = null;
    }
    if (large != null) {
      large.rest().abort();
      large = null;
    }
  }

  private Large startUpload(byte[] start) {
    IncomingScan scan = inspect(start);
    int leadBytes = scan.leadBytes();
    long announcedBytes = scan.announcedBytes();
    Message lead = message(scan, Arrays.copyOf(start, leadBytes));
    Upload rest = session.broker.upload(lead.header().destination());
    rest.append(ByteBuffer.wrap(start, leadBytes, start.length - leadBytes));
    return new Large(lead, rest, announcedBytes);
  }

  private void sendWhole(Incoming delivery, byte[] bytes) {
    IncomingScan scan = inspect(bytes);
    scan.checkBody();
    DeclaredTransactions.Open open = transactionOf(delivery);
    answerWhen(scope(open).send(message(scan, bytes)), delivery, accepted(open));
  }

  private void sendLarge(Incoming delivery, Large whole) {
    if (receivedBytes < whole.announcedBytes())
      throw new DecodeException("the message ends in the middle of its body");
    DeclaredTransactions.Open open = transactionOf(delivery);
    large = null;
    answerWhen(scope(open).send(whole.lead(), whole.rest()), delivery, accepted(open));
  }

  private static DeliveryState accepted(DeclaredTransactions.@Nullable Open open) {
    return open == null ? DeliveryState.Plain.ACCEPTED : open.accepted();
  }

  private IncomingScan inspect(byte[] bytes) {
    return new IncomingScan(bytes, target == null, socket.limits, System.currentTimeMillis());
  }

  private Message message(IncomingScan scan, byte[] bytes) {
    return Message.of(FORMAT, scan.header(target == null ? relayedTo(scan) : target), bytes);
  }

  private Destination relayedTo(IncomingScan scan) {
    Destination destination = scan.destination();
    if (destination == null) {
      throw new AmqpException(
          AmqpError.INVALID_FIELD,
          "A message sent on a link without an address needs its 'to' field.");
    }
    return socket.options.prefixes().resolve(destination);
  }

  private Scope scope(DeclaredTransactions.@Nullable Open open) {
    return open == null ? session.broker : open.transaction().open();
  }

  private DeclaredTransactions.@Nullable Open transactionOf(Incoming delivery) {
    Binary id = delivery.transactionId();
    DeclaredTransactions.Open open = id == null ? null : session.connection.transactions.find(id);
    if (id != null && open == null) throw DeclaredTransactions.unknown();
    return open;
  }

  private void failTransaction(Incoming delivery, RuntimeException problem) {
    session.connection.transactions.markRollbackOnly(delivery.transactionId(), problem);
  }
}
