package io.letomq.openwire.internal.message;

import io.letomq.core.message.Header;
import io.letomq.core.message.Notes;
import io.letomq.core.message.Recurrence;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.BrokerException.Reason;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * When a message is to be delivered, by ActiveMQ's scheduling properties.
 *
 * @param delayMs to the first delivery, from now or from each time of the cron line
 * @param repeats how many deliveries follow the first
 */
record Schedule(String cron, long delayMs, long periodMs, int repeats) {
  private static final Schedule AT_ONCE = new Schedule("", 0, 0, 0);

  /** Thousands of years, and small enough to add up. */
  private static final long MAX_MS = 1L << 47;

  private static final String TIME = "AMQ_SCHEDULED_TIME";
  private static final String ARTEMIS_TIME = "_AMQ_SCHED_DELIVERY";

  /** Takes the properties away, so that a consumer who forwards the message does not repeat it. */
  static Schedule takeFrom(Map<String, Object> properties, long nowMs) {
    if (properties.isEmpty()) return AT_ONCE;
    String cron = Objects.toString(properties.remove(Recurrence.CRON), "").strip();
    long atMs = Math.max(take(properties, TIME), take(properties, ARTEMIS_TIME));
    long delayMs = Math.max(take(properties, Recurrence.DELAY), Math.max(atMs, nowMs) - nowMs);
    long periodMs = take(properties, Recurrence.PERIOD);
    long repeats = take(properties, Recurrence.REPEAT);
    return new Schedule(
        cron,
        bounded(delayMs),
        bounded(periodMs),
        (int) Math.max(Recurrence.ENDLESS, Math.min(Integer.MAX_VALUE, repeats)));
  }

  /** The time to live runs from each delivery's own time. */
  Header apply(Header header, @Nullable String messageId, long nowMs) {
    boolean once = cron.isEmpty() && repeats == 0;
    if (once && delayMs == 0) return header;
    String jobId = messageId != null ? messageId : UUID.randomUUID().toString();
    Header named = header.plusNotes(Map.of(Notes.SCHEDULED_JOB_ID, jobId));
    long expiresAtMs = header.expiresAtMs();
    if (once)
      return named
          .withDeliverAtMs(nowMs + delayMs)
          .withExpiresAtMs(expiresAtMs == 0 ? 0 : expiresAtMs + delayMs);
    try {
      return Recurrence.schedule(named, cron, delayMs, periodMs, repeats, nowMs);
    } catch (IllegalArgumentException refused) {
      throw new BrokerException(Reason.INVALID_ARGUMENT, String.valueOf(refused.getMessage()));
    }
  }

  private static long bounded(long ms) {
    return Math.max(0, Math.min(MAX_MS, ms));
  }

  /** A number that may be written as a text, or 0. */
  static long take(Map<String, Object> properties, String name) {
    Object value = properties.remove(name);
    if (value == null) return 0;
    try {
      return value instanceof Number number ? number.longValue() : Long.parseLong(value.toString());
    } catch (NumberFormatException notANumber) {
      throw new BrokerException(
          Reason.INVALID_ARGUMENT, "The property %s must be a whole number.".formatted(name));
    }
  }
}
