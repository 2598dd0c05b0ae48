package io.letomq.mqtt.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;
import java.util.function.IntPredicate;

/**
 * Percent-encodes the characters for which MQTT lets a client close the connection: control
 * characters and non-characters. It would be sent the same message again at every reconnect.
 */
final class SafeText {
  private static final HexFormat PERCENT = HexFormat.of().withUpperCase().withPrefix("%");

  /** Paho's Python client refuses it in a property, though not in a topic. */
  private static final int BYTE_ORDER_MARK = 0xFEFF;

  private SafeText() {}

  static String ofTopic(String topic) {
    return encode(topic, SafeText::isUnsafe);
  }

  static String ofProperty(String text) {
    return encode(text, codePoint -> isUnsafe(codePoint) || codePoint == BYTE_ORDER_MARK);
  }

  private static boolean isUnsafe(int codePoint) {
    return Character.isISOControl(codePoint)
        || (codePoint >= 0xFDD0 && codePoint <= 0xFDEF)
        || (codePoint & 0xFFFE) == 0xFFFE;
  }

  private static String encode(String text, IntPredicate unsafe) {
    StringBuilder safe = null;
    int copied = 0;
    for (int at = 0, next; at < text.length(); at = next) {
      int codePoint = text.codePointAt(at);
      next = at + Character.charCount(codePoint);
      if (!unsafe.test(codePoint)) continue;
      if (safe == null) safe = new StringBuilder();
      PERCENT.formatHex(safe.append(text, copied, at), text.substring(at, next).getBytes(UTF_8));
      copied = next;
    }
    return safe == null ? text : safe.append(text, copied, text.length()).toString();
  }
}
