package io.letomq.cli.internal.artemis;

import io.letomq.core.selector.InvalidSelectorException;
import io.letomq.core.selector.Selector;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Converts the filter of a queue, a divert or a bridge. */
final class Filters {
  private static final Pattern QUOTED_OR_DIVISION = Pattern.compile("'[^']*'|\"[^\"]*\"|/");

  private Filters() {}

  /**
   * @throws IllegalArgumentException if Leto cannot evaluate it
   */
  static Optional<String> of(XmlElement element) {
    return Stream.of("filter", "selector")
        .flatMap(name -> element.children(name).stream())
        .findFirst()
        .flatMap(filter -> filter.take("string"))
        .filter(filter -> !filter.isBlank())
        .map(Filters::convert);
  }

  private static String convert(String filter) {
    // 7 / 2 is 3.5 in Artemis, and 3 in Leto.
    Matcher parts = QUOTED_OR_DIVISION.matcher(filter);
    String converted = parts.replaceAll(part -> part.group().equals("/") ? "* 1.0 /" : "$0");
    try {
      Selector.parse(converted);
      return converted;
    } catch (InvalidSelectorException refusal) {
      throw new IllegalArgumentException(
          "Leto refuses its filter: " + refusal.reason() + ".", refusal);
    }
  }
}
