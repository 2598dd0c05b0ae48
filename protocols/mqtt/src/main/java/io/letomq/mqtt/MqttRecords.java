package io.letomq.mqtt;

import static java.util.Objects.requireNonNull;

import io.letomq.core.message.Message;
import io.letomq.core.message.RoutingType;
import io.letomq.core.settings.QueueSettings;
import io.letomq.core.settings.Settings;
import io.letomq.core.settings.Wildcards;
import io.letomq.core.store.Change;
import io.letomq.core.store.Origin;
import io.letomq.core.store.QueueDefinition;
import io.letomq.mqtt.internal.codec.Packet;
import io.letomq.mqtt.internal.codec.Subscription;
import io.letomq.mqtt.internal.message.MqttFormat;
import io.letomq.mqtt.internal.message.Publication;
import io.letomq.mqtt.internal.message.TopicFilter;
import io.letomq.mqtt.internal.state.Retention;
import io.letomq.mqtt.internal.state.SessionRecords;
import io.letomq.transport.body.FlatBody;

/** Writes sessions and retained messages as a store holds them, for an import. */
public record MqttRecords(Wildcards wildcards, long nowMs) {
  /** A session that never expires, and belongs to the first user who resumes it. */
  public Change session(String clientId) {
    return new SessionRecords(clientId).putUnowned(nowMs);
  }

  /** The options are the byte of SUBSCRIBE. */
  public Change subscription(String clientId, String filter, int options, int identifier) {
    return new SessionRecords(clientId).put(new Subscription(filter, options, identifier));
  }

  /** The queue that this subscription will look for. */
  public QueueDefinition queue(long id, String clientId, String filter, int options) {
    TopicFilter parsed = TopicFilter.parse(filter);
    boolean noLocal = new Subscription(filter, options, 0).noLocal();
    return new QueueDefinition(
        id,
        parsed.queueName(clientId),
        parsed.address(wildcards),
        RoutingType.MULTICAST,
        null,
        Origin.EXPLICIT,
        null,
        noLocal ? Settings.NONE.with(QueueSettings.NO_LOCAL, clientId) : Settings.NONE);
  }

  /** Retains a message of any protocol, with no large body, on the topic of its address. */
  public Change retained(Message message) {
    Publication publication = new Publication(message, wildcards);
    FlatBody body = publication.body(null).join();
    Packet.Publish head = publication.packet(new Subscription("#", 2, 0), true, 0, body, nowMs);
    Packet.Publish publish = head.withWholePayload(requireNonNull(body.whole()));
    return requireNonNull(Retention.of("", publish, MqttFormat.message(publish, nowMs, wildcards)))
        .change();
  }
}
