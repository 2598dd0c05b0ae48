package io.letomq.coreprotocol.internal.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.core.message.Destination;
import io.letomq.core.message.Envelope;
import io.letomq.core.message.JmsPrefixes;
import io.letomq.core.message.Payload;
import io.letomq.transport.body.FlatBody;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Between Core's headers and the neutral model's envelope. */
final class Envelopes {
  private static final String ID_PREFIX = "ID:";
  private static final Pattern UUID_ID =
      Pattern.compile("ID:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}");

  private Envelopes() {}

  static Envelope fromCore(Headers headers, Payload payload) {
    Map<String, Object> properties = new LinkedHashMap<>();
    for (var property : headers.properties().entrySet()) {
      if (property.getValue() != null) properties.put(property.getKey(), property.getValue());
    }
    PropertyNames.IN_HEADER.forEach(properties::remove);
    Object correlationId = properties.remove(PropertyNames.CORRELATION_ID);
    String replyTo = text(properties.remove(PropertyNames.REPLY_TO));
    String type = text(properties.remove(PropertyNames.TYPE));
    String contentType = text(properties.remove(PropertyNames.CONTENT_TYPE));
    return new Envelope(
        headers.userId() == null ? null : ID_PREFIX + headers.userId(),
        correlationId instanceof byte[] ? correlationId : text(correlationId),
        replyTo == null ? null : JmsPrefixes.REPLY_TO.strip(replyTo),
        type,
        contentType,
        headers.timestampMs(),
        properties,
        Map.of(),
        payload);
  }

  /** What the broker's header holds is left for {@link Headers#overriddenBy}. */
  static Headers toCore(Envelope envelope, byte bodyType, boolean isJson) {
    Map<String, @Nullable Object> properties = new LinkedHashMap<>(envelope.properties());
    Destination replyTo = envelope.replyTo();
    if (replyTo != null) properties.put(PropertyNames.REPLY_TO, JmsPrefixes.REPLY_TO.add(replyTo));
    if (envelope.correlationId() != null)
      properties.put(PropertyNames.CORRELATION_ID, envelope.correlationId());
    if (envelope.type() != null) properties.put(PropertyNames.TYPE, envelope.type());
    String contentType = isJson ? FlatBody.JSON : envelope.contentType();
    if (contentType != null) properties.put(PropertyNames.CONTENT_TYPE, contentType);
    String messageId = envelope.messageId();
    UUID userId = null;
    if (messageId != null && UUID_ID.matcher(messageId).matches()) {
      userId = UUID.fromString(messageId.substring(ID_PREFIX.length()));
    } else if (messageId != null) {
      // Derived from the id, so that a redelivery has the same one.
      userId = UUID.nameUUIDFromBytes(messageId.getBytes(UTF_8));
      properties.put(PropertyNames.NATIVE_MESSAGE_ID, messageId);
    }
    return new Headers(userId, bodyType, false, 0, envelope.timestampMs(), 0, properties);
  }

  private static @Nullable String text(@Nullable Object value) {
    if (value instanceof byte[] bytes) return new String(bytes, UTF_8);
    return value == null ? null : value.toString();
  }
}
