package io.letomq.console;

import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.text.Normalizer;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Filters, searches, sorts and pages any list of records that the API answers with. */
final class Listing {
  private static final Pattern ACCENTS = Pattern.compile("\\p{M}");

  /** A row, with what it is sorted by. */
  private record Keyed(Object row, double number, String text, String id) {}

  private final Map<String, Method> fields = new LinkedHashMap<>();

  private Listing(Class<?> type) {
    for (RecordComponent field : type.getRecordComponents())
      fields.put(field.getName(), field.getAccessor());
    fields.values().forEach(Method::trySetAccessible);
  }

  static Response response(Request request, List<?> all) {
    List<?> rows =
        !all.isEmpty() && all.get(0) instanceof Record first
            ? new Listing(first.getClass()).select(request, all)
            : all;
    List<?> page =
        rows.stream()
            .skip(request.number("offset", 0))
            .limit(request.number("limit", Long.MAX_VALUE))
            .toList();
    return Json.response(200, page).with(Map.of("x-total-count", Integer.toString(rows.size())));
  }

  private List<?> select(Request request, List<?> all) {
    Stream<?> rows = all.stream();
    for (Map.Entry<String, List<String>> asked : request.query().entrySet()) {
      Method field = fields.get(asked.getKey());
      if (field != null)
        rows = rows.filter(row -> asked.getValue().contains(read(field, row).toString()));
    }
    String search = folded(request.parameter("search"));
    if (!search.isEmpty()) rows = rows.filter(row -> contains(row, search));
    String sort = request.parameter("sort");
    return (sort.isEmpty() ? rows : sorted(rows, sort)).toList();
  }

  private boolean contains(Object row, String search) {
    return fields.values().stream()
        .filter(field -> !field.getReturnType().isPrimitive())
        .map(field -> read(field, row))
        .flatMap(value -> value instanceof List<?> several ? several.stream() : Stream.of(value))
        .anyMatch(value -> value instanceof String text && folded(text).contains(search));
  }

  /** Ties go by the first field, a name or an id, so that no row wanders between pages. */
  private Stream<?> sorted(Stream<?> rows, String sort) {
    boolean descending = sort.startsWith("-");
    Method field = fields.get(sort.substring(descending ? 1 : 0));
    if (field == null)
      throw new HttpError(
          400,
          "This list cannot be sorted by '%s'. Choose from %s.".formatted(sort, fields.keySet()));
    Method first = fields.values().iterator().next();
    Comparator<Keyed> order = Comparator.comparingDouble(Keyed::number).thenComparing(Keyed::text);
    return rows.map(row -> keyed(row, read(field, row), read(first, row).toString()))
        .sorted((descending ? order.reversed() : order).thenComparing(Keyed::id))
        .map(Keyed::row);
  }

  private static Keyed keyed(Object row, Object value, String id) {
    return value instanceof Number number
        ? new Keyed(row, number.doubleValue(), "", id)
        : new Keyed(row, 0, folded(value.toString()), id);
  }

  /** Without case and accents. Unicode does not take the stroke off a letter. */
  private static String folded(String text) {
    return ACCENTS
        .matcher(Normalizer.normalize(text, Normalizer.Form.NFKD))
        .replaceAll("")
        .toUpperCase(Locale.ROOT)
        .replace('Ø', 'O')
        .replace('Ł', 'L')
        .replace('Đ', 'D');
  }

  private static Object read(Method field, Object row) {
    try {
      return Objects.requireNonNullElse(field.invoke(row), "");
    } catch (ReflectiveOperationException hidden) {
      throw new IllegalStateException(hidden);
    }
  }
}
