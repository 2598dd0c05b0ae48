package io.letomq.cli.internal.artemis;

import io.letomq.core.settings.Wildcards;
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

  /** Artemis makes a regular expression of a match with a wildcard, and does not quote these. */
  private static final Pattern REGEX_SYNTAX = Pattern.compile("[+?|^(){}\\[\\]]|\\\\(?!\\.)");

  /**
   * @throws IllegalArgumentException with the remedy, if Leto cannot match the same addresses
   */
  static ArtemisMatch of(String written, Wildcards wildcards) {
    if (!wildcards.hasSign(written))
      return new ArtemisMatch(written, WordPattern.of(written, wildcards));
    int any = written.indexOf(wildcards.any());
    if (any >= 0 && any < written.length() - 1)
      throw new IllegalArgumentException(
          "Artemis takes # only at the end of a match, and does not start with this one. Correct it.");
    String unsigned = written.replace(wildcards.one(), "").replace(wildcards.any(), "");
    if (REGEX_SYNTAX.matcher(unsigned.replace(wildcards.delimiter(), ".")).find())
      throw new IllegalArgumentException(
          "Artemis reads this match as a regular expression. Write a setting for each address that it is meant for.");
    // To Artemis, payroll# is payroll.#.
    boolean joined = any > 0 && !written.startsWith(wildcards.delimiter(), any - 1);
    WordPattern pattern =
        WordPattern.of(
            joined ? written.substring(0, any) + wildcards.delimiter() + wildcards.any() : written,
            wildcards);
    if (pattern.words().stream().anyMatch(word -> word.length() > 1 && wildcards.hasSign(word)))
      throw new IllegalArgumentException(
          "Leto's * stands for a whole word, and not for part of one. Write a setting for each word that it is meant for.");
    return new ArtemisMatch(written, pattern);
  }

  private String starPositions() {
    return pattern.words().stream()
        .map(word -> word.equals(pattern.wildcards().one()) ? "1" : "0")
        .collect(Collectors.joining());
  }
}
