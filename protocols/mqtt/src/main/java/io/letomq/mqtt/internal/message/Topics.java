package io.letomq.mqtt.internal.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.core.message.Destination;
import io.letomq.core.message.RoutingType;
import io.letomq.core.settings.Wildcards;
import io.letomq.mqtt.internal.codec.Reason;
import io.letomq.mqtt.internal.codec.Violation;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** Maps topic names to addresses and back. Different topics never share an address. */
public final class Topics {
  /** The longest address or queue name that the broker takes. */
  static final int MAX_NAME_BYTES = 1000;

  private static final String QUEUE = "$queue/";
  private static final String TEMPORARY_QUEUE = "$temp-queue/";

  private Topics() {}

  /** Whether a client may publish to it. */
  public static boolean isName(String topic) {
    return !topic.isEmpty() && topic.indexOf('+') < 0 && topic.indexOf('#') < 0;
  }

  public static boolean isForQueue(String topic) {
    return topic.startsWith(QUEUE) || topic.startsWith(TEMPORARY_QUEUE);
  }

  /** A topic is a multicast address, except for those that let a client answer to a queue. */
  public static Destination destination(String topic, Wildcards wildcards) {
    if (topic.startsWith(QUEUE))
      return Destination.of(topic.substring(QUEUE.length()), RoutingType.ANYCAST);
    if (topic.startsWith(TEMPORARY_QUEUE)) {
      return new Destination(topic.substring(TEMPORARY_QUEUE.length()), RoutingType.ANYCAST, true);
    }
    return Destination.of(address(topic, wildcards), RoutingType.MULTICAST);
  }

  /** The topic that reaches a destination, or null if there is none. */
  static @Nullable String reaching(Destination destination, Wildcards wildcards) {
    String topic =
        destination.routingType() == RoutingType.MULTICAST
            ? ofAddress(destination.name(), wildcards)
            : (destination.temporary() ? TEMPORARY_QUEUE : QUEUE) + destination.name();
    return isName(topic) ? topic : null;
  }

  /**
   * Characters that a topic level cannot hold, which only other protocols send, are
   * percent-encoded.
   */
  public static String ofAddress(String address, Wildcards wildcards) {
    StringBuilder topic = new StringBuilder(address.length());
    boolean escaped = false;
    for (int i = 0; i < address.length(); i++) {
      char next = address.charAt(i);
      // A last backslash escapes nothing, and without it the topic could be empty.
      boolean escapes = next == '\\' && !escaped && i < address.length() - 1;
      if (next == wildcards.delimiter().charAt(0) && !escaped) topic.append('/');
      else if (next == '/' || next == '+' || next == '#')
        topic.append('%').append(HexFormat.of().withUpperCase().toHexDigits((byte) next));
      else if (!escapes) topic.append(next);
      escaped = escapes;
    }
    return topic.toString();
  }

  /** Makes the text one literal word of an address. */
  static String escape(String text, Wildcards wildcards) {
    StringBuilder word = new StringBuilder(text.length());
    for (int i = 0; i < text.length(); i++) appendLiterally(word, text.charAt(i), wildcards);
    return word.toString();
  }

  private static String address(String topic, Wildcards wildcards) {
    StringBuilder address = new StringBuilder(topic.length());
    for (int i = 0; i < topic.length(); i++) {
      if (topic.charAt(i) == '/') address.append(wildcards.delimiter());
      else appendLiterally(address, topic.charAt(i), wildcards);
    }
    return address.toString();
  }

  private static void appendLiterally(StringBuilder word, char next, Wildcards wildcards) {
    if (next == ':'
        || next == '\\'
        || next == wildcards.delimiter().charAt(0)
        || next == wildcards.any().charAt(0)
        || next == wildcards.one().charAt(0)) word.append('\\');
    word.append(next);
  }

  /** Refuses a name that is too long for the broker, with that reason. */
  public static void checkLength(String name, Reason otherwise) {
    if (name.length() > MAX_NAME_BYTES / 3 && name.getBytes(UTF_8).length > MAX_NAME_BYTES) {
      throw new Violation(
          otherwise,
          "the topic needs a name of more than " + MAX_NAME_BYTES + " bytes; shorten it");
    }
  }
}
