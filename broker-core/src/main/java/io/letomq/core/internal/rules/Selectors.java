package io.letomq.core.internal.rules;

import io.letomq.core.selector.Selector;
import io.letomq.core.selector.SelectorHint;
import io.letomq.core.session.BrokerException;
import io.letomq.core.settings.Limits;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads a selector or filter for the engine. */
public final class Selectors {
  private Selectors() {}

  /**
   * Gives null for a blank text.
   *
   * @throws BrokerException INVALID_SELECTOR
   */
  public static @Nullable Selector parse(@Nullable String text) {
    return parse(text, Selector::parse);
  }

  /** Like {@link #parse(String)}, within the limits for clients. */
  public static @Nullable Selector parse(@Nullable String text, Limits limits) {
    return parse(text, given -> Selector.parse(given, limits));
  }

  private static @Nullable Selector parse(
      @Nullable String text, Function<String, Selector> parser) {
    if (text == null || text.isBlank()) return null;
    try {
      return parser.apply(text);
    } catch (IllegalArgumentException invalid) {
      throw new BrokerException(
          BrokerException.Reason.INVALID_SELECTOR,
          invalid.getMessage() + SelectorHint.of(text).map(hint -> ". " + hint).orElse(""));
    }
  }
}
