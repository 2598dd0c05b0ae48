package io.letomq.cli.internal.client;

import io.letomq.cli.internal.logging.Logging;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.qpid.protonj2.client.Message;
import org.apache.qpid.protonj2.client.exceptions.ClientException;
import org.jspecify.annotations.Nullable;

/** A message's headers and properties as text: one on each line, and then an empty line. */
final class HeaderLines {
  private HeaderLines() {}

  static String of(Message<?> message) throws ClientException {
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    fields.put("message-id", message.messageId());
    fields.put("correlation-id", message.correlationId());
    fields.put("subject", message.subject());
    fields.put("reply-to", message.replyTo());
    fields.put("content-type", message.contentType());
    fields.put("group-id", message.groupId());
    fields.put("created", time(message.creationTime()));
    fields.put("expires", time(message.absoluteExpiryTime()));
    fields.put("durable", message.durable());
    fields.put("priority", message.priority());
    fields.put("failed-deliveries", message.deliveryCount());
    message.forEachAnnotation((name, value) -> fields.put("annotation " + name, literal(value)));
    message.forEachProperty((name, value) -> fields.put("property " + name, literal(value)));
    StringBuilder lines = new StringBuilder();
    fields.forEach(
        (name, value) -> {
          if (value != null) lines.append(Logging.oneLine(name + ": " + value)).append('\n');
        });
    return lines.append('\n').toString();
  }

  private static @Nullable Instant time(long epochMs) {
    return epochMs == 0 ? null : Instant.ofEpochMilli(epochMs);
  }

  /** As a selector writes it, so that the text '5' and the number 5 look different. */
  private static String literal(@Nullable Object value) {
    return value instanceof String text
        ? "'" + text.replace("'", "''") + "'"
        : String.valueOf(value);
  }
}
