package io.letomq.cli.internal.artemis;

/** Numbers that mean one thing in Artemis and another in Leto. */
final class Values {
  private static final String NONE = "-1";
  private static final String MQTTS_MOST = "65535";

  private Values() {}

  /** What to write under Leto's key, to mean what this text does in Artemis. */
  static String inLeto(String key, String text) {
    if (!text.matches("[-+]?\\d{1,18}")) return text;
    long number = Long.parseLong(text);
    return switch (key) {
      case "max-delivery-attempts", "global-max-size", "critical-analyzer-check-period" ->
          number <= 0 ? NONE : text;
      case "handshake-timeout" -> number <= 0 ? NONE : text + "s";
      case "expiry-delay", "max-size-bytes", "max-size-messages", "redistribution-delay" ->
          number < 0 ? NONE : text;
      // Artemis caps the delay at max-redelivery-delay, whatever its sign.
      case "redelivery-delay", "max-redelivery-delay", "amqp-idle-timeout" ->
          number < 0 ? "0" : text;
      case "mqtt-receive-maximum", "mqtt-max-in-flight", "mqtt-topic-alias-maximum" ->
          number < 0 ? MQTTS_MOST : text;
      default -> text;
    };
  }
}
