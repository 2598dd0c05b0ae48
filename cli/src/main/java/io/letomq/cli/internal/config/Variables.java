package io.letomq.cli.internal.config;

import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Puts environment variables into values. It runs after parsing, so that none can add a key. */
public final class Variables {
  private static final Pattern REFERENCE =
      Pattern.compile("\\$\\$\\{|\\$\\{(?:(\\w+)(?::-([^}]*))?})?");

  private Variables() {}

  /** The text that reads back as exactly this value. */
  public static String escape(String value) {
    return value.replace("${", "$${");
  }

  static String substitute(String text, Map<String, String> environment) {
    return REFERENCE
        .matcher(text)
        .replaceAll(reference -> Matcher.quoteReplacement(valueOf(reference, environment)));
  }

  private static String valueOf(MatchResult reference, Map<String, String> environment) {
    if (reference.group().equals("$${")) return "${";
    String name = reference.group(1);
    if (name == null) {
      throw new IllegalArgumentException(
          "write a variable as ${NAME} or ${NAME:-default}, and a plain ${ as $${");
    }
    String value = environment.get(name);
    String fallback = reference.group(2);
    if (fallback != null && (value == null || value.isEmpty())) return fallback;
    if (value == null) {
      throw new IllegalArgumentException(
          "the environment variable %1$s is not set. Set it, or write ${%1$s:-default}"
              .formatted(name));
    }
    return value;
  }
}
