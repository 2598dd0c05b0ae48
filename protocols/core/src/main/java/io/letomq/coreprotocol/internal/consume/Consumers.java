package io.letomq.coreprotocol.internal.consume;

import io.letomq.core.message.Destination;
import io.letomq.core.message.RoutingType;
import io.letomq.core.session.ConsumerSpec;
import io.letomq.core.session.QueueInfo;
import io.letomq.core.session.Session;
import io.letomq.coreprotocol.internal.destination.QueryReplies;
import io.letomq.coreprotocol.internal.request.ConsumerRequest;
import io.letomq.coreprotocol.internal.session.SessionChannel;
import io.letomq.coreprotocol.internal.session.SessionContext;
import io.letomq.coreprotocol.internal.wire.CoreRefusal;
import io.letomq.coreprotocol.internal.wire.ProtocolViolation;
import io.netty.buffer.ByteBuf;
import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import java.util.Comparator;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;

/** A session's consumers, and the packets that concern them. */
public final class Consumers {
  private final SessionContext context;
  private final SessionChannel channel;
  private final Session session;
  private final Long2ObjectMap<CoreConsumer> byId = new Long2ObjectOpenHashMap<>();
  private long deliveryCount;
  private boolean started;

  public Consumers(SessionContext context) {
    this.context = context;
    this.channel = context.channel();
    this.session = context.session();
  }

  public void create(ConsumerRequest request) {
    if (byId.containsKey(request.id()))
      throw new ProtocolViolation("two consumers have the id " + request.id());
    Destination queue = context.destination(request.queue());
    // Only an older client names a queue that it was promised but that nobody has made yet.
    ConsumerSpec.Source source =
        context.version().isLegacy() && queue.routingType() == RoutingType.ANYCAST
            ? new ConsumerSpec.FromDestination(queue)
            : new ConsumerSpec.FromQueue(queue.name());
    CoreConsumer consumer = new CoreConsumer(context, request, () -> ++deliveryCount);
    byId.put(request.id(), consumer);
    var spec =
        new ConsumerSpec(source, request.selector(), false, request.browse(), request.priority());
    CompletableFuture<QueueInfo> made =
        session.consume(spec, consumer).thenApply(controls -> consumer.begin(controls, started));
    CompletableFuture<?> done =
        made.whenComplete(
            (info, failure) -> {
              if (failure == null) return;
              byId.remove(request.id());
              // It was being restored after a failover, and its application would wait for ever.
              if (!request.wantsReply()) consumer.tellEnded();
            });
    if (request.wantsReply()) {
      channel.answer(
          made.thenCompose(info -> session.queryAddress(info.definition().address())),
          context.version().queueInfoPacket(),
          (out, address) ->
              QueryReplies.writeQueue(
                  out, context.version(), request.queue(), null, made.join(), address.settings()));
    } else channel.answer(false, made);
    context.holdUntil(done);
  }

  public void close(long id) {
    CoreConsumer consumer = byId.remove(id);
    channel.answer(true, consumer == null ? session.sync() : consumer.close());
  }

  public void closeAll() {
    byId.values().forEach(CoreConsumer::close);
    byId.clear();
  }

  public void discard() {
    byId.values().forEach(CoreConsumer::discard);
    byId.clear();
  }

  public void start() {
    started = true;
    byId.values().forEach(CoreConsumer::start);
  }

  public void stop() {
    started = false;
    channel.answer(true, allOf(CoreConsumer::stop).thenCompose(stopped -> session.sync()));
  }

  public void writable() {
    byId.values().forEach(CoreConsumer::pump);
  }

  public void credit(ByteBuf in) {
    CoreConsumer consumer = byId.get(in.readLong());
    if (consumer != null) consumer.credit(in.readInt());
  }

  public void forceDelivery(ByteBuf in) {
    CoreConsumer consumer = byId.get(in.readLong());
    if (consumer != null) consumer.forceDelivery(in.readLong());
  }

  public void expire(ByteBuf in) {
    CoreConsumer consumer = byId.get(in.readLong());
    if (consumer != null) consumer.expire(in.readLong());
  }

  public void acknowledge(ByteBuf in, boolean andEarlier) {
    CoreConsumer consumer = byId.get(in.readLong());
    long messageId = in.readLong();
    boolean wantsReply = in.readBoolean();
    if (consumer == null || !consumer.acknowledge(messageId, andEarlier)) {
      CoreRefusal refusal =
          new CoreRefusal(
              CoreRefusal.ILLEGAL_STATE,
              "Message %d cannot be acknowledged: it already was, or it has gone back to its queue and will be delivered again."
                  .formatted(messageId));
      context.scopes().acknowledgementFailed(refusal);
      if (wantsReply) channel.answer(true, context.refuseInTurn(refusal));
    } else if (wantsReply) afterAcknowledgements(() -> channel.answer(true, session.sync()));
  }

  /**
   * The client has emptied its buffers: what it had not acknowledged goes back to the queues.
   *
   * @param oneWasSeen the client says that its application failed on a delivery, but not on which
   */
  public void returnDeliveries(boolean oneWasSeen) {
    if (oneWasSeen) suspects().forEach(CoreConsumer::failOldest);
    byId.values().forEach(CoreConsumer::returnDeliveries);
  }

  /** The consumers whose oldest unacknowledged delivery may be the one that failed. */
  private Stream<CoreConsumer> suspects() {
    // Such a client acknowledges all that it hands over, and the rollback counts those.
    if (context.scopes().holdsAcknowledgements()) return Stream.empty();
    Stream<CoreConsumer> holding = byId.values().stream().filter(CoreConsumer::holdsAny);
    // A listener has thrown, and a session calls its listeners in the order of arrival.
    return context.scopes().acknowledgesAtOnce()
        ? holding.min(Comparator.comparingLong(CoreConsumer::oldestSequence)).stream()
        : holding;
  }

  /**
   * Runs the step once the broker has every acknowledgement so far. That of a large message waits
   * for the end of its body, which would otherwise be deleted while it is being read.
   */
  public void afterAcknowledgements(Runnable step) {
    boolean anyWaits = false;
    for (CoreConsumer consumer : byId.values()) anyWaits |= consumer.hasWaitingAcknowledgement();
    if (anyWaits) context.holdUntil(allOf(CoreConsumer::hurry).thenRun(step));
    else step.run();
  }

  private CompletableFuture<Void> allOf(Function<CoreConsumer, CompletableFuture<Void>> action) {
    return CompletableFuture.allOf(
        byId.values().stream().map(action).toArray(CompletableFuture<?>[]::new));
  }
}
