package io.letomq.core.internal.rules;

import io.letomq.core.session.Broker;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;

/** Patterns of words, in which {@code *} is one word and {@code #} any number. */
public final class Wildcards {
  static final String ONE = "*";
  static final String ANY = "#";

  /** Puts the closer of two patterns that match the same name last. */
  public static final Comparator<String> CLOSEST_LAST =
      Comparator.<String, Boolean>comparing(pattern -> !Names.words(pattern).contains(ANY))
          .thenComparingLong(
              pattern -> Names.words(pattern).stream().filter(word -> !isWild(word)).count())
          .thenComparing(Wildcards::shape);

  private Wildcards() {}

  /**
   * As in MQTT, a subscription to everything leaves out the names that start with $, and the
   * broker's notifications.
   */
  public static boolean mayHear(String pattern, String address) {
    if (address.equals(Broker.NOTIFICATION_ADDRESS)) return !isWild(Names.words(pattern).get(0));
    return !address.startsWith("$") || pattern.startsWith("$");
  }

  public static boolean isPattern(String name) {
    return (name.contains(ONE) || name.contains(ANY))
        && Names.words(name).stream().anyMatch(Wildcards::isWild);
  }

  /** Whether some name matches both patterns. */
  public static boolean overlap(String first, String second) {
    List<String> left = Names.words(first);
    List<String> right = Names.words(second);
    // meets[i][j]: some words match both the rest of left from i and the rest of right from j.
    boolean[][] meets = new boolean[left.size() + 1][right.size() + 1];
    for (int i = left.size(); i >= 0; i--) {
      for (int j = right.size(); j >= 0; j--) {
        boolean leftGoesOn = i < left.size();
        boolean rightGoesOn = j < right.size();
        if ((leftGoesOn && left.get(i).equals(ANY)) || (rightGoesOn && right.get(j).equals(ANY))) {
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

  static boolean isWild(String word) {
    return word.equals(ONE) || word.equals(ANY);
  }

  /** Sorts a pattern whose earlier words are more exact after one whose are less. */
  private static String shape(String pattern) {
    return Names.words(pattern).stream()
        .map(word -> word.equals(ANY) ? "0" : word.equals(ONE) ? "1" : "2")
        .collect(Collectors.joining());
  }
}
