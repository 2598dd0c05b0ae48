package io.letomq.core.message;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Changes to a message that has no large body.
 *
 * @param properties those to add or replace, with the values of an {@link Envelope}
 * @param removed the names of properties
 * @param body text in place of text, or bytes in place of bytes; null keeps the body
 */
public record MessageEdit(
    Map<String, Object> properties, Set<String> removed, @Nullable Body body) {

  /** Whether the property of that name is replaced or removed. */
  public boolean touches(String name) {
    return properties.containsKey(name) || removed.contains(name);
  }

  /** The new body, with text as UTF-8, or null if the body stays. */
  public byte @Nullable [] bodyBytes() {
    if (body instanceof Body.Text text) return requireNonNullElse(text.text(), "").getBytes(UTF_8);
    return body instanceof Body.Bytes bytes ? bytes.bytes() : null;
  }

  /** The edited message, under the same id. */
  public Message applyTo(Message message) {
    // A note, such as an interceptor's, would hide the property of its name.
    Map<String, Object> notes = new HashMap<>(message.header().notes());
    notes.keySet().removeIf(this::touches);
    return message
        .format()
        .edited(message, this)
        .withHeader(message.header().withNotes(Map.copyOf(notes)))
        .withIdentity(message.id(), message.enqueuedAtMs());
  }

  Message inNeutralFormat(Message message) {
    Envelope old = message.envelope();
    Map<String, Object> all = new LinkedHashMap<>(old.properties());
    all.keySet().removeAll(removed);
    all.putAll(properties);
    return NeutralFormat.message(
        message.header(),
        new Envelope(
            old.messageId(),
            old.correlationId(),
            old.replyTo(),
            old.type(),
            old.contentType(),
            old.timestampMs(),
            all,
            old.annotations(),
            Payload.NONE),
        body != null ? body : message.body());
  }
}
