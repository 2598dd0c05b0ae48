package io.letomq.cli.internal.config;

import io.letomq.core.settings.Setting;
import java.util.regex.Pattern;

/** Keeps passwords out of what is printed. */
public final class Secrets {
  private static final String MASK = "****";
  private static final Pattern IN_PARAMETER = Pattern.compile("(?i)(password=)[^&;\\s']*");
  private static final Pattern BEFORE_HOST = Pattern.compile("(//[^/:@\\s]*:)[^/\\s]*(?=@)");

  private Secrets() {}

  /** Masks the passwords in any URL within the text. */
  public static String maskUrls(String text) {
    String masked = IN_PARAMETER.matcher(text).replaceAll("$1" + MASK);
    return BEFORE_HOST.matcher(masked).replaceAll("$1" + MASK);
  }

  static String mask(Setting<?> setting, String text) {
    return setting.isSecret() && !text.isEmpty() ? MASK : maskUrls(text);
  }
}
