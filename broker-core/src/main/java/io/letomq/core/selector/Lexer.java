package io.letomq.core.selector;

import io.letomq.core.selector.Token.Category;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Cuts a selector into tokens, after reading its lead-ins. */
final class Lexer {
  private static final Set<String> KEYWORDS =
      Set.of("NOT", "AND", "OR", "BETWEEN", "LIKE", "ESCAPE", "IN", "IS", "NULL", "TRUE", "FALSE");
  private static final List<String> OPERATORS =
      List.of("<>", "<=", ">=", "=", "<", ">", "+", "-", "*", "/", "%", "(", ")", ",");
  private static final Pattern LEAD_IN =
      Pattern.compile("\\s*+(no_)?(convert_string_expressions|hyphenated_props):");
  private static final Pattern NUMBER =
      Pattern.compile(
          "0[xX]\\p{XDigit}++[lL]?|(?:\\d++\\.?\\d*+|\\.\\d++)(?:[eE][+-]?\\d++)?[lLfFdD]?");

  private final String text;
  private int index;
  private boolean convertsStrings;
  private boolean hyphenatedNames;

  Lexer(String text) {
    this.text = text;
    Matcher leadIn = LEAD_IN.matcher(text);
    while (leadIn.region(index, text.length()).lookingAt()) {
      boolean on = leadIn.group(1) == null;
      if (leadIn.group(2).equals("hyphenated_props")) hyphenatedNames = on;
      else convertsStrings = on;
      index = leadIn.end();
    }
  }

  /** Whether a string that meets a number or a boolean is read as one. */
  boolean convertsStrings() {
    return convertsStrings;
  }

  Token next() {
    while (index < text.length() && Character.isWhitespace(text.charAt(index))) index++;
    int start = index;
    if (start == text.length()) return new Token(Category.END, "", start);
    int first = text.codePointAt(start);
    if (first == '\'') return new Token(Category.STRING, quoted('\''), start);
    if (first == '"') return new Token(Category.NAME, quoted('"'), start);
    if (Character.isJavaIdentifierStart(first)) return word();
    for (String operator : OPERATORS) {
      if (text.startsWith(operator, start)) {
        index += operator.length();
        return new Token(Category.SYMBOL, operator, start);
      }
    }
    Matcher number = NUMBER.matcher(text).region(start, text.length());
    if (!number.lookingAt()) throw new InvalidSelectorException(start, whyUnexpected(first));
    index = number.end();
    return new Token(Category.NUMBER, number.group(), start);
  }

  private Token word() {
    int start = index;
    while (index < text.length() && isPartOfName(text.codePointAt(index))) {
      index = text.offsetByCodePoints(index, 1);
    }
    String word = text.substring(start, index);
    String upper = word.toUpperCase(Locale.ROOT);
    return KEYWORDS.contains(upper)
        ? new Token(Category.SYMBOL, upper, start)
        : new Token(Category.NAME, word, start);
  }

  private boolean isPartOfName(int character) {
    return (Character.isJavaIdentifierPart(character)
            && !Character.isIdentifierIgnorable(character))
        || (hyphenatedNames && character == '-');
  }

  private String quoted(char quote) {
    int start = index;
    StringBuilder content = new StringBuilder();
    while (true) {
      int end = text.indexOf(quote, index + 1);
      if (end < 0)
        throw new InvalidSelectorException(start, "the quote " + quote + " is never closed");
      content.append(text, index + 1, end);
      index = end + 1;
      if (index == text.length() || text.charAt(index) != quote) return content.toString();
      content.append(quote);
    }
  }

  private static String whyUnexpected(int character) {
    return switch (character) {
      case '!' -> "'!' is not an operator; write <> or NOT";
      case '&', '|' -> "'" + (char) character + "' is not an operator; write AND or OR";
      case '.' -> "'.' cannot be part of a name; put the name in double quotes";
      default -> "the character U+%04X cannot stand here".formatted(character);
    };
  }
}
