package io.letomq.cli.internal.artemis;

import java.util.Map;

/** Numbers that mean one thing in Artemis and another in Leto. */
final class Values {
  /** Any number up to {@code most} has the meaning of Leto's {@code replacement}. */
  private record Floor(long most, String replacement) {}

  private static final Floor NONE_FROM_ZERO = new Floor(0, "-1");
  private static final Floor NONE_IF_NEGATIVE = new Floor(-1, "-1");
  private static final Floor ZERO_IF_NEGATIVE = new Floor(-1, "0");
  private static final Floor MQTTS_MOST_IF_NEGATIVE = new Floor(-1, "65535");

  private static final Map<String, Floor> FLOORS =
      Map.ofEntries(
          Map.entry("max-delivery-attempts", NONE_FROM_ZERO),
          Map.entry("global-max-size", NONE_FROM_ZERO),
          Map.entry("critical-analyzer-check-period", NONE_FROM_ZERO),
          Map.entry("handshake-timeout", NONE_FROM_ZERO),
          Map.entry("expiry-delay", NONE_IF_NEGATIVE),
          Map.entry("max-size-bytes", NONE_IF_NEGATIVE),
          Map.entry("max-size-messages", NONE_IF_NEGATIVE),
          Map.entry("redistribution-delay", NONE_IF_NEGATIVE),
          Map.entry("redelivery-delay", ZERO_IF_NEGATIVE),
          // Artemis caps the delay at it, whatever its sign.
          Map.entry("max-redelivery-delay", ZERO_IF_NEGATIVE),
          Map.entry("amqp-idle-timeout", ZERO_IF_NEGATIVE),
          Map.entry("mqtt-receive-maximum", MQTTS_MOST_IF_NEGATIVE),
          Map.entry("mqtt-max-in-flight", MQTTS_MOST_IF_NEGATIVE),
          Map.entry("mqtt-topic-alias-maximum", MQTTS_MOST_IF_NEGATIVE));

  private Values() {}

  /** What to write under Leto's key, to mean what this text does in Artemis. */
  static String inLeto(String key, String text) {
    Floor floor = FLOORS.get(key);
    if (floor == null || !text.matches("[-+]?\\d{1,18}")) return text;
    if (Long.parseLong(text) <= floor.most()) return floor.replacement();
    return key.equals("handshake-timeout") ? text + "s" : text;
  }
}
