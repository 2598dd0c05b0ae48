package io.letomq.cli.internal.config;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** Finds the word that someone probably meant. */
final class Spelling {
  private Spelling() {}

  static String nearest(String typed, List<String> known) {
    String folded = typed.toLowerCase(Locale.ROOT);
    return known.stream()
        .min(Comparator.comparingInt(word -> edits(folded, word.toLowerCase(Locale.ROOT))))
        .orElseThrow();
  }

  /** Insertions and deletions only, so that a word is near to a longer one that contains it. */
  private static int edits(String from, String to) {
    int[] previous = IntStream.rangeClosed(0, to.length()).toArray();
    for (int i = 0; i < from.length(); i++) {
      int[] current = new int[previous.length];
      current[0] = i + 1;
      for (int j = 0; j < to.length(); j++) {
        current[j + 1] =
            from.charAt(i) == to.charAt(j)
                ? previous[j]
                : 1 + Math.min(current[j], previous[j + 1]);
      }
      previous = current;
    }
    return previous[to.length()];
  }
}
