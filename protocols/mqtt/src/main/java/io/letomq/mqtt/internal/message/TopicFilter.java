package io.letomq.mqtt.internal.message;

import io.letomq.core.settings.Wildcards;
import io.letomq.mqtt.internal.codec.Reason;
import io.letomq.mqtt.internal.codec.Violation;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A valid topic filter.
 *
 * @param shareName of {@code $share/name/filter}; null for a subscription of one client's own
 */
public record TopicFilter(@Nullable String shareName, List<String> levels) {
  private static final String SHARE = "$share/";

  /**
   * Reads a filter as a client gives it.
   *
   * @throws Violation if it is not one
   */
  public static TopicFilter parse(String text) {
    String shareName = null;
    String filter = text;
    if (text.startsWith(SHARE)) {
      int end = text.indexOf('/', SHARE.length());
      shareName = end < 0 ? "" : text.substring(SHARE.length(), end);
      if (!Topics.isName(shareName))
        throw invalid("a shared subscription is $share/name/filter, with no wildcard in the name");
      filter = text.substring(end + 1);
    }
    if (filter.isEmpty()) throw invalid("a topic filter cannot be empty");
    List<String> levels = List.of(filter.split("/", -1));
    for (int i = 0; i < levels.size(); i++) {
      String level = levels.get(i);
      boolean valid =
          level.isEmpty()
              || Topics.isName(level)
              || level.equals("+")
              || (level.equals("#") && i == levels.size() - 1);
      if (!valid)
        throw invalid("+ must be a whole level of a topic filter, and # the whole of its last");
    }
    return new TopicFilter(shareName, levels);
  }

  private static Violation invalid(String text) {
    return new Violation(Reason.TOPIC_FILTER_INVALID, text);
  }

  public boolean isShared() {
    return shareName != null;
  }

  public boolean hasWildcards() {
    return levels.stream().anyMatch(TopicFilter::isWildcard);
  }

  public String address(Wildcards wildcards) {
    return levels.stream()
        .map(
            level ->
                switch (level) {
                  case "+" -> wildcards.one();
                  case "#" -> wildcards.any();
                  default -> Topics.escape(level, wildcards);
                })
        .collect(Collectors.joining(wildcards.delimiter()));
  }

  /**
   * The name of its queue. The prefixes keep a client from naming, and so replacing or deleting, a
   * queue that is not an MQTT subscription.
   *
   * @throws Violation if the name is too long
   */
  public String queueName(String clientId) {
    Wildcards usual = Wildcards.DEFAULT;
    String owner =
        shareName == null
            ? "mqtt:" + Topics.escape(clientId, usual)
            : "mqtt-share:" + Topics.escape(shareName, usual);
    String name = owner + "." + address(usual);
    Topics.checkLength(name, Reason.TOPIC_FILTER_INVALID);
    return name;
  }

  /** The levels before the first wildcard, each followed by a slash. */
  public String literalPrefix() {
    return levels.stream()
        .takeWhile(level -> !isWildcard(level))
        .map(level -> level + "/")
        .collect(Collectors.joining());
  }

  /** For retained messages, which are not routed. */
  public boolean matches(String topic) {
    if (topic.startsWith("$") && isWildcard(levels.get(0))) return false;
    String[] actual = topic.split("/", -1);
    for (int i = 0; i < levels.size(); i++) {
      String level = levels.get(i);
      if (level.equals("#")) return true;
      if (i == actual.length || !(level.equals("+") || level.equals(actual[i]))) return false;
    }
    return actual.length == levels.size();
  }

  public static boolean isWildcard(String level) {
    return level.equals("+") || level.equals("#");
  }
}
