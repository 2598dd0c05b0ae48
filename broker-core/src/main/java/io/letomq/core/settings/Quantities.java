package io.letomq.core.settings;

import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads values as people write them. Each refusal says what is expected. */
public final class Quantities {
  private static final Pattern AMOUNT = Pattern.compile("(\\d{1,19}(?:\\.\\d{1,9})?)\\s*([a-z]*)");
  private static final Map<String, Long> TIME_UNITS =
      Map.of("", 1L, "ms", 1L, "s", 1_000L, "m", 60_000L, "h", 3_600_000L, "d", 86_400_000L);
  // As in Artemis, K, KB and KiB all mean 1024.
  private static final Pattern SIZE_UNIT = Pattern.compile("(?:([kmgt])i?)?b?");

  private Quantities() {}

  public static long millis(String text) {
    return amount(
        text, TIME_UNITS::get, "write a duration such as 500ms, 30s, 5m, 2h or 7d, or -1 for none");
  }

  public static long bytes(String text) {
    return amount(
        text, Quantities::sizeUnit, "write a size such as 512, 64KiB, 10MB or 1G, or -1 for none");
  }

  public static boolean flag(String text) {
    return switch (folded(text)) {
      case "true", "yes", "on" -> true;
      case "false", "no", "off" -> false;
      default -> throw new IllegalArgumentException("write true or false");
    };
  }

  /** Names with commas between them. Spaces around a name, and empty names, do not count. */
  public static List<String> names(String text) {
    return Arrays.stream(text.split(",", -1))
        .map(String::strip)
        .filter(name -> !name.isEmpty())
        .toList();
  }

  public static int count(String text, int least, int most) {
    String digits = text.strip();
    if (digits.matches("[-+]?\\d{1,10}")) {
      long value = Long.parseLong(digits);
      if (value >= least && value <= most) return (int) value;
    }
    throw new IllegalArgumentException("write a whole number from %d to %d".formatted(least, most));
  }

  public static double factor(String text, double least, double most) {
    String digits = text.strip();
    if (digits.matches("\\d*\\.?\\d+")) {
      double value = Double.parseDouble(digits);
      if (value >= least && value <= most) return value;
    }
    throw new IllegalArgumentException("write a number from %s to %s".formatted(least, most));
  }

  public static <E extends Enum<E>> E choice(String text, Class<E> type) {
    for (E constant : type.getEnumConstants()) {
      if (constant.name().equalsIgnoreCase(text.strip().replace('-', '_'))) return constant;
    }
    throw new IllegalArgumentException("write one of " + Arrays.toString(type.getEnumConstants()));
  }

  private static long amount(String text, Function<String, @Nullable Long> units, String expected) {
    if (folded(text).equals("-1")) return -1;
    Matcher parts = AMOUNT.matcher(folded(text));
    Long unit = parts.matches() ? units.apply(parts.group(2)) : null;
    if (unit == null) throw new IllegalArgumentException(expected);
    try {
      return new BigDecimal(parts.group(1))
          .multiply(BigDecimal.valueOf(unit))
          .toBigInteger()
          .longValueExact();
    } catch (ArithmeticException tooLarge) {
      throw new IllegalArgumentException("it is too large; " + expected, tooLarge);
    }
  }

  private static @Nullable Long sizeUnit(String unit) {
    Matcher parts = SIZE_UNIT.matcher(unit);
    if (!parts.matches()) return null;
    String prefix = parts.group(1);
    return prefix == null ? 1L : 1L << (10 * ("kmgt".indexOf(prefix) + 1));
  }

  private static String folded(String text) {
    return text.strip().toLowerCase(Locale.ROOT);
  }
}
