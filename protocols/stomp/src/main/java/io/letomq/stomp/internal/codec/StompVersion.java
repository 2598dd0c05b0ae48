package io.letomq.stomp.internal.codec;

import io.letomq.core.settings.Quantities;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The versions spoken, each with the characters that it escapes in headers. */
public enum StompVersion {
  /** Also the rules of CONNECT and CONNECTED in every version. */
  V1_0("1.0", "", ""),
  V1_1("1.1", "\\:\n", "\\cn"),
  V1_2("1.2", "\\:\n\r", "\\cnr");

  public static final String ALL = "1.0,1.1,1.2";

  private final String number;
  private final String special;
  private final String escapes;

  StompVersion(String number, String special, String escapes) {
    this.number = number;
    this.special = special;
    this.escapes = escapes;
  }

  /** The highest of those in an accept-version header, or null if none of them is spoken. */
  public static @Nullable StompVersion negotiate(@Nullable String accepted) {
    if (accepted == null) return V1_0;
    List<String> offered = Quantities.names(accepted);
    return Stream.of(V1_2, V1_1, V1_0)
        .filter(version -> offered.contains(version.number))
        .findFirst()
        .orElse(null);
  }

  public String number() {
    return number;
  }

  String unescape(String text) {
    if (this == V1_0 || text.indexOf('\\') < 0) return text;
    StringBuilder plain = new StringBuilder(text.length());
    boolean escaped = false;
    for (int i = 0; i < text.length(); i++) {
      char next = text.charAt(i);
      if (escaped && escapes.indexOf(next) < 0) throw undefinedEscape();
      if (escaped) plain.append(special.charAt(escapes.indexOf(next)));
      else if (next != '\\') plain.append(next);
      escaped = !escaped && next == '\\';
    }
    if (escaped) throw undefinedEscape();
    return plain.toString();
  }

  /** The text as it is, if it cannot have been escaped. */
  public String unescapeIfValid(String text) {
    try {
      return unescape(text);
    } catch (StompRefusal notEscaped) {
      return text;
    }
  }

  private StompRefusal undefinedEscape() {
    return new StompRefusal(
        "a header has an escape that STOMP "
            + number
            + " does not define; write a backslash twice");
  }

  /**
   * Where a version has no escape, whatever would end the header or the frame is still made
   * harmless.
   */
  void escape(String text, boolean name, StringBuilder out) {
    for (int i = 0; i < text.length(); i++) {
      char next = text.charAt(i);
      int index = next > '\\' ? -1 : special.indexOf(next);
      if (index >= 0) out.append('\\').append(escapes.charAt(index));
      else if (next == '\n') out.append("\\n");
      else if (next == '\r') escape("\\r", name, out);
      else if (next == ':' && name) out.append("\\c");
      else out.append(next == '\0' ? '\uFFFD' : next);
    }
  }
}
