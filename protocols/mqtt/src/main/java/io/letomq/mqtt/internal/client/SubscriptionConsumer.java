package io.letomq.mqtt.internal.client;

import static java.util.concurrent.CompletableFuture.allOf;

import io.letomq.core.message.Message;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.Consumer;
import io.letomq.core.session.ConsumerSpec;
import io.letomq.core.session.Delivery;
import io.letomq.core.session.Receiver;
import io.letomq.mqtt.internal.codec.Reason;
import io.letomq.mqtt.internal.codec.Subscription;
import io.letomq.mqtt.internal.codec.Violation;
import io.letomq.mqtt.internal.message.TopicFilter;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A subscription's consumer, from its start to its end. */
final class SubscriptionConsumer implements Receiver, OutboundPublishes.Source {
  /** Small, so that one member of a shared subscription cannot hoard what others could take. */
  private static final int MAX_SHARED_WINDOW = 64;

  private final MqttContext context;
  private final OutboundPublishes outbound;
  private final TopicFilter filter;
  private final String queueName;
  private Subscription subscription;
  private @Nullable Consumer consumer;
  private long settledCount;
  private boolean flowing;

  SubscriptionConsumer(MqttContext context, OutboundPublishes outbound, Subscription subscription) {
    this.context = context;
    this.outbound = outbound;
    this.subscription = subscription;
    filter = TopicFilter.parse(subscription.filter());
    queueName = filter.queueName(context.clientId());
  }

  TopicFilter filter() {
    return filter;
  }

  String queueName() {
    return queueName;
  }

  /** Makes the queue if need be. Nothing is delivered until {@link #flow}. */
  CompletableFuture<Void> open() {
    // A share's members come and go, so its queue must outlast those who are connected.
    boolean durable = filter.isShared() || context.records() != null;
    ConsumerSpec.Source source =
        new ConsumerSpec.FromSubscription(
            filter.address(context.wildcards()), queueName, durable, filter.isShared());
    return context
        .session()
        .consume(new ConsumerSpec(source, null, subscription.noLocal(), false, 0), this)
        .thenAccept(started -> consumer = started);
  }

  void flow() {
    flowing = true;
    if (consumer == null) return;
    long total =
        filter.isShared()
            ? settledCount + Math.min(MAX_SHARED_WINDOW, outbound.window())
            : Consumer.UNLIMITED;
    consumer.allow(total, Consumer.UNLIMITED);
  }

  void pause() {
    if (flowing && consumer != null) consumer.allow(0, 0);
    flowing = false;
  }

  CompletableFuture<Void> close() {
    Consumer closing = consumer;
    consumer = null;
    return closing == null ? allOf() : closing.close(false);
  }

  CompletableFuture<Void> replaceOptions(Subscription replacement) {
    boolean keepsNoLocal = replacement.noLocal() == subscription.noLocal();
    subscription = replacement;
    return keepsNoLocal || consumer == null ? allOf() : consumer.setNoLocal(replacement.noLocal());
  }

  @Override
  public Subscription subscription() {
    return subscription;
  }

  @Override
  public boolean isOpen() {
    return consumer != null;
  }

  @Override
  public void settled() {
    settledCount++;
    if (flowing && filter.isShared()) flow();
  }

  @Override
  public void deliver(Delivery delivery, Message message) {
    outbound.deliver(this, queueName, delivery, message);
  }

  /**
   * MQTT cannot end one subscription from the server's side. A client that returns subscribes anew.
   */
  @Override
  public boolean endsWithConnection() {
    return true;
  }

  @Override
  public void ended(BrokerException reason) {
    context.disconnect().accept(Violation.of(reason, Reason.UNSPECIFIED));
  }
}
