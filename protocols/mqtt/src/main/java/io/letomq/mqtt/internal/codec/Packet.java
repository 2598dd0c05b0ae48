package io.letomq.mqtt.internal.codec;

import io.letomq.core.security.Credentials;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a client sends. */
public sealed interface Packet {
  /** CONNECT. The will's properties include its delay. */
  record Connect(
      MqttVersion version,
      boolean cleanStart,
      int keepAliveSeconds,
      Properties properties,
      String clientId,
      @Nullable Publish will,
      Credentials credentials)
      implements Packet {}

  /**
   * PUBLISH, in either direction.
   *
   * @param continues the payload goes on in {@link MorePayload}
   */
  record Publish(
      String topic,
      int qos,
      boolean retain,
      int packetId,
      Properties properties,
      byte[] payload,
      boolean continues)
      implements Packet {
    public Publish withTopic(String value) {
      return new Publish(value, qos, retain, packetId, properties, payload, continues);
    }

    public Publish withWholePayload(ByteBuffer value) {
      byte[] copy = new byte[value.remaining()];
      value.get(value.position(), copy);
      return new Publish(topic, qos, retain, packetId, properties, copy, false);
    }
  }

  /** The next bytes of a long PUBLISH. They are valid only until more is decoded. */
  record MorePayload(ByteBuffer bytes, boolean last) implements Packet {}

  /** PUBACK, PUBREC, PUBREL or PUBCOMP. */
  record Acknowledgement(PacketType type, int packetId, boolean failure) implements Packet {}

  /** SUBSCRIBE. */
  record Subscribe(int packetId, List<Subscription> subscriptions) implements Packet {}

  /** UNSUBSCRIBE. */
  record Unsubscribe(int packetId, List<String> filters) implements Packet {}

  /** PINGREQ. */
  record Ping() implements Packet {}

  /** DISCONNECT. Only a normal one discards the will. */
  record Disconnect(boolean normal, Properties properties) implements Packet {}
}
