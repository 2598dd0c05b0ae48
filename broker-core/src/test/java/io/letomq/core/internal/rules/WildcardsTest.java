package io.letomq.core.internal.rules;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.settings.Wildcards;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class WildcardsTest {
  @Test
  void twoPatternsOverlapExactlyWhenSomeNameMatchesBoth() {
    List<String> patterns = sequences(List.of("a", "b", "*", "#"), 3);
    var index = new PatternIndex<String>(Wildcards.DEFAULT);
    patterns.forEach(pattern -> index.add(pattern, pattern));
    Set<List<String>> meeting = new HashSet<>();
    for (String name : sequences(List.of("a", "b"), 5)) {
      List<String> matching = index.matching(name);
      assertThat(matching)
          .as(name)
          .containsExactlyInAnyOrderElementsOf(
              patterns.stream().filter(pattern -> matches(pattern, name)).toList());
      matching.forEach(first -> matching.forEach(second -> meeting.add(List.of(first, second))));
    }
    for (String first : patterns) {
      for (String second : patterns)
        assertThat(Wildcards.DEFAULT.overlap(first, second))
            .as("%s and %s", first, second)
            .isEqualTo(meeting.contains(List.of(first, second)));
    }
  }

  @Test
  void closerPatternsSortLast() {
    assertThat(List.of("#", "#.c", "a.#", "a.b.#", "*.*.*", "a.*.c", "a.b.*", "a.b.c"))
        .isSortedAccordingTo(Wildcards.DEFAULT.closestLast());
  }

  private static boolean matches(String pattern, String name) {
    return (name + ".")
        .matches(
            (pattern + ".").replace(".", "\\.").replace("*", "\\w").replace("#\\.", "(\\w\\.)*"));
  }

  private static List<String> sequences(List<String> words, int longest) {
    List<String> all = new ArrayList<>(words);
    if (longest > 1)
      sequences(words, longest - 1)
          .forEach(rest -> words.forEach(word -> all.add(word + "." + rest)));
    return all;
  }
}
