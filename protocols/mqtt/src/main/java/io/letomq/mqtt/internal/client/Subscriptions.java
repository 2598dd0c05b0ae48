package io.letomq.mqtt.internal.client;

import static java.util.concurrent.CompletableFuture.allOf;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.letomq.mqtt.internal.codec.Packet;
import io.letomq.mqtt.internal.codec.PacketType;
import io.letomq.mqtt.internal.codec.Reason;
import io.letomq.mqtt.internal.codec.Subscription;
import io.letomq.mqtt.internal.codec.Violation;
import io.letomq.mqtt.internal.message.TopicFilter;
import io.letomq.mqtt.internal.message.Topics;
import io.letomq.mqtt.internal.state.Sessions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A client's subscriptions. A stored one is written before its queue is made and deleted after it,
 * so that no crash leaves a queue that nothing refers to.
 */
final class Subscriptions {
  private static final Logger LOG = LoggerFactory.getLogger(Subscriptions.class);
  private static final int MAX_UNANSWERED_FILTERS = 100_000;

  /** What became of one filter of a request, and what follows once the client has been told. */
  private record Outcome(Reason reason, @Nullable String explanation, Runnable afterwards) {
    Outcome(Reason reason) {
      this(reason, null, () -> {});
    }
  }

  private final MqttContext context;
  private final OutboundPublishes outbound;
  private final Sessions sessions;
  private final Executor loop;
  private final RetainedReplay replay;
  private final Map<String, SubscriptionConsumer> subscribers = new HashMap<>();
  private final Map<String, CompletableFuture<Outcome>> lastRequests = new HashMap<>();
  private int unansweredFilters;
  private boolean abandoned;

  Subscriptions(MqttContext context, OutboundPublishes outbound, Sessions sessions, Executor loop) {
    this.context = context;
    this.outbound = outbound;
    this.sessions = sessions;
    this.loop = loop;
    replay = new RetainedReplay(context, outbound, sessions.retained());
  }

  /**
   * One that cannot be opened now, as when a permission was withdrawn, keeps its messages for
   * later.
   */
  void resume(List<Subscription> stored) {
    for (Subscription subscription : stored) {
      SubscriptionConsumer subscriber = new SubscriptionConsumer(context, outbound, subscription);
      subscribers.put(subscription.filter(), subscriber);
      inTurn(
              subscription.filter(),
              () ->
                  open(subscriber)
                      .thenRun(subscriber::flow)
                      .thenApply(done -> new Outcome(Reason.SUCCESS)))
          .thenAccept(
              outcome -> {
                if (outcome.reason().isFailure() && !abandoned)
                  LOG.warn("A stored MQTT subscription stays idle: {}", outcome.explanation());
              });
    }
  }

  /**
   * The connection has ended, and the session may be another's by the time that a request goes on.
   */
  void abandon() {
    abandoned = true;
  }

  void subscribe(Packet.Subscribe packet) {
    for (Subscription subscription : packet.subscriptions()) {
      if (TopicFilter.parse(subscription.filter()).isShared() && subscription.noLocal()) {
        throw Violation.protocolError("a shared subscription cannot have no-local");
      }
    }
    answer(
        PacketType.SUBACK,
        packet.packetId(),
        packet.subscriptions().stream()
            .map(subscription -> inTurn(subscription.filter(), () -> subscribe(subscription)))
            .toList());
  }

  void unsubscribe(Packet.Unsubscribe packet) {
    packet.filters().forEach(TopicFilter::parse);
    answer(
        PacketType.UNSUBACK,
        packet.packetId(),
        packet.filters().stream()
            .map(filter -> inTurn(filter, () -> unsubscribe(filter)))
            .toList());
  }

  private CompletableFuture<Outcome> subscribe(Subscription subscription) {
    SubscriptionConsumer earlier = subscribers.get(subscription.filter());
    if (earlier != null) {
      return (earlier.isOpen() ? allOf() : open(earlier))
          .thenCompose(done -> replace(earlier, subscription))
          .thenCompose(done -> replay.mark())
          .thenApply(mark -> granted(earlier, true, mark));
    }
    if (Topics.isForQueue(subscription.filter())) {
      throw new Violation(
          Reason.TOPIC_FILTER_INVALID,
          "a queue can only be published to; to share a topic's messages, use $share/name/filter");
    }
    int limit = context.settings().get(MqttSettings.MAX_SUBSCRIPTIONS);
    if (subscribers.size() >= limit) {
      throw new Violation(
          Reason.QUOTA_EXCEEDED,
          "a session has at most " + limit + " subscriptions (mqtt-max-subscriptions)");
    }
    SubscriptionConsumer subscriber = new SubscriptionConsumer(context, outbound, subscription);
    CompletableFuture<Void> stored = context.store(records -> records.put(subscription));
    subscribers.put(subscription.filter(), subscriber);
    CompletableFuture<Void> opened = open(subscriber);
    CompletableFuture<Long> mark = replay.mark();
    return allOf(stored, opened, mark)
        .exceptionallyCompose(
            failure -> remove(subscriber).thenCompose(done -> failedFuture(failure)))
        .thenApply(done -> granted(subscriber, false, mark.join()));
  }

  /** Both changes share a commit: a queue that disagreed with its record would start afresh. */
  private CompletableFuture<Void> replace(
      SubscriptionConsumer subscriber, Subscription subscription) {
    return allOf(
        context.store(records -> records.put(subscription)),
        subscriber.replaceOptions(subscription));
  }

  private CompletableFuture<Void> open(SubscriptionConsumer subscriber) {
    if (!subscriber.filter().isShared()) return subscriber.open();
    return backOnLoop(sessions.joinShare(context.clientId(), subscriber.queueName()))
        .thenCompose(done -> subscriber.open());
  }

  private Outcome granted(SubscriptionConsumer subscriber, boolean existed, long mark) {
    boolean replays =
        !subscriber.filter().isShared() && subscriber.subscription().wantsRetained(existed);
    return new Outcome(
        Reason.granted(subscriber.subscription().qos()),
        null,
        replays ? () -> replay.add(subscriber, mark) : subscriber::flow);
  }

  private CompletableFuture<Outcome> unsubscribe(String filter) {
    SubscriptionConsumer subscriber = subscribers.get(filter);
    if (subscriber == null) return completedFuture(new Outcome(Reason.NO_SUBSCRIPTION_EXISTED));
    return remove(subscriber).thenApply(done -> new Outcome(Reason.SUCCESS));
  }

  private CompletableFuture<Void> remove(SubscriptionConsumer subscriber) {
    String filter = subscriber.subscription().filter();
    subscribers.remove(filter);
    return subscriber
        .close()
        .thenCompose(done -> giveUpQueue(subscriber))
        .thenCompose(done -> context.store(records -> records.deleteSubscription(filter)));
  }

  private CompletableFuture<Void> giveUpQueue(SubscriptionConsumer subscriber) {
    if (abandoned)
      return failedFuture(new Violation(Reason.UNSPECIFIED, "the connection has ended"));
    if (subscriber.filter().isShared())
      return backOnLoop(sessions.leaveShare(context.clientId(), subscriber.queueName()));
    return context.records() == null
        ? allOf()
        : backOnLoop(sessions.deleteQueue(subscriber.queueName()));
  }

  private CompletableFuture<Void> backOnLoop(CompletableFuture<Void> elsewhere) {
    return elsewhere.whenCompleteAsync((done, failure) -> {}, loop);
  }

  /** Requests for one filter run one after the other; those for different filters do not wait. */
  private CompletableFuture<Outcome> inTurn(
      String filter, Supplier<CompletableFuture<Outcome>> request) {
    if (++unansweredFilters > MAX_UNANSWERED_FILTERS) {
      throw new Violation(
          Reason.QUOTA_EXCEEDED,
          "more than " + MAX_UNANSWERED_FILTERS + " filters await an answer");
    }
    Supplier<CompletableFuture<Outcome>> start =
        () -> abandoned ? completedFuture(new Outcome(Reason.UNSPECIFIED)) : request.get();
    CompletableFuture<Outcome> before = lastRequests.get(filter);
    CompletableFuture<Outcome> started =
        before == null
            ? allOf().thenCompose(now -> start.get())
            : before.thenComposeAsync(done -> start.get(), loop);
    CompletableFuture<Outcome> outcome =
        started.exceptionally(
            failure -> {
              Violation why = Violation.of(failure, Reason.TOPIC_FILTER_INVALID);
              return new Outcome(why.reason(), why.text(), () -> {});
            });
    lastRequests.put(filter, outcome);
    outcome.thenRun(
        () -> {
          unansweredFilters--;
          lastRequests.remove(filter, outcome);
        });
    return outcome;
  }

  private void answer(PacketType type, int packetId, List<CompletableFuture<Outcome>> requests) {
    context.after(
        allOf(requests.toArray(CompletableFuture<?>[]::new)),
        () -> {
          List<Outcome> outcomes = requests.stream().map(CompletableFuture::join).toList();
          String explanation =
              outcomes.stream()
                  .map(Outcome::explanation)
                  .filter(Objects::nonNull)
                  .findFirst()
                  .orElse(null);
          List<Reason> reasons = outcomes.stream().map(Outcome::reason).toList();
          context
              .output()
              .reply(context.encoder().answerFilters(type, packetId, reasons, explanation));
          // Part of the work may have ended outside the broker's bursts, which flush by themselves.
          context.output().pumpAndFlush();
          outcomes.forEach(outcome -> outcome.afterwards().run());
        });
  }
}
