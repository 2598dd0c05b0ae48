package io.letomq.core.selector;

/**
 * A word of a selector.
 *
 * @param text a keyword in upper case; a string or a name without its quotes
 * @param index where it starts
 */
record Token(Category category, String text, int index) {
  enum Category {
    /** A keyword or an operator. */
    SYMBOL,
    NAME,
    STRING,
    NUMBER,
    END
  }

  private static final int SHOWN_CHARACTERS = 40;

  boolean is(String symbol) {
    return category == Category.SYMBOL && text.equals(symbol);
  }

  InvalidSelectorException refusal(String reason) {
    return new InvalidSelectorException(index, reason);
  }

  InvalidSelectorException insteadOf(String expected) {
    String found = category == Category.END ? "the end" : "'" + shown(text) + "'";
    return refusal("expected " + expected + " but found " + found);
  }

  /** The text goes into logs, where a line break would forge an entry. */
  static String shown(String text) {
    String start =
        text.length() > SHOWN_CHARACTERS ? text.substring(0, SHOWN_CHARACTERS) + "..." : text;
    return start.replaceAll("\\p{Cntrl}", "?");
  }
}
