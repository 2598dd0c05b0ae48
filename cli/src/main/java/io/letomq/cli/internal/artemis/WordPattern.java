package io.letomq.cli.internal.artemis;

import io.letomq.core.settings.Wildcards;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A set of addresses that both brokers can express.
 *
 * @param words each a plain word or *
 * @param open whether any number of words may follow, which is a # at the end
 */
record WordPattern(Wildcards wildcards, List<String> words, boolean open) {

  static WordPattern of(String text, Wildcards wildcards) {
    List<String> words = wildcards.words(text);
    int last = words.size() - 1;
    return words.get(last).equals(wildcards.any())
        ? new WordPattern(wildcards, words.subList(0, last), true)
        : new WordPattern(wildcards, words, false);
  }

  boolean isWild() {
    return open || words.contains(wildcards.one());
  }

  /** Whether it matches every address that the other does. */
  boolean covers(WordPattern other) {
    return intersection(other).filter(other::equals).isPresent();
  }

  /**
   * The parts of it that Leto matches and Artemis does not: there, * is no empty word, and # is not
   * an empty word alone.
   */
  List<WordPattern> emptyWordCases() {
    List<WordPattern> cases = new ArrayList<>();
    for (int i = 0; i < words.size(); i++) {
      if (!words.get(i).equals(wildcards.one())) continue;
      List<String> emptied = new ArrayList<>(words);
      emptied.set(i, "");
      // No address has the empty name.
      if (open || words.size() > 1) cases.add(new WordPattern(wildcards, emptied, open));
    }
    if (open && !words.isEmpty())
      cases.add(
          new WordPattern(wildcards, Stream.concat(words.stream(), Stream.of("")).toList(), false));
    return cases;
  }

  /** The addresses that both match, if there are any. */
  Optional<WordPattern> intersection(WordPattern other) {
    if (words.size() > other.words.size()) return other.intersection(this);
    if (words.size() < other.words.size() && !open) return Optional.empty();
    List<String> common = new ArrayList<>(other.words);
    for (int i = 0; i < words.size(); i++) {
      String mine = words.get(i);
      if (common.get(i).equals(wildcards.one())) common.set(i, mine);
      else if (!mine.equals(common.get(i)) && !mine.equals(wildcards.one()))
        return Optional.empty();
    }
    return Optional.of(new WordPattern(wildcards, common, open && other.open));
  }

  String text() {
    if (words.isEmpty()) return wildcards.any();
    return String.join(wildcards.delimiter(), words)
        + (open ? wildcards.delimiter() + wildcards.any() : "");
  }
}
