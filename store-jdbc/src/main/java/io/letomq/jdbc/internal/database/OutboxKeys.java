package io.letomq.jdbc.internal.database;

import java.util.OptionalLong;
import java.util.regex.Pattern;

/** The keys of the records that stand for the outbox's rows. They sort as the rows' ids do. */
public final class OutboxKeys {
  private static final int KEY_DIGITS = 19;
  private static final Pattern KEY = Pattern.compile("[0-9]{19}");
  private static final String LAST_KEY = String.valueOf(Long.MAX_VALUE);

  private OutboxKeys() {}

  public static String of(long id) {
    String digits = Long.toString(id);
    return "0".repeat(KEY_DIGITS - digits.length()) + digits;
  }

  public static OptionalLong idOf(String key) {
    return KEY.matcher(key).matches() && key.compareTo(LAST_KEY) <= 0
        ? OptionalLong.of(Long.parseLong(key))
        : OptionalLong.empty();
  }

  /** The id after which rows follow a key that an earlier page ended with, or "". */
  public static long lastIdUpTo(String key) {
    return idOf(key).orElse(key.compareTo(LAST_KEY) > 0 ? Long.MAX_VALUE : 0);
  }
}
