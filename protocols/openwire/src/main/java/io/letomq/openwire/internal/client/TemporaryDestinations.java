package io.letomq.openwire.internal.client;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.allOf;

import io.letomq.core.message.Destination;
import io.letomq.core.message.RoutingType;
import io.letomq.openwire.internal.message.OpenWireDestinations;
import io.netty.channel.Channel;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.activemq.advisory.AdvisorySupport;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.ConsumerId;
import org.apache.activemq.command.ConsumerInfo;
import org.apache.activemq.command.DestinationInfo;
import org.apache.activemq.command.MessageDispatch;
import org.apache.activemq.command.MessageId;
import org.apache.activemq.command.ProducerId;
import org.apache.activemq.command.SessionId;
import org.jspecify.annotations.Nullable;

/** A connection's temporary destinations, and the advisories that tell it of everyone's. */
final class TemporaryDestinations implements TemporaryDirectory.Watcher {
  /** No address has a longer name. */
  private static final int MAX_NAME_CHARS = 1000;

  private final ClientContext context;
  private final Channel channel;
  private final TemporaryDirectory directory;
  private final Set<Destination> own = new HashSet<>(0);

  /** Whether each exists. They wait here while the socket is full, and opposites cancel out. */
  private final Map<Destination, Boolean> pending = new LinkedHashMap<>(0);

  private @Nullable ConsumerId watcher;
  private long advisories;
  private boolean closed;

  TemporaryDestinations(ClientContext context) {
    this.context = context;
    channel = context.endpoint.channel();
    directory = context.service.temporaries;
  }

  CompletableFuture<Void> create(ActiveMQDestination named) {
    Destination wanted = OpenWireDestinations.plain(named);
    // After a failover a client may both restore one and repeat its request.
    if (own.contains(wanted)) return allOf();
    return context.holdInputUntil(
        context
            .ownSession()
            .createTemporary(requireNonNull(wanted.routingType()), wanted.name())
            .thenAccept(
                made -> {
                  if (closed) return;
                  own.add(made);
                  directory.created(made, this);
                }));
  }

  CompletableFuture<Void> delete(ActiveMQDestination named) {
    Destination destination = OpenWireDestinations.plain(named);
    if (!own.remove(destination) && context.hasFailedOver) return allOf();
    directory.deleted(destination, this);
    return context.ownSession().deleteTemporary(destination.name());
  }

  /** Whether this is the consumer with which a connection asks for the advisories. */
  static boolean isWatcher(ConsumerInfo info) {
    ActiveMQDestination named = info.getDestination();
    return info.getConsumerId().getSessionId() == ClientContext.OWN_SESSION
        && named != null
        && AdvisorySupport.isTempDestinationAdvisoryTopic(named);
  }

  /** What exists is told at once, and so before the answer to the request. */
  void watch(ConsumerId consumer) {
    watcher = consumer;
    directory.watch(this);
    tell(false);
  }

  void unwatch(ConsumerId consumer) {
    if (!consumer.equals(watcher)) return;
    watcher = null;
    directory.unwatch(this);
  }

  /** Makes sure that the client has heard of a destination by the time that it may send there. */
  void mention(@Nullable Destination met) {
    if (closed || met == null || !met.temporary()) return;
    if (met.name().isBlank() || met.name().length() > MAX_NAME_CHARS) return;
    if (directory.mentioned(met)) forgetEnded();
    tell(false);
  }

  /** Writes what had to wait for the socket. */
  void tellPending() {
    tell(true);
  }

  void close() {
    closed = true;
    directory.unwatch(this);
    own.forEach(destination -> directory.deleted(destination, this));
  }

  @Override
  public void changed(Destination destination, boolean exists) {
    synchronized (pending) {
      if (pending.isEmpty()) {
        channel
            .eventLoop()
            .execute(
                () -> {
                  tellPending();
                  channel.flush();
                });
      }
      if (!pending.remove(destination, !exists) || exists) pending.put(destination, exists);
    }
  }

  private void tell(boolean onlyIfWritable) {
    if (watcher == null || closed || (onlyIfWritable && !channel.isWritable())) return;
    Map<Destination, Boolean> due;
    synchronized (pending) {
      if (pending.isEmpty()) return;
      due = new LinkedHashMap<>(pending);
      pending.clear();
    }
    due.forEach((destination, exists) -> context.output.write(advisory(destination, exists)));
  }

  private void forgetEnded() {
    for (Destination known : directory.foreign()) {
      context
          .ownSession()
          .queryAddress(known.name())
          .whenComplete(
              (address, failure) -> {
                if (failure == null && !address.exists()) directory.ended(known);
              });
    }
  }

  private MessageDispatch advisory(Destination destination, boolean exists) {
    ActiveMQDestination named = OpenWireDestinations.shown(destination, RoutingType.ANYCAST);
    ActiveMQMessage message = new ActiveMQMessage();
    message.setMessageId(
        new MessageId(new ProducerId(new SessionId(context.id, 0), 0), ++advisories));
    message.setDestination(AdvisorySupport.getDestinationAdvisoryTopic(named));
    message.setDataStructure(
        new DestinationInfo(
            null,
            exists ? DestinationInfo.ADD_OPERATION_TYPE : DestinationInfo.REMOVE_OPERATION_TYPE,
            named));
    MessageDispatch dispatch = new MessageDispatch();
    dispatch.setConsumerId(watcher);
    dispatch.setDestination(message.getDestination());
    dispatch.setMessage(message);
    return dispatch;
  }
}
