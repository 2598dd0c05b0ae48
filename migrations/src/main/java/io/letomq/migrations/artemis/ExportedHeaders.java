package io.letomq.migrations.artemis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.letomq.core.message.Destination;
import io.letomq.core.message.Envelope;
import io.letomq.core.message.Header;
import io.letomq.core.message.JmsPrefixes;
import io.letomq.core.message.Notes;
import io.letomq.core.message.Payload;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A message's attributes and properties. Artemis keeps most headers among the properties, also
 * those of AMQP messages, which its export converts to Core; this sorts them out again.
 */
final class ExportedHeaders {
  private static final String NULL_VALUE = "_AMQ_NULL";
  private static final String ANNOTATION_PREFIX = "JMS_AMQP_MA_";
  private static final Short AMQP_WITHOUT_BODY = 1;
  private static final Pattern MQTT_USER_PROPERTY =
      Pattern.compile("^mqtt\\.ordered\\.user\\.property\\.\\d+\\.");
  private static final Set<String> NOTES =
      Set.of(
          Notes.ORIG_ADDRESS,
          Notes.ORIG_QUEUE,
          Notes.ORIG_MESSAGE_ID,
          Notes.ORIG_ROUTING_TYPE,
          Notes.ACTUAL_EXPIRY,
          Notes.VALIDATED_USER,
          Notes.INGRESS_TIMESTAMP);

  /** What only steered Artemis, or repeats what the header now says. */
  private static final Pattern SPENT =
      Pattern.compile(
          "_AMQ_(ROUTING_TYPE|LARGE_SIZE|LARGE_COMPRESSED|BRIDGE_DUP|PREFIX|(ACK_)?ROUTE_TO.*|SCALEDOWN_TO)"
              + "|JMS_AMQP_(HEADER.*|ORIGINAL_ENCODING|FirstAcquirer"
              + "|MA_x-opt-(jms-.*|ORIG-.*|ACTUAL-EXPIRY|delivery-(time|delay)|routing-type))");

  private final Map<String, Object> properties = new HashMap<>();
  private final String type;
  private final int priority;
  private final long expiresAtMs;
  private final long timestampMs;
  private final @Nullable String userId;

  /** Reads a message element up to the end of its properties. */
  ExportedHeaders(ExportCursor cursor, UnaryOperator<String> names) throws IOException {
    type = cursor.attribute("type");
    priority = Integer.parseInt(cursor.attribute("priority"));
    expiresAtMs = Long.parseLong(cursor.attribute("expiration"));
    timestampMs = Long.parseLong(cursor.attribute("timestamp"));
    userId = cursor.optionalAttribute("user-id");
    cursor.enter("properties");
    while (cursor.enterIfAny("property")) {
      String text = cursor.attribute("value");
      if (!text.equals(NULL_VALUE))
        properties.put(usualName(cursor.attribute("name")), value(cursor.attribute("type"), text));
      cursor.leave();
    }
    for (String key : List.of(Notes.ORIG_ADDRESS, Notes.ORIG_QUEUE, "JMSReplyTo"))
      properties.computeIfPresent(key, (unused, name) -> names.apply(name.toString()));
  }

  /** The kind of body, in the export's words. */
  String type() {
    return type.equals("bytes")
            && AMQP_WITHOUT_BODY.equals(properties.get("JMS_AMQP_ORIGINAL_ENCODING"))
        ? "default"
        : type;
  }

  boolean isCompressed() {
    return Boolean.TRUE.equals(properties.get("_AMQ_LARGE_COMPRESSED"));
  }

  Header header(Destination destination) {
    Map<String, Object> notes = new HashMap<>(properties);
    notes.keySet().retainAll(NOTES);
    Object duplicateId = properties.get("_AMQ_DUPL_ID");
    return new Header(
        destination,
        true,
        priority,
        expiresAtMs,
        number("_AMQ_SCHED_DELIVERY"),
        text(properties.get("_AMQ_GROUP_ID")),
        (int) number("_AMQ_GROUP_SEQUENCE"),
        duplicateId instanceof byte[] bytes ? new String(bytes, ISO_8859_1) : text(duplicateId),
        Map.copyOf(notes));
  }

  Envelope envelope() {
    Map<String, Object> left = new HashMap<>(properties);
    left.keySet().removeAll(NOTES);
    left.keySet().removeAll(Set.of("_AMQ_SCHED_DELIVERY", "_AMQ_GROUP_ID", "_AMQ_GROUP_SEQUENCE"));
    String nativeId = text(left.remove("NATIVE_MESSAGE_ID"));
    Object correlationId = left.remove("JMSCorrelationID");
    String replyTo = text(left.remove("JMSReplyTo"));
    String jmsType = text(left.remove("JMSType"));
    String coreContentType = text(left.remove("_AMQ_CONTENT_TYPE"));
    String amqpContentType = text(left.remove("JMS_AMQP_ContentType"));
    Map<String, Object> application = new HashMap<>();
    Map<String, Object> annotations = new HashMap<>();
    left.forEach(
        (name, value) -> {
          if (SPENT.matcher(name).matches()) return;
          if (name.startsWith(ANNOTATION_PREFIX))
            annotations.put(name.substring(ANNOTATION_PREFIX.length()), value);
          else (name.startsWith("mqtt.") ? annotations : application).put(name, value);
        });
    return new Envelope(
        nativeId != null ? nativeId : userId == null ? null : "ID:" + userId,
        correlationId instanceof byte[] ? correlationId : text(correlationId),
        replyTo == null ? null : JmsPrefixes.REPLY_TO.strip(replyTo),
        jmsType,
        amqpContentType != null ? amqpContentType : coreContentType,
        timestampMs,
        application,
        annotations,
        Payload.NONE);
  }

  /** Artemis has names of its own for what an MQTT 5 client sends along. */
  private static String usualName(String property) {
    return switch (property) {
      case "mqtt.content.type" -> "_AMQ_CONTENT_TYPE";
      case "mqtt.correlation.data" -> "JMSCorrelationID";
      default -> MQTT_USER_PROPERTY.matcher(property).replaceFirst("");
    };
  }

  private long number(String name) {
    Object value = properties.getOrDefault(name, 0L);
    return value instanceof Number number ? number.longValue() : Long.parseLong(value.toString());
  }

  private static @Nullable String text(@Nullable Object value) {
    return value == null ? null : value.toString();
  }

  private static Object value(String type, String text) throws IOException {
    return switch (type) {
      case "string", "simple-string" -> text;
      case "boolean" -> Boolean.valueOf(text);
      case "byte" -> Byte.valueOf(text);
      case "short" -> Short.valueOf(text);
      case "integer" -> Integer.valueOf(text);
      case "long" -> Long.valueOf(text);
      case "float" -> Float.valueOf(text);
      case "double" -> Double.valueOf(text);
      case "bytes" -> EncodedBody.decode(text);
      default -> throw new IOException("a property has the unknown type '" + type + "'");
    };
  }
}
