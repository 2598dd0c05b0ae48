package io.letomq.mqtt.internal.state;

import io.letomq.core.message.Message;
import io.letomq.core.message.RoutingType;
import io.letomq.core.store.Change;
import io.letomq.mqtt.internal.codec.Packet;
import org.jspecify.annotations.Nullable;

/**
 * What a PUBLISH with the retain flag does to its topic's record.
 *
 * @param kept null if it clears the topic
 */
public record Retention(String key, @Nullable Retained kept) {
  /** Null if it does nothing. The message must be whole. */
  public static @Nullable Retention of(String publisher, Packet.Publish publish, Message message) {
    if (!publish.retain() || message.header().destination().routingType() != RoutingType.MULTICAST)
      return null;
    return new Retention(
        Retained.keyOf(publish.topic()),
        publish.payload().length == 0 ? null : new Retained(publisher, message));
  }

  public Change.ToRecord change() {
    return kept == null ? new Change.DeleteRecord(Retained.SPACE, key) : kept.put(key);
  }
}
