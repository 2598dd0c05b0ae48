package io.letomq.openwire.internal.client;

import static io.letomq.openwire.internal.client.ClientContext.required;
import static java.util.concurrent.CompletableFuture.allOf;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.letomq.core.message.Destination;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.BrokerException.Reason;
import java.util.concurrent.CompletableFuture;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.Command;
import org.apache.activemq.command.ConsumerControl;
import org.apache.activemq.command.ConsumerId;
import org.apache.activemq.command.ConsumerInfo;
import org.apache.activemq.command.DataStructure;
import org.apache.activemq.command.DestinationInfo;
import org.apache.activemq.command.MessageAck;
import org.apache.activemq.command.MessagePull;
import org.apache.activemq.command.ProducerId;
import org.apache.activemq.command.ProducerInfo;
import org.apache.activemq.command.RemoveInfo;
import org.apache.activemq.command.RemoveSubscriptionInfo;
import org.apache.activemq.command.SessionId;
import org.apache.activemq.command.SessionInfo;
import org.apache.activemq.command.TransactionInfo;
import org.jspecify.annotations.Nullable;

/** Carries out the commands of a client that has logged in. */
final class Commands {
  final Producers producers;
  final TemporaryDestinations temporaries;
  private final ClientContext context;
  private final OpenWireTransactions transactions;
  private final Consumers consumers;

  Commands(ClientContext context) {
    this.context = context;
    temporaries = new TemporaryDestinations(context);
    transactions = new OpenWireTransactions(context);
    producers = new Producers(context, transactions, temporaries);
    consumers = new Consumers(context, transactions, temporaries);
  }

  void run(Command command) {
    if (command instanceof ActiveMQMessage message) {
      producers.send(message);
      return;
    }
    try {
      CompletableFuture<?> work = start(command);
      if (command.isResponseRequired() || work != null)
        context.answer(command, work == null ? allOf() : work);
    } catch (BrokerException refusal) {
      context.answer(command, failedFuture(refusal));
    }
  }

  /** Null if it is done. */
  private @Nullable CompletableFuture<?> start(Command command) {
    if (command instanceof MessageAck ack) return consumers.acknowledge(ack);
    if (command instanceof TransactionInfo info) return transactions.run(info);
    if (command instanceof ProducerInfo info) return producers.open(info);
    if (command instanceof ConsumerInfo info) return consumers.open(info);
    if (command instanceof RemoveInfo info) return remove(info);
    if (command instanceof RemoveSubscriptionInfo info) return consumers.unsubscribe(info);
    if (command instanceof DestinationInfo info) return changeDestination(info);
    if (command instanceof MessagePull pull) consumers.pull(pull);
    else if (command instanceof ConsumerControl control) consumers.control(control);
    else if (command instanceof SessionInfo info)
      context.session(required(info.getSessionId()).getValue());
    return null;
  }

  private @Nullable CompletableFuture<?> remove(RemoveInfo info) {
    long lastDelivered = info.getLastDeliveredSequenceId();
    DataStructure id = required(info.getObjectId());
    if (id instanceof ConsumerId consumer) return consumers.close(consumer, lastDelivered);
    if (id instanceof ProducerId producer) producers.close(producer);
    if (!(id instanceof SessionId session)) return null;
    producers.closeSession(session.getValue());
    consumers.closeSession(session.getValue(), lastDelivered);
    return context.closeSession(session.getValue());
  }

  private CompletableFuture<?> changeDestination(DestinationInfo info) {
    ActiveMQDestination named = required(info.getDestination());
    if (named.isTemporary())
      return info.isAddOperation() ? temporaries.create(named) : temporaries.delete(named);
    Destination destination = context.destinations.resolveOne(named);
    if (info.isAddOperation()) return context.ownSession().openTarget(destination);
    if (named.isQueue()) return context.ownSession().deleteQueue(destination.name());
    throw new BrokerException(
        Reason.INVALID_ARGUMENT,
        "A topic cannot be deleted over OpenWire. Use the command 'leto address delete'.");
  }

  CompletableFuture<Void> close(boolean orderly, long lastDelivered) {
    producers.abort();
    if (!orderly) transactions.socketLost();
    temporaries.close();
    consumers.closeAll(orderly, lastDelivered);
    return context.connection.close(orderly);
  }
}
