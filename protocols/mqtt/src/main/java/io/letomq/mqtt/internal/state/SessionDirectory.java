package io.letomq.mqtt.internal.state;

import static java.util.concurrent.CompletableFuture.allOf;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.letomq.core.management.MqttDirectory;
import io.letomq.core.management.MqttSessionView;
import io.letomq.core.management.MqttSessionView.MqttSessionDetail;
import io.letomq.core.management.MqttSessionView.MqttSubscription;
import io.letomq.core.management.RetainedPage;
import io.letomq.core.management.RetainedPage.RetainedItem;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.QueueInfo;
import io.letomq.mqtt.internal.codec.Subscription;
import io.letomq.mqtt.internal.message.TopicFilter;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Answers operators, on the loop of the {@link Sessions}. */
final class SessionDirectory implements MqttDirectory {
  private final Sessions sessions;
  private final Map<String, SessionSlot> slots;
  private final BackgroundClient background;
  private final SharedSubscriptions shares;
  private final RetainedBrowser retained;

  SessionDirectory(
      Sessions sessions,
      Map<String, SessionSlot> slots,
      BackgroundClient background,
      SharedSubscriptions shares) {
    this.sessions = sessions;
    this.slots = slots;
    this.background = background;
    this.shares = shares;
    retained = new RetainedBrowser(background, sessions.retained());
  }

  @Override
  public CompletableFuture<List<MqttSessionView>> sessions() {
    return sessions.onLoop(
        () ->
            completedFuture(
                slots.values().stream().map(SessionSlot::view).filter(Objects::nonNull).toList()));
  }

  @Override
  public CompletableFuture<MqttSessionDetail> session(String clientId) {
    return sessions.onLoop(() -> detail(clientId));
  }

  @Override
  public CompletableFuture<MqttSessionDetail> endSession(
      String clientId, Function<List<String>, CompletableFuture<?>> deleteQueues) {
    Function<MqttSessionDetail, CompletableFuture<MqttSessionDetail>> delete =
        last ->
            deleteQueues
                .apply(
                    last.subscriptions().stream()
                        .filter(MqttSubscription::endsWithSession)
                        .map(MqttSubscription::queue)
                        .toList())
                .thenApply(done -> last);
    return sessions.onLoop(
        () -> existing(clientId).endAfter(() -> detail(clientId).thenCompose(delete)));
  }

  @Override
  public CompletableFuture<RetainedPage> retained(String topicFilter, String after) {
    return sessions.onLoop(() -> retained.page(topicFilter, after));
  }

  @Override
  public CompletableFuture<RetainedItem> clearRetained(String topic, String version) {
    return sessions.onLoop(() -> retained.clear(topic, version));
  }

  private CompletableFuture<MqttSessionDetail> detail(String clientId) {
    MqttSessionView session = existing(clientId).view();
    if (session == null) throw noSession(clientId);
    return new SessionRecords(clientId)
        .subscriptions(background.session())
        .thenCompose(
            stored -> {
              var views = stored.stream().map(one -> view(clientId, one)).toList();
              return allOf(views.toArray(CompletableFuture<?>[]::new))
                  .thenApply(
                      done ->
                          new MqttSessionDetail(
                              session, views.stream().map(CompletableFuture::join).toList()));
            });
  }

  private CompletableFuture<MqttSubscription> view(String clientId, Subscription subscription) {
    TopicFilter filter = TopicFilter.parse(subscription.filter());
    String queue = filter.queueName(clientId);
    return background
        .session()
        .queryQueue(queue)
        .thenApply(
            found ->
                new MqttSubscription(
                    subscription.filter(),
                    subscription.qos(),
                    queue,
                    found.map(QueueInfo::depth).orElse(0L),
                    !filter.isShared() || shares.hasOneMember(queue)));
  }

  private SessionSlot existing(String clientId) {
    SessionSlot slot = slots.get(clientId);
    if (slot == null) throw noSession(clientId);
    return slot;
  }

  private static BrokerException noSession(String clientId) {
    return new BrokerException(
        BrokerException.Reason.NOT_FOUND,
        "The client identifier '%s' has no MQTT session. It may have ended.".formatted(clientId));
  }
}
