package io.letomq.openwire.internal.client;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.allOf;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.letomq.core.message.Message;
import io.letomq.core.message.QualifiedName;
import io.letomq.core.message.RoutingType;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.ConsumerSpec;
import io.letomq.core.session.Delivery;
import io.letomq.core.session.Scope;
import io.letomq.core.session.Session;
import io.letomq.openwire.internal.client.DispatchedMessages.Dispatched;
import io.letomq.openwire.internal.message.OutgoingMessage;
import io.letomq.openwire.internal.wire.CommandEncoder;
import io.letomq.transport.body.FlatBody;
import io.letomq.transport.frames.OutboundQueue;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.ConsumerId;
import org.apache.activemq.command.ConsumerInfo;
import org.apache.activemq.command.MessageAck;
import org.apache.activemq.command.MessageDispatch;
import org.apache.activemq.command.MessageId;
import org.apache.activemq.command.RemoveInfo;
import org.jspecify.annotations.Nullable;

/**
 * One consumer or browser. Its client redelivers by itself after a rollback or a recover, so a
 * message goes back to its queue only when the consumer closes.
 */
final class OpenWireConsumer {
  private static final int MAX_CAUSE_CHARS = 1000;
  private static final String UNDECIDED =
      "Its OpenWire client acknowledged it, unless that client has messagePrioritySupported. Retry it only in that case.";

  /** A request for one message, from a client without prefetch. */
  private static final class Pull {
    @Nullable Future<?> timer;
    boolean overdue;
  }

  private final ClientContext context;
  private final ConsumerId id;
  private final RoutingType consumedAs;
  private final boolean browser;
  private final DispatchIds ids;
  private final TemporaryDestinations temporaries;
  private final Consumer<BrokerException> onEnded;
  private final List<QueueFeed> feeds = new ArrayList<>(1);
  private final DispatchedMessages dispatched;

  /** Whether its queue ends with it, so that acknowledging too much loses nothing. */
  private final boolean fleeting;

  /** The latest acknowledgement in a transaction, if all of it is still held there. */
  private @Nullable MessageAck enlisted;

  private int prefetch;
  private @Nullable Pull pull;
  private boolean seekingEnd;
  private boolean closed;

  OpenWireConsumer(
      ClientContext context,
      ConsumerInfo info,
      DispatchIds ids,
      TemporaryDestinations temporaries,
      Consumer<BrokerException> onEnded) {
    this.context = context;
    this.ids = ids;
    this.temporaries = temporaries;
    this.onEnded = onEnded;
    id = info.getConsumerId();
    ActiveMQDestination named = info.getDestination();
    consumedAs = named.isTopic() ? RoutingType.MULTICAST : RoutingType.ANYCAST;
    browser = info.isBrowser();
    fleeting =
        named.isTopic()
            && !named.isComposite()
            && !info.isDurable()
            && QualifiedName.parse(named.getPhysicalName()).queue() == null;
    prefetch = windowFor(info.getPrefetchSize());
    dispatched = new DispatchedMessages(ids);
  }

  CompletableFuture<Void> open(Session session, List<ConsumerSpec> specs) {
    List<CompletableFuture<Void>> opening = new ArrayList<>();
    for (ConsumerSpec spec : specs) {
      QueueFeed feed = new QueueFeed(this);
      feeds.add(feed);
      opening.add(feed.open(session, spec, ids));
    }
    return allOf(opening.toArray(CompletableFuture<?>[]::new)).thenRun(() -> giveCredit(true));
  }

  void setPrefetch(int size) {
    prefetch = windowFor(size);
    if (prefetch > 0) endPull();
    giveCredit(true);
  }

  /**
   * @param timeoutMs 0 waits for ever, and less than that not at all
   */
  void pull(long timeoutMs) {
    if (prefetch > 0) return;
    endPull();
    Pull asked = new Pull();
    pull = asked;
    giveCredit(true);
    if (timeoutMs < 0) giveUp(asked);
    else if (timeoutMs > 0) {
      asked.timer =
          context
              .endpoint
              .channel()
              .eventLoop()
              .schedule(() -> giveUp(asked), timeoutMs, TimeUnit.MILLISECONDS);
    }
  }

  /** Returns whether the consumer held all that the client means. */
  boolean acknowledge(MessageAck ack, Scope scope, boolean inTransaction) {
    if (browser) {
      note(ack);
      return true;
    }
    MessageAck fresh = inTransaction ? withoutEnlisted(ack) : ack;

    List<Dispatched> meant = take(fresh);
    for (Dispatched message : meant) {
      if (inTransaction) message.delivery.keepOnRollback(() -> rolledBack(message));
      scope.acknowledge(message.delivery);
    }
    giveCredit(false);
    boolean heldAll = meant.size() >= fresh.getMessageCount();
    enlisted = inTransaction && heldAll ? ack : null;
    return heldAll;
  }

  /** Takes an acknowledgement that consumes nothing. No transaction has a say in it. */
  void note(MessageAck ack) {
    if (browser) dispatched.range(ack).forEach(dispatched::remove);
    else if (ack.isPoisonAck()) take(ack).forEach(message -> message.delivery.reject(causeOf(ack)));
    else if (ack.isExpiredAck()) take(ack).forEach(message -> message.delivery.expire());
    else if (ack.isRedeliveredAck())
      dispatched.meantBy(ack, inRange(ack)).forEach(this::redelivered);
    else dispatched.markDelivered(ack, inRange(ack));
    giveCredit(false);
  }

  /**
   * @param lastDelivered the sequence of the last message that the application got
   */
  CompletableFuture<Void> close(long lastDelivered) {
    feeds.forEach(QueueFeed::allowNone);
    setAsideUndecided(lastDelivered);
    boolean anySeen = false;
    for (Dispatched message : dispatched.all()) {
      boolean seen =
          message.delivered
              || message.redelivered
              || message.sequence <= lastDelivered
              || lastDelivered == RemoveInfo.LAST_DELIVERED_UNKNOWN;
      if (seen) anySeen = true;
      else if (!browser) message.delivery.release();
    }
    discard();
    boolean countAsFailed = anySeen;
    return allOf(
        feeds.stream().map(feed -> feed.close(countAsFailed)).toArray(CompletableFuture<?>[]::new));
  }

  /** Its client has vanished. */
  void abandon() {
    setAsideUndecided(RemoveInfo.LAST_DELIVERED_UNKNOWN);
    discard();
  }

  /** Delivering them again would wrong a stock client, and removing them one that sorts. */
  private void setAsideUndecided(long lastDelivered) {
    if (fleeting) return;
    for (Dispatched message : dispatched.takeProbablySettled(lastDelivered)) {
      MessageAck ack = requireNonNull(message.settledIfInOrder);
      message.delivery.reject(ack.isPoisonAck() ? causeOf(ack) : UNDECIDED);
    }
  }

  private void discard() {
    closed = true;
    endPull();
    dispatched.clear();
  }

  void deliver(QueueFeed feed, Delivery delivery, Message message) {
    context.output.queue.add(new Outgoing(feed, delivery, message));
  }

  void ended(BrokerException reason) {
    onEnded.accept(reason);
  }

  /** A browser without prefetch would take the answer to a pull for the end of the queue. */
  private int windowFor(int prefetchSize) {
    return Math.max(browser ? 1 : 0, prefetchSize);
  }

  /** Each time that a client leaves an XA branch, it acknowledges all that it has had in it. */
  private MessageAck withoutEnlisted(MessageAck ack) {
    if (enlisted == null
        || !ack.isStandardAck()
        || ack.getFirstMessageId() == null
        || !ack.getFirstMessageId().equals(enlisted.getFirstMessageId())
        || !ack.getTransactionId().equals(enlisted.getTransactionId())) return ack;
    MessageAck rest = new MessageAck();
    ack.copy(rest);
    rest.setMessageCount(ack.getMessageCount() - enlisted.getMessageCount());
    return rest;
  }

  private List<Dispatched> inRange(MessageAck ack) {
    List<Dispatched> range = dispatched.range(ack);
    dispatched.leaveWindow(ack, range);
    return range;
  }

  private List<Dispatched> take(MessageAck ack) {
    List<Dispatched> range = inRange(ack);
    List<Dispatched> meant =
        fleeting && !ack.isInTransaction() && !dispatched.mayBeSorted(ack)
            ? range
            : dispatched.meantBy(ack, range);
    meant.forEach(dispatched::remove);
    return meant;
  }

  private void rolledBack(Dispatched message) {
    enlisted = null;
    message.delivered = true;
    if (!closed) dispatched.add(message);
  }

  /** The first failure is counted when the consumer closes. */
  private void redelivered(Dispatched message) {
    if (message.redelivered) message.delivery.countFailure();
    message.redelivered = true;
    message.delivered = false;
  }

  private static String causeOf(MessageAck ack) {
    Throwable cause = ack.getPoisonCause();
    String text = cause == null ? null : cause.getMessage();
    return text == null
        ? "Its OpenWire client gave up on it."
        : "Its OpenWire client gave up on it: "
            + text.substring(0, Math.min(text.length(), MAX_CAUSE_CHARS));
  }

  private void giveCredit(boolean exactly) {
    if (closed) return;
    for (QueueFeed feed : feeds) {
      if (prefetch > 0) feed.allowWindow(prefetch, exactly);
      else if (pull != null) feed.allowOne();
      else feed.allowNone();
    }
    if (browser && !seekingEnd) seekEnd();
  }

  private void seekEnd() {
    seekingEnd = true;
    List<CompletableFuture<Boolean>> drains =
        feeds.stream().map(feed -> feed.drain(false)).toList();
    allOf(drains.toArray(CompletableFuture<?>[]::new))
        .thenRun(
            () -> {
              if (drains.stream().allMatch(CompletableFuture::join)) {
                context.output.queue.add(new NothingMore(null));
                return;
              }
              seekingEnd = false;
              // The client may have made room while this was under way.
              if (!closed && feeds.stream().noneMatch(QueueFeed::isOutOfCredit)) seekEnd();
            });
  }

  private void giveUp(Pull asked) {
    asked.overdue = true;
    allOf(feeds.stream().map(feed -> feed.drain(true)).toArray(CompletableFuture<?>[]::new))
        .thenRun(() -> context.output.queue.add(new NothingMore(asked)));
  }

  private void endPull() {
    if (pull != null && pull.timer != null) pull.timer.cancel(false);
    pull = null;
  }

  private OutboundQueue.Frame frame(
      @Nullable ActiveMQMessage message, int priorAttempts, FlatBody content, Runnable written) {
    MessageDispatch dispatch = new MessageDispatch();
    dispatch.setConsumerId(id);
    dispatch.setMessage(message);
    dispatch.setDestination(message == null ? null : message.getDestination());
    dispatch.setRedeliveryCounter(priorAttempts);
    CommandEncoder.Around around =
        context.output.encoder().encodeAround(dispatch, (int) content.length());
    return new OutboundQueue.Frame(around.head(), content, around.tail(), allOf(), written);
  }

  private final class Outgoing implements OutboundQueue.PendingMessage {
    private final QueueFeed feed;
    private final Delivery delivery;
    private final Message message;
    private @Nullable OutgoingMessage outgoing;

    Outgoing(QueueFeed feed, Delivery delivery, Message message) {
      this.feed = feed;
      this.delivery = delivery;
      this.message = message;
    }

    @Override
    public CompletableFuture<FlatBody> body() {
      return OutgoingMessage.read(delivery, message)
          .thenApply(
              read -> {
                outgoing = read;
                return read.content();
              });
    }

    @Override
    public OutboundQueue.@Nullable Frame frame(FlatBody content) {
      if (closed) return null;
      if (prefetch == 0 && pull == null) return drop(delivery::release);
      if (message.header().isExpiredAt(System.currentTimeMillis()))
        return drop(browser ? delivery::sent : delivery::expire);
      MessageId messageId = ids.next(feed.source(), delivery);
      ActiveMQMessage command = requireNonNull(outgoing).toCommand(messageId, consumedAs);
      OutboundQueue.Frame frame =
          OpenWireConsumer.this.frame(command, delivery.priorAttempts(), content, delivery::sent);
      temporaries.mention(outgoing.replyTo());
      feed.written();
      dispatched.add(
          new Dispatched(
              delivery, messageId.getBrokerSequenceId(), message.header().priority(), feed));
      if (pull != null) {
        endPull();
        giveCredit(true);
      }
      return frame;
    }

    @Override
    public void unconvertible(String reason) {
      if (closed) return;
      drop(
          browser
              ? delivery::sent
              : () -> delivery.reject("It cannot be sent over OpenWire: " + reason));
    }

    private OutboundQueue.@Nullable Frame drop(Runnable settle) {
      feed.written();
      feed.freed();
      if (pull != null && pull.overdue) pull(-1);
      else giveCredit(true);
      settle.run();
      return null;
    }
  }

  /** Tells a browser that it has seen all, or answers a pull that found nothing. */
  private final class NothingMore implements OutboundQueue.PendingMessage {
    private final @Nullable Pull answered;

    NothingMore(@Nullable Pull answered) {
      this.answered = answered;
    }

    @Override
    public CompletableFuture<FlatBody> body() {
      return completedFuture(FlatBody.of(new byte[0]));
    }

    @Override
    public OutboundQueue.@Nullable Frame frame(FlatBody empty) {
      if (closed || !Objects.equals(answered, pull)) return null;
      endPull();
      if (browser) discard();
      feeds.forEach(QueueFeed::allowNone);
      return OpenWireConsumer.this.frame(null, 0, empty, () -> {});
    }

    @Override
    public void unconvertible(String reason) {
      throw new IllegalStateException(reason);
    }
  }
}
