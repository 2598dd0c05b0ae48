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

  private final Link link;
  private final Outbound outbound;
  private final Sessions sessions;
  private final Executor loop;
  private final RetainedReplay replay;
  private final Map<String, Feed> feeds = new HashMap<>();
  private final Map<String, CompletableFuture<Outcome>> lastRequests = new HashMap<>();
  private int unansweredFilters;
  private boolean abandoned;

  Subscriptions(Link link, Outbound outbound, Sessions sessions, Executor loop) {
    this.link = link;
    this.outbound = outbound;
    this.sessions = sessions;
    this.loop = loop;
    replay = new RetainedReplay(link, outbound, sessions.retained());
  }

  /**
   * One that cannot be opened now, as when a permission was withdrawn, keeps its messages for
   * later.
   */
  void resume(List<Subscription> stored) {
    for (Subscription subscription : stored) {
      Feed feed = new Feed(link, outbound, subscription);
      feeds.put(subscription.filter(), feed);
      inTurn(
              subscription.filter(),
              () -> open(feed).thenRun(feed::flow).thenApply(done -> new Outcome(Reason.SUCCESS)))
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
    Feed earlier = feeds.get(subscription.filter());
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
    int limit = link.settings().get(MqttSettings.MAX_SUBSCRIPTIONS);
    if (feeds.size() >= limit) {
      throw new Violation(
          Reason.QUOTA_EXCEEDED,
          "a session has at most " + limit + " subscriptions (mqtt-max-subscriptions)");
    }
    Feed feed = new Feed(link, outbound, subscription);
    CompletableFuture<Void> stored = link.store(records -> records.put(subscription));
    feeds.put(subscription.filter(), feed);
    CompletableFuture<Void> opened = open(feed);
    CompletableFuture<Long> mark = replay.mark();
    return allOf(stored, opened, mark)
        .exceptionallyCompose(failure -> remove(feed).thenCompose(done -> failedFuture(failure)))
        .thenApply(done -> granted(feed, false, mark.join()));
  }

  /** Both changes share a commit: a queue that disagreed with its record would start afresh. */
  private CompletableFuture<Void> replace(Feed feed, Subscription subscription) {
    return allOf(
        link.store(records -> records.put(subscription)), feed.replaceOptions(subscription));
  }

  private CompletableFuture<Void> open(Feed feed) {
    if (!feed.filter().isShared()) return feed.open();
    return backOnLoop(sessions.joinShare(link.clientId(), feed.queueName()))
        .thenCompose(done -> feed.open());
  }

  private Outcome granted(Feed feed, boolean existed, long mark) {
    boolean replays = !feed.filter().isShared() && feed.subscription().wantsRetained(existed);
    return new Outcome(
        Reason.granted(feed.subscription().qos()),
        null,
        replays ? () -> replay.add(feed, mark) : feed::flow);
  }

  private CompletableFuture<Outcome> unsubscribe(String filter) {
    Feed feed = feeds.get(filter);
    if (feed == null) return completedFuture(new Outcome(Reason.NO_SUBSCRIPTION_EXISTED));
    return remove(feed).thenApply(done -> new Outcome(Reason.SUCCESS));
  }

  private CompletableFuture<Void> remove(Feed feed) {
    String filter = feed.subscription().filter();
    feeds.remove(filter);
    return feed.close()
        .thenCompose(done -> giveUpQueue(feed))
        .thenCompose(done -> link.store(records -> records.deleteSubscription(filter)));
  }

  private CompletableFuture<Void> giveUpQueue(Feed feed) {
    if (abandoned)
      return failedFuture(new Violation(Reason.UNSPECIFIED, "the connection has ended"));
    if (feed.filter().isShared())
      return backOnLoop(sessions.leaveShare(link.clientId(), feed.queueName()));
    return link.records() == null ? allOf() : backOnLoop(sessions.deleteQueue(feed.queueName()));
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
    link.after(
        allOf(requests.toArray(CompletableFuture<?>[]::new)),
        () -> {
          List<Outcome> outcomes = requests.stream().map(CompletableFuture::join).toList();
          String explanation =
              outcomes.stream()
                  .map(Outcome::explanation)
                  .filter(Objects::nonNull)
                  .findFirst()
                  .orElse(null);
          link.outbox()
              .reply(
                  link.encoder()
                      .answerFilters(
                          type,
                          packetId,
                          outcomes.stream().map(Outcome::reason).toList(),
                          explanation));
          // Part of the work may have ended outside the broker's bursts, which flush by themselves.
          link.outbox().pumpAndFlush();
          outcomes.forEach(outcome -> outcome.afterwards().run());
        });
  }
}
