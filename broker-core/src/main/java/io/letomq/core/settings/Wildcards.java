package io.letomq.core.settings;

import io.letomq.core.session.Broker;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;

/**
 * How addresses split into words, and which words are wildcards: the keys under {@code
 * wildcard-addresses}. Each is one character.
 *
 * @param any stands for any number of words
 * @param one stands for one word
 */
public record Wildcards(String delimiter, String any, String one) {
  public static final Setting<String> DELIMITER =
      Setting.of("delimiter", ".", "What stands between the words of an address.", Wildcards::sign);
  public static final Setting<String> ANY_WORDS =
      Setting.of("any-words", "#", "The wildcard for any number of words.", Wildcards::sign);
  public static final Setting<String> SINGLE_WORD =
      Setting.of("single-word", "*", "The wildcard for one word.", Wildcards::sign);

  public static final Wildcards DEFAULT = of(Settings.NONE);

  public Wildcards {
    if (delimiter.equals(any) || delimiter.equals(one) || any.equals(one))
      throw new IllegalArgumentException(
          "delimiter, any-words and single-word must be three different characters");
  }

  public static Wildcards of(Settings settings) {
    return new Wildcards(
        settings.get(DELIMITER), settings.get(ANY_WORDS), settings.get(SINGLE_WORD));
  }

  /** The reverse of {@link #signs}. */
  public static Wildcards ofSigns(String signs) {
    return new Wildcards(signs.substring(0, 1), signs.substring(1, 2), signs.substring(2));
  }

  /** The three characters, as they are stored. */
  public String signs() {
    return delimiter + any + one;
  }

  /** Splits at each delimiter that no backslash escapes. The escapes stay in the words. */
  public List<String> words(String name) {
    List<String> words = new ArrayList<>();
    int start = 0;
    for (int at = 0; at < name.length(); at++) {
      if (name.charAt(at) == '\\') at++;
      else if (name.charAt(at) == delimiter.charAt(0)) {
        words.add(name.substring(start, at));
        start = at + 1;
      }
    }
    words.add(name.substring(start));
    return words;
  }

  public boolean isWild(String word) {
    return word.equals(one) || word.equals(any);
  }

  public boolean isPattern(String name) {
    return (name.contains(one) || name.contains(any))
        && words(name).stream().anyMatch(this::isWild);
  }

  /** Whether it has a wildcard's character that no backslash escapes, even within a word. */
  public boolean hasSign(String text) {
    for (int at = 0; at < text.length(); at++) {
      if (text.charAt(at) == '\\') at++;
      else if (text.startsWith(one, at) || text.startsWith(any, at)) return true;
    }
    return false;
  }

  /** Puts the closer of two patterns that match the same name last. */
  public Comparator<String> closestLast() {
    return Comparator.<String, Boolean>comparing(pattern -> !words(pattern).contains(any))
        .thenComparingLong(pattern -> words(pattern).stream().filter(word -> !isWild(word)).count())
        .thenComparing(this::shape);
  }

  /**
   * As in MQTT, a subscription to everything leaves out the names that start with $, and the
   * broker's notifications.
   */
  public boolean mayHear(String pattern, String address) {
    if (address.equals(Broker.NOTIFICATION_ADDRESS)) return !isWild(words(pattern).get(0));
    return !address.startsWith("$") || pattern.startsWith("$");
  }

  /** Whether some name matches both patterns. */
  public boolean overlap(String first, String second) {
    List<String> left = words(first);
    List<String> right = words(second);
    // meets[i][j]: some words match both the rest of left from i and the rest of right from j.
    boolean[][] meets = new boolean[left.size() + 1][right.size() + 1];
    for (int i = left.size(); i >= 0; i--) {
      for (int j = right.size(); j >= 0; j--) {
        boolean leftGoesOn = i < left.size();
        boolean rightGoesOn = j < right.size();
        if ((leftGoesOn && left.get(i).equals(any)) || (rightGoesOn && right.get(j).equals(any))) {
          meets[i][j] = (leftGoesOn && meets[i + 1][j]) || (rightGoesOn && meets[i][j + 1]);
        } else if (leftGoesOn && rightGoesOn) {
          meets[i][j] =
              meets[i + 1][j + 1]
                  && (isWild(left.get(i))
                      || isWild(right.get(j))
                      || left.get(i).equals(right.get(j)));
        } else {
          meets[i][j] = !leftGoesOn && !rightGoesOn;
        }
      }
    }
    return meets[0][0];
  }

  /** Sorts a pattern whose earlier words are more exact after one whose are less. */
  private String shape(String pattern) {
    return words(pattern).stream()
        .map(word -> word.equals(any) ? "0" : word.equals(one) ? "1" : "2")
        .collect(Collectors.joining());
  }

  /** The others escape, qualify a queue, or mark the broker's own names. */
  private static String sign(String text) {
    if (text.matches("[\\p{Punct}&&[^\\\\:$]]")) return text;
    throw new IllegalArgumentException("expected one punctuation mark other than \\, : and $");
  }
}
