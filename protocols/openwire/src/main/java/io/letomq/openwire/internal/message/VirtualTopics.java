package io.letomq.openwire.internal.message;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Which queue names stand for a subscription of a topic, as {@code Consumer.A.VirtualTopic.Orders}
 * does for {@code VirtualTopic.Orders}.
 */
public record VirtualTopics(List<Rule> rules) {
  /**
   * One form of name.
   *
   * @param words of a pattern, in which {@code *} is one word and a last {@code >} is the rest
   * @param consumerWords how many words come before the topic's name
   * @param selectorAware the first consumer's selector becomes the subscription's filter
   */
  public record Rule(List<String> words, int consumerWords, boolean selectorAware) {}

  /** The topic that a queue's name stands for. */
  public record Match(String topic, boolean selectorAware) {}

  /** Reads rules such as {@code Consumer.*.>;2;selectorAware=true}, with commas between them. */
  public static VirtualTopics parse(String text) {
    Pattern form = Pattern.compile("([^;]+);([1-9]\\d?)(?:;selectorAware=(true|false))?");
    List<Rule> rules = new ArrayList<>();
    for (String part : text.split(",", -1)) {
      if (part.isBlank()) continue;
      Matcher rule = form.matcher(part.strip());
      if (!rule.matches())
        throw new IllegalArgumentException(
            "expected a pattern and the number of words before the topic, as in Consumer.*.>;2");
      rules.add(
          new Rule(
              words(rule.group(1)),
              Integer.parseInt(rule.group(2)),
              Boolean.parseBoolean(rule.group(3))));
    }
    return new VirtualTopics(List.copyOf(rules));
  }

  public @Nullable Match match(String queue) {
    List<String> words = words(queue);
    for (Rule rule : rules) {
      if (words.size() > rule.consumerWords() && matches(rule.words(), words)) {
        String topic = String.join(".", words.subList(rule.consumerWords(), words.size()));
        return new Match(topic, rule.selectorAware());
      }
    }
    return null;
  }

  private static boolean matches(List<String> pattern, List<String> words) {
    for (int i = 0; i < Math.min(pattern.size(), words.size()); i++) {
      if (pattern.get(i).equals(">")) return true;
      if (!pattern.get(i).equals("*") && !pattern.get(i).equals(words.get(i))) return false;
    }
    return pattern.size() == words.size();
  }

  private static List<String> words(String name) {
    return List.of(name.split("\\.", -1));
  }
}
