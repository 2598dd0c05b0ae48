package io.letomq.mqtt.internal.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.core.message.Destination;
import io.letomq.core.message.Envelope;
import io.letomq.core.message.Header;
import io.letomq.core.message.Message;
import io.letomq.core.message.NeutralFormat;
import io.letomq.core.session.Delivery;
import io.letomq.core.settings.Wildcards;
import io.letomq.mqtt.internal.codec.Packet;
import io.letomq.mqtt.internal.codec.Properties;
import io.letomq.mqtt.internal.codec.Property;
import io.letomq.mqtt.internal.codec.Subscription;
import io.letomq.transport.body.FlatBody;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A message of any protocol, as an MQTT subscriber is to see it. */
public final class Publication {
  private static final long MAX_EXPIRY_SECONDS = 0xFFFF_FFFFL;

  private final Message message;
  private final MqttFormat.Head head;
  private final @Nullable Envelope foreign;

  /**
   * Reads all but the body.
   *
   * @throws MalformedMessageException if that cannot be done
   */
  public Publication(Message message, Wildcards wildcards) {
    this.message = message;
    if (message.format().name().equals(MqttFormat.NAME)) {
      foreign = null;
      head = MqttFormat.head(message);
    } else {
      foreign = message.envelope();
      Map<String, Object> annotations = foreign.annotations();
      int qos =
          annotations.get(MqttFormat.QOS_ANNOTATION) instanceof Number level
              ? Math.max(0, level.intValue())
              : 2;
      boolean retain = Boolean.TRUE.equals(annotations.get(MqttFormat.RETAIN_ANNOTATION));
      head = new MqttFormat.Head(qos, retain, wildcards, Properties.NONE, foreign.payload());
    }
  }

  public int qosFor(Subscription subscription) {
    return Math.min(head.qos(), subscription.qos());
  }

  public boolean isExpiredAt(long nowMs) {
    return message.header().isExpiredAt(nowMs);
  }

  public CompletableFuture<FlatBody> body(@Nullable Delivery delivery) {
    return FlatBody.read(delivery, message, head.payload());
  }

  /**
   * The packet, without its payload.
   *
   * @param retained it is sent because the subscription is new
   */
  public Packet.Publish packet(
      Subscription subscription, boolean retained, int packetId, FlatBody body, long nowMs) {
    Header header = message.header();
    Properties properties = foreign == null ? head.properties() : converted(foreign, body);
    properties = properties.withPairs(header.notes());
    if (header.expiresAtMs() != 0) {
      long secondsLeft = (header.expiresAtMs() - nowMs - 1) / 1000 + 1;
      properties =
          properties.plus(Property.MESSAGE_EXPIRY, Math.min(secondsLeft, MAX_EXPIRY_SECONDS));
    }
    if (subscription.identifier() != 0)
      properties = properties.plus(Property.SUBSCRIPTION_ID, subscription.identifier());
    boolean retain = retained || (head.retain() && subscription.retainAsPublished());
    return new Packet.Publish(
        Topics.ofAddress(header.address(), head.wildcards()),
        qosFor(subscription),
        retain,
        packetId,
        properties,
        new byte[0],
        false);
  }

  private Properties converted(Envelope envelope, FlatBody body) {
    Object correlationId = envelope.correlationId();
    Destination replyTo = envelope.replyTo();
    Map<String, Object> user = new LinkedHashMap<>(envelope.properties());
    if (message.format().name().equals(NeutralFormat.NAME)) {
      // Their senders, such as SQL's send, have no other way to show these to an MQTT client.
      user.computeIfAbsent("JMSMessageID", name -> envelope.messageId());
      user.computeIfAbsent("JMSType", name -> envelope.type());
      user.computeIfAbsent("JMSXGroupID", name -> message.header().groupId());
    }

    return (body.isText() ? Properties.NONE.plus(Property.PAYLOAD_FORMAT, 1) : Properties.NONE)
        .plus(Property.CONTENT_TYPE, body.contentType(envelope.contentType()))
        .plus(
            Property.RESPONSE_TOPIC,
            replyTo == null ? null : Topics.reaching(replyTo, head.wildcards()))
        .plus(
            Property.CORRELATION_DATA,
            correlationId instanceof String text ? text.getBytes(UTF_8) : correlationId)
        .withPairs(user);
  }
}
