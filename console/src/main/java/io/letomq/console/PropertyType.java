package io.letomq.console;

import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The types of a message's properties, which JSON alone cannot tell apart. */
enum PropertyType {
  STRING(String.class, "a text", text -> text),
  BOOLEAN(Boolean.class, "true or false", PropertyType::truth),
  BYTE(Byte.class, "a whole number from -128 to 127", Byte::valueOf),
  SHORT(Short.class, "a whole number from -32768 to 32767", Short::valueOf),
  INT(Integer.class, "a whole number of 32 bits", Integer::valueOf),
  LONG(Long.class, "a whole number of 64 bits", Long::valueOf),
  FLOAT(Float.class, "a number such as 1.5", text -> inRange(Float.valueOf(text), text)),
  DOUBLE(Double.class, "a number such as 1.5", text -> inRange(Double.valueOf(text), text)),
  CHAR(Character.class, "one character", PropertyType::character),
  BYTES(byte[].class, "Base64", text -> Base64.getDecoder().decode(text));

  private final Class<?> kind;
  private final String form;

  @SuppressWarnings("ImmutableEnumChecker") // None has state.
  private final Function<String, Object> parser;

  PropertyType(Class<?> kind, String form, Function<String, Object> parser) {
    this.kind = kind;
    this.form = form;
    this.parser = parser;
  }

  static Map<String, PropertyType> ofEach(Map<String, Object> properties) {
    Map<String, PropertyType> types = new TreeMap<>();
    properties.forEach((name, value) -> types.put(name, of(value)));
    return types;
  }

  /** A request's properties. One without a type has that of its JSON value. */
  static Map<String, Object> read(
      @Nullable Map<String, Object> given, @Nullable Map<String, PropertyType> types) {
    Map<String, Object> values = new LinkedHashMap<>(given == null ? Map.of() : given);
    if (values.values().stream().anyMatch(value -> of(value) == null))
      throw new HttpError(
          400, "A property must be a text, a boolean or a number of at most 64 bits.");
    if (types == null) return values;
    types.forEach(
        (name, type) -> {
          Object value = Json.required(values.get(name), "a value of the property '" + name + "'");
          values.put(name, Json.required(type, "a type in place of null").parse(name, value));
        });
    return values;
  }

  private static @Nullable PropertyType of(@Nullable Object value) {
    return Stream.of(values()).filter(type -> type.kind.isInstance(value)).findAny().orElse(null);
  }

  private Object parse(String property, Object value) {
    try {
      return parser.apply(this == STRING || this == CHAR ? "" + value : value.toString().strip());
    } catch (IllegalArgumentException other) {
      throw new HttpError(
          400,
          "The property '%s' is of the type %s, so its value must be %s."
              .formatted(property, name().toLowerCase(Locale.ROOT), form));
    }
  }

  private static Object truth(String text) {
    if (!text.matches("(?i)true|false")) throw new IllegalArgumentException();
    return Boolean.valueOf(text);
  }

  private static Object inRange(Number number, String text) {
    if (Double.isInfinite(number.doubleValue()) && !text.endsWith("Infinity"))
      throw new IllegalArgumentException();
    return number;
  }

  private static Object character(String text) {
    if (text.length() != 1) throw new IllegalArgumentException();
    return text.charAt(0);
  }
}
