package io.letomq.cli.internal.artemis;

import static java.util.Objects.requireNonNullElse;

import io.letomq.cli.internal.failure.CommandException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One module of an entry in login.config, with its JAAS control flag in lower case. */
record LoginModule(String className, String flag, Map<String, String> options) {
  private static final Pattern QUOTED_OR_COMMENT =
      Pattern.compile("(\"[^\"]*+\")|(?s:/\\*.*?\\*/)|//.*");
  private static final Pattern MODULE =
      Pattern.compile(
          "\\G\\s*+([\\w.$]++)\\s++(?i:(required|requisite|sufficient|optional))\\b"
              + "((?:\"[^\"]*+\"|[^;\"])*+);");
  private static final Pattern OPTION =
      Pattern.compile("([\\w.$-]++)\\s*+=\\s*+(?:\"([^\"]*+)\"|(\\S++))");
  private static final List<String> STOCK_PACKAGES =
      List.of("org.apache.activemq.artemis.spi.core.security.jaas.", "org.apache.activemq.jaas.");

  /** Refuses an entry with a part that it cannot read, since that part may keep someone out. */
  static List<LoginModule> parse(Path file, String text, String domain) {
    Matcher entry =
        Pattern.compile(
                "(?<![\\w.-])" + Pattern.quote(domain) + "\\s*+\\{((?:\"[^\"]*+\"|[^}\"])*+)}")
            .matcher(QUOTED_OR_COMMENT.matcher(text).replaceAll("$1"));
    if (!entry.find())
      throw CommandException.usage(
          file + " has no entry '" + domain + "'. Correct it, and convert again.");
    List<LoginModule> modules = new ArrayList<>();
    StringBuilder unread = new StringBuilder(MODULE.matcher(entry.group(1)).replaceAll(""));
    for (Matcher module = MODULE.matcher(entry.group(1)); module.find(); ) {
      Map<String, String> options = new LinkedHashMap<>();
      for (Matcher option = OPTION.matcher(module.group(3)); option.find(); )
        options.put(option.group(1), requireNonNullElse(option.group(2), option.group(3)));
      unread.append(OPTION.matcher(module.group(3)).replaceAll(""));
      modules.add(
          new LoginModule(module.group(1), module.group(2).toLowerCase(Locale.ROOT), options));
    }
    if (!unread.toString().isBlank())
      throw CommandException.usage(
          ("%s has a module in '%s' that cannot be read. Write each as: CLASS"
                  + " required|requisite|sufficient|optional NAME=\"VALUE\" ...; and convert again.")
              .formatted(file, domain));
    return modules;
  }

  boolean isProperties() {
    return isStock("PropertiesLoginModule");
  }

  boolean isLdap() {
    return isStock("LDAPLoginModule");
  }

  boolean isGuest() {
    return isStock("GuestLoginModule");
  }

  /** Whether a login that it accepts skips the later modules. */
  boolean isSufficient() {
    return flag.equals("sufficient");
  }

  /** Whether a login that it refuses has failed. */
  boolean isMandatory() {
    return flag.equals("required") || flag.equals("requisite");
  }

  /** How the report names it. */
  String label() {
    return "login.config " + className + " " + flag;
  }

  private boolean isStock(String simpleName) {
    return STOCK_PACKAGES.stream().anyMatch(prefix -> className.equals(prefix + simpleName));
  }
}
