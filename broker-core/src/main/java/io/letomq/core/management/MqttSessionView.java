package io.letomq.core.management;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The session of an MQTT client identifier.
 *
 * @param stored whether it outlives its connection
 * @param leftAtMs 0 while its client is connected
 * @param expiresAtMs 0 while its client is connected, or if it never expires
 */
public record MqttSessionView(
    String clientId,
    String user,
    boolean connected,
    boolean stored,
    long leftAtMs,
    long expiresAtMs,
    @Nullable String willTopic) {
  /** A session with the subscriptions that are stored for it. */
  public record MqttSessionDetail(MqttSessionView session, List<MqttSubscription> subscriptions) {}

  /**
   * A topic filter, and the queue that holds its messages.
   *
   * @param endsWithSession false if other sessions share the queue
   */
  public record MqttSubscription(
      String filter, int qos, String queue, long depth, boolean endsWithSession) {}
}
