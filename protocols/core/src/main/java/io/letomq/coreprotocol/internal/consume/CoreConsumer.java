package io.letomq.coreprotocol.internal.consume;

import static java.util.Objects.requireNonNull;

import io.letomq.core.message.MalformedMessageException;
import io.letomq.core.message.Message;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.Consumer;
import io.letomq.core.session.Delivery;
import io.letomq.core.session.QueueInfo;
import io.letomq.core.session.Receiver;
import io.letomq.coreprotocol.internal.message.OutgoingMessage;
import io.letomq.coreprotocol.internal.request.ConsumerRequest;
import io.letomq.coreprotocol.internal.session.SessionChannel;
import io.letomq.coreprotocol.internal.session.SessionContext;
import io.letomq.coreprotocol.internal.wire.CorePacket;
import it.unimi.dsi.fastutil.longs.Long2ObjectLinkedOpenHashMap;
import java.util.ArrayDeque;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One consumer: writes what the broker hands it as the socket allows, and keeps it until it is
 * settled.
 */
final class CoreConsumer implements Receiver {
  /** Something to write when its turn comes. */
  private sealed interface Waiting {}

  private record WaitingMessage(Delivery delivery, Message message) implements Waiting {}

  private record WaitingMarker(long sequence) implements Waiting {}

  /** The sequence is its place among the deliveries of the whole session. */
  private record Written(Delivery delivery, long sequence) {}

  private static final int ALWAYS_WHOLE_BYTES = 16 << 10;

  private final SessionContext context;
  private final SessionChannel channel;
  private final ConsumerRequest request;
  private final boolean preAcknowledge;
  private final LongSupplier nextSequence;
  private final DeliveryFrames frames;
  private final ConsumerCredit credit = new ConsumerCredit();
  private final ArrayDeque<Waiting> waiting = new ArrayDeque<>();

  /** By message id, in the order written. */
  private final Long2ObjectLinkedOpenHashMap<Written> unacknowledged =
      new Long2ObjectLinkedOpenHashMap<>();

  private @Nullable Consumer controls;
  private @Nullable LargeDelivery large;
  private boolean started;
  private boolean discarded;
  private boolean pumping;

  CoreConsumer(SessionContext context, ConsumerRequest request, LongSupplier nextSequence) {
    this.context = context;
    this.channel = context.channel();
    this.request = request;
    this.preAcknowledge = context.request().preAcknowledge();
    this.nextSequence = nextSequence;
    this.frames = new DeliveryFrames(context, request.id());
  }

  QueueInfo begin(Consumer brokerControls, boolean sessionStarted) {
    controls = brokerControls;
    started = sessionStarted || request.browse();
    return brokerControls.queue();
  }

  @Override
  public void deliver(Delivery delivery, Message message) {
    credit.received(message);
    if (!started) {
      delivery.release();
      return;
    }
    waiting.add(new WaitingMessage(delivery, message));
    pump();
  }

  @Override
  public void ended(BrokerException reason) {
    discard();
    tellEnded();
  }

  void tellEnded() {
    if (!context.version().understandsConsumerEnded()) return;
    channel.begin(CorePacket.CONSUMER_ENDED).writeLong(request.id());
    channel.end();
  }

  void start() {
    started = true;
    updateCredit(0);
  }

  /** Completes once nothing more is on its way. A large body that has begun is finished. */
  CompletableFuture<Void> stop() {
    if (request.browse() || controls == null) return CompletableFuture.allOf();
    started = false;
    credit.shut(controls);
    if (large != null && !large.hasBegun()) giveUpLarge().release();
    releaseWaiting();
    pump();
    return controls.drain(false).exceptionally(endedMeanwhile -> null);
  }

  void credit(int bytes) {
    credit.granted(bytes);
    updateCredit(0);
    pump();
  }

  void forceDelivery(long sequence) {
    if (controls == null) {
      mark(sequence);
      return;
    }
    // To a browser the marker means the end of the queue, and its credit may be a moment behind.
    if (request.browse()) updateCredit(1);
    controls.drain(false).whenComplete((drained, failure) -> mark(sequence));
  }

  /** Returns whether the consumer holds that message. */
  boolean acknowledge(long messageId, boolean andEarlier) {
    if (request.browse() || preAcknowledge) return true;
    if (!unacknowledged.containsKey(messageId)) return false;
    while (andEarlier && unacknowledged.firstLongKey() != messageId)
      acknowledge(unacknowledged.removeFirst().delivery());
    acknowledge(unacknowledged.remove(messageId).delivery());
    return true;
  }

  void expire(long messageId) {
    if (!unacknowledged.containsKey(messageId)) return;
    Delivery delivery = unacknowledged.remove(messageId).delivery();
    if (large != null && large.carries(delivery)) large.settleAtEnd(delivery::expire);
    else delivery.expire();
  }

  boolean hasWaitingAcknowledgement() {
    return large != null && large.settlesAtEnd();
  }

  /** Writes the rest of an acknowledged large body without waiting for credit. */
  CompletableFuture<Void> hurry() {
    return large != null && large.settlesAtEnd() ? large.hurry() : CompletableFuture.allOf();
  }

  boolean holdsAny() {
    return !unacknowledged.isEmpty();
  }

  long oldestSequence() {
    return unacknowledged.get(unacknowledged.firstLongKey()).sequence();
  }

  void failOldest() {
    unacknowledged.removeFirst().delivery().fail();
  }

  void returnDeliveries() {
    if (request.browse()) return;
    Delivery unwritten = large != null && !large.hasBegun() ? large.delivery() : null;
    if (large != null) giveUpLarge();

    while (!unacknowledged.isEmpty()) unacknowledged.removeFirst().delivery().release();
    if (unwritten != null) unwritten.release();
    releaseWaiting();
    pump();
  }

  CompletableFuture<Void> close() {
    Consumer closing = controls;
    if (large != null) giveUpLarge();
    discard();
    return closing == null ? context.session().sync() : closing.close(false);
  }

  /**
   * The broker takes back all that is unsettled, even a large message that was acknowledged unread.
   */
  void discard() {
    controls = null;
    discarded = true;
    started = false;
    if (large != null) large.cancel();
    large = null;
    waiting.clear();
    unacknowledged.clear();
  }

  /** Writes whatever can be written now. */
  void pump() {
    if (pumping) return;
    pumping = true;
    try {
      while (context.writer().isWritable()) {
        if (large != null) {
          if (!large.writeNext()) break;
          if (large.isOver()) large = null;
        } else if (waiting.isEmpty()) break;
        else write(waiting.remove());
      }
    } finally {
      pumping = false;
    }
    if (credit.isUnderused()) updateCredit(0);
  }

  /** The balance says nothing of further messages while some are still to be written. */
  private void updateCredit(long leastBytes) {
    if (controls != null && started && large == null && waiting.isEmpty())
      credit.open(controls, leastBytes);
  }

  private void mark(long sequence) {
    // The client waits only for its latest marker.
    if (waiting.peekLast() instanceof WaitingMarker) waiting.removeLast();
    waiting.add(new WaitingMarker(sequence));
    pump();
  }

  private void write(Waiting next) {
    if (next instanceof WaitingMessage handed) write(handed.delivery(), handed.message());
    else if (next instanceof WaitingMarker marker) {
      frames.whole(
          -1,
          context.destination(request.queue()),
          OutgoingMessage.forcedDeliveryMarker(marker.sequence()),
          0,
          () -> {});
    }
  }

  private void write(Delivery delivery, Message message) {
    OutgoingMessage outgoing;
    try {
      if (message.largeBody() != null || mustConvertInPieces(message)) {
        large = new LargeDelivery(context, frames, credit, delivery, message, this);
        return;
      }
      outgoing = OutgoingMessage.of(message, context.version());
    } catch (MalformedMessageException inexpressible) {
      reject(delivery, inexpressible);
      return;
    }
    credit.spent(
        frames.whole(
            message.id(),
            message.header().destination(),
            outgoing,
            delivery.priorAttempts() + 1,
            () -> written(delivery)));
    if (!request.browse() && !preAcknowledge) hold(delivery);
  }

  private void written(Delivery delivery) {
    if (discarded) return;
    delivery.sent();
    if (preAcknowledge && !request.browse()) context.session().acknowledge(delivery);
  }

  /**
   * When memory is short, a body that each consumer would copy goes as a large one. Bytes never do,
   * since a JMS client drops what it has not read of those when it receives the next message.
   */
  private boolean mustConvertInPieces(Message message) {
    int bytes = message.bytes().length;
    return bytes > ALWAYS_WHOLE_BYTES
        && context.writer().pieceBytes(bytes) < bytes
        && OutgoingMessage.copiedBytes(message) > ALWAYS_WHOLE_BYTES;
  }

  private void hold(Delivery delivery) {
    unacknowledged.put(delivery.messageId(), new Written(delivery, nextSequence.getAsLong()));
  }

  void reject(Delivery delivery, Throwable cause) {
    if (request.browse()) delivery.sent();
    else delivery.reject("It cannot be delivered to a Core client: " + cause.getMessage());
  }

  private void acknowledge(Delivery delivery) {
    if (large != null && large.carries(delivery)) large.settleAtEnd(() -> acknowledgeNow(delivery));
    else acknowledgeNow(delivery);
  }

  private void acknowledgeNow(Delivery delivery) {
    try {
      context.scopes().forAcks().acknowledge(delivery);
    } catch (BrokerException noTransaction) {
      context.scopes().acknowledgementFailed(noTransaction);
      delivery.release();
    }
  }

  /** The client has let go of the body, so an acknowledgement need not wait for it any longer. */
  private Delivery giveUpLarge() {
    LargeDelivery given = requireNonNull(large);
    large = null;
    given.settleNow();
    given.cancel();
    return given.delivery();
  }

  private void releaseWaiting() {
    for (Waiting next : waiting) {
      if (next instanceof WaitingMessage handed) handed.delivery().release();
    }
    waiting.removeIf(WaitingMessage.class::isInstance);
  }

  /** The client has been told of a large message, whose body is still to come. */
  void announced(LargeDelivery begun) {
    if (request.browse()) return;
    Delivery delivery = begun.delivery();
    if (preAcknowledge) begun.settleAtEnd(() -> context.session().acknowledge(delivery));
    else hold(delivery);
  }
}
