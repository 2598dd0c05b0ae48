package io.letomq.openwire.internal.client;

import static io.letomq.openwire.internal.client.ClientContext.required;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.allOf;

import io.letomq.core.session.BrokerException;
import io.letomq.core.session.Session;
import io.letomq.openwire.internal.message.SchedulerManagement;
import io.letomq.openwire.internal.wire.Incoming;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.ProducerAck;
import org.apache.activemq.command.ProducerId;
import org.apache.activemq.command.ProducerInfo;
import org.apache.activemq.util.ByteSequence;
import org.jspecify.annotations.Nullable;

/** A connection's producers and their sends. */
final class Producers {
  private record Key(long session, long number) {
    static Key of(ProducerId id) {
      return new Key(id.getSessionId(), id.getValue());
    }
  }

  private final ClientContext context;
  private final OpenWireTransactions transactions;
  private final TemporaryDestinations temporaries;

  /** Those that send only so much without waiting. Nothing need be known of the others. */
  private final Set<Key> withWindow = new HashSet<>(0);

  private @Nullable IncomingSend unfinished;

  Producers(
      ClientContext context, OpenWireTransactions transactions, TemporaryDestinations temporaries) {
    this.context = context;
    this.transactions = transactions;
    this.temporaries = temporaries;
  }

  CompletableFuture<Void> open(ProducerInfo info) {
    Key key = Key.of(required(info.getProducerId()));
    if (info.getWindowSize() > 0) {
      BrokerException.requireWithin(context.endpoint.limits().links(), withWindow.size() + 1L);
      withWindow.add(key);
    }
    if (info.getDestination() == null) return allOf();
    Session session = context.session(key.session());
    return allOf(
            context.destinations.resolve(info.getDestination()).stream()
                .filter(target -> !SchedulerManagement.isAddress(target))
                .map(
                    target ->
                        session
                            .openTarget(target)
                            .thenAccept(opened -> temporaries.mention(target)))
                .toArray(CompletableFuture<?>[]::new))
        .whenComplete(
            (done, failure) -> {
              // A restored producer goes on sending, and needs its window back.
              if (failure != null && !context.hasFailedOver) withWindow.remove(key);
            });
  }

  void close(ProducerId id) {
    withWindow.remove(Key.of(id));
  }

  void closeSession(long session) {
    withWindow.removeIf(key -> key.session() == session);
  }

  void send(ActiveMQMessage message) {
    IncomingSend send = new IncomingSend(context, transactions, message, false);
    ByteSequence content = message.getContent();
    CompletableFuture<Void> taken =
        send.append(
            content == null
                ? ByteBuffer.allocate(0)
                : ByteBuffer.wrap(content.getData(), content.getOffset(), content.getLength()));
    if (taken.isDone()) finish(send, message, 0);
    else context.holdInputUntil(taken.whenComplete((done, failure) -> finish(send, message, 0)));
  }

  /** Takes the next part of a large message. */
  void receive(Incoming part) {
    if (part instanceof Incoming.LargeStart start) {
      unfinished = new IncomingSend(context, transactions, start.message(), true);
    } else if (part instanceof Incoming.Piece piece) {
      context.holdInputUntil(requireNonNull(unfinished).append(piece.bytes()));
    } else if (part instanceof Incoming.LargeEnd end) {
      finish(requireNonNull(unfinished), end.message(), end.contentBytes());
    } else if (part instanceof Incoming.Oversized oversized) {
      abort();
      IncomingSend send = new IncomingSend(context, transactions, oversized.message(), false);
      send.refuse(BrokerException.past(context.endpoint.limits().headerSize()));
      finish(send, oversized.message(), oversized.skippedBytes());
    }
  }

  void abort() {
    if (unfinished != null) unfinished.abort();
    unfinished = null;
  }

  /**
   * @param furtherBytes what the client's message held beyond this one
   */
  private void finish(IncomingSend send, ActiveMQMessage message, int furtherBytes) {
    unfinished = null;
    CompletableFuture<Void> sent = send.finish(message);
    ProducerId producer = message.getProducerId();
    if (!message.isResponseRequired()
        && !withWindow.isEmpty()
        && withWindow.contains(Key.of(producer))) {
      ProducerAck room = new ProducerAck(producer, message.getSize() + furtherBytes);
      sent.whenComplete((done, failure) -> context.output.write(room));
    }
    // The broker has its own copy of these.
    message.setContent(null);
    message.setMarshalledProperties(null);

    // The commit will report a refusal within a transaction.
    if (message.isResponseRequired() || !message.isInTransaction()) context.answer(message, sent);
  }
}
