package io.letomq.core.internal.connection;

import io.letomq.core.internal.access.ConsumerSources;
import io.letomq.core.internal.events.Notifier;
import io.letomq.core.internal.queue.CloseForecast;
import io.letomq.core.internal.queue.DeliverySink;
import io.letomq.core.internal.queue.Queue;
import io.letomq.core.internal.queue.QueueConsumer;
import io.letomq.core.internal.queue.UnsettledEntry;
import io.letomq.core.management.CloseCount;
import io.letomq.core.message.Message;
import io.letomq.core.plugin.BrokerObserver;
import io.letomq.core.selector.Selector;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.Consumer;
import io.letomq.core.session.ConsumerSpec;
import io.letomq.core.session.QueueInfo;
import io.letomq.core.session.Receiver;
import io.letomq.core.session.Ticket;
import io.letomq.core.settings.Limit;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Joins a queue's subscriber to a protocol's receiver, and stops feeding one that does not read.
 */
public final class ClientConsumer implements Consumer, DeliverySink {

  final ClientSession session;
  public final ClientConnection connection;
  private final LoopHandoff handoff;
  private final ConsumerSources sources;
  private final Receiver receiver;
  private final QueueInfo queueInfo;
  final DeliveryWindow window;

  // The client's side.
  private boolean closing;

  // The loop's side.
  private final QueueConsumer subscriber;
  private final @Nullable List<String> linkKey;
  private final @Nullable TicketIssuer tickets;
  public final String id;

  private ClientConsumer(ClientSession session, ConsumerSpec spec, Receiver receiver) {
    this.session = session;
    this.receiver = receiver;
    connection = session.connection;
    handoff = session.handoff;
    sources = session.services.sources();
    Connections broker = connection.broker;
    ConsumerSources.Found found = sources.find(session.actor, spec);
    Queue queue = found.queue();
    linkKey =
        spec.source() instanceof ConsumerSpec.ForLink link
            ? List.of(queue.name(), session.actor.userName(), link.link())
            : null;
    ClientConsumer earlier = linkKey == null ? null : broker.linkConsumers.get(linkKey);
    if (earlier != null) earlier.giveWay();
    try {
      subscriber =
          queue.dispatcher().subscribe(found.selector(), spec.browse(), spec.priority(), this);
    } catch (BrokerException refusal) {
      sources.left(queue);
      throw refusal;
    }
    queueInfo = queue.info();
    window = new DeliveryWindow(broker.budget, broker.unsent, handoff, queue.dispatcher()::request);
    tickets = linkKey == null ? null : new TicketIssuer(broker.log, subscriber);
    if (linkKey != null) broker.linkConsumers.put(linkKey, this);
    id = connection.nextConsumerId();
  }

  /** On the loop. */
  static ClientConsumer open(ClientSession session, ConsumerSpec spec, Receiver receiver) {
    Quota quota = session.connection.consumerQuota;
    quota.take();
    ClientConsumer consumer;
    try {
      consumer = new ClientConsumer(session, spec, receiver);
    } catch (BrokerException refusal) {
      quota.giveBack(1);
      throw refusal;
    }
    session.consumers.add(consumer);

    session.connection.announce(Notifier.Type.CONSUMER_CREATED, consumer::describe);
    if (!spec.browse() && consumer.linkKey == null) SlowConsumerWatch.start(consumer);
    return consumer;
  }

  @Override
  public QueueInfo queue() {
    return queueInfo;
  }

  @Override
  public void allow(long totalMessages, long totalBytes) {
    handoff.post(() -> subscriber.allow(totalMessages, totalBytes));
  }

  @Override
  public CompletableFuture<Void> drain(boolean revoke) {
    CompletableFuture<Void> drained = new CompletableFuture<>();
    handoff.post(
        () ->
            subscriber.drain(
                revoke, () -> handoff.tellWhenDurable(() -> LoopHandoff.complete(drained))));
    return drained;
  }

  @Override
  public CompletableFuture<Void> setNoLocal(boolean noLocal) {
    return handoff.run(
        () -> {
          if (subscriber.isClosed()) throw ClientConnection.closed("consumer");
          sources.setNoLocal(session.actor, subscriber.queue(), noLocal);
        });
  }

  @Override
  public CompletableFuture<Void> close(boolean countAsFailed) {
    closing = true;
    return handoff.run(() -> end(countAsFailed));
  }

  // The rest is for the loop.

  @Override
  public String user() {
    return session.actor.userName();
  }

  @Override
  public boolean countsAttempts() {
    return linkKey == null;
  }

  @Override
  public boolean hasRoom() {
    if (tickets != null && !tickets.hasRoom()) return false;
    return window.hasRoom(subscriber.queue().counters().hasSmallMessages());
  }

  @Override
  public void deliver(UnsettledEntry claim, Message message) {
    BrokerObserver observer = connection.broker.observer;
    if (observer != null && !subscriber.isBrowser())
      claim.whenSettled(
          observer.delivered(
              session.actor.info(), subscriber.queue().name(), message, claim.priorFailures()));

    Ticket ticket = tickets == null ? null : tickets.issue(message);
    ClientDelivery delivery =
        new ClientDelivery(this, claim, message, ticket, window.enter(message));
    Runnable handOver =
        () -> {
          if (window.handOver(delivery) && !closing) receiver.deliver(delivery, message);
        };
    if (subscriber.countsBeforeDelivery()) handoff.tellWhenDurable(handOver);
    else handoff.tell(handOver);
  }

  @Override
  public void refused(int count) {
    Limit limit = connection.broker.limits().refusals();
    if (!subscriber.isClosed() && limit.isPassedBy(count))
      dismiss(BrokerException.past(limit), true);
  }

  @Override
  public void ended(BrokerException reason) {
    forget();
    tellEnded(reason);
  }

  /** For an operator: dismisses it, or its connection if its protocol cannot end it alone. */
  public void forceClose(BrokerException reason) {
    if (receiver.endsWithConnection()) connection.disconnect(reason);
    else dismiss(reason, true);
  }

  /** What {@link #forceClose} would do now. */
  public CloseCount countForcedClose() {
    if (receiver.endsWithConnection()) return connection.countDisconnect();
    CloseForecast forecast = new CloseForecast();
    forecast.closes(subscriber, failsWhenLost());
    return forecast.count(false);
  }

  /** Closes the consumer against its client's will. */
  void dismiss(BrokerException reason, boolean countAsFailed) {
    end(countAsFailed);
    tellEnded(reason);
  }

  private void tellEnded(BrokerException reason) {
    handoff.tellWhenDurable(
        () -> {
          if (!closing) receiver.ended(reason);
        });
  }

  public QueueConsumer subscriber() {
    return subscriber;
  }

  void end(boolean countAsFailed) {
    if (subscriber.isClosed()) return;
    subscriber.close(countAsFailed && failsWhenLost());
    forget();
    sources.left(subscriber.queue());
  }

  boolean failsWhenLost() {
    return countsAttempts() && receiver.failsWhenLost();
  }

  void describe(Map<String, Object> details) {
    session.describe(details);
    Notifier.describe(subscriber.queue(), details);
    Selector selector = subscriber.selector();
    if (selector != null) details.put(Notifier.FILTER, selector.text());
  }

  private void giveWay() {
    subscriber.close(false);
    ended(
        new BrokerException(
            BrokerException.Reason.CLOSED,
            "A newer connection of the same link has taken the queue over."));
  }

  private void forget() {
    handoff.tell(window::close);
    if (linkKey != null) connection.broker.linkConsumers.remove(linkKey);
    session.consumers.remove(this);
    connection.consumerQuota.giveBack(1);
    connection.announce(Notifier.Type.CONSUMER_CLOSED, this::describe);
  }
}
