package io.letomq.openwire.internal.message;

import io.letomq.core.message.Header;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.BrokerException.Reason;
import java.util.Map;

/**
 * When a message is to be delivered, by ActiveMQ's scheduling properties. Each repetition is a
 * message of its own.
 *
 * @param delayMs from now to the first delivery
 * @param repeats how many deliveries follow the first
 */
record Schedule(long delayMs, long periodMs, int repeats) {
  static final int MAX_REPEATS = 1000;

  private static final Schedule AT_ONCE = new Schedule(0, 0, 0);
  private static final long MAX_MS = Long.MAX_VALUE / 4 / MAX_REPEATS;
  private static final String DELAY = "AMQ_SCHEDULED_DELAY";
  private static final String PERIOD = "AMQ_SCHEDULED_PERIOD";
  private static final String REPEAT = "AMQ_SCHEDULED_REPEAT";
  private static final String CRON = "AMQ_SCHEDULED_CRON";
  private static final String TIME = "AMQ_SCHEDULED_TIME";
  private static final String ARTEMIS_TIME = "_AMQ_SCHED_DELIVERY";

  /** Takes the properties away, so that a consumer who forwards the message does not repeat it. */
  static Schedule takeFrom(Map<String, Object> properties, long nowMs) {
    if (properties.isEmpty()) return AT_ONCE;
    Object cron = properties.remove(CRON);
    long atMs = Math.max(take(properties, TIME), take(properties, ARTEMIS_TIME));
    long delayMs = Math.max(take(properties, DELAY), Math.max(atMs, nowMs) - nowMs);
    long periodMs = take(properties, PERIOD);
    long repeats = take(properties, REPEAT);
    if ((cron != null && !cron.equals("")) || repeats < 0 || repeats > MAX_REPEATS)
      throw new BrokerException(
          Reason.INVALID_ARGUMENT,
          "A message is repeated at most %d times, and never by %s. Give %s a number up to that, or send from a scheduler."
              .formatted(MAX_REPEATS, CRON, REPEAT));
    return new Schedule(bounded(delayMs), bounded(periodMs), (int) repeats);
  }

  /** The time to live runs from each delivery's own time. */
  Header apply(Header header, int repetition, long nowMs) {
    long afterMs = delayMs + repetition * periodMs;
    if (afterMs == 0) return header;
    long expiresAtMs = header.expiresAtMs();
    return header
        .withDeliverAtMs(nowMs + afterMs)
        .withExpiresAtMs(expiresAtMs == 0 ? 0 : expiresAtMs + afterMs);
  }

  private static long bounded(long ms) {
    return Math.max(0, Math.min(MAX_MS, ms));
  }

  private static long take(Map<String, Object> properties, String name) {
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
