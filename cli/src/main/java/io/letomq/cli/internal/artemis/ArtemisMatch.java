package io.letomq.cli.internal.artemis;

import java.util.Comparator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The match of a security or address setting, as Artemis reads it.
 *
 * @param written its spelling, whose length decides between matches with a #
 */
record ArtemisMatch(String written, WordPattern pattern) {
  /** Of two that match an address, Artemis prefers the first. */
  static final Comparator<ArtemisMatch> PREFERRED_FIRST =
      Comparator.<ArtemisMatch, Boolean>comparing(match -> match.pattern.open())
          .thenComparingInt(match -> match.pattern.open() ? -match.written.length() : 0)
          .thenComparing(match -> match.pattern.open() ? "" : match.starPositions());

  private static final Pattern WILDCARD = Pattern.compile("(?<!\\\\)[*#]");

  /** Artemis makes a regular expression of a match with a wildcard, and does not quote these. */
  private static final Pattern REGEX_SYNTAX = Pattern.compile("[+?|^(){}\\[\\]]|\\\\(?!\\.)");

  static boolean hasWildcard(String text) {
    return WILDCARD.matcher(text).find();
  }

  /**
   * @throws IllegalArgumentException with the remedy, if Leto cannot match the same addresses
   */
  static ArtemisMatch of(String written) {
    if (!hasWildcard(written)) return new ArtemisMatch(written, WordPattern.of(written));
    int any = written.indexOf(WordPattern.ANY);
    if (any >= 0 && any < written.length() - 1)
      throw new IllegalArgumentException(
          "Artemis takes # only at the end of a match, and does not start with this one. Correct it.");
    if (REGEX_SYNTAX.matcher(written).find())
      throw new IllegalArgumentException(
          "Artemis reads this match as a regular expression. Write a setting for each address that it is meant for.");
    // To Artemis, payroll# is payroll.#.
    WordPattern pattern = WordPattern.of(written.replaceFirst("(?<=[^.])#$", ".#"));
    if (pattern.words().stream().anyMatch(word -> word.length() > 1 && hasWildcard(word)))
      throw new IllegalArgumentException(
          "Leto's * stands for a whole word, and not for part of one. Write a setting for each word that it is meant for.");
    return new ArtemisMatch(written, pattern);
  }

  private String starPositions() {
    return pattern.words().stream()
        .map(word -> word.equals(WordPattern.ONE) ? "1" : "0")
        .collect(Collectors.joining());
  }
}
