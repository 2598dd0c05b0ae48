package io.letomq.console;

import static java.util.Objects.requireNonNullElse;

import io.letomq.core.message.Body;
import io.letomq.core.message.Destination;
import io.letomq.core.message.Envelope;
import io.letomq.core.message.Header;
import io.letomq.core.message.MalformedMessageException;
import io.letomq.core.message.Message;
import io.letomq.core.message.MessageEdit;
import io.letomq.core.message.NeutralFormat;
import io.letomq.core.message.Payload;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The requests that carry a message, or changes to one. */
final class MessageForms {
  private static final long MAX_DELAY_MS = TimeUnit.DAYS.toMillis(36_500);

  private MessageForms() {}

  record NewMessage(
      @Nullable String text,
      byte @Nullable [] base64,
      @Nullable Map<String, Object> properties,
      @Nullable Map<String, PropertyType> propertyTypes,
      @Nullable Boolean durable,
      @Nullable Integer priority,
      long delayMs,
      @Nullable String contentType,
      @Nullable String correlationId) {
    Message to(String address) {
      if (delayMs < 0 || delayMs > MAX_DELAY_MS)
        throw new HttpError(400, "A delay must be between 0 and 100 years.");
      long nowMs = System.currentTimeMillis();
      Header header =
          Header.of(Destination.of(address, null), requireNonNullElse(durable, true))
              .withPriority(requireNonNullElse(priority, Header.DEFAULT_PRIORITY))
              .withDeliverAtMs(delayMs == 0 ? 0 : nowMs + delayMs);
      Envelope envelope =
          new Envelope(
              "ID:" + UUID.randomUUID(),
              correlationId,
              null,
              null,
              contentType,
              nowMs,
              PropertyType.read(properties, propertyTypes),
              Map.of(),
              Payload.NONE);
      return NeutralFormat.message(
          header, envelope, requireNonNullElse(body(text, base64), new Body.Text("")));
    }
  }

  record Resend(
      @Nullable String text,
      byte @Nullable [] base64,
      @Nullable Map<String, Object> properties,
      @Nullable Map<String, PropertyType> propertyTypes,
      @Nullable List<String> remove,
      @Nullable String to) {
    MessageEdit edit() {
      Map<String, Object> changed = PropertyType.read(properties, propertyTypes);
      Set<String> removed = Set.copyOf(Forms.whole(requireNonNullElse(remove, List.of())));
      // They say where it goes back to, and who sent it.
      if (Stream.concat(changed.keySet().stream(), removed.stream())
          .anyMatch(name -> name.startsWith("_AMQ_") || name.startsWith("_LETO_")))
        throw new HttpError(
            400, "Properties that begin with _AMQ_ or _LETO_ are the broker's. Leave them out.");
      return new MessageEdit(changed, removed, body(text, base64));
    }
  }

  static Message edited(Message message, MessageEdit edit) {
    if (message.largeBody() != null)
      throw new HttpError(413, "A message of over 1 MiB cannot be edited. Retry or move it.");
    Body body = edit.body();
    try {
      if (body != null && body.getClass() != message.body().getClass())
        throw new HttpError(
            400, "Only 'text' can replace a text, and only 'base64' bytes. Other bodies stay.");
      return edit.applyTo(message);
    } catch (MalformedMessageException unreadable) {
      throw new HttpError(
          409,
          "The message cannot be edited: %s. Retry or move it.".formatted(unreadable.getMessage()));
    }
  }

  private static @Nullable Body body(@Nullable String text, byte @Nullable [] base64) {
    if (text != null && base64 != null)
      throw new HttpError(400, "A message has 'text' or 'base64', not both.");
    if (base64 != null) return new Body.Bytes(base64);
    return text == null ? null : new Body.Text(text);
  }
}
