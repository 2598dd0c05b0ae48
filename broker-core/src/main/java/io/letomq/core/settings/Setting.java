package io.letomq.core.settings;

import java.util.function.Function;
import java.util.function.ToLongFunction;

/** One named setting: how its text is read, and what holds when it is absent. */
public record Setting<T>(
    String name,
    String defaultText,
    String description,
    Function<String, T> parser,
    boolean isSecret) {

  /** The parser throws {@link IllegalArgumentException} with a text that says what it expects. */
  public static <T> Setting<T> of(
      String name, String defaultText, String description, Function<String, T> parser) {
    return new Setting<>(name, defaultText, description, parser, false);
  }

  /** Free text; empty means none. */
  public static Setting<String> text(String name, String defaultText, String description) {
    return of(name, defaultText, description, text -> text);
  }

  /** Text that is never printed. */
  public static Setting<String> secret(String name, String description) {
    return new Setting<>(name, "", description, text -> text, true);
  }

  public static Setting<Boolean> flag(String name, boolean defaultValue, String description) {
    return of(name, String.valueOf(defaultValue), description, Quantities::flag);
  }

  public static Setting<Integer> count(
      String name, int defaultValue, int least, String description) {
    return count(name, defaultValue, least, Integer.MAX_VALUE, description);
  }

  public static Setting<Integer> count(
      String name, int defaultValue, int least, int most, String description) {
    return of(
        name,
        String.valueOf(defaultValue),
        description,
        text -> Quantities.count(text, least, most));
  }

  public static Setting<Double> factor(
      String name, double defaultValue, double least, double most, String description) {
    return of(
        name,
        String.valueOf(defaultValue),
        description,
        text -> Quantities.factor(text, least, most));
  }

  /** A duration, read as milliseconds; -1 means none. */
  public static Setting<Long> millis(String name, String defaultText, String description) {
    return of(name, defaultText, description, Quantities::millis);
  }

  /** A duration that must lie in a range, read as milliseconds. */
  public static Setting<Long> millis(
      String name, String defaultText, String least, String most, String description) {
    return of(name, defaultText, description, within(Quantities::millis, least, most, "expected"));
  }

  /** A size, read as bytes; -1 means none. */
  public static Setting<Long> bytes(String name, String defaultText, String description) {
    return of(name, defaultText, description, Quantities::bytes);
  }

  /** A size that must lie in a range, read as bytes. */
  public static Setting<Long> bytes(
      String name, String defaultText, String least, String most, String description) {
    return of(
        name, defaultText, description, within(Quantities::bytes, least, most, "expected a size"));
  }

  /** One of an enum's constants, in any letter case, with hyphens or underscores. */
  public static <E extends Enum<E>> Setting<E> choice(
      String name, E defaultValue, String description) {
    return of(
        name,
        defaultValue.name(),
        description,
        text -> Quantities.choice(text, defaultValue.getDeclaringClass()));
  }

  /**
   * Reads a value from its text.
   *
   * @throws IllegalArgumentException naming this setting, the text and what is expected
   */
  public T parse(String text) {
    try {
      return parser.apply(text);
    } catch (IllegalArgumentException refusal) {
      throw new IllegalArgumentException(
          "%s cannot be '%s': %s".formatted(name, isSecret ? "****" : text, refusal.getMessage()),
          refusal);
    }
  }

  @Override
  public String toString() {
    return name;
  }

  private static Function<String, Long> within(
      ToLongFunction<String> amount, String least, String most, String expected) {
    return text -> {
      long value = amount.applyAsLong(text);
      if (value >= amount.applyAsLong(least) && value <= amount.applyAsLong(most)) return value;
      throw new IllegalArgumentException(expected + " from " + least + " to " + most);
    };
  }
}
