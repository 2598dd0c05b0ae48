package io.letomq.core.selector;

import io.letomq.core.selector.Token.Category;
import java.util.Optional;

/** Points out two slips that leave a selector valid, and make it match nothing. */
public final class SelectorHint {
  private SelectorHint() {}

  /** A sentence for whoever wrote the text, which need not be valid. */
  public static Optional<String> of(String text) {
    try {
      Lexer lexer = new Lexer(text);
      for (Token before = lexer.next(), token = before;
          token.category() != Category.END;
          before = token, token = lexer.next()) {
        if (token.category() != Category.NAME) continue;
        if (text.charAt(token.index()) != '"') {
          String name = hyphenatedAt(text, token);
          if (!name.equals(token.text()))
            return Optional.of(
                "%1$s is read as a subtraction. For the property of that name, write \"%1$s\"."
                    .formatted(Token.shown(name)));
        } else if (before.is("=") || before.is("<>") || before.is("LIKE")) {
          String shown = Token.shown(token.text());
          return Optional.of(
              "\"%s\" in double quotes is the name of a property. For the text, write '%s'."
                  .formatted(shown, shown.replace("'", "''")));
        }
      }
      return Optional.empty();
    } catch (InvalidSelectorException unreadable) {
      return Optional.empty();
    }
  }

  /** The name with the words that hyphens join to it. In n-1 a subtraction is what was meant. */
  private static String hyphenatedAt(String text, Token name) {
    int end = name.index() + name.text().length();
    if (text.startsWith("-", end)
        && end + 1 < text.length()
        && Character.isLetter(text.charAt(end + 1))) {
      while (end < text.length()
          && (text.charAt(end) == '-' || Character.isJavaIdentifierPart(text.charAt(end)))) end++;
    }
    return text.substring(name.index(), end);
  }
}
