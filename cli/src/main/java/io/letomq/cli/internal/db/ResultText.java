package io.letomq.cli.internal.db;

import io.letomq.cli.internal.output.Columns;
import io.letomq.jdbc.spi.QueryResult;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/** A query's rows, for a terminal or a script. */
final class ResultText {
  private static final int MOST_CELL_CHARACTERS = 200;

  private ResultText() {}

  static String json(QueryResult result) {
    List<Map<String, @Nullable String>> objects = new ArrayList<>();
    for (List<@Nullable String> row : result.rows()) {
      Map<String, @Nullable String> object = new LinkedHashMap<>();
      for (int i = 0; i < row.size(); i++) {
        String name = result.columns().get(i);
        object.put(object.containsKey(name) ? name + "_" + (i + 1) : name, row.get(i));
      }
      objects.add(object);
    }
    return JsonMapper.shared().writeValueAsString(objects) + "\n";
  }

  static String table(QueryResult result) {
    Columns table =
        new Columns(result.columns().stream().map(ResultText::cell).toList(), index -> false);
    result.rows().forEach(row -> table.add(row.stream().map(ResultText::cell).toList()));
    table.underlineHeadings();
    return table.toString();
  }

  /** A sender's text must not steer the terminal. */
  private static String cell(@Nullable String value) {
    if (value == null) return "";
    boolean tooLong = value.codePointCount(0, value.length()) > MOST_CELL_CHARACTERS;
    String shown =
        tooLong
            ? value.substring(0, value.offsetByCodePoints(0, MOST_CELL_CHARACTERS)) + "..."
            : value;
    return shown.replaceAll("[\\p{Cc}\\u202A-\\u202E\\u2066-\\u2069]", " ");
  }
}
