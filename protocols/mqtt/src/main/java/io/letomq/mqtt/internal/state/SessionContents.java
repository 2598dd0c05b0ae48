package io.letomq.mqtt.internal.state;

import io.letomq.mqtt.internal.codec.Subscription;
import java.util.ArrayList;
import java.util.List;

/**
 * What a session holds besides its queues.
 *
 * @param unreleased the identifiers of the client's QoS 2 messages that await PUBREL
 */
public record SessionContents(
    List<Subscription> subscriptions, List<Integer> unreleased, List<InFlightMessage> exchanges) {
  static SessionContents empty() {
    return new SessionContents(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
  }
}
