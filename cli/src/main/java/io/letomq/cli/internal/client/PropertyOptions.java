package io.letomq.cli.internal.client;

import io.letomq.cli.internal.failure.CommandException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Option;

/** A mixin that takes a message's properties. A selector compares only values of like types. */
final class PropertyOptions {
  @Option(names = "--property", paramLabel = "NAME=TEXT", description = "Sets a text property.")
  private Map<String, String> texts = new LinkedHashMap<>();

  @Option(names = "--int-property", paramLabel = "NAME=N", description = "Sets a 32-bit integer.")
  private Map<String, Integer> ints = new LinkedHashMap<>();

  @Option(names = "--long-property", paramLabel = "NAME=N", description = "Sets a 64-bit integer.")
  private Map<String, Long> longs = new LinkedHashMap<>();

  @Option(
      names = "--double-property",
      paramLabel = "NAME=N",
      description = "Sets a number such as 9.99.")
  private Map<String, Double> doubles = new LinkedHashMap<>();

  @Option(
      names = "--boolean-property",
      paramLabel = "NAME=BOOL",
      description = "Sets true or false.")
  private Map<String, Boolean> booleans = new LinkedHashMap<>();

  Map<String, Object> all() {
    Map<String, Object> all = new LinkedHashMap<>();
    for (Map<String, ?> ofOneType : List.of(texts, ints, longs, doubles, booleans)) {
      ofOneType.forEach(
          (name, value) -> {
            if (all.put(name, value) != null)
              throw CommandException.usage(
                  "The property '%s' is given with two types. Choose one.".formatted(name));
          });
    }
    return all;
  }
}
