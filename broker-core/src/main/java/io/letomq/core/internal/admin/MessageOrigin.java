package io.letomq.core.internal.admin;

import static java.util.Objects.requireNonNullElse;

import io.letomq.core.internal.routing.Diverts;
import io.letomq.core.management.DeadLetters;
import io.letomq.core.message.Notes;
import io.letomq.core.selector.MessageFields;
import org.jspecify.annotations.Nullable;

/** Where a dead or expired message says that it came from, and why it left. */
record MessageOrigin(
    @Nullable String address, @Nullable String queue, @Nullable String reason, boolean expired) {

  static MessageOrigin of(MessageFields message) {
    return new MessageOrigin(
        text(message, Notes.ORIG_ADDRESS),
        text(message, Notes.ORIG_QUEUE),
        text(message, Notes.DEAD_LETTER_REASON),
        message.property(Notes.ACTUAL_EXPIRY) != null);
  }

  /** Whether it was given up on, and not just moved or diverted. */
  boolean isRetired() {
    return reason != null || expired;
  }

  /** The divert whose transformer failed on it, if that is why it died. */
  @Nullable String failedDivert() {
    String divert = reason == null ? null : Diverts.namedIn(reason);
    // A consumer chooses its own reason, but not its queue.
    return queue == null || queue.equals(divert) ? divert : null;
  }

  String whyHomeless() {
    return address == null
        ? "A message names no origin. Move it instead."
        : "The origin '%s' is gone, is a divert, or takes no such message. Create its queue again, or move the message."
            .formatted(requireNonNullElse(queue, address));
  }

  DeadLetters.Group group(long count) {
    String filter =
        String.join(
            " AND ",
            is(Notes.ORIG_ADDRESS, address),
            is(Notes.ORIG_QUEUE, queue),
            is(Notes.DEAD_LETTER_REASON, reason),
            Notes.ACTUAL_EXPIRY + (expired ? " IS NOT NULL" : " IS NULL"));
    return new DeadLetters.Group(
        requireNonNullElse(address, ""),
        requireNonNullElse(queue, ""),
        requireNonNullElse(reason, expired ? "expired" : ""),
        count,
        filter);
  }

  private static String is(String property, @Nullable String value) {
    return property + (value == null ? " IS NULL" : " = '" + value.replace("'", "''") + "'");
  }

  private static @Nullable String text(MessageFields message, String property) {
    return message.property(property) instanceof String text ? text : null;
  }
}
