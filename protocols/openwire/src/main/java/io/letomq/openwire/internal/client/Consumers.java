package io.letomq.openwire.internal.client;

import static io.letomq.openwire.internal.client.ClientContext.required;
import static java.util.Objects.requireNonNullElse;

import io.letomq.core.message.RoutingType;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.BrokerException.Reason;
import io.letomq.core.session.ConsumerSpec;
import io.letomq.core.session.Scope;
import io.letomq.core.session.Session;
import io.letomq.openwire.internal.wire.ProtocolViolation;
import io.letomq.transport.Failures;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.activemq.command.ConsumerControl;
import org.apache.activemq.command.ConsumerId;
import org.apache.activemq.command.ConsumerInfo;
import org.apache.activemq.command.MessageAck;
import org.apache.activemq.command.MessagePull;
import org.apache.activemq.command.RemoveInfo;
import org.apache.activemq.command.RemoveSubscriptionInfo;
import org.jspecify.annotations.Nullable;

/** A connection's consumers, and the commands that concern them. */
final class Consumers {
  private final ClientContext context;
  private final OpenWireTransactions transactions;
  private final TemporaryDestinations temporaries;
  private final DispatchIds ids;
  private final Map<ConsumerId, OpenWireConsumer> byId = new HashMap<>();

  Consumers(
      ClientContext context, OpenWireTransactions transactions, TemporaryDestinations temporaries) {
    this.context = context;
    this.transactions = transactions;
    this.temporaries = temporaries;
    ids = new DispatchIds(context.service.broker.nodeId());
  }

  @Nullable CompletableFuture<Void> open(ConsumerInfo info) {
    ConsumerId id = checked(info.getConsumerId());
    if (TemporaryDestinations.isWatcher(info)) {
      temporaries.watch(id);
      return null;
    }
    // After a failover a client may both restore a consumer and repeat its request.
    if (byId.containsKey(id)) return null;
    Session session = context.session(id.getSessionId());
    List<ConsumerSpec> specs = ConsumerSpecs.declare(context, session, info);
    OpenWireConsumer consumer =
        new OpenWireConsumer(context, info, ids, temporaries, reason -> ended(id, reason));
    byId.put(id, consumer);
    return context.holdInputUntil(
        consumer
            .open(session, specs)
            .whenComplete(
                (done, failure) -> {
                  if (failure == null) return;
                  // If it was being restored, nobody hears the answer.
                  if (context.hasFailedOver) ended(id, Failures.unwrap(failure));
                  else close(id, RemoveInfo.LAST_DELIVERED_UNSET);
                }));
  }

  @Nullable CompletableFuture<Void> acknowledge(MessageAck ack) {
    ConsumerId id = checked(ack.getConsumerId());
    OpenWireConsumer consumer = byId.get(id);
    byte type = ack.getAckType();
    boolean consumed =
        type == MessageAck.STANDARD_ACK_TYPE
            || type == MessageAck.INDIVIDUAL_ACK_TYPE
            || type == MessageAck.UNMATCHED_ACK_TYPE;
    if (consumed && ack.isInTransaction()) acknowledgeInTransaction(ack, consumer);
    else if (consumer == null) return null;
    else if (consumed) consumer.acknowledge(ack, context.session(id.getSessionId()), false);
    else consumer.note(ack);
    return ack.isResponseRequired() ? context.session(id.getSessionId()).sync() : null;
  }

  private void acknowledgeInTransaction(MessageAck ack, @Nullable OpenWireConsumer consumer) {
    OpenWireTransactions.Work work =
        transactions.work(ack.getTransactionId(), ack.getConsumerId().getSessionId());
    try {
      Scope scope = work.scope();
      if (scope == null || (consumer != null && consumer.acknowledge(ack, scope, true))) return;
      // The commit would confirm work on a message that another consumer will do again.
      work.markRollbackOnly(
          new BrokerException(
              Reason.CLOSED,
              "A message received in this transaction has gone back to its queue, so the transaction was rolled back. Do it again."));
    } catch (BrokerException refusal) {
      work.markRollbackOnly(refusal);
    }
  }

  void pull(MessagePull pull) {
    OpenWireConsumer consumer = byId.get(checked(pull.getConsumerId()));
    if (consumer != null) consumer.pull(pull.getTimeout());
  }

  /** After a failover a client restores its consumers without prefetch, and then gives it back. */
  void control(ConsumerControl control) {
    OpenWireConsumer consumer = byId.get(checked(control.getConsumerId()));
    if (consumer != null) consumer.setPrefetch(control.getPrefetch());
  }

  @Nullable CompletableFuture<Void> close(ConsumerId id, long lastDelivered) {
    temporaries.unwatch(checked(id));
    OpenWireConsumer consumer = byId.remove(id);
    return consumer == null ? null : consumer.close(lastDelivered);
  }

  void closeSession(long session, long lastDelivered) {
    byId.keySet().stream()
        .filter(id -> id.getSessionId() == session)
        .toList()
        .forEach(id -> close(id, lastDelivered));
  }

  /** What a client that has vanished held is left to the broker, which counts it as failed. */
  void closeAll(boolean orderly, long lastDelivered) {
    for (OpenWireConsumer consumer : byId.values()) {
      if (orderly) consumer.close(lastDelivered);
      else consumer.abandon();
    }
    byId.clear();
  }

  /** A client id and a name can spell any queue, but only a subscription may go this way. */
  CompletableFuture<Void> unsubscribe(RemoveSubscriptionInfo info) {
    String name = required(info.getSubscriptionName());
    String queue =
        ConsumerSpecs.subscriptionQueue(
            requireNonNullElse(info.getClientId(), context.clientId), name);
    Session session = context.ownSession();
    return session
        .queryQueue(queue)
        .thenCompose(
            found -> {
              if (found.isPresent()
                  && found.get().definition().routingType() == RoutingType.MULTICAST)
                return session.deleteQueue(queue);
              throw new BrokerException(
                  Reason.NO_SUCH_QUEUE,
                  "There is no durable subscription '%s'. Check its name and the client id."
                      .formatted(name));
            });
  }

  private void ended(ConsumerId id, Throwable reason) {
    if (close(id, RemoveInfo.LAST_DELIVERED_UNSET) == null) return;
    ConsumerControl control = new ConsumerControl();
    control.setConsumerId(id);
    control.setClose(true);
    context.output.write(control);
    context.output.failed(null, reason);
  }

  private ConsumerId checked(@Nullable ConsumerId id) {
    if (id == null || !context.id.getValue().equals(id.getConnectionId()))
      throw new ProtocolViolation("a consumer's id is not of this connection");
    return id;
  }
}
